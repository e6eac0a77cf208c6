"""From a timetable to how far each robot may drive now."""

from typing import Annotated, NamedTuple

import numpy as np

from lockstep.engine.dispatch.itineraries import Itineraries
from lockstep.engine.dispatch.scene import Scene
from lockstep.engine.runtime.kernels import inline, kernel
from lockstep.engine.runtime.kernels.records import Row, Rows, record, rows_of
from lockstep.engine.search.prioritized.reservation_table import NOBODY
from lockstep.engine.search.traffic.fleet import Fleet, is_target, leg_of
from lockstep.engine.search.traffic.timetable import Moves, Timetable, first_before, moves_of
from lockstep.engine.space.site.graph import LATENESS, steps_in
from lockstep.engine.space.site.places import NONE
from lockstep.model.dispatches import MAX_RELEASED

RELEASE = record(
    wanted=np.int64,  # steps of driving, beyond the edge that it is on
    ahead=np.int64,  # those that it has; -1 if it is on no edge
    room=np.int32,  # for more nodes
    barrier=np.int32,  # the moves that it may make with the permits that it has
    count=np.int32,  # of the moves that are newly released
    waits_for=np.int32,  # the robot that keeps it from more, or NOBODY
    aim=np.int32,  # the node on which its route serves its next stop, or NONE
    to_stop=np.int32,  # the moves up to there, or else all
    has_entered=np.bool_,  # whether the new moves reach that stop, or its zone
    is_at_barrier=np.bool_,  # whether it would get more if it had a permit
    is_too_long=np.bool_,  # whether its next link has more nodes than any release may
)
Releases = Annotated[Rows, rows_of(RELEASE)]


class Gate(NamedTuple):
    """Where a route enters a zone that needs a permit."""

    zone: int
    node: str
    move: int
    """How many moves of the route come before,"""
    begin: int
    """and the step in which this one should begin."""


class Gates(NamedTuple):
    """By robot."""

    entries: dict[int, list[Gate]]
    barriers: dict[int, int]
    """How many moves it may make, if it lacks a permit."""


@inline
def _aim(fleet: Fleet, moves: Moves, release: Row) -> None:
    release.aim = NONE
    release.to_stop = len(moves)
    for index, move in enumerate(moves):
        if move.serves:
            release.aim = fleet.graph.motions[move.motion].node
            release.to_stop = index + 1
            return


@inline
def _release_link(
    fleet: Fleet, timetable: Timetable, robot: Row, moves: Moves, release: Row
) -> bool:
    """All of it or none. Returns whether the release may go on after it."""
    leg = leg_of(fleet, robot, 0)
    has_entered = False
    steps = 0
    for index in range(release.count, len(moves)):
        move = moves[index]
        motion = fleet.graph.motions[move.motion]
        if index >= release.room:
            release.is_too_long = index - release.count >= MAX_RELEASED
            return False
        release.waits_for = first_before(fleet, timetable.table, move)
        if release.waits_for != NOBODY:
            return False
        if index >= release.barrier:
            release.is_at_barrier = True
            return False
        is_doorway = fleet.graph.states[motion.target].is_doorway
        if is_target(fleet, leg, motion.node):
            if release.aim == NONE and is_doorway:
                return False
            if release.aim == NONE:
                release.aim = motion.node
            has_entered = True
        is_first = release.ahead < 0 and index == 0
        steps += 0 if is_first else move.end - move.begin
        if not is_doorway:
            release.count = index + 1
            release.ahead = max(release.ahead, 0) + steps
            release.has_entered |= has_entered
            return motion.node != release.aim and release.ahead < release.wanted
    return False


@kernel
def _release(fleet: Fleet, timetable: Timetable, releases: Releases) -> None:
    for number, release in enumerate(releases):
        moves = moves_of(timetable, timetable.routes[number])
        _aim(fleet, moves, release)
        release.waits_for = NOBODY
        goes_on = release.room > 0 and release.ahead < release.wanted
        while goes_on:
            goes_on = _release_link(fleet, timetable, fleet.robots[number], moves, release)


def releases_of(scene: Scene, plans: Itineraries, timetable: Timetable, gates: Gates) -> Releases:
    call, holdings = scene.call, scene.holdings
    robots = plans.fleet.robots
    firsts, counts = holdings.firsts[:-1], np.diff(holdings.firsts)
    releases = np.zeros(len(robots), RELEASE)
    braking = robots["stop_steps"] // 2
    releases["wanted"] = steps_in(LATENESS * call.lookahead) + np.round(LATENESS * braking)
    # The edge that it is on does not count, since it may be almost at its end.
    driven = np.concatenate([[0], holdings.drives["steps"].cumsum()])
    releases["ahead"] = np.where(
        counts, driven[firsts + counts] - driven[firsts + (counts > 0)], -1
    )
    releases["room"] = np.where(plans.reached > 0, 0, MAX_RELEASED - counts)
    releases["barrier"] = timetable.routes["count"]
    releases["barrier"][list(gates.barriers)] = list(gates.barriers.values())
    _release(plans.fleet, timetable, releases)
    return releases
