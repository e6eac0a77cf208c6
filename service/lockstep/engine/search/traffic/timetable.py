"""Every robot's route, and the order in which robots pass each place (Hönig et al. 2019).

Moves may come from anywhere. Each is given the soonest time that keeps their order; one that breaks
a rule, or that a robot stands in the way of, ends its route. So what is left can always be driven,
however late any robot runs.

No robot may wait in a doorway. The moves through one are a link, whose places are claimed together.
"""

from typing import Annotated, NamedTuple

import numpy as np

from lockstep.engine.runtime.budget import Budget
from lockstep.engine.runtime.kernels import inline, kernel, view
from lockstep.engine.runtime.kernels.arrays import I64, Counter, counter, signed, unsigned
from lockstep.engine.runtime.kernels.records import Row, Rows, record, rows_of
from lockstep.engine.search.prioritized.reservation_table import (
    FOREVER,
    NOBODY,
    ReservationTable,
    insert,
    new_reservation_table,
    remove_row,
    reserve,
    visits_from,
    visits_of,
)
from lockstep.engine.search.traffic.fleet import (
    Fleet,
    duration_of,
    is_target,
    leg_of,
    may_make,
    must_serve,
    serve,
)
from lockstep.engine.space.site.graph import HORIZON, count_entered, entered, stands_of
from lockstep.engine.space.site.nearness import MARGIN

PLANNED, RELEASED = 0, 1
"""The kinds of visit. One that is released can never be moved."""
_ROWS_PER_VISIT = 4  # of the table, whose lists leave gaps as they grow
_SPARE_VISITS = 2  # in the list of a node, for those that stand there now

MOVE = record(
    robot=np.int32,
    motion=np.int32,
    begin=np.int32,
    end=np.int32,
    claim=np.int32,  # the step from which it needs its places
    serves=np.uint8,  # how many stops, as it ends
)
ROUTE = record(
    first=np.int32,  # of its moves
    count=np.int32,
    stage=np.int32,  # how many of its legs they drive
    state=np.int32,  # in which they leave it
    ready=np.int32,  # the step from which it could drive on from there
    done=np.int32,  # the step in which the last of those stops is served
    waited=np.int32,  # steps, on the way there
    window=np.int32,  # the step up to which it is planned, if it ends short of its first stop
)
HOLD = record(robot=np.int32, place=np.int32, until=np.int32)
Moves = Annotated[Rows, rows_of(MOVE)]
Routes = Annotated[Rows, rows_of(ROUTE)]
Holds = Annotated[Rows, rows_of(HOLD)]


class Timetable(NamedTuple):
    routes: Routes
    moves: Moves
    used: Counter
    """Of the moves. Those of a route that has been replaced stay among them."""
    table: ReservationTable

    def moves_in_use(self) -> Moves:
        """Robot by robot."""
        counts = self.routes["count"]
        offsets = np.repeat(self.routes["first"] - counts.cumsum() + counts, counts)
        return self.moves[np.arange(len(offsets)) + offsets]


@view
def moves_of(timetable: Timetable, route: Row) -> Moves:
    return timetable.moves[route.first : route.first + route.count]


@inline
def is_in_the_way(fleet: Fleet, number: int, visit: Row, gap: float) -> bool:
    """Of a robot, on a place at that gap from the one visited."""
    if visit.owner == number:
        return False
    return gap < fleet.robots[number].radius + fleet.robots[unsigned(visit.owner)].radius - MARGIN


@inline
def _occupy(
    table: ReservationTable, place: int, begin: int, end: int, owner: int, kind: int
) -> bool:
    """Joins the visit to the owner's others. False if the table must grow first."""
    row, last = visits_from(table, place, begin)
    while row < last and table.rows[row].begin <= end and table.rows[row].owner == owner:
        visit = table.rows[row]
        if visit.parting != kind:
            begin = visit.end + 1
            row += 1
        else:
            begin = min(begin, visit.begin)
            end = max(end, visit.end)
            remove_row(table, place, row)
            last -= 1
    return begin > end or insert(table, place, (begin, end), owner, kind)


@inline
def _occupy_start(fleet: Fleet, table: ReservationTable, number: int, until: int) -> bool:
    for place in stands_of(fleet.graph, fleet.robots[number].start):
        if not _occupy(table, place, 0, until, number, PLANNED):
            return False
    return True


@inline
def _occupy_move(fleet: Fleet, table: ReservationTable, move: Row, until: int) -> bool:
    """Its robot stands where it ends until then."""
    graph = fleet.graph
    motion = graph.motions[unsigned(move.motion)]
    standing = len(stands_of(graph, motion.target))
    for index in range(count_entered(graph, motion)):
        place = entered(graph, motion, index)
        if place >= 0:
            begin = max(move.claim - graph.places[unsigned(place)].notice, 0)
            end = until if index < standing else move.end
            if not _occupy(table, place, begin, end, move.robot, PLANNED):
                return False
    return True


@kernel
def book(fleet: Fleet, table: ReservationTable, number: int, moves: Moves) -> bool:
    """Enter a route that meets nobody. False if the table must grow first; some may be entered."""
    is_booked = _occupy_start(fleet, table, number, moves[0].end if len(moves) else FOREVER)
    for index, move in enumerate(moves):
        until = moves[index + 1].end if index + 1 < len(moves) else FOREVER
        is_booked = is_booked and _occupy_move(fleet, table, move, until)
    return is_booked


@inline
def _vacate(table: ReservationTable, place: int, owner: int, begin: int, end: int) -> None:
    row, last = visits_from(table, place, begin)
    while row < last and table.rows[row].begin <= end:
        if table.rows[row].owner == owner and table.rows[row].parting == PLANNED:
            remove_row(table, place, row)
            last -= 1
        else:
            row += 1


@kernel
def cancel(fleet: Fleet, table: ReservationTable, number: int, moves: Moves) -> None:
    graph = fleet.graph
    for place in stands_of(graph, fleet.robots[number].start):
        _vacate(table, place, number, 0, moves[0].end if len(moves) else FOREVER)
    for index, move in enumerate(moves):
        motion = graph.motions[unsigned(move.motion)]
        until = moves[index + 1].end if index + 1 < len(moves) else FOREVER
        for each in range(count_entered(graph, motion)):
            place = entered(graph, motion, each)
            if place >= 0:
                _vacate(table, place, number, move.claim, until)


@inline
def _last_to_leave(fleet: Fleet, table: ReservationTable, number: int, motion: Row) -> int:
    """The step after which no other robot that is booked so far is in the way of a motion."""
    graph = fleet.graph
    latest = -FOREVER
    for index in range(count_entered(graph, motion)):
        place = entered(graph, motion, index)
        if place < 0:
            continue
        row = graph.places[unsigned(place)]
        for near in graph.near[row.first_near : row.end_near]:
            first, end = visits_of(table, near.place)
            while end > first and not is_in_the_way(fleet, number, table.rows[end - 1], near.gap):
                end -= 1
            if end > first:
                latest = max(latest, signed(table.rows[end - 1].end) + row.notice)
    return latest


@inline
def _time_link(fleet: Fleet, timetable: Timetable, number: int, end: int) -> tuple[int, int]:
    """For the next link of a route, whose moves lie before `end`. Returns how many moves it has,
    and when it can begin. It has none if it cannot be made."""
    robot = fleet.robots[number]
    route = timetable.routes[number]
    leg = leg_of(fleet, robot, route.stage)
    state = route.state
    begin = signed(route.ready)
    first = route.first + route.count
    for index in range(first, end):
        chosen = timetable.moves[index].motion
        motion = fleet.graph.motions[unsigned(chosen)]
        if motion.origin != state or not may_make(fleet, robot, leg, chosen):
            break
        begin = max(begin, _last_to_leave(fleet, timetable.table, number, motion) + robot.lead + 1)
        state = motion.target
        if begin >= HORIZON:
            break
        if not fleet.graph.states[unsigned(state)].is_doorway:
            return index + 1 - first, begin
    return 0, 0


@inline
def _make_link(fleet: Fleet, timetable: Timetable, number: int, count: int, begin: int) -> bool:
    """False if the table must grow first."""
    robot = fleet.robots[number]
    route = timetable.routes[number]
    table = timetable.table
    first = route.first + route.count
    is_rolling = begin == route.ready and (
        timetable.moves[first - 1].serves == 0 if route.count else robot.is_rolling
    )
    if route.stage < robot.leg_count:
        route.waited += begin - route.ready
    route.ready = begin
    for move in timetable.moves[first : first + count]:
        motion = fleet.graph.motions[unsigned(move.motion)]
        move.claim = begin - robot.lead
        move.begin = route.ready
        move.end = min(move.begin + duration_of(robot, motion, is_rolling), 2 * HORIZON)
        for place in stands_of(fleet.graph, route.state):
            table.rows[visits_of(table, place)[1] - 1].end = move.end
        if not _occupy_move(fleet, table, move, FOREVER):
            return False
        is_rolling = True
        route.state = motion.target
        route.ready = move.end
        route.count += 1
        _serve_there(fleet, robot, route, move)
    return True


@inline
def _serve_there(fleet: Fleet, robot: Row, route: Row, move: Row) -> None:
    """In a zone, only where the move was meant to."""
    state = fleet.graph.states[unsigned(route.state)]
    leg = leg_of(fleet, robot, route.stage)
    is_meant = move.serves > 0
    move.serves = 0
    can_serve = is_target(fleet, leg, state.node) and not state.is_doorway
    if can_serve and (is_meant or must_serve(fleet, leg, state.node)):
        stage, dwell = serve(fleet, robot, route.stage, state.node)
        move.serves = stage - route.stage
        route.stage = stage
        route.done = route.ready = route.ready + dwell


@kernel
def _run(fleet: Fleet, holds: Holds, timetable: Timetable, ends: I64, order: I64) -> bool:
    """Make the moves in that order. False if the table must grow first."""
    table = timetable.table
    for hold in holds:
        if not _occupy(table, hold.place, 0, hold.until, hold.robot, RELEASED):
            return False
    for number, robot in enumerate(fleet.robots):
        if not (robot.is_fixed or _occupy_start(fleet, table, number, FOREVER)):
            return False
    for index in order:
        number = signed(timetable.moves[index].robot)
        route = timetable.routes[number]
        if index == route.first + route.count and not fleet.robots[number].is_fixed:
            count, begin = _time_link(fleet, timetable, number, ends[number])
            if count and not _make_link(fleet, timetable, number, count, begin):
                return False
    for number, route in enumerate(timetable.routes):
        if fleet.robots[number].is_windowed and route.count and not route.stage:
            route.window = route.ready
    return True


def timetable_of(fleet: Fleet, holds: Holds, moves: Moves, budget: Budget) -> Timetable:
    """`moves` are robot by robot, and their `begin` gives the order among robots."""
    firsts = np.searchsorted(moves["robot"], np.arange(len(fleet.robots) + 1))
    apart = moves["robot"].astype(np.int64) << 32  # so that one running maximum serves all robots
    begins = np.maximum.accumulate(apart + moves["begin"]) - apart
    order = np.sort(begins << 32 | np.arange(len(moves))) & 0xFFFFFFFF
    visits = np.bincount(fleet.graph.motions["node"][moves["motion"]])
    capacities = visits + np.minimum(visits, _SPARE_VISITS)
    rows = _ROWS_PER_VISIT * (len(moves) + len(holds)) + 4_096
    while True:
        timetable = Timetable(
            routes=np.zeros(len(fleet.robots), ROUTE),
            moves=budget.recycled((2 * len(moves) + 4_096,), MOVE),
            used=counter(len(moves)),
            table=new_reservation_table(len(fleet.graph.places), budget, rows),
        )
        reserve(timetable.table, capacities)
        timetable.moves.view(np.uint8)[: moves.nbytes] = moves.view(np.uint8)
        timetable.routes["first"] = firsts[:-1]
        timetable.routes["state"] = fleet.robots["start"]
        timetable.routes["ready"] = timetable.routes["done"] = fleet.robots["ready"]
        if _run(fleet, holds, timetable, firsts[1:], order):
            return timetable
        rows *= 4


def copy_of(
    timetable: Timetable, budget: Budget, more_moves: int = 0, more_rows: int = 0
) -> Timetable:
    """With room for so many more."""
    table = timetable.table
    moves = budget.recycled((len(timetable.moves) + more_moves,), MOVE)
    rows = budget.recycled((len(table.rows) + more_rows,), table.rows.dtype)
    for old, new, used in (
        (timetable.moves, moves, timetable.used),
        (table.rows, rows, table.used),
    ):
        size = used[0] * old.itemsize
        new.view(np.uint8)[:size] = old.view(np.uint8)[:size]  # far quicker than field by field
    copied = ReservationTable(table.headers.copy(), rows, table.used.copy())
    return Timetable(timetable.routes.copy(), moves, timetable.used.copy(), copied)


@inline
def first_before(fleet: Fleet, table: ReservationTable, move: Row) -> int:
    """A robot that must pass one of a move's places before it can be made, or NOBODY."""
    graph = fleet.graph
    motion = graph.motions[unsigned(move.motion)]
    for index in range(count_entered(graph, motion)):
        place = entered(graph, motion, index)
        if place < 0:
            continue
        row = graph.places[unsigned(place)]
        for near in graph.near[row.first_near : row.end_near]:
            first, end = visits_of(table, near.place)
            for visit in table.rows[first:end]:
                if visit.begin > move.end:
                    break
                if is_in_the_way(fleet, move.robot, visit, near.gap):
                    return signed(visit.owner)
    return NOBODY


@kernel
def stands_in_the_way(fleet: Fleet, timetable: Timetable, index: int, others: I64) -> bool:
    """Whether the robot of a move, if it stayed where that ends, would hold up the others."""
    graph = fleet.graph
    move = timetable.moves[index]
    for place in stands_of(graph, graph.motions[move.motion].target):
        for near in graph.near[graph.places[place].first_near : graph.places[place].end_near]:
            first, end = visits_from(timetable.table, near.place, move.end)
            for visit in timetable.table.rows[first:end]:
                for other in others:
                    if visit.owner == other and is_in_the_way(fleet, move.robot, visit, near.gap):
                        return True
    return False
