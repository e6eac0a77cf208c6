"""Distances to a stop on a grid, packed to be kept between calls.

A table holds what each pose needs beyond its Manhattan distance, which mostly fits a byte. On a
large map it covers only a box round the way there. No move's legality depends on it.
"""

from functools import lru_cache
from typing import Annotated, Any, NamedTuple

import numpy as np

from lockstep.engine.runtime.kernels import inline, kernel
from lockstep.engine.runtime.kernels.addresses import address_of, array_at
from lockstep.engine.runtime.kernels.arrays import I32, U8, signed, unsigned
from lockstep.engine.runtime.kernels.records import Row, Rows, record, rows_of
from lockstep.engine.space.motions import Motions
from lockstep.engine.space.state_distances import FAR

NO_TABLE = 0
LEG = record(
    address=np.int64,  # of its table, or NO_TABLE
    top=np.int32,
    left=np.int32,
    bottom=np.int32,
    right=np.int32,
    aim_row=np.int32,
    aim_col=np.int32,
    trusted=np.int32,  # the distance up to which it is exact
    base=np.int32,  # what is added to each entry
    item_bytes=np.int32,
    cols=np.int32,  # of the map
)


class Box(NamedTuple):
    """Numbers, or arrays of them. The bottom row and the right column are outside."""

    top: Any
    left: Any
    bottom: Any
    right: Any


class Packed(NamedTuple):
    leg: bytes
    """A row of LEG."""
    extras: U8
    """Whoever uses the leg must hold these."""


@lru_cache(maxsize=1 << 14)
def by_manhattan(aim: tuple[int, int], cols: int) -> Packed:
    leg = np.zeros(1, LEG)
    leg["aim_row"], leg["aim_col"] = aim
    leg["cols"] = cols
    return Packed(leg.tobytes(), np.zeros(0, np.uint8))


@inline
def steps_left(leg: Row, motions: Motions, pose: int) -> int:
    shift = motions.shift
    row = signed(unsigned(pose >> shift) // unsigned(leg.cols))
    col = (pose >> shift) - row * leg.cols
    manhattan = abs(row - leg.aim_row) + abs(col - leg.aim_col)
    if leg.address == NO_TABLE:
        return manhattan
    height = leg.bottom - leg.top
    width = leg.right - leg.left
    row = min(max(row - leg.top, 0), height - 1)
    col = min(max(col - leg.left, 0), width - 1)
    entry = (row * width + col << shift) + (pose & motions.pattern_mask)
    extras = array_at(leg.address, height * width * leg.item_bytes << shift, motions.masks)
    extra = signed(extras[unsigned(entry * leg.item_bytes)])
    if leg.item_bytes == 2:
        extra += signed(extras[unsigned(2 * entry + 1)]) << 8
    return FAR if extra == 0 else max(0, manhattan + leg.base + extra)


@kernel
def _extras(
    motions: Motions, table: I32, legs: Annotated[Rows, rows_of(LEG)], extras: I32
) -> tuple[int, int]:
    """Fill in the box. Returns the least and the most that a pose needs beyond Manhattan's."""
    leg = legs[0]
    entry = 0
    least = FAR
    most = -FAR
    for row in range(leg.top, leg.bottom):
        for col in range(leg.left, leg.right):
            manhattan = abs(row - leg.aim_row) + abs(col - leg.aim_col)
            first = row * leg.cols + col << motions.shift
            for pose in range(first, first + (1 << motions.shift)):
                extra = -FAR
                if table[pose] < FAR and motions.masks[pose]:
                    extra = table[pose] - manhattan
                    least = min(least, extra)
                    most = max(most, extra)
                extras[entry] = extra
                entry += 1
    return least, most


def pack(motions: Motions, table: I32, box: Box, bare: Packed, trusted: int) -> Packed:
    """Add a box of `table` to a leg that has none."""
    leg = np.frombuffer(bare.leg, LEG).copy()
    leg["top"], leg["left"], leg["bottom"], leg["right"] = box
    extras = np.empty((box.bottom - box.top) * (box.right - box.left) << motions.shift, np.int32)
    least, most = _extras(motions, table, leg, extras)
    packed = np.clip(extras - (least - 1), 0, 0xFFFF).astype(
        "<u1" if most - least < 0xFF else "<u2"
    )
    leg["address"] = address_of(packed)
    leg["trusted"] = trusted
    leg["base"] = least - 1
    leg["item_bytes"] = packed.itemsize
    return Packed(leg.tobytes(), packed.view(np.uint8))
