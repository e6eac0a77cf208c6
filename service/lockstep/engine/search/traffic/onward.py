"""How a robot would drive on to its next stop from the end of its route, if it were alone."""

from typing import NamedTuple

import numpy as np

from lockstep.engine.runtime.kernels import inline, kernel
from lockstep.engine.runtime.kernels.arrays import I32, I64, Bools, signed, unsigned
from lockstep.engine.runtime.kernels.records import Row
from lockstep.engine.search.traffic.fleet import Fleet, best_motion, is_target, leg_of, steps_left
from lockstep.engine.search.traffic.timetable import Routes
from lockstep.engine.space.site.distances import FAR
from lockstep.engine.space.site.graph import steps_for

_DETOUR_SHARE = 4  # a way may be longer than landmarks promise by a quarter


class Onward(NamedTuple):
    counts: I64
    """Per robot."""
    nodes: I32
    steps: I32
    """For each node, robot by robot: when it should be reached."""
    arrivals: I64
    """Per robot: when it should reach the stop, or FAR if that is not known."""


@inline
def finds_its_way(fleet: Fleet, robot: Row, state: int) -> bool:
    """To its next stop, by always making the motion that seems best."""
    leg = leg_of(fleet, robot, 0)
    promised = steps_left(fleet, robot, leg, state)
    spare = promised + promised // _DETOUR_SHARE if promised < FAR else -1
    while spare >= 0 and not is_target(fleet, leg, fleet.graph.states[unsigned(state)].node):
        number = best_motion(fleet, robot, leg, state)
        if number < 0:
            return False
        spare -= steps_for(fleet.graph.motions[unsigned(number)], robot)
        state = signed(fleet.graph.motions[unsigned(number)].target)
    return spare >= 0


@kernel
def _mark_well_guided(fleet: Fleet, routes: Routes, numbers: I64, marks: Bools) -> None:
    for index, number in enumerate(numbers):
        robot = fleet.robots[number]
        is_exact = not leg_of(fleet, robot, 0).has_landmarks
        marks[index] = is_exact or finds_its_way(fleet, robot, signed(routes[number].state))


def are_well_guided(fleet: Fleet, routes: Routes, numbers: I64) -> Bools:
    """Whether each robot's estimates lead to its stop. Landmarks may lead it into a dead end."""
    marks = np.empty(len(numbers), np.bool_)
    _mark_well_guided(fleet, routes, numbers, marks)
    return marks


@kernel
def _drive_on(fleet: Fleet, routes: Routes, most: I64, onward: Onward) -> int:
    total = 0
    for number, route in enumerate(routes):
        robot = fleet.robots[number]
        leg = leg_of(fleet, robot, 0)
        if not (route.window and leg.distances):
            continue
        state, step = signed(route.state), signed(route.ready)
        left = steps_left(fleet, robot, leg, state)
        onward.arrivals[number] = min(step + left, FAR)
        while onward.counts[number] < most[number]:
            chosen = best_motion(fleet, robot, leg, state)
            motion = fleet.graph.motions[max(chosen, 0)]
            if chosen < 0 or step > route.ready + left + left // _DETOUR_SHARE:
                break
            state = signed(motion.target)
            step += steps_for(motion, robot)
            onward.nodes[total] = motion.node
            onward.steps[total] = step
            onward.counts[number] += 1
            total += 1
            if is_target(fleet, leg, motion.node):
                break
    return total


def onward_of(fleet: Fleet, routes: Routes, most: I64) -> Onward:
    """For the routes that end short, by so many nodes each at most."""
    room = most[routes["window"] > 0].sum()
    onward = Onward(
        counts=np.zeros(len(routes), np.int64),
        nodes=np.empty(room, np.int32),
        steps=np.empty(room, np.int32),
        arrivals=np.full(len(routes), FAR),
    )
    total = _drive_on(fleet, routes, most, onward)
    return onward._replace(nodes=onward.nodes[:total], steps=onward.steps[:total])
