"""In a region with no junction, agents can never change their order along it."""

import numpy as np

from lockstep.budget import Budget, Work
from lockstep.ghost.floor import DEGREE, depths_from, neighbours_of, without
from lockstep.ghost.regions import Region, Unsolvable


def check_order(region: Region, budget: Budget) -> Work[None]:
    """Raise Unsolvable if the agents of a corridor or ring would have to pass each other."""
    if region.has_junction or len(region.agents) < 2:
        return
    floor = region.floor
    _, cells = yield from depths_from(floor, int(region.starts[0]), budget)
    end = int(cells[-1])
    is_ring = DEGREE[floor.exits[end]] == 2
    if is_ring:  # open it: the cell taken out keeps a depth of zero, and so comes before `end`
        floor = without(floor, neighbours_of(floor, end)[:1], budget)
    along, _ = yield from depths_from(floor, end, budget)

    in_line = np.argsort(along[region.starts])
    goals = along[region.goals[in_line]].astype(np.int64)
    if is_ring:  # a ring can turn, so count from the first agent's goal
        goals = (goals - goals[0]) % region.size
    for place in (np.diff(goals) < 0).nonzero()[0].tolist():
        places = [0, place, place + 1] if is_ring else [place, place + 1]
        raise Unsolvable("blocked", region.agents[in_line[places]])
