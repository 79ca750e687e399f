"""Each strategy against its plain transcription, away from the default parameters."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

from strategies import plain
from strategies.cases import lognormal, play

seeds, dimensions = st.integers(0, 2**32), st.sampled_from([2, 3, 8, 11, 37])


def market_with_lulls(seed, horizon, dimension):
    """A flat round now and then, a flat stretch, and an asset that stops moving."""
    returns = lognormal(seed, horizon, dimension)
    returns[3::11] = 1.01
    returns[20:28] = 1.0
    returns[horizon // 2 :, 0] = 1.0003
    return returns


@pytest.mark.parametrize(
    ("name", "params"),
    [
        ("pamr", {"epsilon": 0.999}),
        ("pamr", {"variant": 1, "aggressiveness": 3.0}),
        ("pamr", {"variant": 2, "aggressiveness": 3.0}),
        ("cwmr", {"phi": 0.05, "epsilon": 1.0}),
        ("cwmr", {"variant": "stdev", "phi": 0.05, "epsilon": 1.0}),
        ("olmar", {"window": 2, "epsilon": 1.01}),
        ("olmar", {"window": 9, "epsilon": 1.05}),
        ("olmar", {"variant": 2, "alpha": 0.2, "epsilon": 1.05}),
        ("rmr", {"window": 3, "epsilon": 1.02}),
        ("rmr", {"window": 8, "epsilon": 1.02}),
        ("rmr", {"window": 11, "epsilon": 1.02}),
        ("wmamr", {"window": 7, "epsilon": 0.999}),
        ("rprt", {"window": 3, "epsilon": 1.02, "theta": 0.5}),
        ("tco", {"eta": 2.0, "threshold": 0.05}),
        ("tco", {"variant": 2, "eta": 2.0, "threshold": 0.05, "window": 3}),
        ("anticor", {"window": 2}),
        ("anticor", {"window": 7}),
    ],
)
@pytest.mark.parametrize("dimension", [2, 3, 8, 11, 37])
def test_actions(name, params, dimension):
    returns = market_with_lulls(dimension, 60, dimension)
    expected = plain.actions(getattr(plain, name)(**params), returns)
    assert_allclose(play(name, returns, **params).actions, expected, atol=1e-7)


@pytest.mark.parametrize("window", [3, 20])
def test_anticor_forgets_the_rounding_of_a_crash(window):
    returns = lognormal(0, 1300, 5, volatility=1e-7)
    returns[50, 1], returns[90, 2] = 1e-11, 1e9
    expected = plain.actions(plain.anticor(window), returns)
    assert_allclose(play("anticor", returns, window=window).actions, expected, atol=1e-9)


@given(seeds, dimensions)
def test_the_anticor_mixture_earns_the_mean_wealth_of_its_windows(seed, dimension):
    returns = lognormal(seed, 50, dimension, volatility=0.3)
    windows = [np.exp(-play("anticor", returns, window=w).loss) for w in range(2, 7)]
    mixture = play("anticor", returns, variant="mixture", window=6)
    assert np.exp(-mixture.loss) == pytest.approx(np.mean(windows), rel=1e-12)


def assert_log_optimal(portfolio, rounds):
    """No asset gains on the portfolio, which is the optimum's certificate."""
    if all(map(plain.flat, rounds)):
        assert_allclose(portfolio, 1 / len(portfolio))
    else:
        assert (rounds.T / (rounds @ portfolio)).mean(axis=1).max() <= 1 + 1e-11


@pytest.mark.parametrize("roughness", [0.1, 3, 30])
@given(seeds, dimensions, st.integers(2, 4), st.floats(-0.5, 0.7), st.sampled_from([None, 1, 13]))
def test_corn_is_optimal_on_the_correlated_rounds(roughness, seed, dimension, window, rho, history):
    returns = market_with_lulls(seed, 45, dimension) ** roughness
    params = {"window": window, "rho": rho + 1e-6, "history": history}
    for t, portfolio in enumerate(play("corn", returns, **params).actions):
        assert_log_optimal(portfolio, returns[plain.correlated_rounds(returns[:t], **params)])


@given(seeds, dimensions, st.integers(1, 4), st.integers(1, 20), st.sampled_from([None, 1, 13]))
def test_single_bnn_is_optimal_on_the_nearest_rounds(seed, dimension, window, neighbours, history):
    # Few distinct values, all exact in binary, so that many distances tie.
    returns = np.random.default_rng(seed).choice([0.5, 1.0, 2.0], size=(45, dimension))
    params = {"window": window, "neighbours": neighbours, "history": history}
    for t, portfolio in enumerate(play("bnn", returns, variant="single", **params).actions):
        nearest = plain.nearest_rounds(returns[:t], window, history) if t > window + 1 else []
        assert_log_optimal(portfolio, returns[[s for s in nearest if s >= window][:neighbours]])


@pytest.mark.parametrize("history", [None, 12])
def test_the_bnn_mixture(history):
    returns, params = lognormal(1, 30, 3, 0.4), {"window": 2, "levels": 3, "history": history}
    expected = plain.actions(plain.bnn(**params), returns)
    assert_allclose(play("bnn", returns, **params).actions, expected, atol=1e-5)


def test_tco_takes_its_threshold_from_the_fee():
    returns = lognormal(0, 40, 4)
    told = play("tco", returns, fee=0.02).actions
    assert_allclose(told, plain.actions(plain.tco(threshold=0.2), returns), atol=1e-12)
    overruled = play("tco", returns, fee=0.02, threshold=0.0).actions
    assert_allclose(overruled, plain.actions(plain.tco(), returns), atol=1e-12)
