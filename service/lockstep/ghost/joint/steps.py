"""Lists the legal joint steps from a state, choosing one agent's move at a time.

There can be 5ⁿ of them, so the listing can pause and resume anywhere.
"""

from typing import NamedTuple

import numpy as np

from lockstep.budget import Budget
from lockstep.ghost.joint.graph import Graph
from lockstep.kernels import I64, U32, Counter, U8Table, counter, inline, signed, unsigned

_FLAT_TABLE_BITS = 1 << 30


class Stepper(NamedTuple):
    here: U32
    there: U32
    tried: U32
    """How many options each agent has tried."""
    agent: Counter
    """Whose move is being chosen; -1 when no step is left."""
    seen: U8Table
    """(agents, bytes): a bit per packed state met once that agent had moved. May be empty."""
    place_values: I64
    packed: I64
    """The packed state before each agent's move."""


def new_stepper(agents: int, nodes: int, budget: Budget, skip_repeats: bool = False) -> Stepper:
    """With `skip_repeats`, and if a flat table fits, no state is listed twice."""
    here, there, tried = np.zeros((3, agents), np.uint32)
    place_values, packed = np.zeros((2, agents), np.int64)
    width = 0
    bits = nodes ** min(agents, 64) * agents
    if skip_repeats and bits <= min(_FLAT_TABLE_BITS, budget.spare_bytes):
        width = nodes**agents // 8 + 1
        place_values[:] = nodes ** np.arange(agents)
    seen = budget.zeros((agents, width), np.uint8)
    return Stepper(here, there, tried, counter(-1), seen, place_values, packed)


@inline
def skips_repeats(stepper: Stepper) -> bool:
    return stepper.seen.shape[1] > 0


@inline
def pack(stepper: Stepper, state: U32) -> int:
    packed = 0
    for agent in range(len(state)):
        packed += state[agent] * stepper.place_values[agent]
    return packed


@inline
def was_seen(stepper: Stepper, agent: int, packed: int) -> int:
    return stepper.seen[agent, unsigned(packed >> 3)] >> (packed & 7) & 1


@inline
def mark_seen(stepper: Stepper, agent: int, packed: int) -> None:
    stepper.seen[agent, unsigned(packed >> 3)] |= 1 << (packed & 7)


@inline
def begin(stepper: Stepper, state: U32) -> None:
    for agent in range(len(state)):
        stepper.here[agent] = state[agent]
    stepper.packed[0] = pack(stepper, state)
    stepper.tried[0] = stepper.agent[0] = 0


@inline
def _collides(stepper: Stepper, agent: int, node: int) -> bool:
    collides = False
    for other in range(agent):
        swaps = (stepper.there[other] == stepper.here[agent]) & (stepper.here[other] == node)
        collides |= swaps | (stepper.there[other] == node)
    return collides


@inline
def _treads_on_unmoved(stepper: Stepper, agent: int) -> bool:
    treads = False
    for unmoved in range(agent + 1, len(stepper.here)):
        for moved in range(agent + 1):
            treads |= stepper.there[moved] == stepper.here[unmoved]
    return treads


@inline
def next_step(graph: Graph, stepper: Stepper, ticks: int) -> tuple[bool, int]:
    """Put the next legal state in `there`. Returns whether it did, and the ticks left."""
    agent, found = stepper.agent[0], False
    while agent >= 0 and ticks > 0:
        origin, option = stepper.here[agent], stepper.tried[agent]
        if option == graph.option_count[origin]:
            agent -= 1
            continue
        stepper.tried[agent] = option + 1
        node = graph.options[origin, option]
        packed = stepper.packed[agent] + (signed(node) - origin) * stepper.place_values[agent]
        ticks -= 1 + (agent >> 3)
        if skips_repeats(stepper) and was_seen(stepper, agent, packed):
            continue
        if _collides(stepper, agent, node):
            continue
        stepper.there[agent] = node
        # A half-made step with no swap to fear has the same ends wherever it came from. Listing
        # them once turns the product of the agents' options into their sum.
        if skips_repeats(stepper) and not _treads_on_unmoved(stepper, agent):
            mark_seen(stepper, agent, packed)
        if agent == len(stepper.here) - 1:
            found = True
            break
        agent += 1
        stepper.tried[agent], stepper.packed[agent] = 0, packed
    stepper.agent[0] = agent
    return found, ticks
