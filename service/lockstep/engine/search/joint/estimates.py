"""The steps that a joint state still needs: at least what any one or two agents need alone."""

from typing import NamedTuple

import numpy as np

from lockstep.engine.runtime.kernels import inline
from lockstep.engine.runtime.kernels.arrays import U32, U16Table, U32Table, signed


class Estimates(NamedTuple):
    """Steps plus one; zero for a pair that is stuck. Either table may be empty."""

    singles: U32Table
    pairs: U16Table


NO_ESTIMATES = Estimates(np.zeros((0, 0), np.uint32), np.zeros((0, 0), np.uint16))


@inline
def steps_left(estimates: Estimates, state: U32, agent: int) -> tuple[int, int]:
    """The most and the sum, for the agent alone and with each earlier one. Stuck is a sum of -1."""
    longest = total = signed(estimates.singles[agent, state[agent]]) - 1
    first_pair = agent * (agent - 1) // 2
    for other in range(agent if len(estimates.pairs) else 0):
        both = state[agent] * estimates.singles.shape[1] + state[other]
        left = signed(estimates.pairs[first_pair + other, both]) - 1
        if left < 0:
            return 0, -1
        longest = max(longest, left)
        total += left
    return longest, total
