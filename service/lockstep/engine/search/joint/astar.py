"""A* over joint states.

The estimate is the most steps that any one agent needs alone or, once that has proved too weak,
any two. Neither overestimates, and neither drops by more than one a step, so the least cost in
the queue is always a lower bound, and the first plan is a shortest one. Once any search has a
plan, a half-made step that cannot beat it is dropped.
"""

import math
from typing import Annotated, NamedTuple

import numpy as np

from lockstep.engine.runtime.budget import SLICE, Budget, Work
from lockstep.engine.runtime.heap import Heap, doubled, new_heap, pop, push
from lockstep.engine.runtime.kernels import inline, kernel
from lockstep.engine.runtime.kernels.arrays import U32
from lockstep.engine.runtime.kernels.records import Rows, one_row, record, rows_of
from lockstep.engine.search.incumbent import Incumbent
from lockstep.engine.search.joint.estimates import NO_ESTIMATES, Estimates, steps_left
from lockstep.engine.search.joint.operator_decomposition import (
    Decomposition,
    begin,
    new_decomposition,
    next_step,
)
from lockstep.engine.search.joint.pair_distances import MAX_NODES, pair_depths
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
from lockstep.engine.space.components import Instance
from lockstep.engine.space.graph import Embedding, Graph, depths_to, plan_of
from lockstep.engine.space.grid import Plan
from lockstep.model.solutions import Unsolvable

_COST_SHIFT = 32
_TIE_MASK = (1 << _COST_SHIFT) - 1
_STUCK = -1
NO_CEILING = 1 << 30
_CURRENT = record(number=np.int64, cost=np.int64)


class Search(NamedTuple):
    states: States
    queue: Heap
    decomposition: Decomposition
    current: Annotated[Rows, rows_of(_CURRENT)]
    """The state being expanded."""


def new_search(root: U32, nodes: int, budget: Budget, room: int = 0) -> Search:
    states = new_states(root, budget, room=room)
    decomposition = new_decomposition(len(root), nodes, budget)
    return Search(states, new_heap(len(states.parents), budget), decomposition, one_row(_CURRENT))


@inline
def _key(estimates: Estimates, state: U32, depth: int) -> int:
    """The state's cost, then a tie-break that is zero only at the goal; or _STUCK."""
    longest = total = 0
    for agent in range(len(state)):
        most, part = steps_left(estimates, state, agent)
        if part < 0:
            return _STUCK
        longest = max(longest, most)
        total += part
    return (depth + longest) << _COST_SHIFT | min(total + 4 * longest, _TIE_MASK)


@kernel
def seed(search: Search, estimates: Estimates) -> None:
    key = _key(estimates, search.states.places[0], 0)
    if key != _STUCK:
        push(search.queue, key, 0)


@kernel
def advance(
    graph: Graph, search: Search, estimates: Estimates, ceiling: int, ticks: int
) -> tuple[bool, int, int]:
    """Look for a plan of fewer than `ceiling` steps.

    Returns whether the current state is the goal, the states expanded, and the ticks left.
    """
    states, queue, decomposition, _ = search
    current = search.current[0]
    expanded = 0
    while ticks > 0 and not is_full(states) and queue.size[0] < len(queue.keys):
        if decomposition.agent[0] < 0:
            if queue.size[0] == 0:
                break
            key, number = pop(queue)
            ticks -= 10
            if key != _key(estimates, states.places[number], states.depths[number]):
                continue  # a shorter way to this state was queued since
            current.number = number
            current.cost = key >> _COST_SHIFT
            if key & _TIE_MASK == 0:
                return True, expanded, ticks
            begin(decomposition, states.places[number])
            expanded += 1
        depth = states.depths[current.number] + 1
        found, ticks = next_step(
            graph, decomposition, depth, ticks, (estimates, ceiling - 1 - depth)
        )
        if not found:
            continue
        ticks -= 1 + len(decomposition.there)
        number = find(states, decomposition.there)
        if number != ABSENT and states.depths[number] <= depth:
            continue
        key = _key(estimates, decomposition.there, depth)
        if key != _STUCK:
            ticks -= len(estimates.pairs)
            if number == ABSENT:
                number = add(states, decomposition.there, current.number)
            states.parents[number] = current.number
            states.depths[number] = depth
            push(queue, key, number)
    return False, expanded, ticks


def astar(instance: Instance, embedding: Embedding, best: Incumbent, budget: Budget) -> Work[Plan]:
    """A shortest plan. Raises Unsolvable if there is none."""
    root = embedding.node_of[instance.starts]
    ends = embedding.node_of[instance.goals]
    singles = yield from depths_to(embedding.graph, ends, budget)
    nodes = len(embedding.cell_of)
    entries = math.comb(len(root), 2) * nodes**2
    pairs_help = len(root) > 2 and nodes <= MAX_NODES and 8 * entries < budget.spare_bytes
    patience = entries // 2 if pairs_help else math.inf  # a part of what the tables would cost
    estimates = NO_ESTIMATES._replace(singles=singles)
    search = new_search(root, nodes, budget)
    seed(search, estimates)
    while search.queue.size[0] or search.decomposition.agent[0] >= 0:
        if patience <= 0:
            del search
            estimates = Estimates(singles, (yield from pair_depths(embedding.graph, ends, budget)))
            search = new_search(root, nodes, budget)
            patience = math.inf
            seed(search, estimates)
        if search.queue.size[0] == len(search.queue.keys):
            search = search._replace(queue=(yield from doubled(search.queue, budget)))
        search = search._replace(states=(yield from with_room(search.states, 1, budget)))
        ticks = int(min(SLICE, patience))
        ceiling = NO_CEILING if best.cost is None else best.cost
        at_goal, expanded, left = advance(embedding.graph, search, estimates, ceiling, ticks)
        number, cost = search.current[0].tolist()
        budget.count(expanded)
        if cost >= ceiling:
            break
        best.prove(cost)
        if at_goal:
            trail = yield from trail_to(search.states, number, budget)
            return (yield from plan_of(embedding, trail, budget))
        patience -= ticks - left
        yield ticks - left
    if best.plan is None:
        raise Unsolvable("astar", "blocked", instance.agents)
    best.prove(best.plan.shape[1])
    return best.plan
