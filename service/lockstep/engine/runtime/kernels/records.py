"""Rows with named fields. Numba reads a field of a record as fast as a numbered column."""

from typing import Any

import numba
import numpy as np
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic
from numpy.typing import DTypeLike

from lockstep.engine.runtime.kernels import inline

Rows = Any
"""Annotate it with `rows_of` its record, for a kernel to take it."""
Row = Any


def record(**fields: DTypeLike) -> np.dtype[Any]:
    return np.dtype(list(fields.items()), align=True)


def union(*layouts: dict[str, DTypeLike]) -> np.dtype[Any]:
    """A row that can be read in any of several ways. It has no padding."""
    parts = [np.dtype(list(layout.items())) for layout in layouts]
    fields: Any = {name: field for part in parts for name, field in (part.fields or {}).items()}
    return np.dtype(fields)


def rows_of(kind: np.dtype[Any], dimensions: int = 1) -> Any:
    return types.Array(numba.from_dtype(kind), dimensions, "C")


def one_row(kind: np.dtype[Any], **values: float) -> Rows:
    """For what a kernel keeps between calls. It is zero but for these values."""
    rows = np.zeros(1, kind)
    for name, value in values.items():
        rows[name] = value
    return rows


@intrinsic
def _memmove(_typing: Any, target: Rows, source: Rows, count: int) -> Any:
    def generate(_context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        into, out_of = (builder.extract_value(array, 4) for array in arguments[:2])
        cgutils.raw_memmove(builder, into, out_of, arguments[2], target.dtype.size)
        return arguments[2]

    return types.int64(target, source, types.int64), generate


@inline
def move_rows(rows: Rows, first: int, end: int, target: int) -> None:
    """Copy rows `first` up to `end`, so that they begin at row `target`. memmove is several times
    quicker than any loop that Numba makes."""
    if first < end:
        _memmove(rows[target:], rows[first:], end - first)
