"""The robots' next few moves, what those claim, and how many steps they lose."""

from collections.abc import Sequence
from typing import Annotated, NamedTuple

import numpy as np

from lockstep.engine.runtime.kernels import inline, kernel
from lockstep.engine.runtime.kernels.arrays import I32, U8, U8Table, unsigned
from lockstep.engine.runtime.kernels.records import Row, Rows, record, rows_of
from lockstep.engine.search.occupancy import (
    NOBODY,
    Occupancy,
    close,
    give_up,
    new_occupancy,
    rivals,
    take,
)
from lockstep.engine.space.fleet import Fleet
from lockstep.engine.space.leg_tables import LEG, NO_TABLE, steps_left
from lockstep.engine.space.motions import (
    TRAP,
    Motions,
    Surcharges,
    claims_of,
    edge_for,
    place_of,
    states_on,
    surcharge,
)
from lockstep.engine.space.movers import Closures
from lockstep.engine.space.roster import Roster, motions_in, stops_in
from lockstep.engine.space.state_distances import FAR
from lockstep.engine.space.tasks import Stops, is_on_stop, serve
from lockstep.model.moves import WAIT

STEPS = 14
"""Enough to see down an aisle. A longer window makes fewer improvements in the same time."""
MOST_COUNTED = 9_999
_MOST_LOSS = 1_000
_ROBOT = record(
    state=np.int64,
    stage=np.int64,
    dwelt=np.int64,
    left=np.int64,
    lost=np.int64,  # steps, since its last stop
    stalled=np.int64,  # steps, since it was last nearer than ever before
    behind=np.int64,  # how much nearer it was then
    queued=np.int64,  # steps that it has waited for its turn at this stop
    wait_at=np.int64,  # if its turn is yet to come: the distance at which it waits
    keep_off=np.int64,  # and that within which it is in the way
    stands_aside=np.bool_,  # whether it keeps away from all busy stops meanwhile
    committed=np.int64,  # how many of its moves are given
    legs=np.int64,  # how many it knows the distances of, up to two
    first_leg=np.int64,  # what each leg's table says where that leg begins
    second_leg=np.int64,
    onward=np.int64,  # the second leg with its dwell
    weight=np.int64,  # of each step that it loses
    queue_weight=np.int64,  # the same, when it begins a push
    cost=np.int64,  # of its route
    spared_until=np.int64,  # the last step in which it cannot be pushed aside
    is_unrouted=np.bool_,  # it has no legal route yet, and so holds nothing
)
MEETING = record(robot=np.int64, step=np.int64)
Meetings = Annotated[Rows, rows_of(MEETING)]


class Window(NamedTuple):
    roster: Roster
    robots: Annotated[Rows, rows_of(_ROBOT)]
    moves: U8Table
    """(robots, STEPS)."""
    legs: Annotated[Rows, rows_of(LEG, dimensions=2)]
    """(robots, 2): the distances to its next stop or goal, and to the one after."""
    surcharges: Surcharges
    nearness: U8
    """Per place, how far it lies within the ground round a busy stop."""
    booked_until: I32
    """Per place, the last step in which a whole route claims it."""
    occupancy: Occupancy


class Progress(NamedTuple):
    state: int
    stage: int
    dwelt: int
    left: int
    """The steps on the legs that it knows of, waits too."""


class Mover(NamedTuple):
    """One robot of a window."""

    row: Rows
    """Its own alone. Numba cannot put a bare record in a tuple."""
    motions: Motions
    stops: Stops
    legs: Rows
    moves: U8


def new_window(fleet: Fleet, motions: Sequence[Motions], surcharges: Surcharges) -> Window:
    """All stand still. The caller must hold each robot's motions while it uses the window."""
    count = len(fleet.robots)
    claims = np.array([each.most_claims for each in motions])
    most_claimed = len(fleet.closures) + int((2 * (STEPS + 2) ** 2 * claims).sum())
    window = Window(
        roster=fleet.roster(motions),
        robots=np.zeros(count, _ROBOT),
        moves=np.zeros((count, STEPS), np.uint8),
        legs=np.zeros((count, 2), LEG),
        surcharges=surcharges,
        nearness=fleet.budget.zeros(fleet.places, np.uint8),
        booked_until=fleet.budget.zeros(fleet.places, np.int32),
        occupancy=new_occupancy(fleet.places, most_claimed, STEPS, fleet.budget),
    )
    _stand_on_starts(window)
    return window


@inline
def mover_in(window: Window, robot: int) -> Mover:
    return Mover(
        row=window.robots[unsigned(robot) : unsigned(robot + 1)],
        motions=motions_in(window.roster, robot),
        stops=stops_in(window.roster, robot),
        legs=window.legs[unsigned(robot)],
        moves=window.moves[unsigned(robot)],
    )


@inline
def own_of(mover: Mover) -> Row:
    return mover.row[0]


@kernel
def _stand_on_starts(window: Window) -> None:
    for robot in range(len(window.robots)):
        mover = mover_in(window, robot)
        own_of(mover).state = window.roster.members[robot].start
        own_of(mover).stage, _ = serve(
            mover.stops, place_of(mover.motions, own_of(mover).state), 0, 0, False
        )


@inline
def progress_of(mover: Mover) -> Progress:
    own = own_of(mover)
    return Progress(own.state, own.stage, own.dwelt, own.left)


@inline
def _dwell_at(mover: Mover, stage: int) -> int:
    return mover.stops[unsigned(stage)].dwell if stage < len(mover.stops) else 0


@inline
def _left(window: Window, mover: Mover, state: int, stage: int, dwelt: int) -> int:
    leg = stage - own_of(mover).stage
    if leg >= own_of(mover).legs:
        return 0
    left = steps_left(mover.legs[unsigned(leg)], mover.motions, state)
    own = own_of(mover)
    if own.wait_at and leg == 0:
        nearness = window.nearness[place_of(mover.motions, state)] if own.stands_aside else 0
        return max(left - own.wait_at, own.keep_off - left, 2 * nearness)
    left += _dwell_at(mover, stage) - dwelt
    return left + own_of(mover).onward if leg == 0 else left


@inline
def take_edge(window: Window, mover: Mover, before: Progress, edge: Row) -> tuple[Progress, int]:
    """Where it leads, and the steps that it loses."""
    state = before.state + edge.change
    place = place_of(mover.motions, state)
    stage, dwelt = serve(mover.stops, place, before.stage, before.dwelt, edge.move == WAIT)
    left = _left(window, mover, state, stage, dwelt)
    spent = 0
    if before.left:
        spent = 1 + surcharge(window.surcharges, place, edge)
    loss = min(max(spent + left - before.left, 0), _MOST_LOSS)
    return Progress(state, stage, dwelt, left), loss


@inline
def may_move(window: Window, mover: Mover, before: Progress, edge: Row, step: int) -> bool:
    """Whether a move that is not committed keeps out of traps and off the whole routes."""
    motions = mover.motions
    target = before.state + edge.change
    if motions.masks[unsigned(target)] & ~motions.masks[unsigned(before.state)] & TRAP:
        leg = before.stage - own_of(mover).stage
        if leg >= own_of(mover).legs or mover.legs[leg].address == NO_TABLE:
            return False
        if steps_left(mover.legs[leg], motions, target) >= FAR:
            return False
    origin = place_of(motions, before.state)
    for claim in motions.claims[edge.first_swept : edge.end]:
        if window.booked_until[unsigned(origin + claim.offset)] > step:
            return False
    return True


@inline
def is_dwelling(mover: Mover, progress: Progress) -> bool:
    return is_on_stop(mover.stops, place_of(mover.motions, progress.state), progress.stage)


@inline
def edge_at(mover: Mover, state: int, step: int) -> Row:
    """That of its route, which must be legal."""
    number = edge_for(mover.motions, state, mover.moves[unsigned(step)])
    return mover.motions.edges[unsigned(number)]


@kernel
def find_meetings(window: Window, robot: int, meetings: Meetings) -> int:
    """Fill in whom its route meets, or CLOSED, as far as there is room. Returns how many."""
    mover = mover_in(window, robot)
    state = own_of(mover).state
    count = 0
    last = NOBODY
    for step in range(STEPS):
        edge = edge_at(mover, state, step)
        origin = place_of(mover.motions, state)
        for claim in claims_of(mover.motions, edge):
            for other in rivals(window.occupancy, origin + claim.offset, step, claim.uses):
                if other != NOBODY and other != robot and other != last and count < len(meetings):
                    meetings[count].robot = last = other
                    meetings[count].step = step + 1
                    count += 1
        state += edge.change
    return count


@kernel
def book(window: Window, robot: int) -> None:
    """Write its route over whatever robots are there."""
    mover = mover_in(window, robot)
    state = own_of(mover).state
    for step in range(STEPS):
        edge = edge_at(mover, state, step)
        origin = place_of(mover.motions, state)
        for claim in claims_of(mover.motions, edge):
            take(window.occupancy, origin + claim.offset, step, robot, claim.uses)
        state += edge.change


@kernel
def unbook(window: Window, robot: int) -> None:
    """Clear what it still holds of its route."""
    mover = mover_in(window, robot)
    state = own_of(mover).state
    for step in range(STEPS):
        edge = edge_at(mover, state, step)
        origin = place_of(mover.motions, state)
        for claim in claims_of(mover.motions, edge):
            give_up(window.occupancy, origin + claim.offset, step, robot)
        state += edge.change


@kernel
def close_places(window: Window, closures: Closures, done: int) -> None:
    """For a window that begins after `done` steps."""
    for closure in closures:
        for step in range(max(closure.first - done - 1, 0), min(closure.last - done, STEPS)):
            close(window.occupancy, closure.place, step)


@kernel
def measure(window: Window) -> None:
    """Work out from its legs what each robot has left."""
    for robot in range(len(window.robots)):
        mover = mover_in(window, robot)
        own = own_of(mover)
        own.first_leg = steps_left(mover.legs[0], mover.motions, own.state) if own.legs else 0
        own.second_leg = own.onward = 0
        if own.legs == 2:
            own.second_leg = FAR
            first, end = states_on(mover.motions, mover.stops[own.stage].place)
            for state in range(first, end):
                own.second_leg = min(
                    own.second_leg, steps_left(mover.legs[1], mover.motions, state)
                )
            own.onward = own.second_leg + _dwell_at(mover, own.stage + 1)
        own.left = _left(window, mover, own.state, own.stage, own.dwelt)


@inline
def _count(own: Row, before: Progress, after: Progress, loss: int) -> None:
    if after.stage != before.stage or not (after.left or own.wait_at):
        own.lost = own.stalled = own.behind = own.queued = 0
        return
    own.lost += loss
    own.behind += min(after.left - before.left, _MOST_LOSS)
    own.stalled += 1
    if own.behind < 0 or not after.left:
        own.stalled = own.behind = 0
    if not after.left:
        own.queued += 1


@kernel
def move_on(window: Window, steps: int) -> None:
    """Make the first moves of the window, and move the others to its front."""
    for robot in range(len(window.robots)):
        mover = mover_in(window, robot)
        own = own_of(mover)
        progress = progress_of(mover)
        for step in range(steps):
            before = progress
            progress, loss = take_edge(window, mover, before, edge_at(mover, before.state, step))
            _count(own, before, progress, loss)
        for step in range(STEPS):
            mover.moves[step] = mover.moves[step + steps] if step + steps < STEPS else WAIT
        own.state = progress.state
        own.stage = progress.stage
        own.dwelt = progress.dwelt
