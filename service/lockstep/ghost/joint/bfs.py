"""Breadth-first search over joint states, from the start alone or from both ends.

A legal step is legal backwards too, so both ends search alike. Each side finishes a layer before
either begins the next, so the first state that both have met lies on a shortest plan.
"""

from dataclasses import dataclass

import numpy as np

from lockstep.budget import SLICE, Budget, Work
from lockstep.ghost.floor import Plan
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
from lockstep.ghost.joint.steps import (
    Stepper,
    begin,
    mark_seen,
    new_stepper,
    next_step,
    pack,
    skips_repeats,
    was_seen,
)
from lockstep.ghost.regions import Tally
from lockstep.kernels import I64, U32, kernel


@dataclass
class _Side:
    states: States
    stepper: Stepper
    expanded: int = 0
    layers: int = 0

    @property
    def frontier(self) -> int:
        return int(self.states.count[0]) - self.expanded


@kernel
def _mark_root(stepper: Stepper, root: U32) -> None:
    if skips_repeats(stepper):
        mark_seen(stepper, len(root) - 1, pack(stepper, root))


@kernel
def _expand(
    graph: Graph,
    states: States,
    stepper: Stepper,
    far: States,
    far_stepper: Stepper,
    head: int,
    end: int,
) -> tuple[int, int, int]:
    """Expand states from `head` up to `end`. Returns the new head, the far side's number for the
    newest state if it has met it too, and the ticks spent."""
    ticks, state = SLICE, stepper.there
    while ticks > 0 and not is_full(states):
        if stepper.agent[0] < 0:
            if head == end:
                break
            begin(stepper, states.places[head])
            head += 1
        found, ticks = next_step(graph, stepper, ticks)
        if not found:
            continue
        if not skips_repeats(stepper):
            ticks -= 4 + len(state)
            if find(states, state) != ABSENT:
                continue
        add(states, state, head - 1)
        may_meet = not skips_repeats(far_stepper) or was_seen(
            far_stepper, len(state) - 1, pack(far_stepper, state)
        )
        meeting = find(far, state) if may_meet else ABSENT
        if meeting != ABSENT:
            return head, meeting, SLICE - ticks
    return head, ABSENT, SLICE - ticks


def _side_from(root: U32, graph: Graph, budget: Budget) -> _Side:
    stepper = new_stepper(len(root), len(graph.options), budget, skip_repeats=True)
    _mark_root(stepper, root)
    return _Side(new_states(root, budget, hashed=not stepper.seen.size), stepper)


def bfs(
    board: Board, starts: I64, goals: I64, tally: Tally, budget: Budget, both_ends: bool
) -> Work[Plan | None]:
    """A shortest plan, or None if there is none."""
    if np.array_equal(starts, goals):
        return np.zeros((len(starts), 0), np.uint8)
    forward, backward = (
        _side_from(board.node_of[ends], board.graph, budget) for ends in (starts, goals)
    )
    meeting = ABSENT
    while meeting == ABSENT:
        tally.prove(forward.layers + backward.layers + 1)
        turn_back = both_ends and backward.frontier < forward.frontier
        near, far = (backward, forward) if turn_back else (forward, backward)
        if not near.frontier:
            return None
        meeting = yield from _expand_layer(board.graph, near, far, tally, budget)

    halves = [
        (yield from trail_to(near.states, int(near.states.count[0]) - 1, budget)),
        (yield from trail_to(far.states, meeting, budget)),
    ]
    outward, homeward = reversed(halves) if turn_back else halves
    trail = budget.zeros((len(outward) + len(homeward) - 1, len(starts)), np.uint32)
    np.concatenate([outward[:-1], homeward[::-1]], out=trail)
    return (yield from plan_of(board, trail, budget))


def _expand_layer(graph: Graph, near: _Side, far: _Side, tally: Tally, budget: Budget) -> Work[int]:
    end, meeting = int(near.states.count[0]), ABSENT
    while meeting == ABSENT and (near.expanded < end or near.stepper.agent[0] >= 0):
        near.states = yield from with_room(near.states, budget)
        head, meeting, ticks = _expand(
            graph, near.states, near.stepper, far.states, far.stepper, near.expanded, end
        )
        tally.expanded += head - near.expanded
        near.expanded = head
        yield ticks
    near.layers += 1
    return meeting
