"""A calm market: correlated geometric Brownian motions, sampled once a round."""

from typing import Annotated

import numpy as np
from msgspec import Meta

from harness import Adversary, Dimension, InputError
from harness.compiled import Matrix

Drift = Annotated[float, Meta(ge=-100, le=100)]
Volatility = Annotated[float, Meta(ge=0, le=50)]
Correlation = Annotated[float, Meta(ge=-1, le=1)]


def per_asset(name: str, value: float | list[float], dimension: int) -> Matrix:
    """One number for all assets, or a list with one for each."""
    if isinstance(value, list) and len(value) != dimension:
        raise InputError(f"{name} has {len(value)} entries for {dimension} assets")
    return np.asarray(value)


def correlated_normals(
    rng: np.random.Generator, horizon: int, dimension: int, correlation: float
) -> Matrix:
    """Standard normals with the same correlation between any two columns."""
    market_variance = 1 + (dimension - 1) * correlation
    if market_variance < -1e-12:
        least = -1 / (dimension - 1)
        raise InputError(f"correlation must be at least {least:.4g} among {dimension} assets")
    shocks = rng.standard_normal((horizon, dimension))
    if correlation:
        own = np.sqrt(1 - correlation)
        market = shocks.mean(axis=1, keepdims=True) * (np.sqrt(max(market_variance, 0)) - own)
        shocks *= own
        shocks += market
    return shocks


def lognormal(
    horizon: int,
    rng: np.random.Generator,
    dimension: Dimension = 5,
    drift: Drift | list[Drift] = 0.0003,
    volatility: Volatility | list[Volatility] = 0.02,
    correlation: Correlation = 0.0,
) -> Matrix:
    """Independent rounds whose log returns are normal with mean `drift`, standard deviation
    `volatility` and pairwise `correlation`."""
    returns = correlated_normals(rng, horizon, dimension, correlation)
    returns *= per_asset("volatility", volatility, dimension)
    returns += per_asset("drift", drift, dimension)
    return np.exp(returns, out=returns)


ADVERSARY = Adversary.from_function(lognormal, name="lognormal")
