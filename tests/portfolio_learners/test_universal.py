import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import logsumexp, roots_sh_jacobi

import harness
from harness import adversary, learner
from support import returns_with_zeros


def quadrature(returns, prior, nodes):
    """ln E[wealth] by Gauss-Jacobi on stick-breaking coordinates: exact past T/2 nodes."""
    dimension = returns.shape[1]
    points, masses = np.ones((1, 1)), np.ones(1)
    for others in range(1, dimension):
        share, weight = roots_sh_jacobi(nodes, (others + 1) * prior - 1, prior)
        points = np.vstack([np.c_[(1 - s) * points, np.full(len(points), s)] for s in share])
        masses = np.outer(weight / weight.sum(), masses).ravel()
    return logsumexp(np.log(points @ returns.T).sum(axis=1), b=masses)


@given(st.integers(0, 999), st.integers(1, 12), st.integers(2, 5), st.sampled_from([0.3, 0.5, 2]))
def test_wealth_is_the_priors_mean_wealth_in_any_order(seed, horizon, dimension, prior):
    returns = returns_with_zeros(seed, horizon, dimension)
    expected = quadrature(returns, prior, nodes=7)
    for rounds in (returns, returns[::-1], returns[:, ::-1]):
        loss = harness.play(learner("universal", prior=prior), rounds).loss
        assert -loss == pytest.approx(expected, abs=1e-11)


@pytest.mark.parametrize(
    ("dimension", "horizon", "prior", "expected"),
    [
        (2, 2, 0.5, 0.980829253),
        (2, 1000, 0.5, 4.026367582),
        (3, 100, 0.5, 5.303304908),
        (4, 30, 1, math.log(math.comb(33, 3))),
    ],
)
def test_the_bound_is_an_equality_when_one_asset_pays(dimension, horizon, prior, expected):
    single = adversary("single", dimension=dimension)
    match = harness.play(learner("universal", prior=prior), single, horizon=horizon)
    assert (match.regret, match.bound) == pytest.approx((expected, expected), abs=1e-9)
    assert not match.bound_broken


@pytest.mark.parametrize("method", ["exact", "particles"])
def test_a_horse_race_gives_the_kt_estimate(method):
    kelly = adversary("kelly", dimension=4)
    match = harness.play(learner("universal", method=method), kelly, horizon=40)
    counts = match.outcomes.cumsum(axis=0) - match.outcomes + 0.5
    assert match.actions == pytest.approx(counts / counts.sum(axis=1, keepdims=True), abs=1e-13)


def test_counts_that_underflow_come_back():
    returns = np.repeat([(1, 0.5), (0.5, 1)], [2000, 6000], axis=0)
    assert harness.play("universal", returns).regret == pytest.approx(4.027, abs=5e-4)


@pytest.mark.parametrize(
    ("dimension", "horizon", "exact"),
    [(2, 20_000, True), (3, 1000, True), (2, 30_000, False), (5, 1000, False), (500, 2, False)],
)
def test_it_says_which_method_it_chose(dimension, horizon, exact):
    state = harness.start("universal", dimension, horizon).state
    assert state.note() == ("exact" if exact else "sampled with 1,000 particles")
    assert state.is_random() != exact


def test_particles_follow_the_seed_and_declare_no_bound():
    returns = returns_with_zeros(0, 200, 6)
    first, again, other = (harness.play("universal", returns, seed=seed) for seed in (1, 1, 2))
    assert first.loss == again.loss != other.loss
    assert first.bound is None


@pytest.mark.parametrize("prior", [0.5, 1, 3])
@pytest.mark.parametrize("opening", [0, 50])
def test_particles_agree_with_the_exact_sum(prior, opening):
    race = np.eye(3)[np.arange(opening) % 2]
    returns = np.vstack([race, returns_with_zeros(1, 250, 3) * (1, 0.8, 0.2)])
    exact = harness.play(learner("universal", prior=prior), returns)
    sampled = learner("universal", prior=prior, method="particles", particles=4000)
    match = harness.play(sampled, returns)
    assert match.actions == pytest.approx(exact.actions, abs=0.015)
    assert match.loss == pytest.approx(exact.loss, abs=0.25)


def test_particles_move_to_a_corner_that_none_started_near():
    """Fixed particles have a regret near 100 here."""
    returns = np.tile([1, 1e-9, 1e-9, 1e-9, 1e-9], (1000, 1))
    assert harness.play("universal", returns).regret == pytest.approx(14.11, abs=1)
