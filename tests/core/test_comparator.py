"""The best constant portfolio and the minimax value."""

import itertools
import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import xlogy

import harness
from harness.games.portfolio.comparator import BestPortfolio
from harness.games.portfolio.minimax import minimax_regret
from support import returns_with_zeros


def assert_certified(returns, best):
    """Recomputes the loss and the certificate in extended precision."""
    returns, portfolio = returns.astype(np.longdouble), best.action.astype(np.longdouble)
    assert portfolio.min() >= 0
    assert portfolio.sum() == pytest.approx(1, abs=1e-12)
    growth = returns @ portfolio
    assert best.loss == pytest.approx(float(-np.log(growth).sum()), rel=1e-12, abs=1e-9)
    gap = len(returns) * np.log((returns / growth[:, None]).mean(axis=0).max())
    assert gap <= 1e-8
    assert 0 <= best.gap <= 1e-6
    assert best.gap >= gap - 1e-9


def awkward(kind, seed, horizon, dimension):
    rng, returns = np.random.default_rng(seed), returns_with_zeros(seed, horizon, dimension)
    return {
        "zeros": returns,
        "duplicates": returns[:, rng.permutation(np.arange(2 * dimension) % dimension)],
        "near duplicates": np.hstack([returns, returns * rng.normal(1, 1e-7, returns.shape)]),
        "calm": np.exp(rng.normal(0, 1e-3, returns.shape)),
        "wild": np.exp(rng.normal(0, 30, returns.shape)),
        "one-hot": np.eye(dimension)[rng.integers(dimension, size=horizon)],
        "two-valued": np.where(returns > 0, 1.0, 0.0),
        "dominated": np.hstack([returns, returns.max(axis=1, keepdims=True)]),
        "flat": np.ones_like(returns),
        "repeated": returns[rng.integers(min(3, horizon), size=horizon)],
    }[kind]


@pytest.mark.parametrize(
    "kind",
    [
        *("zeros", "duplicates", "near duplicates", "calm", "wild"),
        *("one-hot", "two-valued", "dominated", "flat", "repeated"),
    ],
)
@given(seed=st.integers(0, 10**6), horizon=st.integers(1, 700), dimension=st.integers(2, 60))
def test_every_prefix_is_certified(kind, seed, horizon, dimension):
    returns = awkward(kind, seed, horizon, dimension)
    solve = BestPortfolio(returns)
    for prefix in sorted({1, horizon // 9 + 1, horizon // 2 + 1, horizon}):
        assert_certified(returns[:prefix], solve(0, prefix))
    assert_certified(returns[horizon // 2 :], solve(horizon // 2, horizon))


def test_a_horse_race_has_its_closed_form():
    match = harness.play("crp", harness.adversary("kelly", dimension=12), horizon=200_000)
    counts = match.outcomes.sum(axis=0)
    assert match.best.loss == pytest.approx(-xlogy(counts, counts / 200_000).sum(), abs=1e-7)


def test_covers_example():
    best = harness.play("crp", "cover", horizon=1000).best
    assert best.action == pytest.approx([0.5, 0.5])
    assert -best.loss == pytest.approx(500 * math.log(9 / 8), abs=1e-9)


def test_it_is_fully_invested_when_every_asset_loses():
    assert harness.play("crp", [[0.5, 0.25]] * 3).best.loss == pytest.approx(3 * math.log(2))


@pytest.mark.parametrize(
    ("name", "uniform", "best"),
    [("nyse_o", 27.0752, 250.597075), ("djia", 0.812726, 1.239928), ("msci", 0.926836, 1.505693)],
)
def test_classic_markets(market, name, uniform, best):
    match = harness.play("crp", market(name))
    assert math.exp(-match.loss) == pytest.approx(uniform, rel=2e-6)
    assert math.exp(-match.best.loss) == pytest.approx(best, abs=1e-6)
    assert_certified(match.outcomes, match.best)


def test_each_checkpoint_is_against_its_own_prefix():
    returns = returns_with_zeros(1, 500, 4)
    match = harness.play("soft-bayes", returns)
    assert match.checkpoints[[0, -1]].tolist() == [1, 500]
    for t, regret in zip(match.checkpoints, match.regrets, strict=True):
        best = BestPortfolio(returns[:t])(0, t)
        assert regret == pytest.approx(match.losses[:t].sum() - best.loss, abs=1e-8)
    assert match.max_regret == match.regrets.max()


@pytest.mark.parametrize(
    ("dimension", "horizon", "value"),
    [
        (2, 2, 0.916290732),
        (2, 10, 1.539061730),
        (2, 100, 2.580971138),
        (2, 1000, 3.696431191),
        (3, 100, 4.729244153),
        (5, 2000, 14.173130142),
        (20, 10000, 68.970537524),
    ],
)
def test_minimax_values(dimension, horizon, value):
    assert minimax_regret(dimension, horizon) == pytest.approx(value, abs=1e-9)


@pytest.mark.parametrize(("dimension", "horizon"), [(2, 1), (7, 1), (4, 5), (6, 3)])
def test_minimax_is_the_shtarkov_sum(dimension, horizon):
    total = 0.0
    for winners in itertools.product(range(dimension), repeat=horizon):
        counts = np.bincount(winners)
        total += np.prod((counts / horizon) ** counts)
    assert minimax_regret(dimension, horizon) == pytest.approx(math.log(total), abs=1e-12)


@pytest.mark.parametrize("kind", ["calm", "zeros", "one-hot"])
def test_thousands_of_assets_and_few_rounds(kind):
    returns = awkward(kind, seed=0, horizon=40, dimension=3000)
    assert_certified(returns, harness.play("crp", returns).best)
