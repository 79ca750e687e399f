"""The array types that a State's fields and a kernel's arguments are annotated with."""

import math
from typing import Annotated, Any, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from harness.limits import check_state

PACK_WIDTH = 8  # float64s in a SIMD pack, and in a cache line


class ArrayKind(NamedTuple):
    """A C-contiguous array. One of packs has a further axis of PACK_WIDTH in Python."""

    element: Literal["float64", "int64", "pack"]
    ndim: int
    readonly: bool = False


Vector = Annotated[NDArray[np.float64], ArrayKind("float64", 1)]
Matrix = Annotated[NDArray[np.float64], ArrayKind("float64", 2)]
Cube = Annotated[NDArray[np.float64], ArrayKind("float64", 3)]
Integers = Annotated[NDArray[np.int64], ArrayKind("int64", 1)]
IntegerMatrix = Annotated[NDArray[np.int64], ArrayKind("int64", 2)]
Shown = Annotated[NDArray[np.float64], ArrayKind("float64", 1, readonly=True)]
ShownMatrix = Annotated[NDArray[np.float64], ArrayKind("float64", 2, readonly=True)]


class Scratch(np.ndarray[Any, Any]):
    """Marks an array that a restart does not reset."""


def scratch(*shape: int, dtype: type = float) -> NDArray[Any]:
    """An array that kernels write before they read: work space, or a history.

    A mixture restarts its base learner in every round, and does not pay to clear these.
    """
    check_state(math.prod(shape))
    return np.zeros(shape, dtype).view(Scratch)
