import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import special

from harness.compiled import Matrix, State, Vector, kernel
from harness.compiled.machine import Machine
from harness.numerics.elementary import log_in_place, softmax
from harness.numerics.quadratic import SimplexQP
from harness.numerics.simplex import project_on_simplex
from harness.numerics.vectors import largest

SEEDS = st.integers(0, 10**6)


def test_log_is_within_two_ulps_everywhere():
    rng = np.random.default_rng(0)
    values = np.r_[10 ** rng.uniform(-323, 308, 10**5), rng.normal(1, 1e-3, 10**5), 1.0, 5e-324]
    logs = values.copy()
    log_in_place(logs)
    exact = np.log(values.astype(np.longdouble))
    assert np.all(np.abs(logs - exact) <= 2 * np.spacing(np.abs(logs)))
    zero = np.zeros(1)
    log_in_place(zero)
    assert zero[0] == -math.inf


@given(SEEDS, st.integers(1, 200), st.sampled_from([1e-3, 1, 50]))
def test_softmax(seed, size, spread):
    logs, out = np.random.default_rng(seed).normal(1000, spread, size), np.empty(size)
    softmax(logs, out)
    assert out == pytest.approx(special.softmax(logs), rel=1e-14, abs=0)


def test_softmax_gives_zero_only_to_minus_infinity():
    out = np.empty(3)
    softmax(np.array([0, -1e9, -math.inf]), out)
    assert out[0] == 1
    assert 0 < out[1] < 1e-300
    assert out[2] == 0


@given(st.lists(st.floats(allow_nan=False), min_size=1, max_size=70))
def test_largest(values):
    assert largest(np.array(values)) == max(values)


def assert_optimal(slope, point, floor, scale):
    """No vertex of the feasible set is downhill."""
    assert point.min() >= floor
    assert point.sum() == pytest.approx(1, abs=1e-12)
    assert (slope - slope.min()) @ (point - floor) <= 1e-10 * scale


@given(SEEDS, st.integers(1, 60), st.sampled_from([1e-3, 1, 1e6]))
def test_projection_on_the_simplex(seed, size, spread):
    target = np.random.default_rng(seed).normal(0, spread, size)
    point = target.copy()
    project_on_simplex(point)
    assert_optimal(point - target, point, 0, 1 + spread)


class Solver(State):
    programme: SimplexQP

    def __init__(self, size):
        self.programme = SimplexQP(size)

    @kernel
    def solve(self, curvature: Matrix, slope: Vector, point: Vector, floor: float) -> None:
        self.programme.minimise(curvature, slope, point, floor)


@given(SEEDS, st.integers(2, 30), st.integers(0, 40), st.sampled_from([0, 1e-3]))
def test_quadratic_programme_of_any_rank(seed, size, rank, floor):
    rng = np.random.default_rng(seed)
    factor = rng.normal(size=(rank, size)) * 10 ** rng.uniform(-1, 1, size)
    curvature, slope = factor.T @ factor, rng.normal(size=size)
    start = np.full(size, 1 / size)
    point, machine = start.copy(), Machine(Solver(size))
    machine.entry("solve")(curvature, slope.copy(), point, floor)
    assert_optimal(slope + curvature @ (point - start), point, floor, 1 + curvature.max())
