"""A robot's route as visits in a reservation table, whose time here runs in half steps.

Step s has the halves 2s - 1 and 2s. A visit joins a robot's claims on one place, for as long as
they follow each other. Two routes conflict if two visits overlap, or if one ends and the other
begins in one step with uses that conflict.
"""

from typing import Annotated

import numpy as np

from lockstep.engine.runtime.kernels import inline, kernel
from lockstep.engine.runtime.kernels.arrays import I32
from lockstep.engine.runtime.kernels.records import Row, Rows, record, rows_of
from lockstep.engine.search.prioritized.reservation_table import (
    FOREVER,
    ReservationTable,
    insert,
    remove,
    visits_from,
)
from lockstep.engine.space.claims import EARLY, LATE, LOOKS, WHOLE, conflict
from lockstep.engine.space.grid import Route
from lockstep.engine.space.motions import Motions, edge_for, footprint, place_of
from lockstep.engine.space.movers import Closures
from lockstep.model.moves import WAIT

VISIT = record(place=np.int32, begin=np.int32, end=np.int32, entering=np.uint8, parting=np.uint8)
Visits = Annotated[Rows, rows_of(VISIT)]


def closed_visits(closures: Closures) -> Visits:
    """Closures of one place are joined where they overlap."""
    closures = closures[np.lexsort((closures["first"], closures["place"]))]
    apart = closures["place"] << 32  # so that one running maximum serves all places
    closed_until = np.maximum.accumulate(apart + closures["last"])
    begins_anew = np.ones(len(closures), np.bool_)
    begins_anew[1:] = (apart + closures["first"])[1:] > closed_until[:-1]
    visits = np.zeros(np.count_nonzero(begins_anew), VISIT)
    visits["place"] = closures["place"][begins_anew]
    visits["begin"] = 2 * closures["first"][begins_anew] - 1
    visits["end"] = 2 * (closed_until - apart)[np.roll(begins_anew, -1)]
    visits["entering"] = visits["parting"] = WHOLE
    return visits


@inline
def makes_way(booked: Row, step: int, uses: int) -> bool:
    """Whether a booked visit that lasts into `step` leaves in time for a claim that comes then."""
    return booked.end < 2 * step and not conflict(uses, booked.parting)


@inline
def _slot(place: int, uses: int) -> int:
    return 2 * place + 1 if uses & LOOKS else 2 * place


@inline
def _enter(visits: Visits, count: int, latest: I32, place: int, step: int, uses: int) -> int:
    """Begin a visit in a step, unless one goes on. Returns how many there are then."""
    begin = 2 * step - 1 if uses & EARLY else 2 * step
    row = latest[_slot(place, uses)]
    is_its_own = row < count and _slot(visits[row].place, visits[row].entering) == _slot(
        place, uses
    )
    if not is_its_own or visits[row].end < begin - 1:
        row = latest[_slot(place, uses)] = count
        count += 1
        visits[row].place = place
        visits[row].begin = begin
        visits[row].entering = uses
    visits[row].end = FOREVER
    visits[row].parting = WHOLE
    return count


@kernel
def list_visits(
    motions: Motions, state: int, route: Route, step: int, latest: I32, visits: Visits
) -> int:
    """Those of the route after `step`, and of its rest. Returns how many they are.

    `latest` has room for two numbers for each place, and need not be cleared.
    """
    count = 0
    for claim in footprint(motions, state):
        place = place_of(motions, state) + claim.offset
        count = _enter(visits, count, latest, place, step + 1, claim.uses)
    while step < len(route):
        if route[step] == WAIT:
            step += 1
            continue
        edge = motions.edges[edge_for(motions, state, route[step])]
        origin = place_of(motions, state)
        for claim in motions.claims[edge.first_swept : edge.end]:
            count = _enter(visits, count, latest, origin + claim.offset, step + 1, claim.uses)
        step += edge.duration
        for claim in motions.claims[edge.first_left : edge.first_held]:
            visit = visits[latest[_slot(origin + claim.offset, claim.uses)]]
            visit.end = 2 * step if claim.uses & LATE else 2 * step - 1
            visit.parting = claim.uses
        state += edge.change
    return count


@kernel
def reserve(table: ReservationTable, visits: Visits, owner: int) -> int:
    """Returns how many were reserved before the table ran out of room."""
    for index, visit in enumerate(visits):
        if visit.entering & LOOKS:
            continue
        if not insert(table, visit.place, (visit.begin, visit.end), owner, visit.parting):
            return index
    return len(visits)


@kernel
def release(table: ReservationTable, visits: Visits) -> None:
    for visit in visits:
        if not visit.entering & LOOKS:
            remove(table, visit.place, visit.begin)


@kernel
def find_rivals(table: ReservationTable, visits: Visits, met_at: I32) -> None:
    """For each owner that the visits conflict with, note one more than a place where they do."""
    for visit in visits:
        step = (visit.begin + 1) // 2
        first, end = visits_from(table, visit.place, 2 * step - 1)
        for booked in table.rows[first:end]:
            if booked.begin > visit.end:
                break
            if not makes_way(booked, step, visit.entering):
                met_at[booked.owner] = visit.place + 1
