import numpy as np
import pytest

import harness
from convex.plain import LOSSES, labelled
from harness.games.convex.rules import ConvexRules


@pytest.mark.parametrize("loss", LOSSES)
def test_losses_are_the_stated_ones(loss):
    rounds = labelled(0, 50, 3, loss)
    match = harness.play("ogd", rounds, game="convex", loss=loss)
    predictions = (match.actions * rounds[:, :-1]).sum(axis=1)
    assert match.losses == pytest.approx(LOSSES[loss](predictions, rounds[:, -1]), abs=1e-13)


@pytest.mark.parametrize("loss", LOSSES)
def test_gradients_match_differences(loss):
    rules, point, gradient = ConvexRules(3, loss), np.array([0.3, -0.2, 0.5]), np.empty(3)
    for row in labelled(1, 20, 3, loss):
        rules.gradient(row[: rules.context_size], point, row[rules.context_size :], gradient)
        ahead, behind = (
            LOSSES[loss]((point + h * np.eye(3)) @ row[:-1], row[-1]) for h in (1e-6, -1e-6)
        )
        assert gradient == pytest.approx((ahead - behind) / 2e-6, abs=1e-7)


def test_logistic_loss_is_finite_at_huge_margins():
    rounds = [[1e6, 1], [1e6, -1], [1e6, -1]]
    match = harness.play("ogd", rounds, game="convex", loss="logistic")
    assert match.losses[1] == 1e6


@pytest.mark.parametrize(("loss", "label"), [("squared", -2.0), ("logistic", -1.0)])
def test_declared_constants_are_attained_and_not_exceeded(loss, label):
    rules = ConvexRules(1, loss, radius=0.5, feature_bound=3.0, label_bound=2.0)
    values = LOSSES[loss](3.0 * (points := np.linspace(-0.5, 0.5, 2001)), label)
    assert np.abs(np.diff(values) / np.diff(points)).max() <= rules.lipschitz
    assert np.diff(np.exp(-rules.exp_concavity * values), 2).max() < 1e-14
    assert np.diff(np.exp(-1.05 * rules.exp_concavity * values), 2).max() > 1e-10


def test_unbounded_data_claims_no_exp_concavity():
    with pytest.raises(harness.InputError, match="exp-concave"):
        harness.play("pae", labelled(0, 9, 2, "squared"), game="convex")


def test_linear_gradients_come_after_the_action():
    live = harness.start("ogd", 2, 10, game="convex", loss="linear")
    assert live.predict().tolist() == [0, 0]
    live.update([3.0, 4.0, 1.0])
    assert live.predict() == pytest.approx([-0.6, -0.8])


@pytest.mark.parametrize(
    ("rounds", "settings", "message"),
    [
        ([[1, 1], [np.nan, 1]], {}, "round 2: feature 1 is nan"),
        ([[1, 1], [np.nan, 1]], {"loss": "linear"}, "round 2: feature 1 is nan"),
        ([[1, np.inf]], {}, "the label is inf"),
        ([[1e31, 1]], {}, "past the limit of 1e\\+30"),
        ([[3, 4, 1]], {"feature_bound": 4.5}, "norm is 5.0, past feature_bound = 4.5"),
        ([[3, 4, 1]], {"feature_bound": 4.5, "loss": "linear"}, "norm is 5.0"),
        ([[1, -2]], {"label_bound": 1}, "-2.0, past label_bound"),
        ([[1, 0]], {"loss": "hinge"}, "needs -1 or \\+1; for labels y of 0 and 1"),
        ([[1], [2]], {}, "at least one feature"),
        ([[1, 1]], {"domain": "simplex"}, "at least 2 features"),
        ([[1, 1, 1]], {"domain": "simplex", "radius": 2}, "no radius"),
    ],
)
def test_bad_rounds_and_settings_are_named(rounds, settings, message):
    with pytest.raises(harness.InputError, match=message):
        harness.play("ogd", rounds, game="convex", **settings)


@pytest.mark.parametrize(
    ("domain", "action", "message"),
    [
        ("ball", [0.8, 0.8], "radius is 1.0"),
        ("ball", [np.nan, 0], "norm is nan"),
        ("box", [0, -1.1], "size 1.1"),
        ("box", [np.nan, 0], "size nan"),
        ("simplex", [0.5, 0.4], "sum to 0.9"),
    ],
)
def test_actions_outside_the_domain_fail(domain, action, message):
    class Stray:
        def predict(self, context):
            return action

        def update(self, outcome): ...

    learner = harness.Learner.from_class(Stray, name="stray", game="convex")
    with pytest.raises(harness.MatchError, match=message):
        harness.play(learner, [[1, 1, 1]], game="convex", domain=domain)
