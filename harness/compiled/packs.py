"""Packs: eight float64s that kernels add, multiply, divide and raise to powers as one number.

A learner that runs many copies of one rule keeps a copy in each lane and is written as if there
were one. Indexing an array of packs gives a pack. Interpreted, a pack is a *view* of eight
floats, so never read a pack after overwriting the element that it came from.
"""

from typing import Annotated, Any

import numpy as np
from numpy.typing import NDArray

from harness.compiled.fields import PACK_WIDTH, ArrayKind, Vector
from harness.compiled.kernels import primitive

Pack = Any
PackVector = Annotated[NDArray[np.float64], ArrayKind("pack", 1)]
PackMatrix = Annotated[NDArray[np.float64], ArrayKind("pack", 2)]


@primitive
def spread(value: float) -> Pack:
    """A pack with `value` in every lane."""
    return np.full(PACK_WIDTH, float(value))


@primitive
def root(pack: Pack) -> Pack:
    """Square roots."""
    return np.sqrt(pack)


@primitive
def any_less(left: Pack, right: Pack) -> bool:
    """Whether left < right in some lane."""
    return bool(np.any(left < right))


@primitive
def where_less(left: Pack, right: Pack, then: Pack, otherwise: Pack) -> Pack:
    """`then` in the lanes where left < right, and `otherwise` in the rest."""
    return np.where(left < right, then, otherwise)


@primitive
def store(pack: Pack, out: Vector, first: int) -> None:
    """Write the lanes to out[first:first + PACK_WIDTH]."""
    out[first : first + PACK_WIDTH] = pack
