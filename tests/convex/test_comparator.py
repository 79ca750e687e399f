import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import linprog, minimize

import harness
from convex.plain import DOMAINS, LOSSES, centre, labelled
from harness.games.convex import comparator, interior, kinked, newton
from harness.games.convex.rules import ConvexRules


def total_loss(loss, rounds, point):
    return LOSSES[loss](rounds[:, :-1] @ point, rounds[:, -1]).sum()


def solve(rounds, loss, domain, radius=1.0):
    rules = ConvexRules(rounds.shape[1] - 1, loss, domain, radius)
    best = rules.comparator(rounds)(0, len(rounds))
    assert rules.is_legal(np.zeros(0), best.action)
    return best


def by_linear_programme(rounds, loss, domain):
    (n, d), x, y = rounds[:, :-1].shape, rounds[:, :-1], rounds[:, -1]
    pieces = [(x, -y), (-x, y)] if loss == "absolute" else [(-y[:, None] * x, np.ones(n))]
    simplex = {"A_eq": [np.r_[np.ones(d), np.zeros(n)]], "b_eq": [1]} if domain == "simplex" else {}
    return linprog(
        np.r_[np.zeros(d), np.ones(n)],
        np.vstack([np.c_[slopes, -np.eye(n)] for slopes, _ in pieces]),
        np.concatenate([-offsets for _, offsets in pieces]),
        bounds=[(0 if simplex else -1, 1)] * d + [(0, None)] * n,
        **simplex,
    ).fun


def by_general_solver(rounds, loss, domain):
    d = rounds.shape[1] - 1
    constraints = {
        "ball": [{"type": "ineq", "fun": lambda w: 1 - w @ w}],
        "simplex": [{"type": "eq", "fun": lambda w: w.sum() - 1}],
    }.get(domain, [])
    return (
        len(rounds)
        * minimize(
            lambda w: total_loss(loss, rounds, w) / len(rounds),
            centre(domain, d),
            method="SLSQP",
            bounds=[(0 if domain == "simplex" else -1, 1)] * d,
            constraints=constraints,
            options={"ftol": 1e-14, "maxiter": 1000},
        ).fun
    )


def optimum(rounds, loss, domain):
    exact = loss in ("absolute", "hinge") and domain != "ball"
    return (by_linear_programme if exact else by_general_solver)(rounds, loss, domain)


@pytest.mark.parametrize("domain", DOMAINS)
@pytest.mark.parametrize("loss", LOSSES)
def test_it_agrees_with_scipy(loss, domain):
    rounds = labelled(3, 400, 4, loss)
    best = solve(rounds, loss, domain)
    assert best.loss == pytest.approx(total_loss(loss, rounds, best.action), rel=1e-13)
    assert best.loss == pytest.approx(optimum(rounds, loss, domain), rel=1e-7)
    assert 0 <= best.gap < 1e-8


@pytest.mark.parametrize("domain", DOMAINS)
@pytest.mark.parametrize("loss", ["absolute", "hinge", "logistic"])
def test_a_solver_cut_short_still_brackets_the_optimum_and_is_refused(loss, domain, monkeypatch):
    rounds = labelled(4, 100, 4, loss, noise=2.0)
    monkeypatch.setattr(interior, "_MAX_STEPS", 3)
    monkeypatch.setattr(kinked, "_FAR_SHORT", np.inf)
    monkeypatch.setattr(newton, "_MAX_STEPS", 2)
    with pytest.raises(harness.MatchError, match="has a gap"):
        solve(rounds, loss, domain)
    monkeypatch.setattr(comparator, "PROMISED_GAP", np.inf)
    best = solve(rounds, loss, domain)
    assert best.loss - best.gap <= optimum(rounds, loss, domain) < best.loss


@pytest.mark.parametrize("domain", ["box", "simplex"])
@pytest.mark.parametrize("loss", ["absolute", "hinge"])
def test_pivoting_takes_over_from_a_stalled_interior_point_method(loss, domain, monkeypatch):
    rounds = labelled(4, 100, 4, loss, noise=2.0)
    monkeypatch.setattr(interior, "_MAX_STEPS", 1)
    best = solve(rounds, loss, domain)
    assert best.loss == pytest.approx(optimum(rounds, loss, domain), rel=1e-10)
    assert best.gap < 1e-9


@pytest.mark.parametrize("loss", ["absolute", "hinge", "logistic"])
@pytest.mark.parametrize("domain", ["ball", "box"])
def test_nearly_parallel_features_are_certified(loss, domain):
    rounds = labelled(6, 60, 25, loss)
    rounds[:, :-1] += 500
    match = harness.play("ogd", rounds, game="convex", loss=loss, domain=domain, radius=100)
    assert max(match.at(t)["gap"] for t in match.checkpoints) < 1e-5


@given(
    st.integers(0, 10**6),
    st.sampled_from(["absolute", "squared", "hinge", "logistic"]),
    st.sampled_from(DOMAINS),
    st.sampled_from([0.01, 1.0, 100.0]),
    st.sampled_from(["scaled", "repeated column", "few values", "no noise", "tiny", "blank"]),
)
def test_awkward_data_is_certified_on_every_span(seed, loss, domain, radius, flaw):
    rng = np.random.default_rng(seed)
    rounds = labelled(seed, 300, 5, loss, noise=0.3 * (flaw != "no noise"))
    features = rounds[:, :-1]
    features *= {"scaled": 10 ** rng.uniform(-2, 2, 5), "tiny": 1e-9, "blank": 0}.get(flaw, 1)
    if flaw == "repeated column":
        features[:, 1:3] = features[:, :1]
    if flaw == "few values":
        rounds = np.where(rounds > 0, 1.0, -1.0)
    solver = ConvexRules(5, loss, domain, 1 if domain == "simplex" else radius).comparator(rounds)
    for start, stop in [(0, 1), (0, 3), (0, 6), (0, 250), (0, 300), (7, 8), (100, 164)]:
        best, span = solver(start, stop), rounds[start:stop]
        scale = total_loss(loss, span, centre(domain, 5))
        assert best.loss == pytest.approx(total_loss(loss, span, best.action), abs=1e-12 * scale)
        assert best.gap <= 1e-7 * scale


@pytest.mark.parametrize("loss", ["absolute", "logistic"])
def test_every_checkpoint_of_a_long_match_is_certified(loss):
    adversary = harness.adversary("linear-model", dimension=20, loss=loss)
    match = harness.play("ogd", adversary, game="convex", horizon=100_000)
    assert max(match.at(t)["gap"] for t in match.checkpoints) < 1e-6


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("loss", ["absolute", "squared"])
@pytest.mark.parametrize("scales", [[1e-300] * 4, [1e-40] * 4, [1e28] * 4, [1, 1, 1, 0]], ids=str)
def test_data_at_the_ends_of_the_range_is_certified(loss, scales):
    rounds = labelled(7, 40, 3, loss) * scales
    best = solve(rounds, loss, "ball")
    assert best.loss == pytest.approx(total_loss(loss, rounds, best.action), rel=1e-12, abs=0)
    assert best.gap <= max(1e-9 * best.loss, 1e-100)


def test_the_best_point_under_absolute_loss_is_the_median():
    match = harness.play("ogd", "absolute-stochastic", game="convex", horizon=100_000)
    assert match.best.action == pytest.approx([0.5], abs=1e-9)
    assert match.best.loss == pytest.approx((match.outcomes < 0).sum(), abs=1e-6)
