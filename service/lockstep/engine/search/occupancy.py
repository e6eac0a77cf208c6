"""Who claims each place in each of the next few steps.

It answers with one look where the reservation table needs a binary search, but has a row for every
step. So it serves the searches that look a few steps ahead: the window, and one joint step.
"""

from typing import Annotated, NamedTuple

import numpy as np

from lockstep.engine.runtime.budget import Budget
from lockstep.engine.runtime.kernels import inline, kernel
from lockstep.engine.runtime.kernels.arrays import I32, Counter, counter, signed, unsigned
from lockstep.engine.runtime.kernels.records import Row, Rows, record, rows_of
from lockstep.engine.space.claims import EARLY, LATE, LOOKS, WHOLE, conflict

NOBODY, CLOSED = -1, -2
_HOLD = record(early=np.int32, late=np.int32, early_uses=np.uint8, late_uses=np.uint8)
"""Two robots can share a place in a step: one leaves early, and one comes late. No uses, nobody."""


class Occupancy(NamedTuple):
    rows: I32
    """Per place, its row of `holds`. Row 0 stays empty, for the places that have none."""
    holds: Annotated[Rows, rows_of(_HOLD, dimensions=2)]
    """(rows, steps), with steps counted from 0."""
    places: I32
    """Per row, its place."""
    used: Counter


def new_occupancy(places: int, most_claimed: int, steps: int, budget: Budget) -> Occupancy:
    holds = budget.recycled((1 + min(places, most_claimed), steps), _HOLD)
    holds[0] = NOBODY, NOBODY, 0, 0
    return Occupancy(
        rows=budget.zeros(places, np.int32),
        holds=holds,
        places=budget.zeros(len(holds), np.int32),
        used=counter(1),
    )


@kernel
def clear(occupancy: Occupancy) -> None:
    for place in occupancy.places[1 : occupancy.used[0]]:
        occupancy.rows[unsigned(place)] = 0
    occupancy.used[0] = 1


@inline
def rivals(occupancy: Occupancy, place: int, step: int, uses: int) -> tuple[int, int]:
    """Whom a claim conflicts with, in each half of the step: a robot, CLOSED or NOBODY."""
    hold = occupancy.holds[unsigned(occupancy.rows[unsigned(place)]), unsigned(step)]
    early = signed(hold.early) if conflict(uses, hold.early_uses) else NOBODY
    late = signed(hold.late) if conflict(uses, hold.late_uses) else NOBODY
    return early, late


@inline
def _own_hold(occupancy: Occupancy, place: int, step: int) -> Row:
    row = occupancy.rows[unsigned(place)]
    if not row:
        row = occupancy.rows[unsigned(place)] = occupancy.used[0]
        occupancy.places[row] = place
        occupancy.used[0] += 1
        for hold in occupancy.holds[row]:
            hold.early = hold.late = NOBODY
            hold.early_uses = hold.late_uses = 0
    return occupancy.holds[unsigned(row), unsigned(step)]


@inline
def take(occupancy: Occupancy, place: int, step: int, robot: int, uses: int) -> None:
    """Write a claim over whatever robot was there. A closure stays."""
    if uses & LOOKS:
        return
    hold = _own_hold(occupancy, place, step)
    if hold.early == CLOSED:
        return
    if uses & EARLY:
        hold.early = robot
        hold.early_uses = uses
    if uses & LATE:
        hold.late = robot
        hold.late_uses = uses


@inline
def give_up(occupancy: Occupancy, place: int, step: int, robot: int) -> None:
    """Clear what the robot still holds there."""
    hold = occupancy.holds[unsigned(occupancy.rows[unsigned(place)]), unsigned(step)]
    if hold.early == robot:
        hold.early = NOBODY
        hold.early_uses = 0
    if hold.late == robot:
        hold.late = NOBODY
        hold.late_uses = 0


@inline
def close(occupancy: Occupancy, place: int, step: int) -> None:
    take(occupancy, place, step, CLOSED, WHOLE)
