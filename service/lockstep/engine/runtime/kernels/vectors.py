"""Sixteen 16-bit numbers, worked on at once. LLVM maps them to whatever vectors the machine has.

`above`, `below`, `to_left` and `to_right` treat them as a 4 × 4 tile, row after row.
"""

from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils, config
from numba.extending import intrinsic, models, register_model

WIDTH = 16
TOP = 0xFFFF
"""The largest value. Sums stop here instead of wrapping around."""

_VECTOR = ir.VectorType(ir.IntType(16), WIDTH)
_MASK = ir.VectorType(ir.IntType(32), WIDTH)
_INDEX = types.int64


class _VectorType(types.Type):  # type: ignore[misc]
    def __init__(self) -> None:
        super().__init__("Vector")


@register_model(_VectorType)
class _VectorModel(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, numba_type: Any) -> None:
        super().__init__(manager, numba_type, _VECTOR)


_SIXTEEN = _VectorType()
_ARRAY = types.uint16[::1]


def _operation(signature: Any) -> Callable[[Callable[..., Any]], Any]:
    """Make a function that builds LLVM instructions into one that kernels can call."""

    def define(build: Callable[..., Any]) -> Any:
        def generate(_context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
            return build(builder, *arguments)

        typers = {
            1: lambda _, a: (signature, generate),
            2: lambda _, a, b: (signature, generate),
            3: lambda _, a, b, c: (signature, generate),
        }
        return intrinsic(typers[len(signature.args)])

    return define


def _call(builder: Any, name: str, result: Any, *arguments: Any) -> Any:
    kind = ir.FunctionType(result, [argument.type for argument in arguments])
    return builder.call(cgutils.get_or_insert_function(builder.module, kind, name), arguments)


def _address(builder: Any, array: Any, tile: Any, checked: bool = True) -> Any:
    size = builder.extract_value(array, 2)
    data = builder.extract_value(array, 4)
    first = builder.mul(tile, tile.type(WIDTH))
    if checked and config.BOUNDSCHECK:
        with cgutils.if_unlikely(builder, builder.icmp_unsigned(">=", first, size)):
            _call(builder, "llvm.trap", ir.VoidType())
    return builder.bitcast(builder.gep(data, [first]), _VECTOR.as_pointer())


@_operation(_SIXTEEN(_ARRAY, _INDEX))
def load(builder: Any, array: Any, tile: Any) -> Any:
    return builder.load(_address(builder, array, tile), align=2)


@_operation(_SIXTEEN(_ARRAY, _INDEX, _SIXTEEN))
def store(builder: Any, array: Any, tile: Any, vector: Any) -> Any:
    builder.store(vector, _address(builder, array, tile), align=2)
    return vector


@_operation(_INDEX(_ARRAY, _INDEX))
def prefetch(builder: Any, array: Any, tile: Any) -> Any:
    address = builder.bitcast(_address(builder, array, tile, checked=False), cgutils.voidptr_t)
    read, keep_close, data = map(cgutils.int32_t, (0, 3, 1))
    _call(builder, "llvm.prefetch.p0", ir.VoidType(), address, read, keep_close, data)
    return tile


@_operation(_SIXTEEN(types.uint16))
def splat(builder: Any, value: Any) -> Any:
    first = builder.insert_element(_VECTOR(ir.Undefined), value, cgutils.int32_t(0))
    return builder.shuffle_vector(first, first, _MASK([0] * WIDTH))


@_operation(_SIXTEEN(_SIXTEEN, _SIXTEEN))
def add(builder: Any, a: Any, b: Any) -> Any:
    return _call(builder, "llvm.uadd.sat.v16i16", _VECTOR, a, b)


@_operation(_SIXTEEN(_SIXTEEN, _SIXTEEN))
def least(builder: Any, a: Any, b: Any) -> Any:
    return _call(builder, "llvm.umin.v16i16", _VECTOR, a, b)


@_operation(_SIXTEEN(_SIXTEEN, _SIXTEEN))
def times(builder: Any, a: Any, b: Any) -> Any:
    return builder.mul(a, b)


@_operation(_SIXTEEN(_SIXTEEN, _SIXTEEN))
def masked(builder: Any, a: Any, b: Any) -> Any:
    return builder.and_(a, b)


@_operation(_SIXTEEN(_SIXTEEN, _SIXTEEN))
def shifted_down(builder: Any, a: Any, bits: Any) -> Any:
    return builder.lshr(a, bits)


@_operation(_SIXTEEN(_SIXTEEN, _SIXTEEN, _SIXTEEN))
def where_equal(builder: Any, a: Any, b: Any, value: Any) -> Any:
    """`value` in the elements where `a` equals `b`, and zero elsewhere."""
    return builder.select(builder.icmp_unsigned("==", a, b), value, _VECTOR(None))


@_operation(_SIXTEEN(_SIXTEEN, _SIXTEEN, _SIXTEEN))
def where_any(builder: Any, a: Any, bits: Any, value: Any) -> Any:
    """`value` in the elements where `a` has any of these bits, and zero elsewhere."""
    lacks = builder.icmp_unsigned("==", builder.and_(a, bits), _VECTOR(None))
    return builder.select(lacks, _VECTOR(None), value)


def _neighbours(down: int, right: int) -> Any:
    """Each element's neighbour in one direction: from its own tile, or the next that way."""
    places = [(row + down, col + right) for row in range(4) for col in range(4)]
    mask = [row % 4 * 4 + col % 4 + WIDTH * (row // 4 + col // 4 != 0) for row, col in places]
    return _operation(_SIXTEEN(_SIXTEEN, _SIXTEEN))(
        lambda builder, own, other: builder.shuffle_vector(own, other, _MASK(mask))
    )


above, below = _neighbours(-1, 0), _neighbours(1, 0)
to_left, to_right = _neighbours(0, -1), _neighbours(0, 1)
