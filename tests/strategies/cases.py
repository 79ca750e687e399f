"""Every strategy and variant, and the markets that the tests make up."""

import numpy as np
import pytest

import harness

VARIANTS = {
    "pamr": (0, 1, 2),
    "cwmr": ("var", "stdev"),
    "olmar": (1, 2),
    "rmr": (),
    "anticor": ("single", "mixture"),
    "corn": (),
    "bnn": ("mixture", "single"),
    "wmamr": (),
    "rprt": (),
    "tco": (1, 2),
}

every_strategy = pytest.mark.parametrize(
    "learner",
    [
        pytest.param(
            harness.learner(name, **params), id="-".join(map(str, [name, *params.values()]))
        )
        for name, variants in VARIANTS.items()
        for params in [{"variant": variant} for variant in variants] or [{}]
    ],
)


def lognormal(seed, horizon, dimension, volatility=0.05):
    return np.exp(volatility * np.random.default_rng(seed).normal(size=(horizon, dimension)))


def play(name, returns, fee=0.0, **params):
    return harness.play(harness.learner(name, **params), returns, fee=fee)
