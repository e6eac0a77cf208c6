"""Breadth-first search over joint states, from the start alone or from both ends.

A legal step is legal backwards too, so both ends search alike. Each side finishes a layer before
either begins the next, so the first state that both have met lies on a shortest plan.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from lockstep.engine.runtime.budget import SLICE, Budget, Work
from lockstep.engine.runtime.kernels import kernel
from lockstep.engine.runtime.kernels.arrays import I64, U8
from lockstep.engine.search.incumbent import Incumbent
from lockstep.engine.search.joint import three_agent_bfs
from lockstep.engine.search.joint.operator_decomposition import (
    Decomposition,
    begin,
    new_decomposition,
    next_step,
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
from lockstep.engine.space.components import Instance
from lockstep.engine.space.graph import Embedding, Graph, plan_of
from lockstep.engine.space.grid import Plan
from lockstep.model.solutions import Unsolvable


@dataclass
class _Side:
    states: States
    decomposition: Decomposition
    table: U8 | None
    bits: int
    """Where this side's bits lie in the flat table, which both sides share."""
    expanded: int = 0
    layers: int = 0

    @property
    def frontier(self) -> int:
        return int(self.states.size[0]) - self.expanded


@kernel
def _expand(
    graph: Graph,
    states: States,
    decomposition: Decomposition,
    far: States,
    head: int,
    end: int,
) -> tuple[int, int, int]:
    """As `three_agent_bfs.expand`, for any number of agents, with a hash table."""
    ticks = SLICE
    state = decomposition.there
    while ticks > 0 and not is_full(states):
        if decomposition.agent[0] < 0:
            if head == end:
                break
            begin(decomposition, states.places[head])
            head += 1
        found, ticks = next_step(graph, decomposition, 0, ticks - 4 - len(state))
        if found and find(states, state) == ABSENT:
            add(states, state, head - 1)
            meeting = find(far, state)
            if meeting != ABSENT:
                return head, meeting, SLICE - ticks
    return head, ABSENT, SLICE - ticks


def _sides(embedding: Embedding, starts: I64, goals: I64, budget: Budget) -> Iterator[_Side]:
    nodes = len(embedding.cell_of)
    table = (
        budget.zeros(nodes**3, np.uint8)
        if three_agent_bfs.fits(len(starts), nodes, budget)
        else None
    )
    for side, ends in ((three_agent_bfs.FORWARD, starts), (three_agent_bfs.BACKWARD, goals)):
        root = embedding.node_of[ends]
        if table is not None:
            table.reshape(nodes, nodes, nodes)[tuple(root)] = three_agent_bfs.REACHED << side
        yield _Side(
            new_states(root, budget, hashed=table is None),
            new_decomposition(len(root), nodes, budget),
            table,
            side,
        )


def bfs(
    instance: Instance, embedding: Embedding, best: Incumbent, budget: Budget, both_ends: bool
) -> Work[Plan]:
    """A shortest plan. Raises Unsolvable if there is none."""
    starts = instance.starts
    goals = instance.goals
    if np.array_equal(starts, goals):
        return np.zeros((len(starts), 0), np.uint8)
    forward, backward = _sides(embedding, starts, goals, budget)
    meeting = ABSENT
    while meeting == ABSENT:
        best.prove(forward.layers + backward.layers + 1)
        turn_back = both_ends and backward.frontier < forward.frontier
        near, far = (backward, forward) if turn_back else (forward, backward)
        if not near.frontier:
            raise Unsolvable("bidirectional" if both_ends else "bfs", "blocked", instance.agents)
        meeting = yield from _expand_layer(embedding.graph, near, far, budget)

    halves = [
        (yield from trail_to(near.states, int(near.states.size[0]) - 1, budget)),
        (yield from trail_to(far.states, meeting, budget)),
    ]
    outward, homeward = reversed(halves) if turn_back else halves
    trail = budget.zeros((len(outward) + len(homeward) - 1, len(starts)), np.uint32)
    np.concatenate([outward[:-1], homeward[::-1]], out=trail)
    return (yield from plan_of(embedding, trail, budget))


def _expand_layer(graph: Graph, near: _Side, far: _Side, budget: Budget) -> Work[int]:
    end = int(near.states.size[0])
    meeting = ABSENT
    while meeting == ABSENT and (near.expanded < end or near.decomposition.agent[0] >= 0):
        near.states = yield from with_room(near.states, _room_for(near, budget), budget)
        if near.table is not None:
            head, meeting, ticks = three_agent_bfs.expand(
                graph, near.states, far.states, near.table, near.bits, near.expanded, end
            )
        else:
            head, meeting, ticks = _expand(
                graph, near.states, near.decomposition, far.states, near.expanded, end
            )
        budget.count(head - near.expanded)
        near.expanded = head
        yield ticks
    near.layers += 1
    return meeting


def _room_for(side: _Side, budget: Budget) -> int:
    if side.table is None:
        return 1
    if side.states.size[0] + three_agent_bfs.MOST_STEPS <= len(side.states.parents):
        return 0
    # Pages cost nothing until they are used, and one leap saves a third of the time of doubling.
    return max(three_agent_bfs.MOST_STEPS, min(len(side.table), budget.spare_bytes >> 9))
