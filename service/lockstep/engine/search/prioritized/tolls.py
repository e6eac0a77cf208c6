"""When a robot may use some places, and what it must pay to the robots that have booked them."""

from typing import NamedTuple

import numpy as np

from lockstep.engine.runtime.budget import Budget
from lockstep.engine.runtime.kernels import inline
from lockstep.engine.runtime.kernels.arrays import I32, U8, signed, unsigned
from lockstep.engine.runtime.kernels.records import Row
from lockstep.engine.search.prioritized.reservation_table import (
    FOREVER,
    ReservationTable,
    visits_from,
)
from lockstep.engine.search.prioritized.visits import makes_way
from lockstep.engine.space.motions import Motions, footprint, place_of

LATEST = 1 << 28
"""No route is this long."""
IGNORED, HARD = 0, -1
"""Two prices: other robots are not there, or cannot be met at all."""
_MOST_TOLL = 1 << 20


class Grudges(NamedTuple):
    """What earlier conflicts add to the tolls."""

    ranks: I32
    """Per robot, how many more tolls it takes. A higher owner, a commitment or closure, is hard."""
    history: I32
    """Per place, how many more tolls a meeting there takes."""
    stations: U8
    """Per place, whether robots have fought to serve a stop there, so that none should park."""


def new_grudges(robots: int, places: int, budget: Budget) -> Grudges:
    return Grudges(
        ranks=np.zeros(robots, np.int32),
        history=budget.zeros(places, np.int32),
        stations=budget.zeros(places, np.uint8),
    )


class Traffic(NamedTuple):
    """The others' routes, as one robot meets them."""

    table: ReservationTable
    grudges: Grudges
    robot: int
    price: int
    """The toll for meeting a robot of rank 0, in steps; or IGNORED, or HARD."""


class Gap(NamedTuple):
    """A safe interval, and what it costs to get into it."""

    step: int
    busy: int
    """The half step in which it is over."""
    toll: int
    payee: int
    """The robot that was paid last. It takes no more while the meeting goes on."""


@inline
def _toll_for(traffic: Traffic, owner: int) -> int:
    """IGNORED, HARD, or steps."""
    ranks = traffic.grudges.ranks
    if owner == traffic.robot:
        return IGNORED
    if owner >= len(ranks) or traffic.price == HARD:
        return HARD
    return min(traffic.price * (1 + ranks[owner]), _MOST_TOLL)


@inline
def _toll_at(traffic: Traffic, place: int, toll: int) -> int:
    return FOREVER if toll == HARD else toll * (1 + traffic.grudges.history[place])


@inline
def first_gap(
    traffic: Traffic, motions: Motions, origin: int, edge: Row, after: Gap, pays: bool
) -> Gap:
    """The first step from that of `after` on in which an edge can begin at the place `origin`.

    If it `pays`, only hard visits delay it.
    """
    step = after.step
    busy = FOREVER
    total = 0
    payee = after.payee
    index = signed(edge.first_swept)
    while index < edge.end and step < LATEST:
        claim = motions.claims[unsigned(index)]
        place = unsigned(origin + claim.offset)
        is_held = index >= edge.first_held
        index += 1
        first, end = visits_from(traffic.table, place, 2 * step - 1)
        for row in range(first, end):
            booked = traffic.table.rows[unsigned(row)]
            toll = _toll_for(traffic, booked.owner)
            if toll == IGNORED or makes_way(booked, step, claim.uses):
                continue
            if booked.begin > 2 * (step + edge.duration - 1):
                if is_held:
                    busy = min(busy, booked.begin)
                break
            if toll == HARD or not pays:  # try all its claims again, after this visit
                step = max(step + 1, booked.end // 2 + 1)
                index = signed(edge.first_swept)
                busy = FOREVER
                total = 0
                break
            if booked.owner != payee:
                total += _toll_at(traffic, place, toll)
                payee = signed(booked.owner)
    return Gap(step, busy, total, payee)


@inline
def next_busy(traffic: Traffic, motions: Motions, state: int, step: int) -> int:
    """The first half step after `step` in which another wants a place that the state covers."""
    busy = FOREVER
    for claim in footprint(motions, state):
        place = place_of(motions, state) + claim.offset
        first, end = visits_from(traffic.table, place, 2 * step + 1)
        for booked in traffic.table.rows[first:end]:
            if _toll_for(traffic, booked.owner) != IGNORED:
                busy = min(busy, booked.begin)
                break
    return busy


@inline
def toll_to_rest(traffic: Traffic, motions: Motions, state: int, since: int) -> int:
    """The most tolls on any one place from a half step on, or FOREVER if something hard comes."""
    most = 0
    for claim in footprint(motions, state):
        place = place_of(motions, state) + claim.offset
        first, end = visits_from(traffic.table, place, since)
        total = 0
        for booked in traffic.table.rows[first:end]:
            total += _toll_at(traffic, place, _toll_for(traffic, booked.owner))
        most = max(most, total)
    return most


@inline
def least_cost_to_rest(traffic: Traffic, motions: Motions, state: int, soonest: int) -> int:
    """A lower bound on arrival plus tolls: the robot waits for some who pass, and pays the rest."""
    bound = 0
    for claim in footprint(motions, state):
        place = place_of(motions, state) + claim.offset
        first, end = visits_from(traffic.table, place, 2 * soonest + 1)
        cheapest = FOREVER
        tolls = 0
        for row in range(end - 1, first - 1, -1):
            booked = traffic.table.rows[row]
            toll = _toll_for(traffic, booked.owner)
            if toll != IGNORED:
                cheapest = min(cheapest, (booked.end + 1) // 2 + tolls)
                tolls += _toll_at(traffic, place, toll)
        bound = max(bound, min(cheapest, soonest + tolls))
    return bound
