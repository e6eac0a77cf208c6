"""Extra steps that some moves count, so that routes keep to the ways that flow best.

Aisles one cell wide get a direction each, by turns, so that robots seldom meet head on. A cell that
stays closed for long is gone round. Both only add to distances, so a robot with no other way goes.
"""

import hashlib
from typing import NamedTuple

import numpy as np

from lockstep.engine.space.fleet import Closures
from lockstep.engine.space.motions import Surcharges
from lockstep.model.cells import Mask
from lockstep.model.moves import DOWN, LEFT, RIGHT, UP

_SOON = 30  # steps; a closure that ends within these is waited for
_CLOSED = 1
"""A kind of cell. The others have the bits of the moves that go against their aisles."""
_EXTRAS = (np.arange(32)[:, None] >> np.arange(8) & 1).astype(np.uint8)
_EXTRAS[_CLOSED] = 0
_EXTRAS[_CLOSED, UP : RIGHT + 1] = 200


class Guidance(NamedTuple):
    key: bytes
    """Differs if the guidance of two like floors does."""
    surcharges: Surcharges


def guidance_of(walls: Mask, closures: Closures) -> Guidance:
    kinds = _against_aisles(walls).reshape(-1)
    is_long = (closures["first"] <= _SOON) & (closures["last"] > 2 * _SOON)
    closed = np.unique(closures["place"][is_long])
    kinds[closed] = _CLOSED
    return Guidance(hashlib.sha256(closed.tobytes()).digest(), Surcharges(kinds, _EXTRAS))


def _against_aisles(walls: Mask) -> np.typing.NDArray[np.uint8]:
    against = np.zeros(walls.shape, np.uint8)
    framed = np.pad(walls, 1, constant_values=True)
    for marks, around, moves in (
        (against, framed, (LEFT, RIGHT)),
        (against.T, framed.T, (UP, DOWN)),
    ):
        is_aisle = around[:-2, 1:-1] & around[2:, 1:-1] & ~around[1:-1, 1:-1]
        bits = np.take(np.left_shift(1, moves).astype(np.uint8), is_aisle.any(axis=1).cumsum() % 2)
        marks |= is_aisle * bits[:, None]
    return against
