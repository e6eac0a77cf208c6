"""The fleet's collision rule. It stands here alone; every table of who is where asks `conflict`.

In a step a robot claims cells, each with some uses: the early half of the step, the late half, and
a side of the cell that it crosses. Two claims on a cell conflict if they share a use.

A robot that slides leaves a cell early and enters one late, so another can follow it. Two that
would swap places cross the same side. A turn claims whole steps, as does every move when following
is off.
"""

from typing import Annotated, NamedTuple

import numpy as np

from lockstep.engine.runtime.kernels import inline
from lockstep.engine.runtime.kernels.arrays import I64
from lockstep.engine.runtime.kernels.records import Rows, record, rows_of
from lockstep.model.moves import DOWN, LEFT, RIGHT, UP

EARLY, LATE, BOTTOM_SIDE, RIGHT_SIDE, TOP_SIDE, LEFT_SIDE = (1 << bit for bit in range(6))
WHOLE = EARLY | LATE
LOOKS = 1 << 6
"""Marks a claim that needs its place free, but does not take it. Many can look at one place."""
_SIDE_AHEAD = {UP: TOP_SIDE, DOWN: BOTTOM_SIDE, LEFT: LEFT_SIDE, RIGHT: RIGHT_SIDE}
_SIDE_BEHIND = {UP: BOTTOM_SIDE, DOWN: TOP_SIDE, LEFT: RIGHT_SIDE, RIGHT: LEFT_SIDE}

CLAIM = record(offset=np.int32, uses=np.uint8)
"""The offset is from the place of the state in which the edge begins."""
Claims = Annotated[Rows, rows_of(CLAIM)]


class Claimed(NamedTuple):
    """What one edge claims."""

    left: Claims
    """Covered before it, and not after."""
    swept: Claims
    """Covered neither before nor after."""
    held: Claims
    """Covered after it."""


@inline
def conflict(uses: int, other_uses: int) -> bool:
    return uses & other_uses != 0


def claimed_whole(before: I64, after: I64, passed: I64) -> Claimed:
    """For an edge that no robot may follow."""
    return Claimed(
        left=_claims(before[~np.isin(before, after)], WHOLE),
        swept=_claims(passed[~np.isin(passed, np.concatenate([before, after]))], WHOLE),
        held=_claims(after, WHOLE),
    )


def claimed_in_slide(before: I64, after: I64, move: int) -> Claimed:
    """For a straight move of one step, which other robots may follow."""
    held = _claims(after, WHOLE)
    held["uses"][~np.isin(after, before)] = LATE | _SIDE_BEHIND[move]
    left = _claims(before[~np.isin(before, after)], EARLY | _SIDE_AHEAD[move])
    return Claimed(left=left, swept=left[:0], held=held)


def _claims(offsets: I64, uses: int) -> Claims:
    claims = np.zeros(len(offsets), CLAIM)
    claims["offset"] = offsets
    claims["uses"] = uses
    return claims
