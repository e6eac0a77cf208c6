"""A* over the joint states of a few robots, for either objective, with partial expansion.

Each robot's estimate is what it needs alone. An expansion makes only the steps that keep within
the cost at the head of the queue, and the state comes back for the others (Yoshizumi et al. 2000).
Under the sum of costs, a robot pays for each step until it retires; then one with a goal stays put.
Of equal costs, the fewest moves come first. Every edge takes one step.
"""

from typing import Annotated, NamedTuple

import numpy as np

from lockstep.engine.runtime.budget import SLICE, Budget, Work
from lockstep.engine.runtime.heap import Heap, doubled, new_heap, pop, push
from lockstep.engine.runtime.kernels import inline, kernel
from lockstep.engine.runtime.kernels.arrays import I64, U32, U8Table, signed
from lockstep.engine.runtime.kernels.records import Rows, one_row, record, rows_of
from lockstep.engine.search.incumbent import Incumbent
from lockstep.engine.search.joint.fleet_steps import (
    ANY_MOVE,
    Group,
    close_all,
    committed_move,
    dwell_left,
    group_of,
    may_enter,
    stand,
    steps_left,
    try_edge,
    undo_edge,
)
from lockstep.engine.search.occupancy import clear
from lockstep.engine.search.states import (
    ABSENT,
    States,
    add,
    find,
    is_full,
    new_states,
    with_room,
)
from lockstep.engine.space.grid import Plan
from lockstep.engine.space.motions import edges_from, is_open, place_of
from lockstep.engine.space.movers import Movers
from lockstep.engine.space.roster import motions_in, stops_in
from lockstep.engine.space.state_distances import FAR
from lockstep.engine.space.tasks import is_on_stop, serve
from lockstep.model.moves import WAIT
from lockstep.model.solutions import Unsolvable

_RETIRED = 0xFFFFFFFF  # in place of the waits that it has made
_CALL_TICKS = 5_000
_WIDTH = 3
"""A joint state has a `_Part` for each robot, then the time, which stops once all is static."""
_MOVE_BITS = 26  # a key is a cost, and below it so many bits of moves
_ENDLESS = 1 << 60
_BETWEEN_STATES = -1

_LEVEL = record(
    tried=np.int64,  # how many of its options; the last is to retire
    edge=np.int64,  # the one that it has taken
    paid=np.int64,  # by the robots before it, in this step
    moved=np.int64,
    bound=np.int64,  # on the cost of a plan, given their moves
)
_EXPANSION = record(
    state=np.int64,
    level=np.int64,  # the robot whose move is being chosen
    allowed=np.int64,  # the highest cost that this expansion makes
    postponed=np.int64,  # the lowest that it has passed over
    key=np.int64,
)


class _Part(NamedTuple):
    state: int
    stage: int
    dwelt: int


class _Search(NamedTuple):
    states: States
    costs: I64
    """Per state, the key of the way to it."""
    closed: I64
    """Per state, one more than the key at which it was last expanded."""
    moves: U8Table
    """(states, robots): those of the last step to each. Two edges may have the same ends."""
    queue: Heap
    there: U32
    """The joint state that is being put together."""
    levels: Annotated[Rows, rows_of(_LEVEL)]
    expansion: Annotated[Rows, rows_of(_EXPANSION)]
    adds_up: bool


@inline
def _part_of(joint: U32, robot: int) -> _Part:
    first = _WIDTH * robot
    return _Part(signed(joint[first]), signed(joint[first + 1]), signed(joint[first + 2]))


@inline
def _has_served_all(group: Group, robot: int, part: _Part) -> bool:
    return part.stage == len(stops_in(group.roster, robot))


@inline
def _is_home(group: Group, robot: int, part: _Part) -> bool:
    is_at_end = steps_left(group, robot, part.stage, part.state) == 0
    return is_at_end and _has_served_all(group, robot, part)


@inline
def _pays(group: Group, search: _Search, robot: int, part: _Part) -> bool:
    """Whether its steps still count."""
    is_done = not group.members[robot].has_goal and _has_served_all(group, robot, part)
    return part.dwelt != _RETIRED and not (search.adds_up and is_done)


@inline
def _left(group: Group, search: _Search, robot: int, part: _Part) -> int:
    """What a robot has still to pay, at the least."""
    left = steps_left(group, robot, part.stage, part.state)
    if left >= FAR:
        return left
    return max(left - part.dwelt, 0) if _pays(group, search, robot, part) else 0


@kernel
def _key(group: Group, search: _Search, joint: U32, cost: int) -> tuple[int, bool]:
    """The least cost and moves of a plan through a state, and whether all are at their ends."""
    estimate = moves = 0
    all_home = True
    for robot, member in enumerate(group.members):
        part = _part_of(joint, robot)
        left = _left(group, search, robot, part)
        estimate = estimate + left if search.adds_up else max(estimate, left)
        alone = steps_left(group, robot, part.stage, part.state)
        moves += max(alone - dwell_left(group, robot, part.stage), 0)
        all_home &= _is_home(group, robot, part) and member.last_move <= joint[-1]
    return cost + (estimate << _MOVE_BITS) + min(moves, 1 << _MOVE_BITS - 1), all_home


@inline
def _try(group: Group, search: _Search, here: U32, robot: int, number: int, retires: bool) -> bool:
    """Put one robot's edge in `there`, if it is legal and within the allowed cost."""
    expansion = search.expansion[0]
    level = search.levels[robot]
    motions = motions_in(group.roster, robot)
    edge = motions.edges[number]
    part = _part_of(here, robot)
    promised = committed_move(group, robot, here[-1])
    if not is_open(motions, part.state, edge) or (promised != ANY_MOVE and promised != edge.move):
        return False
    if retires:
        if not (search.adds_up and group.members[robot].has_goal and _is_home(group, robot, part)):
            return False
    elif part.dwelt == _RETIRED:
        return False

    target = part.state + edge.change
    stops = stops_in(group.roster, robot)
    must_stay = group.finishes_dwells and promised == ANY_MOVE and edge.move != WAIT
    if must_stay and is_on_stop(stops, place_of(motions, part.state), part.stage):
        return False
    stage, dwelt = serve(
        stops, place_of(motions, target), part.stage, part.dwelt, edge.move == WAIT
    )
    new = _Part(target, stage, _RETIRED if retires else dwelt)
    left = _left(group, search, robot, new)
    payment = 1 if not retires and _pays(group, search, robot, part) else 0
    if search.adds_up:
        bound = level.bound + payment + left - _left(group, search, robot, part)
    else:
        bound = max(level.bound, (search.costs[expansion.state] >> _MOVE_BITS) + 1 + left)
    if left >= FAR:
        return False
    if bound > expansion.allowed:
        expansion.postponed = min(expansion.postponed, bound)
        return False
    if not may_enter(group, robot, part.stage, part.state, edge):
        return False
    if not try_edge(group, robot, part.state, edge):
        return False

    for field in range(_WIDTH):
        search.there[_WIDTH * robot + field] = new[field]
    level.edge = number
    below = search.levels[robot + 1]
    below.tried = 0
    below.paid = level.paid + payment
    below.moved = level.moved if edge.move == WAIT else level.moved + 1
    below.bound = bound
    return True


@inline
def _keep(group: Group, search: _Search) -> None:
    """Queue `there`, unless it was reached as cheaply."""
    states = search.states
    parent = search.expansion[0].state
    step = search.levels[-1]
    cost = search.costs[parent] + ((step.paid if search.adds_up else 1) << _MOVE_BITS) + step.moved
    number = find(states, search.there)
    if number == ABSENT:
        number = add(states, search.there, parent)
    elif search.costs[number] <= cost:
        return
    states.parents[number] = parent
    states.depths[number] = states.depths[parent] + 1
    search.costs[number] = cost
    search.closed[number] = 0
    for robot in range(len(group.members)):
        edge = motions_in(group.roster, robot).edges[search.levels[robot].edge]
        search.moves[number, robot] = edge.move
    push(search.queue, _key(group, search, search.there, cost)[0], number)


@inline
def _open(group: Group, search: _Search, number: int, key: int) -> bool:
    """Begin to expand a state. Returns whether it ends a plan."""
    here = search.states.places[number]
    expansion = search.expansion[0]
    expansion.key, all_home = _key(group, search, here, search.costs[number])
    expansion.state = number
    expansion.level = 0
    expansion.allowed = key >> _MOVE_BITS
    expansion.postponed = _ENDLESS
    search.closed[number] = key + 1
    search.levels[0].tried = 0
    search.levels[0].bound = expansion.key >> _MOVE_BITS
    search.there[-1] = min(here[-1] + 1, group.last_event)
    clear(group.occupancy)
    for robot in range(len(group.members)):
        stand(group, robot, _part_of(here, robot).state)
    return close_all(group, signed(here[-1]) + 1) and all_home


@inline
def _choose_on(group: Group, search: _Search) -> None:
    """One move of a depth-first search through the robots' options."""
    expansion = search.expansion[0]
    here = search.states.places[expansion.state]
    robot = expansion.level
    if robot == len(group.members):
        _keep(group, search)
    else:
        level = search.levels[robot]
        wait, end = edges_from(motions_in(group.roster, robot), _part_of(here, robot).state)
        option = wait + level.tried
        if option <= end:
            level.tried += 1
            if _try(group, search, here, robot, wait if option == end else option, option == end):
                expansion.level += 1
            return
    expansion.level = robot = robot - 1
    if robot != _BETWEEN_STATES:
        edge = motions_in(group.roster, robot).edges[search.levels[robot].edge]
        undo_edge(group, robot, _part_of(here, robot).state, edge)
    elif expansion.postponed < _ENDLESS:
        moves = expansion.key & (1 << _MOVE_BITS) - 1
        push(search.queue, expansion.postponed << _MOVE_BITS | moves, expansion.state)


@kernel
def _advance(group: Group, search: _Search, turns: int) -> tuple[bool, int, int]:
    """Returns whether the current state ends a plan, the states expanded, and the turns taken."""
    queue = search.queue
    expanded = 0
    taken = 0
    while taken < turns:
        taken += 1
        if is_full(search.states) or queue.size[0] == len(queue.keys):
            break
        if search.expansion[0].level != _BETWEEN_STATES:
            _choose_on(group, search)
        elif queue.size[0]:
            key, number = pop(queue)
            if search.closed[number] <= key:
                expanded += 1
                if _open(group, search, number, key):
                    return True, expanded, taken
        else:
            break
    return False, expanded, taken


@kernel
def _trace(search: _Search, number: int, plan: Plan) -> None:
    for step in range(plan.shape[1] - 1, -1, -1):
        for robot in range(len(plan)):
            plan[robot, step] = search.moves[number, robot]
        number = signed(search.states.parents[number])


def fleet_astar(fleet: Movers, members: list[int], best: Incumbent, budget: Budget) -> Work[Plan]:
    """The best plan for these robots, if they were alone. Raises Unsolvable if there is none."""
    tasks = []
    root: list[int] = []
    for number in members:
        tasks.append((yield from fleet.task(number)))
        outset = yield from fleet.walk(number, np.zeros(0, np.uint8))
        root += _Part(outset.state, outset.stage, 0)
    group = yield from group_of(fleet, members, tasks, budget)
    search = _new_search(np.array([*root, 0], np.uint32), best, budget)
    expansion = search.expansion[0]
    ticks_each = 8 + max(task.motions.most_claims for task in tasks) // 2 + len(fleet.closures) // 8
    while search.queue.size[0] or expansion["level"] != _BETWEEN_STATES:
        search = yield from _with_room(search, budget)
        at_end, expanded, turns = _advance(group, search, 1 + SLICE // ticks_each)
        budget.count(expanded)
        best.prove(expansion["allowed"])
        if at_end:
            end = int(expansion["state"])
            plan = budget.zeros((len(members), int(search.states.depths[end])), np.uint8)
            _trace(search, end, plan)
            return plan
        yield _CALL_TICKS + turns * ticks_each
    raise Unsolvable("astar", "blocked", members)


def _new_search(root: U32, best: Incumbent, budget: Budget) -> _Search:
    states = new_states(root, budget)
    queue = new_heap(1024, budget)
    queue.size[0] = 1  # the root, with a key of zero
    return _Search(
        states=states,
        costs=np.zeros(len(states.parents), np.int64),
        closed=np.zeros(len(states.parents), np.int64),
        moves=np.zeros((len(states.parents), len(root) // _WIDTH), np.uint8),
        queue=queue,
        there=root.copy(),
        levels=np.zeros(len(root) // _WIDTH + 1, _LEVEL),
        expansion=one_row(_EXPANSION, level=_BETWEEN_STATES),
        adds_up=best.objective == "sum_of_costs",
    )


def _with_room(search: _Search, budget: Budget) -> Work[_Search]:
    if search.queue.size[0] == len(search.queue.keys):
        search = search._replace(queue=(yield from doubled(search.queue, budget)))
    states = yield from with_room(search.states, 1, budget)
    if states is search.states:
        return search
    costs = yield from budget.grown(search.costs, len(states.parents))
    closed = yield from budget.grown(search.closed, len(costs))
    moves = yield from budget.grown(search.moves, len(costs))
    return search._replace(states=states, costs=costs, closed=closed, moves=moves)
