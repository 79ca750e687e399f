"""Every bad argument of the Python calls gets one message that names the cause."""

import math

import numpy as np
import pytest

import harness
from harness import adversary, learner, play, start

GOOD = [[1.0, 1.1], [1.0, 0.9]]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: play("pae_dons", GOOD), "unknown learner 'pae_dons'; did you mean 'pae-dons'"),
        (lambda: learner("eg", etta=1), "'eg': unknown parameter 'etta'; did you mean 'eta'"),
        (lambda: learner("eg", eta=-1), "'eg': eta = -1: expected float >"),
        (lambda: learner("eg", eta=math.nan), "eta = nan: expected a finite number"),
        (lambda: learner("eg", eta="big"), "eta = 'big': .*give a number or 'theory'"),
        (lambda: learner("dons", damping=0.7), "damping = 0.7: expected float >= 1"),
        (lambda: learner("pae-dons", preset="papr"), "choose from 'practical', 'paper'"),
        (lambda: learner("pae", base="onz"), "'pae': base: unknown learner 'onz'"),
        (lambda: learner("pae", base={"name": "eg", "param": {}}), "did you mean 'params'"),
        (lambda: play(learner("pae-dons", betas=[1, 2], masses=[1]), GOOD), "masses has 1 entries"),
        (lambda: play(learner("crp", weights=[1, 0, 0]), GOOD), "3 entries for 2 assets"),
        (lambda: play(learner("crp", weights=[1, 1]), GOOD), "must sum to 1"),
        (lambda: adversary("kelly", dimension=1), "dimension = 1: expected int >= 2"),
        (lambda: adversary("dataset"), "name is required; choose from 'nyse_o'"),
        (lambda: harness.dataset("nyse"), "choose from 'nyse_o'"),
        (lambda: play("eg", "kelly"), "needs a horizon"),
        (lambda: play("eg", "kelly", horizon=0), "horizon = 0"),
        (lambda: play("eg", "kelly", horizon=10**12), "past the limit"),
        (lambda: play("eg", "kelly", horizon=5, seed=-1), "seed = -1"),
        (lambda: play("eg", adversary("lognormal", correlation=-0.5), horizon=5), "at least -0.25"),
        (lambda: play("eg", GOOD, horizon=3), "only 2 rounds"),
        (lambda: play("eg", GOOD, game="portfolios"), "did you mean 'portfolio'"),
        (lambda: play("eg", GOOD, fees=0.1), "did you mean 'fee'"),
        (lambda: play("eg", GOOD, fee=-0.1), "fee = -0.1"),
        (lambda: play("eg", [[1, 1], [1, math.nan]]), "round 2.* 2 is NaN"),
        (lambda: play("eg", [[1, 1], [-1, 1]]), "round 2.* 1 is negative"),
        (lambda: play("eg", [[1, math.inf]]), "round 1.* 2 is inf"),
        (lambda: play("eg", [[1, 1], [1, 1], [0, 0]]), "round 3.* all returns are zero"),
        (lambda: play("eg", [[1], [1]]), "at least 2 assets"),
        (lambda: play("eg", np.empty((0, 3))), "empty"),
        (lambda: play("eg", []), "empty"),
        (lambda: play("eg", [[1, 1], [1]]), "table of numbers"),
        (lambda: play("eg", np.ones((2, 2, 2))), "one row a round"),
        (lambda: start("eg", dimension=1, horizon=5), "at least 2 assets"),
        (lambda: start("eg", dimension=2, horizon=2.5), "horizon = 2.5"),
    ],
)
def test_the_message_names_the_cause(call, message):
    with pytest.raises(harness.InputError, match=message):
        call()


def test_errors_are_value_errors():
    errors = harness.InputError, harness.MatchError, harness.Skip, harness.DataUnavailable
    assert all(issubclass(error, ValueError) for error in errors)


def test_a_state_past_the_limit_is_skipped():
    with pytest.raises(harness.Skip, match="GiB of state"):
        start("pae-dons", dimension=10_000, horizon=1000)


@pytest.mark.parametrize("name", ["dons", "pae-dons"])
def test_a_match_of_many_hours_is_skipped(name):
    assert start(name, dimension=500, horizon=100_000).predict().sum() == pytest.approx(1)
    with pytest.raises(harness.Skip, match="operations, past the limit"):
        start(name, dimension=9000, horizon=55_000)


def test_numpy_values_and_any_memory_order_are_accepted():
    returns = np.asfortranarray(np.array(GOOD, np.float32))[::-1]
    crp = learner("crp", weights=np.array([0.25, 0.75]))
    match = play(crp, returns, horizon=np.int64(2), seed=np.int32(1))
    assert match.loss == pytest.approx(-np.log(returns @ [0.25, 0.75]).sum())
