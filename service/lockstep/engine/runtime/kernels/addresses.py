"""Lets a kernel read many arrays that were made apart, with no copy to join them.

A row names an array by its address and length. Whoever writes that row must hold the array for as
long as a kernel can read the row.
"""

from typing import Any

from numba import types
from numba.core import cgutils
from numba.extending import intrinsic
from numba.np.arrayobj import make_array, populate_array
from numpy.typing import NDArray


def address_of(array: NDArray[Any]) -> int:
    return array.__array_interface__["data"][0]


@intrinsic
def array_at(_typing: Any, address: int, length: int, like: Any) -> Any:
    """The flat array at an address, whose items are of the same type as those of `like`."""
    kind = types.Array(like.dtype, 1, "C")

    def generate(context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        array = make_array(kind)(context, builder)
        size = cgutils.intp_t(context.get_abi_sizeof(context.get_data_type(kind.dtype)))
        data = builder.inttoptr(arguments[0], array.data.type)
        populate_array(array, data, [arguments[1]], [size], size, meminfo=None)
        return array._getvalue()

    return kind(types.int64, types.int64, like), generate
