import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from convex.plain import DOMAINS, centre, project
from harness.compiled.machine import Machine
from harness.numerics.domains import Domain, DomainQP
from harness.numerics.eigen import diagonalise

seeds = st.integers(0, 10**6)


@pytest.mark.parametrize("name", DOMAINS)
@given(seed=seeds)
def test_the_programme_is_the_projection(name, seed):
    rng = np.random.default_rng(seed)
    root = rng.standard_normal((6, 4)) * 10 ** rng.uniform(-1, 1, 4)
    matrix, target, point = root.T @ root, 2 * rng.standard_normal(4), centre(name, 4)
    machine, slope = Machine(DomainQP(Domain(name, 4))), matrix @ (point - target)
    machine.entry("minimise")(matrix, slope, point)
    assert point == pytest.approx(project(name, matrix, target), abs=1e-8)
    assert slope == pytest.approx(matrix @ (point - target), abs=1e-9 * matrix.max())


@pytest.mark.parametrize("name", DOMAINS)
@given(seed=seeds)
def test_diagonal_and_euclidean_projections(name, seed):
    rng, domain = np.random.default_rng(seed), Domain(name, 4)
    spread, target = 10 ** rng.uniform(-2, 2, 4), rng.standard_normal(4)
    domain.project_diagonally(weighted := target.copy(), spread)
    domain.project(plain := target.copy())
    assert weighted == pytest.approx(project(name, np.diag(1 / spread), target), abs=1e-9)
    assert plain == pytest.approx(project(name, np.eye(4), target), abs=1e-9)


@given(seeds, st.integers(1, 9), st.integers(1, 9))
def test_jacobi_finds_the_spectrum(seed, size, rank):
    root = np.random.default_rng(seed).standard_normal((rank, size))
    matrix, basis = root.T @ root, np.eye(size)
    diagonalise(matrix, basis)
    assert np.sort(matrix.diagonal()) == pytest.approx(np.linalg.eigvalsh(root.T @ root), abs=1e-12)
    assert basis.T * matrix.diagonal() @ basis == pytest.approx(root.T @ root, abs=1e-12)
