"""What the robots hold as a call begins, and when they should have passed it."""

from collections.abc import Sequence
from functools import partial
from itertools import chain
from typing import Annotated, NamedTuple

import numpy as np

from lockstep.engine.dispatch.kinds import Members, kinds_of, members_of, paces_of
from lockstep.engine.dispatch.memos import Memo
from lockstep.engine.dispatch.stances import states_of
from lockstep.engine.runtime.kernels import inline, kernel
from lockstep.engine.runtime.kernels.arrays import I64, signed
from lockstep.engine.runtime.kernels.records import Row, Rows, record, rows_of
from lockstep.engine.search.traffic.fleet import ROBOT, Robots
from lockstep.engine.search.traffic.timetable import HOLD, Holds
from lockstep.engine.space.site.distances import Pace
from lockstep.engine.space.site.graph import (
    HORIZON,
    LONGEST_MOTION,
    STEP_SECONDS,
    Graph,
    stands_of,
    steps_for,
)
from lockstep.engine.space.site.networks import Kind
from lockstep.engine.space.site.places import NONE
from lockstep.engine.space.site.site import Site
from lockstep.model.dispatches import DispatchCall

_HEARING_SECONDS = 0.3  # from one robot's leaving a place until another hears that it is free
_STALL_STEPS = 50  # more, for a robot that is overdue at its next node
_UNKNOWN = -1

DRIVE = record(
    node=np.int32,  # that it leads to
    motion=np.int32,  # or NONE, from the first that is no edge
    steps=np.int32,  # in full
    arrival=np.int32,
)
Drives = Annotated[Rows, rows_of(DRIVE)]


class Holdings(NamedTuple):
    site: Site
    kinds: list[Kind]
    paces: list[Pace]
    robots: Robots
    """As they are at the ends of their releases."""
    states: I64
    """In which they stand now."""
    firsts: I64
    """Per robot, and one more: where its drives begin."""
    drives: Drives
    """One for each released edge."""
    starts: list[int]
    arrivals: list[int]
    """The robots' `start` and `ready` again, which Python reads far quicker from a list."""

    def owners_of(self, drives: I64) -> I64:
        return np.searchsorted(self.firsts, drives, side="right") - 1

    def drives_of(self, number: int) -> Drives:
        return self.drives[self.firsts[number] : self.firsts[number + 1]]


def holdings_of(call: DispatchCall, site: Site, memos: Sequence[Memo]) -> Holdings:
    kinds = kinds_of(call.layout, call.robots)
    paces = paces_of(call.robots)
    members = members_of(kinds)
    site, states = states_of(site, call.robots, members)
    releases = [robot.released for robot in call.robots]
    firsts = np.cumsum([0, *map(len, releases)])
    drives = np.zeros(firsts[-1], DRIVE)
    drives["node"] = list(map(call.layout.numbers.__getitem__, chain.from_iterable(releases)))
    robots = _rows_of(call, site, members, paces)
    since = np.array([_UNKNOWN if memo.since is None else memo.since for memo in memos])
    _trace(site.graph, robots, states, since, firsts, drives)
    return Holdings(
        site=site,
        kinds=kinds,
        paces=paces,
        robots=robots,
        states=states,
        firsts=firsts,
        drives=drives,
        starts=robots["start"].tolist(),
        arrivals=robots["ready"].tolist(),
    )


def _rows_of(call: DispatchCall, site: Site, members: Members, paces: list[Pace]) -> Robots:
    robots = np.zeros(len(paces), ROBOT)
    for name, column in zip(Pace._fields, zip(*paces, strict=True), strict=True):
        robots[name] = column
    robots["radius"] = [robot.radius for robot in call.robots]
    robots["lead"] = robots["stop_steps"] // 2 + round(_HEARING_SECONDS / STEP_SECONDS)
    for kind, numbers in members.items():
        own = site.kinds[kind]
        robots["first_state"][numbers] = own.first_state
        robots["end_state"][numbers] = own.first_state + len(own.usual)
    return robots


@inline
def _motion_to(graph: Graph, state: int, node: int) -> int:
    for number in range(graph.states[state].first_motion, graph.states[state].end_motion):
        if graph.motions[number].node == node:
            return number
    return NONE


@inline
def _steps_left(steps: int, since: int) -> int:
    """Of the edge that a robot is on. Only the time since it set off tells how far it has come."""
    if since == _UNKNOWN:
        return steps // 2
    overdue = since - steps - steps // 4 - 10
    if overdue > 0:
        return min(_STALL_STEPS + overdue // 4, LONGEST_MOTION)
    return max(steps - since, steps // 8)


@kernel
def _trace(
    graph: Graph, robots: Robots, states: I64, since: I64, firsts: I64, drives: Drives
) -> None:
    for number, robot in enumerate(robots):
        robot.start = states[number]
        motion = 0
        for index in range(firsts[number], firsts[number + 1]):
            drive = drives[index]
            if motion != NONE:
                motion = _motion_to(graph, robot.start, drive.node)
            if motion != NONE:
                drive.steps = steps_for(graph.motions[motion], robot)
                left = (
                    signed(drive.steps)
                    if robot.is_rolling
                    else _steps_left(drive.steps, since[number])
                )
                robot.ready = min(robot.ready + left, HORIZON >> 1)
                robot.start = graph.motions[motion].target
                robot.is_rolling = True
            drive.motion = motion
            drive.arrival = robot.ready


@inline
def _hold(holds: Holds, count: int, robot: int, place: int, until: int) -> int:
    """Past the end of `holds`, it only counts."""
    if count < len(holds):
        holds[count].robot = robot
        holds[count].place = place
        holds[count].until = until
    return count + 1


@inline
def _quickest_exit(graph: Graph, robot: Row) -> int:
    steps = LONGEST_MOTION
    state = graph.states[robot.start]
    for motion in graph.motions[state.first_motion : state.end_motion]:
        steps = min(steps, steps_for(motion, robot))
    return steps


@kernel
def _list_holds(graph: Graph, robots: Robots, firsts: I64, drives: Drives, holds: Holds) -> int:
    count = 0
    for number, robot in enumerate(robots):
        if robot.is_fixed:
            continue
        for drive in drives[firsts[number] : firsts[number + 1]]:
            if drive.motion == NONE:
                count = _hold(holds, count, number, drive.node, drive.arrival)
                continue
            motion = graph.motions[drive.motion]
            for place in stands_of(graph, motion.origin):
                count = _hold(holds, count, number, place, drive.arrival)
            for place in (motion.course, motion.turn):
                if place != NONE:
                    count = _hold(holds, count, number, place, drive.arrival)
        for place in stands_of(graph, robot.start):
            count = _hold(
                holds, count, number, place, robot.ready + _quickest_exit(graph, robot) - 1
            )
    return count


def holds_of(holdings: Holdings, robots: Robots) -> Holds:
    """The places of all that are not fixed. Each holds its last until it could have driven off."""
    graph = holdings.site.graph
    holds = np.empty(3 * (len(robots) + len(holdings.drives)), HOLD)
    listing = partial(_list_holds, graph, robots, holdings.firsts, holdings.drives)
    while (count := listing(holds)) > len(holds):
        holds = np.empty(count, HOLD)
    return holds[:count]
