"""`threads.prange`: Numba's parallel range, for a `@kernel(parallel=True)`.

Write it with the module's name in front, since Numba knows a parallel loop by that attribute.
"""

from harness.compiled.kernels import primitive


@primitive
def prange(count: int) -> range:
    """The loop's body must not raise or call Python."""
    return range(count)
