import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

from harness.numerics.simplex import project_on_simplex
from strategies import plain

entries = st.one_of(st.floats(-2, 2), st.floats(-1e18, 1e18), st.sampled_from([0.0, 0.5, 1.0]))


@given(st.lists(entries, min_size=1, max_size=50), st.sampled_from([0.0, 1e9, -1e9]))
def test_the_projection_equals_the_one_by_sorting(values, shift):
    point = np.array(values) + shift
    expected = plain.project(point)
    project_on_simplex(point)
    assert_allclose(point, expected, atol=1e-14)
