"""The kernels, under pytest-benchmark: pytest benchmarks/test_kernels.py"""

import numpy as np
import pytest
from scipy import special

import harness
from harness.games.portfolio.comparator import BestPortfolio
from harness.numerics.elementary import log_in_place, softmax
from harness.numerics.linear import cholesky
from harness.numerics.simplex import project_on_simplex

pytestmark = pytest.mark.parametrize("size", [10, 100])


def returns(rounds, size):
    return np.exp(np.random.default_rng(0).normal(0, 0.05, (rounds, size)))


def in_place(kernel, values, *arguments):
    work = values.copy()
    kernel(work, *arguments)
    return work


def timed(benchmark, function, *arguments):
    function(*arguments)  # compiles
    return benchmark(function, *arguments)


def test_softmax(benchmark, size):
    logs, out = returns(1, size)[0], np.empty(size)
    timed(benchmark, softmax, logs, out)
    assert out == pytest.approx(special.softmax(logs))


def test_log(benchmark, size):
    values = returns(1, size)[0]
    assert timed(benchmark, in_place, log_in_place, values) == pytest.approx(np.log(values))


def test_projection(benchmark, size):
    point = timed(benchmark, in_place, project_on_simplex, returns(1, size)[0])
    assert point.sum() == pytest.approx(1)


def test_cholesky(benchmark, size):
    matrix = np.cov(returns(3 * size, size).T)
    factor = np.tril(timed(benchmark, in_place, cholesky, matrix, size))
    assert factor @ factor.T == pytest.approx(matrix)


def test_best_portfolio(benchmark, size):
    rounds = returns(2000, size)
    assert timed(benchmark, lambda: BestPortfolio(rounds)(0, 2000)).gap <= 1e-6


@pytest.mark.parametrize("learner", ["dons", "pae-dons", "ons", "eg"])
def test_a_thousand_rounds(benchmark, size, learner):
    assert timed(benchmark, harness.play, learner, returns(1000, size)).played == 1000
