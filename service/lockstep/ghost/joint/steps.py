"""Lists the legal joint steps from a state, choosing one agent's move at a time.

There can be 5ⁿ of them, so the listing can pause and resume anywhere.
"""

from typing import NamedTuple

import numpy as np

from lockstep.ghost.joint.graph import Graph
from lockstep.kernels import U32, Counter, counter, inline


class Stepper(NamedTuple):
    here: U32
    there: U32
    tried: U32
    """How many options each agent has tried."""
    agent: Counter
    """Whose move is being chosen; -1 when no step is left."""


def new_stepper(agents: int) -> Stepper:
    here, there, tried = np.zeros((3, agents), np.uint32)
    return Stepper(here, there, tried, counter(-1))


@inline
def begin(stepper: Stepper, state: U32) -> None:
    for agent in range(len(state)):
        stepper.here[agent] = state[agent]
    stepper.tried[0] = stepper.agent[0] = 0


@inline
def _collides(stepper: Stepper, agent: int, node: int) -> bool:
    for other in range(agent):
        swaps = stepper.there[other] == stepper.here[agent] and stepper.here[other] == node
        if swaps or stepper.there[other] == node:
            return True
    return False


@inline
def next_step(graph: Graph, stepper: Stepper, ticks: int) -> tuple[bool, int]:
    """Put the next legal state in `there`. Returns whether it did, and the ticks left."""
    agent, found = stepper.agent[0], False
    while agent >= 0 and ticks > 0 and not found:
        origin, option = stepper.here[agent], stepper.tried[agent]
        if option == graph.option_count[origin]:
            agent -= 1
            continue
        stepper.tried[agent], ticks = option + 1, ticks - 1 - (agent >> 3)
        node = graph.options[origin, option]
        if not _collides(stepper, agent, node):
            stepper.there[agent] = node
            found = agent == len(stepper.here) - 1
            if not found:
                agent += 1
                stepper.tried[agent] = 0
    stepper.agent[0] = agent
    return found, ticks
