"""Sequences full of zeros, on which the gradient of the log loss is unbounded."""

import numpy as np

from harness import Adversary, Dimension
from harness.compiled import Integers, Matrix


def one_hot(winners: Integers, dimension: int) -> Matrix:
    returns = np.zeros((len(winners), dimension))
    returns[np.arange(len(winners)), winners] = 1.0
    return returns


def single(horizon: int, dimension: Dimension = 2) -> Matrix:
    """The first asset alone pays, always: the worst case of Cover's universal portfolio."""
    return one_hot(np.zeros(horizon, int), dimension)


def kelly(horizon: int, rng: np.random.Generator, dimension: Dimension = 2) -> Matrix:
    """A horse race in which asset i wins with probability proportional to 2^-i."""
    odds = 0.5 ** np.arange(dimension)
    return one_hot(rng.choice(dimension, horizon, p=odds / odds.sum()), dimension)


def zeros(horizon: int, rng: np.random.Generator, dimension: Dimension = 2) -> Matrix:
    """Uniform returns, each zeroed with probability 1/2. A row of zeros is drawn again."""
    returns = np.empty((horizon, dimension))
    blank = np.arange(horizon)
    while len(blank):
        returns[blank] = np.maximum(rng.uniform(-1, 1, (len(blank), dimension)), 0)
        blank = blank[~returns[blank].any(axis=1)]
    return returns


SINGLE = Adversary.from_function(single, name="single")
KELLY = Adversary.from_function(kelly, name="kelly")
ZEROS = Adversary.from_function(zeros, name="zeros")
