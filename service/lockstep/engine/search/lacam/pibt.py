"""One joint step by priority inheritance with backtracking (PIBT; Okumura et al. 2019).

Each agent in turn takes the free node nearest its goal. Whoever stands there must move on first,
and if it cannot, the agent tries its next choice. Two that must change places in a corridor back
out of it together, one pulling the other, until there is room to pass. That is the swap technique
of LaCAM* (Okumura 2023).
"""

from typing import Annotated, NamedTuple

import numpy as np

from lockstep.engine.runtime.budget import Budget
from lockstep.engine.runtime.kernels import inline, kernel
from lockstep.engine.runtime.kernels.arrays import I32, U32, U64, I32Table, signed
from lockstep.engine.runtime.kernels.records import Rows, record, rows_of
from lockstep.engine.runtime.rng import new_rng, random_below
from lockstep.engine.space.graph import Graph
from lockstep.engine.space.packed_distances import PackedDistances, is_closer

NOBODY = -1
UNDECIDED = 0xFFFFFFFF
_FRAME = record(agent=np.int32, tried=np.int32, pulled=np.int32)
_LOOK_AHEAD = 1_000  # cells of corridor: longer than any real one, and bounds a step's time


class Pibt(NamedTuple):
    graph: Graph
    distances: PackedDistances
    goals: U32
    here: U32
    there: U32
    standing: I32
    """Per node, who stands on it."""
    entering: I32
    """Per node, who will stand on it after the step."""
    stack: Annotated[Rows, rows_of(_FRAME)]
    """The chain of pushes."""
    choices: I32Table
    """Per frame, the nodes that its agent would like, best first."""
    rng: U64


def new_pibt(
    graph: Graph, distances: PackedDistances, goals: U32, seed: int, budget: Budget
) -> Pibt:
    here, there = np.zeros((2, len(goals)), np.uint32)
    standing, entering = users = budget.zeros((2, len(graph.options)), np.int32)
    users.fill(NOBODY)
    stack = np.zeros(len(goals), _FRAME)
    choices = np.zeros((len(goals), 5), np.int32)
    return Pibt(
        graph=graph,
        distances=distances,
        goals=goals,
        here=here,
        there=there,
        standing=standing,
        entering=entering,
        stack=stack,
        choices=choices,
        rng=new_rng(seed),
    )


@kernel
def _ways_on(pibt: Pibt, behind: int, node: int) -> tuple[int, int]:
    """How many ways lead on from `node`, and one of them. A filled dead end is no way."""
    count = onward = 0
    for option in range(1, pibt.graph.option_count[node]):
        near = signed(pibt.graph.options[node, option])
        resident = pibt.standing[near]
        is_filled = resident != NOBODY and pibt.goals[resident] == near
        if near != behind and not (is_filled and pibt.graph.option_count[near] == 2):
            count += 1
            onward = near
    return count, onward


@kernel
def _must_pass(pibt: Pibt, pusher: int, pushed: int, behind: int, ahead: int) -> bool:
    """Whether pushing would only drive the other agent down a corridor that it wants to leave."""
    for _ in range(_LOOK_AHEAD):
        if not is_closer(pibt.distances, pusher, ahead, behind):
            break
        ways, onward = _ways_on(pibt, behind, ahead)
        if ways > 1:
            return False
        if ways == 0:
            break
        behind = ahead
        ahead = onward
    insists = pibt.goals[pusher] == behind or is_closer(pibt.distances, pusher, ahead, behind)
    return insists and is_closer(pibt.distances, pushed, behind, ahead)


@inline
def _has_room_behind(pibt: Pibt, ahead: int, node: int) -> bool:
    origin = ahead
    for _ in range(_LOOK_AHEAD):
        ways, onward = _ways_on(pibt, ahead, node)
        if ways != 1 or onward == origin:
            return ways > 1
        ahead = node
        node = onward
    return False


@inline
def _whom_to_pull(pibt: Pibt, agent: int, best: int) -> int:
    node = signed(pibt.here[agent])
    if best == node:
        return NOBODY
    pulled = signed(pibt.standing[best])
    can_follow = pulled != NOBODY and pibt.there[pulled] == UNDECIDED
    if not (can_follow and _must_pass(pibt, agent, pulled, node, best)):
        pulled = NOBODY
        for option in range(1, pibt.graph.option_count[node]):
            near = pibt.graph.options[node, option]
            other = signed(pibt.standing[near])
            if other != NOBODY and near != best and _must_pass(pibt, other, agent, node, best):
                pulled = other
    return pulled if pulled != NOBODY and _has_room_behind(pibt, best, node) else NOBODY


@kernel
def _weigh_choices(pibt: Pibt, depth: int, agent: int) -> None:
    """Put the agent on the stack, with its choices from best to worst."""
    frame = pibt.stack[depth]
    node = pibt.here[agent]
    choices = pibt.choices[depth, : pibt.graph.option_count[node]]
    for option in range(len(choices)):
        near = pibt.graph.options[node, option]
        grade = 1 if option == 0 else 0 if is_closer(pibt.distances, agent, near, node) else 2
        # Ties go by lot. To prefer a free node would leave a dense crowd unstirred.
        key = (grade * 64 + random_below(pibt.rng, 64)) * 8 + option
        place = option
        while place and choices[place - 1] > key:
            choices[place] = choices[place - 1]
            place -= 1
        choices[place] = key
    for place in range(len(choices)):
        choices[place] = pibt.graph.options[node, choices[place] & 7]
    frame.tried = 0
    frame.pulled = _whom_to_pull(pibt, agent, signed(choices[0]))
    frame.agent = agent
    if frame.pulled != NOBODY:  # it backs away
        for place in range(len(choices) // 2):
            choices[place], choices[-1 - place] = choices[-1 - place], choices[place]


@inline
def enter(pibt: Pibt, agent: int, node: int) -> bool:
    """Decide the agent's move, unless that would make it collide or swap."""
    resident = pibt.standing[node]
    swaps = resident != NOBODY and pibt.there[resident] == pibt.here[agent]
    if pibt.entering[node] != NOBODY or (swaps and resident != agent):
        return False
    pibt.there[agent] = node
    pibt.entering[node] = agent
    return True


@kernel
def push(pibt: Pibt, first: int) -> bool:
    """Decide the move of `first` and of all that it pushes. False if it has no legal move."""
    depth = 0
    _weigh_choices(pibt, depth, first)
    while depth >= 0:
        frame = pibt.stack[depth]
        agent = frame.agent
        tried = frame.tried
        node = pibt.here[agent]
        if tried == pibt.graph.option_count[node]:
            pibt.there[agent] = node
            pibt.entering[node] = agent  # its pusher must give way
            depth -= 1
            continue
        frame.tried += 1
        if enter(pibt, agent, pibt.choices[depth, tried]):
            resident = pibt.standing[pibt.choices[depth, tried]]
            if resident == NOBODY or pibt.there[resident] != UNDECIDED:
                break
            depth += 1
            _weigh_choices(pibt, depth, resident)
    for level in range(depth, -1, -1):
        frame = pibt.stack[level]
        pulled = frame.pulled
        if frame.tried == 1 and pulled != NOBODY and pibt.there[pulled] == UNDECIDED:
            enter(pibt, pulled, pibt.here[frame.agent])
    return depth >= 0
