"""Aisles one cell wide get a direction each, by turns, so that robots seldom meet head on.

A move against its aisle counts as two steps, so a robot with no other way still goes.
"""

import numpy as np

from lockstep.engine.runtime.kernels.arrays import U8
from lockstep.model.cells import Mask
from lockstep.model.moves import DOWN, LEFT, RIGHT, UP


def against_aisles(walls: Mask) -> U8:
    """Per cell, a bit for the move into it that goes against its aisle."""
    against = np.zeros(walls.shape, np.uint8)
    framed = np.pad(walls, 1, constant_values=True)
    for marks, around, moves in (
        (against, framed, (LEFT, RIGHT)),
        (against.T, framed.T, (UP, DOWN)),
    ):
        is_aisle = around[:-2, 1:-1] & around[2:, 1:-1] & ~around[1:-1, 1:-1]
        bits = np.take(np.left_shift(1, moves).astype(np.uint8), is_aisle.any(axis=1).cumsum() % 2)
        marks |= is_aisle * bits[:, None]
    return against.reshape(-1)
