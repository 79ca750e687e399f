"""Final wealth on the classic markets, as the OLPS toolbox and universal-portfolios give it."""

import math

import pytest

import harness
from strategies.cases import play

MARKETS = ("nyse_o", "djia", "msci")

WEALTH = [
    ("pamr", {}, (5.138427764e15, 0.6800497941, 15.23196216)),
    ("pamr", {"variant": 1}, (5.138427764e15, 0.6800497941, 15.51152605)),
    ("pamr", {"variant": 2}, (4.875047263e15, 0.7053946706, 16.86599067)),
    ("cwmr", {}, (6.513647545e15, 0.6881247837, 17.26506409)),
    ("cwmr", {"variant": "stdev"}, (6.485692779e15, 0.6871241462, 17.28129507)),
    ("olmar", {}, (7.214918192e16, 2.537231784, 14.93533572)),
    ("olmar", {"variant": 2}, (1.021954815e18, 1.161133083, 22.51375289)),
    ("rmr", {}, (1.639431338e17, 2.668154996, 16.76080773)),
    ("anticor", {}, (131290.6866, 1.738731446, 1.295267893)),
    # The first of these is from a separate implementation; OLPS is too slow to confirm it.
    ("corn", {}, (8.075309957e11, 0.7904617966, 10.81088359)),
    ("wmamr", {}, (1.799739813e13, 2.136863362, 6.378573657)),
    ("rprt", {}, (1.265582171e18, 1.750924552, 24.09472748)),
    ("tco", {}, (1.348524519e14, 1.548339314, 9.682279575)),
    ("tco", {"variant": 2}, (6.110341809e12, 2.043608762, 5.335044726)),
    ("tco", {"threshold": 0.01}, (1.514546506e14, 1.556798273, 9.300761474)),
    ("tco", {"variant": 2, "threshold": 0.01}, (5.813388267e12, 2.048441197, 5.125376898)),
]


def wealth(match):
    return math.exp(-match.loss)


@pytest.mark.parametrize(("name", "params", "expected"), WEALTH)
def test_wealth(market, name, params, expected):
    found = [wealth(play(name, market(data), **params)) for data in MARKETS]
    assert found == pytest.approx(expected, rel=1e-7)


@pytest.mark.parametrize(
    ("name", "data", "rounds", "expected"),
    [
        ("corn", "nyse_o", 1000, 44.28531111),
        ("bnn", "djia", 30, 0.9668885866),
        ("bnn", "djia", 200, 0.8539259662),
        # These two are from a separate implementation.
        ("bnn", "djia", None, 0.8984013489),
        ("bnn", "msci", None, 13.31672298),
    ],
)
def test_pattern_matching_wealth(market, name, data, rounds, expected):
    assert wealth(harness.play(name, market(data), horizon=rounds)) == pytest.approx(expected, 1e-7)


def test_anticor_mixture_wealth(market):
    """The last bit of a relative decides a tie between two means, and OLPS's files differ from
    ours there. Its nyse_o has five decimals, which `dataset` restores; its djia cannot be restored.
    """

    def mixture(returns):
        return wealth(play("anticor", returns, variant="mixture"))

    assert mixture(market("msci")) == pytest.approx(2.774665908, rel=1e-7)
    assert mixture(market("nyse_o")) == pytest.approx(20410281, rel=1e-4)
    assert mixture(market("djia")) == pytest.approx(1.625954515, rel=1e-4)


def test_tco_under_the_fee_of_universal_portfolios(market):
    """That package subtracts the fee from the return, and the first purchase is free."""
    fee, found = 0.0005, []
    for data in MARKETS:
        match = play("tco", market(data), threshold=0.0)
        grown = match.actions * match.outcomes
        returns = grown.sum(axis=1)
        traded = abs(match.actions[1:] - (grown / returns[:, None])[:-1]).sum(axis=1)
        found.append(returns[0] * (returns[1:] - fee * traded).prod())
    assert found == pytest.approx((5.018110580e12, 1.153845356, 6.077812163), rel=1e-7)


@pytest.mark.parametrize(
    ("name", "gamma", "expected"),
    [
        ("buy-and-hold", 0.001, (14.49005600, 0.7639786606, 0.9058990598)),
        ("buy-and-hold", 0.005, (14.46097417, 0.7624453405, 0.9040809026)),
        ("olmar", 0.001, (1.591969075e15, 1.824488877, 7.406794429)),
        ("olmar", 0.005, (350230418.6, 0.4846808765, 0.4417980135)),
    ],
)
def test_wealth_under_the_fee_of_olps(market, name, gamma, expected):
    matches = [
        harness.play(name, market(data), fee=gamma / 2, fee_model="olps") for data in MARKETS
    ]
    assert list(map(wealth, matches)) == pytest.approx(expected, rel=1e-7)
