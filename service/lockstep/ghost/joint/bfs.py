"""Breadth-first search over joint states, from the start alone or from both ends.

A legal step is legal backwards too, so both ends search alike. Each side finishes a layer before
either begins the next, so the first state that both have met lies on a shortest plan.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from lockstep.budget import SLICE, Budget, Work
from lockstep.ghost.floor import Plan
from lockstep.ghost.joint import flat
from lockstep.ghost.joint.graph import Board, Graph, plan_of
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
from lockstep.kernels import I64, U8, kernel


@dataclass
class _Side:
    states: States
    stepper: Stepper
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
    graph: Graph, states: States, stepper: Stepper, far: States, head: int, end: int
) -> tuple[int, int, int]:
    """As `flat.expand`, for any number of agents, with a hash table."""
    ticks, state = SLICE, stepper.there
    while ticks > 0 and not is_full(states):
        if stepper.agent[0] < 0:
            if head == end:
                break
            begin(stepper, states.places[head])
            head += 1
        found, ticks = next_step(graph, stepper, 0, ticks - 4 - len(state))
        if found and find(states, state) == ABSENT:
            add(states, state, head - 1)
            meeting = find(far, state)
            if meeting != ABSENT:
                return head, meeting, SLICE - ticks
    return head, ABSENT, SLICE - ticks


def _sides(board: Board, starts: I64, goals: I64, budget: Budget) -> Iterator[_Side]:
    nodes = len(board.cell_of)
    table = budget.zeros(nodes**3, np.uint8) if flat.fits(len(starts), nodes, budget) else None
    for side, ends in ((flat.FORWARD, starts), (flat.BACKWARD, goals)):
        root = board.node_of[ends]
        if table is not None:
            table.reshape(nodes, nodes, nodes)[tuple(root)] = flat.REACHED << side
        yield _Side(
            new_states(root, budget, hashed=table is None),
            new_stepper(len(root), nodes, budget),
            table,
            side,
        )


def bfs(
    board: Board, starts: I64, goals: I64, tally: Tally, budget: Budget, both_ends: bool
) -> Work[Plan | None]:
    """A shortest plan, or None if there is none."""
    if np.array_equal(starts, goals):
        return np.zeros((len(starts), 0), np.uint8)
    forward, backward = _sides(board, starts, goals, budget)
    meeting = ABSENT
    while meeting == ABSENT:
        tally.prove(forward.layers + backward.layers + 1)
        turn_back = both_ends and backward.frontier < forward.frontier
        near, far = (backward, forward) if turn_back else (forward, backward)
        if not near.frontier:
            return None
        meeting = yield from _expand_layer(board.graph, near, far, tally, budget)

    halves = [
        (yield from trail_to(near.states, int(near.states.size[0]) - 1, budget)),
        (yield from trail_to(far.states, meeting, budget)),
    ]
    outward, homeward = reversed(halves) if turn_back else halves
    trail = budget.zeros((len(outward) + len(homeward) - 1, len(starts)), np.uint32)
    np.concatenate([outward[:-1], homeward[::-1]], out=trail)
    return (yield from plan_of(board, trail, budget))


def _expand_layer(graph: Graph, near: _Side, far: _Side, tally: Tally, budget: Budget) -> Work[int]:
    end, meeting = int(near.states.size[0]), ABSENT
    while meeting == ABSENT and (near.expanded < end or near.stepper.agent[0] >= 0):
        near.states = yield from with_room(near.states, _room_for(near, budget), budget)
        if near.table is not None:
            head, meeting, ticks = flat.expand(
                graph, near.states, far.states, near.table, near.bits, near.expanded, end
            )
        else:
            head, meeting, ticks = _expand(
                graph, near.states, near.stepper, far.states, near.expanded, end
            )
        tally.expanded += head - near.expanded
        near.expanded = head
        yield ticks
    near.layers += 1
    return meeting


def _room_for(side: _Side, budget: Budget) -> int:
    if side.table is None:
        return 1
    if side.states.size[0] + flat.MOST_STEPS <= len(side.states.parents):
        return 0
    # Pages cost nothing until they are used, and one leap saves a third of the time of doubling.
    return max(flat.MOST_STEPS, min(len(side.table), budget.spare_bytes >> 9))
