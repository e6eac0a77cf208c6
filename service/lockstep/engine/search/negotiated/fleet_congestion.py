"""How many robots want each use of each place in each step, and the history of their conflicts.

Unlike a reservation table, it can hold routes that collide. Two claims conflict if they share a
use, so the table has a slot for each. A side lies between two cells, and only the cell above it or
to its left counts it. With following off all claims are whole, and one slot serves.
"""

from typing import Annotated, NamedTuple

import numpy as np

from lockstep.engine.runtime.budget import SLICE, Budget, Work, slices
from lockstep.engine.runtime.kernels import inline, kernel
from lockstep.engine.runtime.kernels.arrays import I32, I64, unsigned
from lockstep.engine.runtime.kernels.records import Rows, record, rows_of
from lockstep.engine.space.claims import DISTINCT_USES
from lockstep.engine.space.fleet import Fleet
from lockstep.engine.space.grid import Route
from lockstep.engine.space.motions import Motions, edge_for, place_of
from lockstep.model.moves import WAIT

_MOST_HISTORY = 1 << 15
_SLOT = record(users=np.uint16, history=np.uint16)

Congestion = Annotated[Rows, rows_of(_SLOT, dimensions=2)]
"""(steps, places × slots)."""


class Slots(NamedTuple):
    """Those that each edge of one kind of robot takes, from the place where it begins."""

    per_place: int
    offsets: I32
    firsts: I64
    """Where in `offsets` those of each edge begin."""


def _slots_per_place(fleet: Fleet) -> int:
    return DISTINCT_USES if fleet.problem.following else 1


def bytes_per_step(fleet: Fleet) -> int:
    return fleet.places * _slots_per_place(fleet) * _SLOT.itemsize


def new_congestion(fleet: Fleet, steps: int, budget: Budget) -> Work[Congestion]:
    """A closed place begins with the worst history."""
    table = budget.zeros((steps, fleet.places * _slots_per_place(fleet)), _SLOT)
    for part in slices(table.size, 4 * SLICE):  # it takes its page faults here, in slices
        table.reshape(-1).view(np.uint32)[part] = 0
        yield (part.stop - part.start) // 8
    history = table["history"].reshape(steps, fleet.places, -1)
    for place, first, last in fleet.closures.tolist():
        closed = history[first - 1 : last, place]
        closed[:] = _MOST_HISTORY
        yield 200 + closed.size
    return table


def slots_of(fleet: Fleet, motions: Motions) -> Slots:
    per_place = _slots_per_place(fleet)
    parts = []
    for edge in motions.edges:
        claims = motions.claims[edge["first_left"] : edge["end"]]
        index, slot = (claims["uses"][:, None] >> np.arange(per_place) & 1).nonzero()
        parts.append(claims["offset"][index] * per_place + slot)
    firsts = np.cumsum([0, *map(len, parts)])
    return Slots(per_place, np.concatenate(parts, dtype=np.int32), firsts)


@inline
def toll_of(table: Congestion, slots: Slots, place: int, edge: int, step: int, price: int) -> int:
    """The highest toll of the slots that an edge takes."""
    row = table[unsigned(step)]
    toll = 0
    for index in range(slots.firsts[unsigned(edge)], slots.firsts[unsigned(edge + 1)]):
        slot = row[unsigned(place * slots.per_place + slots.offsets[unsigned(index)])]
        toll = max(toll, price * slot.users + slot.history)
    return toll


@kernel
def count_in(
    table: Congestion,
    motions: Motions,
    slots: Slots,
    state: int,
    route: Route,
    change: int,
    rise: int,
) -> bool:
    """Change the users along a route and its rest, and add `rise` to the history of each slot
    that it shares. Returns whether it shares any."""
    own = 1 if change > 0 else 0
    shares = False
    for step in range(len(table)):
        edge = edge_for(motions, state, route[step] if step < len(route) else WAIT)
        first = place_of(motions, state) * slots.per_place
        for offset in slots.offsets[slots.firsts[edge] : slots.firsts[edge + 1]]:
            slot = table[step, unsigned(first + offset)]
            slot.users += change
            if slot.users > own:
                shares = True
                slot.history = min(slot.history + rise, _MOST_HISTORY)
        state += motions.edges[edge].change
    return shares
