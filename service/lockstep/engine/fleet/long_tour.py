"""A lone robot with so many stops that their tables would not fit in memory together.

With nothing to wait for, its best route runs down each table. So the tables are made from the last
to the first, and only the way down from each pose on the stop before is kept.
"""

import numpy as np

from lockstep.engine.runtime.budget import Work
from lockstep.engine.runtime.kernels import kernel
from lockstep.engine.runtime.kernels.arrays import I32
from lockstep.engine.space.fleet import Fleet
from lockstep.engine.space.grid import Route
from lockstep.engine.space.motions import Motions, edges_from, is_open, place_of
from lockstep.engine.space.poses import poses_on
from lockstep.engine.space.state_distances import FAR, NOWHERE, Focus

_MEMORY_SHARE = 0.5


def is_long_tour(fleet: Fleet) -> Work[bool]:
    if fleet.count > 1 or len(fleet.closures) or fleet.robots[0].committed:
        return False
    motions = yield from fleet.motions(0)
    is_large = fleet.bytes_of_task(0, motions) > _MEMORY_SHARE * fleet.budget.spare_bytes
    # Turns after the last stop would count for one objective and not the other.
    return is_large and (fleet.has_goal(0) or not fleet.robots[0].goal_heading)


@kernel
def _descend(motions: Motions, table: I32, state: int, stop: int, route: Route) -> tuple[int, int]:
    """To a stop, or to the bottom. Returns the number of moves, and the state after them."""
    steps = 0
    while table[state] and place_of(motions, state) != stop:
        first, end = edges_from(motions, state)
        for edge in motions.edges[first:end]:
            if is_open(motions, state, edge) and table[state + edge.change] < table[state]:
                route[steps] = edge.move
                state += edge.change
                break
        steps += 1
    return steps, state


def tour(fleet: Fleet) -> Work[Route | None]:
    """None if it has no route."""
    robot = fleet.robots[0]
    motions = yield from fleet.motions(0)
    stops = [*fleet.stops_of(0).tolist(), (NOWHERE, 0)]
    origins = [fleet.place_of(robot.start), *(place for place, _ in stops[:-1])]
    table, onward = (fleet.budget.zeros(len(motions.masks), np.int32) for _ in range(2))
    room = fleet.budget.zeros(len(table), np.uint8)
    legs: list[dict[int, tuple[bytes, int]]] = []
    for stage in reversed(range(len(stops))):
        table, onward = onward, table
        yield from fleet.fill_stage(0, stage, table, onward, Focus(origins[stage]))
        stop, dwell = stops[stage]
        legs.append({})
        for state in poses_on(robot, motions, [origins[stage]]).tolist():
            if table[state] < FAR:
                steps, end = _descend(motions, table, state, stop, room)
                fleet.budget.take(steps + dwell)
                legs[-1][state] = room[:steps].tobytes() + bytes(dwell), end
    state = fleet.start_of(0)
    route = bytearray()
    for ways in reversed(legs):
        if state not in ways:
            return None
        moves, state = ways[state]
        route += moves
    return np.frombuffer(route, np.uint8)
