"""The types that a kernel's annotations may name, each with its type in Numba."""

from collections.abc import Callable
from typing import Annotated, Any, cast

import numpy as np
from numba import types
from numpy.typing import NDArray

U8 = Annotated[NDArray[np.uint8], types.uint8[::1]]
U16 = Annotated[NDArray[np.uint16], types.uint16[::1]]
U32 = Annotated[NDArray[np.uint32], types.uint32[::1]]
U64 = Annotated[NDArray[np.uint64], types.uint64[::1]]
I32 = Annotated[NDArray[np.int32], types.int32[::1]]
I64 = Annotated[NDArray[np.int64], types.int64[::1]]
F64 = Annotated[NDArray[np.float64], types.float64[::1]]
U8Table = Annotated[NDArray[np.uint8], types.uint8[:, ::1]]
U16Table = Annotated[NDArray[np.uint16], types.uint16[:, ::1]]
U32Table = Annotated[NDArray[np.uint32], types.uint32[:, ::1]]
I32Table = Annotated[NDArray[np.int32], types.int32[:, ::1]]
I64Table = Annotated[NDArray[np.int64], types.int64[:, ::1]]
I64Cube = Annotated[NDArray[np.int64], types.int64[:, :, ::1]]
Flags = Annotated[NDArray[np.bool_], types.Array(types.boolean, 2, "C", readonly=True)]
Bools = Annotated[NDArray[np.bool_], types.boolean[::1]]
Text = Annotated[NDArray[np.uint8], types.Array(types.uint8, 1, "C", readonly=True)]
Counter = I64
"""One number that a kernel keeps between calls, at index 0."""

signed = cast(Callable[[Any], int], np.int64)
unsigned = cast(Callable[[Any], int], np.uint32)
"""An unsigned index spares the kernel Python's check for a negative one."""


def counter(value: int = 0) -> Counter:
    return np.array([value], np.int64)
