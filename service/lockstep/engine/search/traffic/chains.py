"""Ejection chains (Glover 1996): a robot takes a route that it prefers and evicts who is on it.

Those do the same, for higher and higher tolls. If the chain grows too long, or the robots lose more
than they gain, all is put back. So between chains the timetable can always be driven.
"""

from typing import Annotated, NamedTuple

import numpy as np

from lockstep.engine.runtime.kernels import inline, kernel
from lockstep.engine.runtime.kernels.arrays import I64, signed, unsigned
from lockstep.engine.runtime.kernels.records import Row, Rows, record, rows_of
from lockstep.engine.runtime.rng import random_below
from lockstep.engine.search.traffic.fleet import Fleet, leg_of, steps_left
from lockstep.engine.search.traffic.rivals import place_among, rivals_of
from lockstep.engine.search.traffic.sipp import (
    DRIVING_SHARE,
    NO_ROOM,
    NO_ROUTE,
    NO_TOLL,
    Search,
    find_route,
)
from lockstep.engine.search.traffic.timetable import (
    ROUTE,
    Routes,
    Timetable,
    book,
    cancel,
    moves_of,
)
from lockstep.engine.space.site.graph import HORIZON, penalty_for

KEPT, UNDONE, NEEDS_ROOM = -1, -2, -3
"""How a chain ends. Or else it pauses, and names a robot whose tables it needs."""
MOST_ROBOTS = 16
_LEAST_WEIGHT = 4
_POLITE = 3  # of four evicted robots first look for a route that evicts nobody
_SLACK = 20  # steps by which a robot may reach one stop later, if it gains at another
_A_STOP = 1 << 40  # the worth of a route's reaching one more
_NODES_PER_SLICE = 4_000
_NODES_PER_CHAIN = 50  # that its booking is worth
_NODES_PER_STEP = 6  # of a route alone, that its search may take

JOB = record(
    first=np.int64,
    legs=np.int64,  # that the first robot should drive, if they are more than it does
    window=np.int64,  # or the steps beyond its release for which it should be planned
    toll=np.int64,  # of the first search
    spares_movers=np.bool_,  # in that one
    longest=np.int64,  # in searches
    patience=np.int64,  # nodes of any search, however short its route
    greed=np.int64,
    tolerance=np.int64,  # the loss that it may make
    is_kept=np.bool_,
    gain=np.int64,
)
Jobs = Annotated[Rows, rows_of(JOB)]
CHAIN = record(
    job=np.int64,
    most_nodes=np.int64,  # after which it begins no more searches
    members=np.int64,
    waiting=np.int64,
    used=np.int64,  # of the timetable's moves, as it began
    work=np.int64,  # of the searches, as it began
    searches=np.int64,  # so far
    gain=np.int64,
)


class Chain(NamedTuple):
    state: Annotated[Rows, rows_of(CHAIN)]
    members: I64
    """The robots whose routes it has touched."""
    old_routes: Routes
    line: I64
    """Those of them that are waiting for a route."""
    rivals: I64


def new_chain() -> Chain:
    members, line, rivals = np.zeros((3, MOST_ROBOTS + 1), np.int64)
    return Chain(np.zeros(1, CHAIN), members, np.zeros(MOST_ROBOTS + 1, ROUTE), line, rivals)


@inline
def _cost_of(fleet: Fleet, timetable: Timetable, number: int, route: Row, window: int) -> int:
    """The mean time of its arrivals and all else that its route costs, weighted."""
    robot = fleet.robots[number]
    arrivals = 0
    extra = signed(fleet.rest_costs[fleet.graph.states[route.state].node])
    for move in moves_of(timetable, route):
        arrivals += move.serves * move.end
        extra += (move.end - move.begin) // DRIVING_SHARE
        extra += penalty_for(fleet.graph.motions[unsigned(move.motion)])
    if window and not route.stage:
        left = steps_left(fleet, robot, leg_of(fleet, robot, 0), route.state)
        arrivals = max(route.ready, window) + left
        extra += left // DRIVING_SHARE
    timing = arrivals * robot.weight // max(route.stage, 1)
    return timing + _LEAST_WEIGHT * extra - (0 if window else _A_STOP * route.stage)


@inline
def _set_aims(fleet: Fleet, terms: Row, chain: Chain, job: Row, number: int) -> None:
    """A robot keeps the stops that its route served as the chain began, or else its window."""
    old = chain.old_routes[place_among(chain.members, chain.state[0].members, number)]
    is_first = number == job.first
    terms.robot = number
    terms.legs = max(old.stage, job.legs if is_first else 0)
    terms.window = 0 if terms.legs else old.window
    if is_first and job.window and not terms.legs:
        terms.window = fleet.robots[number].ready + job.window
    if terms.window:
        terms.legs = 1


@inline
def _set_limits(fleet: Fleet, timetable: Timetable, search: Search, chain: Chain, job: Row) -> None:
    """It may arrive later than on its old route by what the chain has gained so far."""
    state = chain.state[0]
    terms = search.terms[0]
    robot = fleet.robots[terms.robot]
    old = chain.old_routes[place_among(chain.members, state.members, terms.robot)]
    terms.greed = job.greed
    search.deadlines[:] = HORIZON
    allowance = (
        min(max(state.gain + job.tolerance, 0) * terms.legs // robot.weight, HORIZON) + _SLACK
    )
    stage = 0
    for move in moves_of(timetable, old):
        for _ in range(move.serves if terms.legs == old.stage else 0):
            target = fleet.graph.motions[unsigned(move.motion)].target
            onward = steps_left(fleet, robot, leg_of(fleet, robot, stage), target)
            search.deadlines[stage] = move.end + onward + allowance
            stage += 1
    first_leg = leg_of(fleet, robot, 0)
    alone = steps_left(fleet, robot, first_leg, robot.start) if terms.legs else 0
    if terms.window:
        left = steps_left(fleet, robot, first_leg, old.state)
        search.deadlines[0] = max(old.ready, terms.window) + left + allowance
        alone = min(alone, terms.window)
    terms.patience = job.patience * max(terms.legs, 1) + _NODES_PER_STEP * alone


@inline
def _evict(fleet: Fleet, timetable: Timetable, chain: Chain, number: int) -> None:
    state = chain.state[0]
    if place_among(chain.members, state.members, number) == state.members:
        chain.members[state.members] = number
        chain.old_routes[state.members] = timetable.routes[number]
        state.members += 1
    cancel(fleet, timetable.table, number, moves_of(timetable, timetable.routes[number]))
    chain.line[state.waiting] = number
    state.waiting += 1


@inline
def _adopt(fleet: Fleet, timetable: Timetable, number: int, count: int, window: int) -> None:
    """Make the moves after the last that are in use a robot's route."""
    robot = fleet.robots[number]
    route = timetable.routes[number]
    route.first = timetable.used[0]
    route.count = count
    route.stage = route.waited = 0
    route.state = robot.start
    route.ready = route.done = robot.ready
    timetable.used[0] += count
    for move in moves_of(timetable, route):
        route.state = fleet.graph.motions[unsigned(move.motion)].target
        route.waited += move.begin - route.ready if route.stage < robot.leg_count else 0
        route.ready = move.end
        for _ in range(move.serves):
            route.done = route.ready = route.ready + leg_of(fleet, robot, route.stage).dwell
            route.stage += 1
    route.window = 0 if route.stage else window


@inline
def _lacks_tables(fleet: Fleet, terms: Row) -> bool:
    for stage in range(terms.legs):
        if not leg_of(fleet, fleet.robots[terms.robot], stage).distances:
            return True
    return False


@inline
def _search(fleet: Fleet, timetable: Timetable, search: Search, chain: Chain, job: Row) -> int:
    """For the robot of its terms. Returns what `find_route` does."""
    state = chain.state[0]
    terms = search.terms[0]
    has_room = state.searches + state.waiting < job.longest
    moves = timetable.moves[timetable.used[0] :]
    count = NO_ROUTE
    if state.searches and (not has_room or random_below(search.rng, 4) < _POLITE):
        terms.toll = NO_TOLL
        terms.spares_movers = False
        count = find_route(fleet, timetable.table, search, moves)
    if count == NO_ROUTE and has_room:
        terms.toll = job.toll * (state.searches + 1)
        terms.spares_movers = job.spares_movers and not state.searches
        count = find_route(fleet, timetable.table, search, moves)
    return count


@inline
def _grow(fleet: Fleet, timetable: Timetable, search: Search, chain: Chain, job: Row) -> int:
    """Route those in the line, and whom they evict. Returns KEPT if all is to be kept."""
    state = chain.state[0]
    terms = search.terms[0]
    while state.searches < job.longest and terms.work - state.work < state.most_nodes:
        turn = random_below(search.rng, state.waiting)
        number = chain.line[turn]
        _set_aims(fleet, terms, chain, job, number)
        if _lacks_tables(fleet, terms):
            return number
        _set_limits(fleet, timetable, search, chain, job)
        count = _search(fleet, timetable, search, chain, job)
        if count in (NO_ROUTE, NO_ROOM):
            return UNDONE if count == NO_ROUTE else NEEDS_ROOM
        moves = timetable.moves[timetable.used[0] :][:count]
        room = job.longest - state.searches - state.waiting
        rivals = rivals_of(fleet, timetable, chain.rivals[: room + 1], number, moves)
        if rivals > room:
            return UNDONE
        state.waiting -= 1
        chain.line[turn] = chain.line[state.waiting]
        for rival in chain.rivals[:rivals]:
            _evict(fleet, timetable, chain, rival)
        route = timetable.routes[number]
        state.gain += _cost_of(fleet, timetable, number, route, terms.window)
        _adopt(fleet, timetable, number, count, terms.window)
        state.gain -= _cost_of(fleet, timetable, number, route, terms.window)
        if not book(fleet, timetable.table, number, moves):
            return NEEDS_ROOM
        if not state.waiting:
            return KEPT if state.gain + job.tolerance > 0 else UNDONE
        if state.gain <= 0 and not state.searches:
            break
        state.searches += 1
    return UNDONE


@kernel
def undo(fleet: Fleet, timetable: Timetable, chain: Chain) -> None:
    state = chain.state[0]
    members = chain.members[: state.members]
    for number in members:
        if place_among(chain.line, state.waiting, number) == state.waiting:
            cancel(fleet, timetable.table, number, moves_of(timetable, timetable.routes[number]))
    for place, number in enumerate(members):
        timetable.routes[number] = chain.old_routes[place]
        book(fleet, timetable.table, number, moves_of(timetable, timetable.routes[number]))
    timetable.used[0] = state.used
    state.members = 0


@kernel
def attempt(fleet: Fleet, timetable: Timetable, search: Search, chain: Chain, jobs: Jobs) -> int:
    """A chain for each job from the chain's own on, for a slice of work. It first goes on with
    one that has paused. Returns how the last has ended."""
    state = chain.state[0]
    terms = search.terms[0]
    while True:
        job = jobs[state.job]
        if not state.members:
            state.used = timetable.used[0]
            state.work = terms.work
            state.waiting = state.searches = state.gain = 0
            _evict(fleet, timetable, chain, job.first)
        outcome = _grow(fleet, timetable, search, chain, job)
        if outcome in (UNDONE, NEEDS_ROOM):
            undo(fleet, timetable, chain)
        if outcome not in (KEPT, UNDONE):
            return outcome
        job.is_kept = outcome == KEPT
        job.gain = state.gain if job.is_kept else 0
        state.members = 0
        state.job += 1
        terms.work += _NODES_PER_CHAIN
        if state.job == len(jobs) or terms.work >= _NODES_PER_SLICE:
            return outcome
