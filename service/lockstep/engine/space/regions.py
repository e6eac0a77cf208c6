"""Where a robot can get to from one state, and from where it can get back."""

from typing import NamedTuple

import numpy as np

from lockstep.engine.runtime.budget import Budget, Work
from lockstep.engine.space.motions import Motions
from lockstep.engine.space.state_distances import FAR, fill_distances
from lockstep.model.cells import Mask


class Region(NamedTuple):
    """Flags for each state. Those with both are a strongly connected component."""

    inward: Mask
    outward: Mask

    def has(self, state: int) -> bool:
        return bool(self.inward[state] and self.outward[state])


def region_of(motions: Motions, state: int, budget: Budget) -> Work[Region]:
    table = budget.recycled(motions.masks.shape, np.int32)
    yield from fill_distances(motions, table, np.array([state]), budget)
    inward = table < FAR
    yield from fill_distances(motions, table, np.array([state]), budget, backwards=False)
    return Region(inward, table < FAR)
