"""Where a robot can get to from one state, and from where it can get back."""

from collections.abc import Hashable
from typing import NamedTuple

import numpy as np

from lockstep.engine.runtime.budget import Budget, Work
from lockstep.engine.runtime.table_cache import BETWEEN_CALLS
from lockstep.engine.space.motions import Motions
from lockstep.engine.space.state_distances import FAR, fill_distances
from lockstep.model.cells import Mask

_SAMPLES = 8
_MOST_KEPT = 64  # for one kind of robot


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


def kept_region(key: Hashable, motions: Motions, state: int, budget: Budget) -> Work[Region]:
    """`key` names the motions between calls."""
    known: tuple[Region, ...] = BETWEEN_CALLS.get((key, "regions")) or ()
    for region in known:
        if region.has(state):
            return region
    region = yield from region_of(motions, state, budget)
    known = (*known[1 - _MOST_KEPT :], region)
    BETWEEN_CALLS.put((key, "regions"), known, 2 * len(known) * len(motions.masks))
    return region


def traps_of(motions: Motions, budget: Budget) -> Work[Mask]:
    """The states that a home leads to, and that lead to none. A strongly connected component is a
    home, unless a larger one leads to it."""
    regions: list[Region] = []
    for sample in np.random.default_rng(0).choice(motions.masks.nonzero()[0], _SAMPLES).tolist():
        if not any(region.has(sample) for region in regions):
            regions.append((yield from region_of(motions, sample, budget)))
    leads_home, follows_home = np.zeros((2, len(motions.masks)), np.bool_)
    for region in sorted(regions, key=lambda each: -np.count_nonzero(each.inward & each.outward)):
        if not (follows_home & region.inward & region.outward).any():
            leads_home |= region.inward
            follows_home |= region.outward
    return follows_home & ~leads_home
