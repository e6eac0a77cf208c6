"""A* over the joint states of a few robots, for either objective, with partial expansion.

Each robot's estimate is what it needs alone. An expansion makes only the steps that keep within
the cost at the head of the queue, and the state comes back for the others (Yoshizumi and others).
Under the sum of costs, a robot pays for each step until it retires; then one with a goal stays put.
Of equal costs, the fewest moves come first.
"""

from itertools import takewhile
from typing import NamedTuple

import numpy as np

from lockstep.engine.runtime.budget import SLICE, Budget, Work
from lockstep.engine.runtime.heap import Heap, doubled, new_heap, pop, push
from lockstep.engine.runtime.kernels import inline, kernel
from lockstep.engine.runtime.kernels.arrays import I64, U32, I64Table, signed
from lockstep.engine.search.incumbent import Incumbent
from lockstep.engine.search.joint.crew import (
    COMMITTED,
    COMMITTED_END,
    FIRM,
    HAS_GOAL,
    SHIFT,
    STOPS,
    STOPS_END,
    Crew,
    crew_of,
    dwell_left,
    mark_closures,
    may_occupy,
    occupy,
    poses_in,
    steps_left,
    stop_count,
)
from lockstep.engine.search.states import (
    ABSENT,
    States,
    add,
    find,
    is_full,
    new_states,
    trail_to,
    with_room,
)
from lockstep.engine.space.fleet import Fleet, serve
from lockstep.engine.space.grid import Plan
from lockstep.engine.space.pose_distances import FAR
from lockstep.engine.space.poses import after
from lockstep.model.moves import ANTICLOCKWISE, CLOCKWISE, DOWN, LEFT, RIGHT, UP, WAIT
from lockstep.model.solutions import Unsolvable

_RETIRE = ANTICLOCKWISE + 1
_RETIRED = 0xFFFFFFFF
_POSE, _STAGE, _DWELT, _WIDTH = range(4)
"""A state has these for each robot, and then the time, which stands still once all is static."""
_MOVE_BITS = 26
_STATE, _LEVEL, _ALLOWED, _NEXT, _ESTIMATE = range(5)
_TRIED, _PAID, _BOUND, _MOVED = range(4)


class _Search(NamedTuple):
    states: States
    costs: I64
    """Per state, its cost shifted past its moves."""
    closed: I64
    """Per state, one more than the key at which it was last expanded."""
    queue: Heap
    there: U32
    levels: I64Table
    """Per robot, its options tried; and what those before it have paid, need, and have moved."""
    current: I64
    adds_up: bool


@inline
def _left(crew: Crew, search: _Search, robot: int, stage: int, pose: int, dwelt: int) -> int:
    """What a robot has still to pay, at the least."""
    is_free = (
        search.adds_up and not crew.robots[robot, HAS_GOAL] and stage == stop_count(crew, robot)
    )
    left = steps_left(crew, robot, stage, pose)
    return left if left >= FAR else 0 if is_free or dwelt == _RETIRED else max(left - dwelt, 0)


@kernel
def _key(crew: Crew, search: _Search, state: U32, cost: int) -> tuple[int, bool]:
    """The least cost and moves of a plan through a state, and whether all are at their ends."""
    estimate = moves = 0
    is_home = True
    for robot in range(len(crew.robots)):
        pose, stage, dwelt = (
            state[_WIDTH * robot],
            state[_WIDTH * robot + _STAGE],
            state[_WIDTH * robot + _DWELT],
        )
        left = _left(crew, search, robot, signed(stage), signed(pose), signed(dwelt))
        estimate = estimate + left if search.adds_up else max(estimate, left)
        alone = steps_left(crew, robot, signed(stage), signed(pose))
        moves += max(alone - dwell_left(crew, robot, signed(stage)), 0)
        is_home &= (
            alone == 0
            and stage == stop_count(crew, robot)
            and crew.robots[robot, FIRM] <= state[-1]
        )
    return cost + (estimate << _MOVE_BITS) + min(moves, 1 << _MOVE_BITS - 1), is_home


@kernel
def _cover(crew: Crew, state: U32, is_on: bool) -> bool:
    """Mark or unmark what is closed and covered. Returns whether all could stay there for ever."""
    for robot in range(len(crew.robots)):
        occupy(crew, robot, signed(state[_WIDTH * robot]), WAIT, 0, is_on)
    return mark_closures(crew, signed(state[-1]) + 1, is_on)


@inline
def _try(crew: Crew, search: _Search, here: U32, robot: int, option: int) -> bool:
    """Put one robot's part of a step in `there`, if it is legal and within the allowed cost."""
    first, move, row = _WIDTH * robot, option if option != _RETIRE else WAIT, crew.robots[robot]
    pose, stage, dwelt = (
        signed(here[first]),
        signed(here[first + _STAGE]),
        signed(here[first + _DWELT]),
    )
    poses, stops, promise = (
        poses_in(crew, robot),
        crew.stops[row[STOPS] : row[STOPS_END]],
        row[COMMITTED] + here[-1],
    )
    if not poses.moves[pose] >> move & 1 or (
        promise < row[COMMITTED_END] and crew.committed[promise] != move
    ):
        return False
    may_retire = (
        search.adds_up
        and row[HAS_GOAL]
        and stage == len(stops)
        and steps_left(crew, robot, stage, pose) == 0
    )
    if (option == _RETIRE and not may_retire) or (option != _RETIRE and dwelt == _RETIRED):
        return False
    if not may_occupy(crew, robot, pose, move):
        return False
    target = after(poses, pose, move)
    new_stage, new_dwelt = serve(stops, target >> poses.shift, stage, dwelt, move == WAIT)
    new_dwelt = _RETIRED if option == _RETIRE else new_dwelt
    left, level = _left(crew, search, robot, new_stage, target, new_dwelt), search.levels[robot]
    pays = search.adds_up and option != _RETIRE and (row[HAS_GOAL] > 0 or stage < len(stops))
    if search.adds_up:
        bound = level[_BOUND] + pays + left - _left(crew, search, robot, stage, pose, dwelt)
    else:
        bound = max(level[_BOUND], (search.costs[search.current[_STATE]] >> _MOVE_BITS) + 1 + left)
    if bound > search.current[_ALLOWED] or left >= FAR:
        search.current[_NEXT] = (
            min(search.current[_NEXT], bound) if left < FAR else search.current[_NEXT]
        )
        return False
    search.there[first], search.there[first + _STAGE], search.there[first + _DWELT] = (
        target,
        new_stage,
        new_dwelt,
    )
    below = search.levels[robot + 1]
    below[_TRIED], below[_PAID], below[_BOUND], below[_MOVED] = (
        0,
        level[_PAID] + pays,
        bound,
        level[_MOVED] + (move != WAIT),
    )
    occupy(crew, robot, pose, move, 1, True)
    return True


@inline
def _keep(crew: Crew, search: _Search) -> None:
    states, parent, last = search.states, search.current[_STATE], search.levels[-1]
    cost = (
        search.costs[parent] + ((last[_PAID] if search.adds_up else 1) << _MOVE_BITS) + last[_MOVED]
    )
    number = find(states, search.there)
    if number == ABSENT:
        number = add(states, search.there, parent)
    elif search.costs[number] <= cost:
        return
    states.parents[number], states.depths[number] = parent, states.depths[parent] + 1
    search.costs[number], search.closed[number] = cost, 0
    push(search.queue, _key(crew, search, search.there, cost)[0], number)


@kernel
def _advance(crew: Crew, search: _Search) -> tuple[bool, int]:
    """Search for a slice. Returns whether the current state ends a plan, and states expanded."""
    states, current, queue, robots = search.states, search.current, search.queue, len(crew.robots)
    expanded, ticks_each = 0, 8 + len(crew.offsets) // (16 * robots)
    ticks_each += len(crew.closures) // 8
    for _ in range(1 + SLICE // ticks_each):
        here, robot = states.places[current[_STATE]], current[_LEVEL]
        if (
            is_full(states)
            or queue.size[0] == len(queue.keys)
            or (robot < 0 and queue.size[0] == 0)
        ):
            break
        if robot < 0:
            key, number = pop(queue)
            if search.closed[number] > key:
                continue
            here, expanded = states.places[number], expanded + 1
            own, is_home = _key(crew, search, here, search.costs[number])
            current[_STATE], current[_LEVEL], current[_ESTIMATE] = number, 0, own
            current[_ALLOWED], current[_NEXT], search.closed[number] = (
                key >> _MOVE_BITS,
                1 << 60,
                key + 1,
            )
            if _cover(crew, here, True) and is_home:
                return True, expanded
            search.levels[0, _TRIED], search.levels[0, _BOUND] = 0, own >> _MOVE_BITS
            search.there[-1] = min(here[-1] + 1, crew.last_event)
        elif robot < robots and search.levels[robot, _TRIED] <= _RETIRE:
            search.levels[robot, _TRIED] += 1
            current[_LEVEL] += _try(crew, search, here, robot, search.levels[robot, _TRIED] - 1)
        else:
            if robot == robots:
                _keep(crew, search)
            current[_LEVEL] = robot = robot - 1
            if robot >= 0:
                occupy(crew, robot, signed(here[_WIDTH * robot]), crew.moves_made[robot], 1, False)
                continue
            _cover(crew, here, False)
            if current[_NEXT] < 1 << 60:
                moves = current[_ESTIMATE] & (1 << _MOVE_BITS) - 1
                push(queue, current[_NEXT] << _MOVE_BITS | moves, current[_STATE])
    return False, expanded


def fleet_astar(fleet: Fleet, members: list[int], best: Incumbent, budget: Budget) -> Work[Plan]:
    """The best plan for these robots, if they were alone. Raises Unsolvable if there is none."""
    crew = yield from crew_of(fleet, members, budget)
    root = np.zeros(_WIDTH * len(members) + 1, np.uint32)
    for index, robot in enumerate(fleet.robots[number] for number in members):
        stops = takewhile(lambda stop: stop == (robot.start, 0), robot.stops)  # noqa: B023
        root[_WIDTH * index : _WIDTH * index + _DWELT] = fleet.start_of(robot), len(list(stops))
    states = new_states(root, budget)
    costs, closed = (np.zeros(len(states.parents), np.int64) for _ in range(2))
    levels, current = np.zeros((len(members) + 1, 4), np.int64), np.array([0, -1, 0, 0, 0])
    search = _Search(
        states,
        costs,
        closed,
        new_heap(1024, budget),
        root.copy(),
        levels,
        current,
        best.objective == "sum_of_costs",
    )
    search.queue.size[0] = 1  # the root, with a key of zero
    while search.queue.size[0] or current[_LEVEL] >= 0:
        search = yield from _with_room(search, budget)
        at_end, expanded = _advance(crew, search)
        budget.count(expanded)
        best.prove(current[_ALLOWED])
        if at_end:
            trail = yield from trail_to(search.states, int(current[_STATE]), budget)
            return _plan_of(trail[:, _POSE:-1:_WIDTH].T.astype(np.int64), crew, fleet.cols)
        yield SLICE
    raise Unsolvable("astar", "blocked", members)


def _with_room(search: _Search, budget: Budget) -> Work[_Search]:
    if search.queue.size[0] == len(search.queue.keys):
        search = search._replace(queue=(yield from doubled(search.queue, budget)))
    states = yield from with_room(search.states, 1, budget)
    if states is search.states:
        return search
    costs = yield from budget.grown(search.costs, len(states.parents))
    closed = yield from budget.grown(search.closed, len(costs))
    return search._replace(states=states, costs=costs, closed=closed)


def _plan_of(poses: I64Table, crew: Crew, cols: int) -> Plan:
    shifts = crew.robots[:, [SHIFT]]
    steps, turns = np.diff(poses >> shifts), np.diff(poses & (1 << shifts) - 1) % 4
    cases = [steps == -cols, steps == cols, steps == -1, steps == 1, turns == 1, turns == 3]
    return np.select(cases, [UP, DOWN, LEFT, RIGHT, CLOCKWISE, ANTICLOCKWISE], WAIT).astype(
        np.uint8
    )
