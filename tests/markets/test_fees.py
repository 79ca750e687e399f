"""Fees, against closed forms, a root finder and the OLPS toolbox."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import brentq

import harness
from harness.compiled.kernels import interpreted


class Restless:
    def __init__(self, dimension, rng):
        self.dimension, self.rng = dimension, rng

    def predict(self):
        return self.rng.dirichlet(np.full(self.dimension, 0.3))

    def update(self, outcome):
        pass


RESTLESS = harness.Learner.from_class(Restless, name="restless")


def relatives(seed, rounds=12):
    return np.exp(np.random.default_rng(seed).normal(0, 0.1, (rounds, 3)))


@given(seed=st.integers(0, 100), fee=st.floats(1e-6, 0.49))
def test_exact_fees_balance_the_books(seed, fee):
    match = harness.play(RESTLESS, relatives(seed), fee=fee, seed=seed)
    wealth, held = 1.0, np.zeros(3)  # in money
    for target, outcome in zip(match.actions, match.outcomes, strict=True):

        def unspent(invested, wealth=wealth, held=held, target=target):
            return wealth - invested - fee * np.abs(invested * target - held).sum()

        held = brentq(unspent, 0, wealth, xtol=1e-30, rtol=1e-15) * target * outcome
        wealth = held.sum()
    assert match.measures["wealth"] == pytest.approx(wealth, rel=1e-12, abs=0)


def test_buy_and_hold_pays_only_for_its_first_purchase():
    free, paid = (harness.play("buy-and-hold", relatives(0), fee=fee) for fee in (0, 0.01))
    assert paid.loss - free.loss == pytest.approx(np.log(1.01), rel=1e-12)
    assert paid.best.loss == free.best.loss


@pytest.mark.parametrize(
    ("name", "gamma", "wealth"),
    [
        ("nyse_o", 0.001, 14.49005600),
        ("nyse_o", 0.005, 14.46097417),
        ("djia", 0.005, 0.7624453405),
        ("msci", 0.005, 0.9040809026),
    ],
)
def test_buy_and_hold_as_in_olps(market, name, gamma, wealth):
    match = harness.play("buy-and-hold", market(name), fee=gamma / 2, fee_model="olps")
    assert match.measures["wealth"] == pytest.approx(wealth, rel=1e-9)


@pytest.mark.parametrize(("model", "wealth"), [("olps", 0.4846808765), ("exact", 0.4886165002)])
def test_olmar_on_djia(market, model, wealth):
    match = harness.play("olmar", market("djia"), fee=0.0025, fee_model=model)
    assert match.measures["wealth"] == pytest.approx(wealth, rel=1e-9)


@pytest.mark.parametrize("model", ["exact", "olps"])
def test_interpreted_and_live_agree(model):
    settings = {"fee": 0.02, "fee_model": model}
    outcomes = np.vstack([relatives(1), [0, 1, 1]])
    learner = harness.learner("crp", weights=[0.2, 0.3, 0.5])
    match = harness.play(learner, outcomes, **settings)
    with interpreted():
        live = harness.start(learner, 3, 13, **settings)
        for outcome in outcomes:
            live.update(outcome)
        ruined = harness.play(harness.learner("crp", weights=[1, 0, 0]), outcomes, **settings)
    assert live.loss == pytest.approx(match.loss, rel=1e-12)
    assert ruined.ruined


def test_olps_fees_that_take_everything_are_ruin():
    match = harness.play("crp", [[1, 1e-9, 1e-9]] * 9, fee=0.49, fee_model="olps")
    assert match.ruined
