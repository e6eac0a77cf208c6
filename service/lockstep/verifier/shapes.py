"""The cells that a robot covers and sweeps, worked out apart from the engine's."""

import math
from functools import lru_cache

import numpy as np

from lockstep.engine.runtime.kernels import kernel
from lockstep.engine.runtime.kernels.arrays import I64Table, U8Table
from lockstep.model.moves import HEADINGS
from lockstep.model.robots import MAX_SHAPES, Robot, footprint_of

WAYS = {"fixed": 0, "slide": 0b01111, "forward": 0b10001, "reversing": 0b10101, "free": 0b11111}
"""A bit for each way that a drive goes, in quarter turns from ahead, and one if it turns."""
TURNING = 0b10000


@kernel
def _mark_arcs(cells: I64Table, swept: U8Table) -> None:
    """Mark the centres that come nearer than one cell's width to a clockwise arc of the cells."""
    reach = len(swept) // 2
    for index in range(len(cells)):
        down, right = cells[index, 0], cells[index, 1]
        radius = math.sqrt(down**2 + right**2)
        for row in range(-int(radius) - 1, int(radius) + 2):
            nearest = int(math.sqrt(max(max(radius - 1, 0) ** 2 - row**2, 0)))
            farthest = int(math.sqrt(max((radius + 1) ** 2 - row**2, 0)))
            for distance in range(nearest, farthest + 1):
                if abs(math.sqrt(row**2 + distance**2) - radius) >= 1 - 1e-9:
                    continue
                for col in (distance, -distance):
                    if row * down + col * right >= 0 and row * right - col * down >= 0:
                        swept[reach + row, reach + col] = 1


@lru_cache(maxsize=2 * MAX_SHAPES)
def _parts(shape: tuple[str, ...], turns: bool) -> list[I64Table]:
    footprints = [footprint_of(shape, heading) for heading in HEADINGS]
    if not turns:
        return footprints + [np.zeros((0, 2), np.int64)] * 4
    reach = 2 + int(np.hypot(*footprints[0].T).max())
    swept = np.zeros((2 * reach + 1, 2 * reach + 1), np.uint8)
    _mark_arcs(footprints[0].copy(), swept)
    return footprints + [np.argwhere(np.rot90(swept, -turn)) - reach for turn in range(4)]


def parts_of(robot: Robot) -> list[I64Table]:
    """Offsets from the pivot: its footprint at each heading, then each clockwise turn's sweep."""
    return _parts(tuple(robot.shape), bool(WAYS[robot.drive] & TURNING))
