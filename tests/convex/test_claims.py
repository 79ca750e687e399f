"""What the adversaries force, and what MetaGrad gains over AdaGrad."""

import numpy as np
import pytest

import harness
from harness import adversary, learner

OLD = learner("metagrad", form=2016)


def regrets(player, against, horizon=100_000):
    """At a hundredth, a tenth and all of the horizon, against the final best point."""
    match = harness.play(player, against, game="convex", horizon=horizon)
    best = np.abs(match.contexts @ match.best.action - match.outcomes[:, 0])
    return np.cumsum(match.losses - best)[[horizon // 100 - 1, horizon // 10 - 1, -1]]


def test_known_values_on_the_fixed_absolute_loss():
    assert regrets(OLD, "absolute-fixed") == pytest.approx([11.8, 18.8, 25.7], abs=0.05)
    assert regrets("metagrad", "absolute-fixed")[:2] == pytest.approx([6.9, 11.2], abs=0.05)
    assert regrets("adagrad", "absolute-fixed") == pytest.approx([43.7, 140.4, 446.2], abs=0.05)


@pytest.mark.parametrize("against", ["absolute-fixed", "absolute-stochastic"])
def test_metagrad_is_logarithmic_where_adagrad_grows_as_a_root(against):
    for player in (OLD, "metagrad"):
        first, second = np.diff(regrets(player, against))
        assert second < 1.5 * first < 15
    first, second = np.diff(regrets("adagrad", against))
    assert second / first == pytest.approx(10**0.5, rel=0.1)


@pytest.mark.parametrize("name", ["metagrad", "ogd", "adagrad", "ons"])
@pytest.mark.parametrize("dimension", [2, 7])
def test_sideways_gradients_force_the_minimax_regret(name, dimension):
    against = adversary("adaptive-gradients", dimension=dimension)
    match = harness.play(name, against, game="convex", horizon=2500, radius=3)
    assert match.best.loss == pytest.approx(-3 * 50)
    assert match.losses.min() >= 0


@pytest.mark.parametrize("exponent", [0.5, 1.0])
def test_the_bernstein_adversary_has_its_exponent(exponent):
    against = adversary("bernstein", dimension=1, exponent=exponent)
    rounds = harness.play("ogd", against, game="convex", horizon=400_000).rounds
    labels = rounds[:, 0] * rounds[:, 1]
    distances = np.array([0.2, 0.4])
    means = [z * np.sign(np.sign(labels.mean()) / 2 + z - labels).mean() for z in distances]
    assert np.log(4) / np.log(means[1] / means[0]) == pytest.approx(exponent, rel=0.03)
