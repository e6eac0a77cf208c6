"""Lists the legal joint steps from a state, one agent's move at a time (operator decomposition).

There can be 5ⁿ of them, so the listing can pause and resume anywhere. A half-made step with no
swap to fear has the same ends wherever it came from, so a recent one is not followed again.
"""

from typing import Annotated, NamedTuple

import numpy as np

from lockstep.engine.runtime.budget import Budget
from lockstep.engine.runtime.kernels import inline
from lockstep.engine.runtime.kernels.arrays import U32, Counter, counter, signed
from lockstep.engine.runtime.kernels.records import Rows, record, rows_of
from lockstep.engine.search.joint.estimates import Estimates, steps_left
from lockstep.engine.space.graph import Graph

_AMPLE = 1 << 29  # from this slack on, no estimate is read
_HALF_STEP = record(packed=np.int64, depth=np.int64)
_MEMO_ROWS = (1 << 18) - 1  # 4 MB, which stays in the processor's cache
_SCRAMBLE = 0x2545F4914F6CDD1D


class Decomposition(NamedTuple):
    here: U32
    there: U32
    tried: U32
    """How many options each agent has tried."""
    agent: Counter
    """Whose move is being chosen; -1 when no step is left."""
    nodes: int
    memo: Annotated[Rows, rows_of(_HALF_STEP)]
    """Half-made steps. A newer one overwrites an older. May be empty."""


def new_decomposition(agents: int, nodes: int, budget: Budget) -> Decomposition:
    states = nodes ** min(agents, 64)
    pays = agents > 3 and states * agents < 1 << 63
    rows = min(states, budget.spare_bytes >> 9, _MEMO_ROWS)
    memo = budget.zeros(1 << rows.bit_length() if pays else 0, _HALF_STEP)
    here, there, tried = np.zeros((3, agents), np.uint32)
    return Decomposition(
        here=here, there=there, tried=tried, agent=counter(-1), nodes=nodes, memo=memo
    )


@inline
def begin(decomposition: Decomposition, state: U32) -> None:
    for agent in range(len(state)):
        decomposition.here[agent] = state[agent]
    decomposition.tried[0] = decomposition.agent[0] = 0


@inline
def _collides(decomposition: Decomposition, agent: int, node: int) -> bool:
    for other in range(agent):
        swaps = (
            decomposition.there[other] == decomposition.here[agent]
            and decomposition.here[other] == node
        )
        if swaps or decomposition.there[other] == node:
            return True
    return False


@inline
def _is_repeat(decomposition: Decomposition, agent: int, depth: int) -> bool:
    """Whether this half-made step was followed before, as early. If not, note it."""
    packed = 0
    for other in range(len(decomposition.here)):
        node = decomposition.there[other] if other <= agent else decomposition.here[other]
        packed = packed * decomposition.nodes + signed(node)
        for moved in range(agent + 1 if other > agent else 0):
            if decomposition.there[moved] == node:
                return False
    packed = packed * len(decomposition.here) + agent + 1
    row = decomposition.memo[packed * _SCRAMBLE >> 40 & len(decomposition.memo) - 1]
    if row.packed == packed and row.depth <= depth:
        return True
    row.packed = packed
    row.depth = depth
    return False


@inline
def next_step(
    graph: Graph,
    decomposition: Decomposition,
    depth: int,
    ticks: int,
    pruning: tuple[Estimates, int] | None = None,
) -> tuple[bool, int]:
    """Put the next legal state in `there`. With `pruning`, none whose estimate is over its number.

    Returns whether it did, and the ticks left.
    """
    agent = decomposition.agent[0]
    found = False
    while agent >= 0 and ticks > 0 and not found:
        origin = decomposition.here[agent]
        option = decomposition.tried[agent]
        if option == graph.option_count[origin]:
            agent -= 1
            continue
        decomposition.tried[agent] = option + 1
        ticks = ticks - 1 - (agent >> 3)
        node = graph.options[origin, option]
        if not _collides(decomposition, agent, node):
            decomposition.there[agent] = node
            if pruning is not None and pruning[1] < _AMPLE:
                estimates, slack = pruning
                ticks -= agent >> 1
                if steps_left(estimates, decomposition.there, agent)[0] > slack:
                    continue
            found = agent == len(decomposition.here) - 1
            if not found and len(decomposition.memo):
                ticks -= 3
                if _is_repeat(decomposition, agent, depth):
                    continue
            if not found:
                agent += 1
                decomposition.tried[agent] = 0
    decomposition.agent[0] = agent
    return found, ticks
