"""The motions of a floor that is no grid: a junction and three long lanes."""

import math

import numpy as np

from lockstep.engine.runtime.budget import Budget
from lockstep.engine.space.claims import claimed_whole
from lockstep.engine.space.motions import Way, new_motions
from lockstep.engine.space.state_distances import fill_distances
from tests.support.stages import run

LANES = {(0, 1): 3, (1, 2): 5, (1, 3): 2, (0, 2): 9}


def lanes():
    patterns = []
    for node in range(4):
        here = np.zeros(1, np.int64)
        ways = [Way(0, 0, claimed_whole(here, here, here))]
        for ends, steps in LANES.items():
            if node in ends:
                change = sum(ends) - 2 * node
                ways.append(Way(len(ways), change, claimed_whole(here, here + change, here), steps))
        patterns.append(ways)
    return new_motions(np.full(4, 0xFF, np.uint8), 0, 3, patterns)


def test_distances_add_up_durations():
    table = np.zeros(4, np.int32)
    run(fill_distances(lanes(), table, np.array([2]), Budget(math.inf, 1 << 24)))
    assert table.tolist() == [8, 5, 0, 7]
