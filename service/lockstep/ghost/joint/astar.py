"""A* over joint states.

The estimate is the most steps that any one agent needs alone or, once that has proved too weak,
any two. Neither overestimates, and neither drops by more than one a step, so the least cost in
the queue is always a lower bound, and the first plan is a shortest one.
"""

from math import comb
from typing import NamedTuple

import numpy as np

from lockstep.budget import SLICE, Budget, Work
from lockstep.ghost.floor import Plan
from lockstep.ghost.joint.graph import Board, Graph, depths_to, plan_of
from lockstep.ghost.joint.pairs import MAX_NODES, pair_depths
from lockstep.ghost.joint.states import (
    ABSENT,
    States,
    add,
    find,
    is_full,
    new_states,
    trail_to,
    with_room,
)
from lockstep.ghost.joint.steps import Stepper, begin, new_stepper, next_step
from lockstep.ghost.regions import Tally
from lockstep.kernels import I64, U32, U16Table, U32Table, inline, kernel, signed
from lockstep.kernels.heap import Heap, doubled, new_heap, pop, push

_COST_SHIFT = 32
_TIE_MASK = (1 << _COST_SHIFT) - 1
_STUCK = -1
_NO_PAIRS = np.zeros((0, 0), np.uint16)


class Estimates(NamedTuple):
    singles: U32Table
    pairs: U16Table


class Search(NamedTuple):
    states: States
    queue: Heap
    stepper: Stepper
    current: I64
    """The state being expanded, and its cost."""


def new_search(root: U32, nodes: int, budget: Budget, room: int = 0) -> Search:
    states = new_states(root, budget, room=room)
    stepper = new_stepper(len(root), nodes, budget)
    return Search(states, new_heap(len(states.parents), budget), stepper, np.zeros(2, np.int64))


class _TooSlow(Exception):
    pass


@inline
def _key(estimates: Estimates, state: U32, depth: int) -> int:
    """The state's cost, then a tie-break that is zero only at the goal; or _STUCK."""
    longest = total = pair = 0
    for agent in range(len(state)):
        left = signed(estimates.singles[agent, state[agent]]) - 1
        longest, total = max(longest, left), total + left
    for agent in range(len(state) if len(estimates.pairs) else 0):
        for other in range(agent + 1, len(state)):
            both = state[agent] * estimates.singles.shape[1] + state[other]
            left = signed(estimates.pairs[pair, both]) - 1
            if left < 0:
                return _STUCK
            longest, total, pair = max(longest, left), total + left, pair + 1
    return (depth + longest) << _COST_SHIFT | min(total + 4 * longest, _TIE_MASK)


@kernel
def seed(search: Search, estimates: Estimates) -> None:
    key = _key(estimates, search.states.places[0], 0)
    if key != _STUCK:
        push(search.queue, key, 0)


@kernel
def advance(
    graph: Graph, search: Search, estimates: Estimates, ticks: int
) -> tuple[bool, int, int]:
    """Returns whether the current state is the goal, the states expanded, and the ticks left."""
    states, queue, stepper, current = search
    expanded = 0
    while ticks > 0 and not is_full(states) and queue.size[0] < len(queue.keys):
        if stepper.agent[0] < 0:
            if queue.size[0] == 0:
                break
            key, number = pop(queue)
            ticks -= 10
            if key != _key(estimates, states.places[number], states.depths[number]):
                continue  # a shorter way to this state was queued since
            current[0], current[1] = number, key >> _COST_SHIFT
            if key & _TIE_MASK == 0:
                return True, expanded, ticks
            begin(stepper, states.places[number])
            expanded += 1
        depth = states.depths[current[0]] + 1
        found, ticks = next_step(graph, stepper, depth, ticks)
        if not found:
            continue
        ticks -= 1 + len(stepper.there)
        number = find(states, stepper.there)
        if number != ABSENT and states.depths[number] <= depth:
            continue
        key = _key(estimates, stepper.there, depth)
        if key != _STUCK:
            ticks -= len(estimates.pairs)
            if number == ABSENT:
                number = add(states, stepper.there, current[0])
            states.parents[number], states.depths[number] = current[0], depth
            push(queue, key, number)
    return False, expanded, ticks


def astar(board: Board, starts: I64, goals: I64, tally: Tally, budget: Budget) -> Work[Plan | None]:
    """A shortest plan for these agents, or None if there is none."""
    root, ends = board.node_of[starts], board.node_of[goals]
    singles = yield from depths_to(board.graph, ends, budget)
    nodes = len(board.cell_of)
    entries = comb(len(root), 2) * nodes**2
    pairs_help = len(root) > 2 and nodes <= MAX_NODES and 8 * entries < budget.spare_bytes
    try:
        patience = entries // 2 if pairs_help else None  # a part of what the tables would cost
        return (
            yield from _run(board, root, Estimates(singles, _NO_PAIRS), patience, tally, budget)
        )
    except _TooSlow:
        pass
    pairs = yield from pair_depths(board.graph, ends, budget)
    return (yield from _run(board, root, Estimates(singles, pairs), None, tally, budget))


def _run(
    board: Board,
    root: U32,
    estimates: Estimates,
    patience: int | None,
    tally: Tally,
    budget: Budget,
) -> Work[Plan | None]:
    search = new_search(root, len(board.cell_of), budget)
    seed(search, estimates)
    spent = 0
    while search.queue.size[0] or search.stepper.agent[0] >= 0:
        if patience is not None and spent >= patience:
            raise _TooSlow
        if search.queue.size[0] == len(search.queue.keys):
            search = search._replace(queue=(yield from doubled(search.queue, budget)))
        search = search._replace(states=(yield from with_room(search.states, 1, budget)))
        ticks = SLICE if patience is None else min(SLICE, patience - spent)
        at_goal, expanded, left = advance(board.graph, search, estimates, ticks)
        number, cost = search.current.tolist()
        tally.expanded += expanded
        tally.prove(cost)
        if at_goal:
            trail = yield from trail_to(search.states, number, budget)
            return (yield from plan_of(board, trail, budget))
        spent += ticks - left
        yield ticks - left
    return None
