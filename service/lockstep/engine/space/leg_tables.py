"""Distances to a stop, packed to be kept between calls.

A table holds what each pose needs beyond its Manhattan distance, which mostly fits a byte. On a
large map it covers only a box round the way there. No move's legality depends on it.
"""

from typing import NamedTuple

import numpy as np

from lockstep.engine.runtime.kernels import inline, kernel
from lockstep.engine.runtime.kernels.addresses import address_of, array_at
from lockstep.engine.runtime.kernels.arrays import I32, I64, U8, signed
from lockstep.engine.space.pose_distances import FAR
from lockstep.engine.space.poses import Poses

ADDRESS, TOP, LEFT, BOTTOM, RIGHT, AIM_ROW, AIM_COL, TRUSTED, _BASE, _BYTES, LEG = range(11)
"""A leg describes a table: its address, its box, its aim, and how far it is exact."""
NO_TABLE = 0

Leg = tuple[int, ...]


class Packed(NamedTuple):
    leg: Leg
    extras: U8
    """Whoever uses the leg must hold these."""


def by_manhattan(row: int, col: int) -> Leg:
    return NO_TABLE, 0, 0, 0, 0, row, col, 0, 0, 0


@inline
def steps_left(leg: I64, poses: Poses, pose: int) -> int:
    row, col = divmod(pose >> poses.shift, poses.cols)
    manhattan = abs(row - leg[AIM_ROW]) + abs(col - leg[AIM_COL])
    if leg[ADDRESS] == NO_TABLE:
        return manhattan
    row, col = min(max(row, leg[TOP]), leg[BOTTOM] - 1), min(max(col, leg[LEFT]), leg[RIGHT] - 1)
    place = (row - leg[TOP]) * (leg[RIGHT] - leg[LEFT]) + col - leg[LEFT] << poses.shift | pose & (
        1 << poses.shift
    ) - 1
    size = (leg[BOTTOM] - leg[TOP]) * (leg[RIGHT] - leg[LEFT]) * leg[_BYTES] << poses.shift
    ring, first = array_at(leg[ADDRESS], size, poses.moves), place * leg[_BYTES]
    extra = signed(ring[first]) | (signed(ring[first + 1]) << 8 if leg[_BYTES] == 2 else 0)
    return FAR if extra == 0 else max(0, manhattan + leg[_BASE] + extra)


@kernel
def _extras(poses: Poses, table: I32, leg: I64, extras: I32) -> tuple[int, int]:
    """Fill in the box. Returns the least and the most that a pose needs beyond Manhattan's."""
    place, least, most = 0, FAR, -FAR
    for row in range(leg[TOP], leg[BOTTOM]):
        for pose in range(
            row * poses.cols + leg[LEFT] << poses.shift,
            row * poses.cols + leg[RIGHT] << poses.shift,
        ):
            extra = (
                table[pose]
                - abs(row - leg[AIM_ROW])
                - abs((pose >> poses.shift) - row * poses.cols - leg[AIM_COL])
            )
            is_open = table[pose] < FAR and poses.moves[pose] > 0
            least, most = (min(least, extra), max(most, extra)) if is_open else (least, most)
            extras[place], place = extra if is_open else -FAR, place + 1
    return least, most


def pack(
    poses: Poses, table: I32, box: tuple[int, ...], aim: tuple[int, int], trusted: int
) -> Packed:
    """`box` is the top, left, bottom and right of what to keep, which must be a small part."""
    leg = np.array([0, *box, *aim, trusted, 0, 0])
    extras = np.empty((box[2] - box[0]) * (box[3] - box[1]) << poses.shift, np.int32)
    least, most = _extras(poses, table, leg, extras)
    packed = np.clip(extras - (least - 1), 0, 0xFFFF).astype(
        "<u1" if most - least < 0xFF else "<u2"
    )
    leg[[ADDRESS, _BASE, _BYTES]] = address_of(packed), least - 1, packed.itemsize
    return Packed(tuple(leg.tolist()), packed.view(np.uint8))
