"""A cut of w cells holds w agents a step, so those that must pass it need time to do so.

Take any set of agents that have no other way in time. None reaches the cut before the nearest
does, they take turns on it, and the last still has to get home. In a corridor of one cell's
width, traffic that changes direction must also wait for the corridor to empty.
"""

from typing import NamedTuple

import numpy as np

from lockstep.budget import Budget, Work
from lockstep.ghost.bounds.cuts import Cut
from lockstep.ghost.floor import Floor, depths_from, flood, without
from lockstep.ghost.regions import Region
from lockstep.ghost.routing.guide import aim, new_guide
from lockstep.kernels import I64

_FAR = 1 << 40


class _Passers(NamedTuple):
    before: I64
    """Steps from the start to the cut."""
    after: I64
    """Steps from the cut to the goal."""
    way_round: I64
    """Steps from the start to the goal without the cut."""
    backwards: I64
    """1 for an agent that runs through the corridor from its last cell to its first, else 0."""


def flow_bound(region: Region, cut: Cut, budget: Budget) -> Work[None]:
    """Raise the lower bound to what the cut proves. The agents' distances must be known."""
    passers = yield from _passers(region, cut, budget)
    tally = region.tally
    while (forced := passers.way_round > tally.lower_bound).any():
        needed = yield from _time_to_pass(_Passers(*(column[forced] for column in passers)), cut)
        if needed <= tally.lower_bound:
            return
        # Either all of them pass, or one goes round.
        tally.prove(min(needed, passers.way_round[forced].min()))


def _passers(region: Region, cut: Cut, budget: Budget) -> Work[_Passers]:
    starts, goals = region.starts, region.goals
    before, after = np.full((2, len(starts)), _FAR)
    for cell in cut.cells:
        depths, _ = yield from depths_from(region.floor, cell, budget)
        if depths[starts[0]]:  # else the cell lies in another region
            before = np.minimum(before, depths[starts].astype(np.int64) - 1)
            after = np.minimum(after, depths[goals].astype(np.int64) - 1)
    backwards = np.zeros(len(starts), np.int64)
    if cut.corridor:
        depths, _ = yield from depths_from(region.floor, cut.corridor[0], budget)
        backwards[depths[starts] > before + 1] = 1

    inside = list(cut.corridor[1:-1])
    distances = np.array([region.distances[agent] for agent in range(len(starts))])
    may_need_it = (before + after <= distances) & ~np.isin(starts, inside) & ~np.isin(goals, inside)
    way_round = np.zeros(len(starts), np.int64)
    floor = without(region.floor, cut.cells, budget)
    for agent, steps in (yield from _distances(region, floor, may_need_it.nonzero()[0], budget)):
        way_round[agent] = steps
    return _Passers(before, after, way_round, backwards)


def _distances(
    region: Region, floor: Floor, agents: I64, budget: Budget
) -> Work[list[tuple[int, int]]]:
    labels, queue = budget.zeros((2, len(floor.exits)), np.uint32)
    guide, found = new_guide(floor, region.size, budget), []
    for agent in agents.tolist():
        start, goal, steps = int(region.starts[agent]), int(region.goals[agent]), _FAR
        if not labels[start]:
            yield from flood(floor, start, labels, queue, agent + 1, gain=0)
        if labels[start] == labels[goal]:
            steps = yield from aim(guide, start, goal)
        found.append((agent, steps))
    return found


def _time_to_pass(passers: _Passers, cut: Cut) -> Work[int]:
    """The best bound over the sets of all who come no earlier, and have no less left to go."""
    by_rest = np.argsort(-passers.after, kind="stable")
    before, after, _, backwards = (column[by_rest] for column in passers)
    place = cut.corridor.index(cut.cells[0]) if cut.corridor else 0
    idle = 2 * (len(cut.corridor) - 1 - place), 2 * place  # on a turn, after each direction
    best = 0
    for earliest in np.unique(before).tolist():
        late = before >= earliest
        turns = np.arange(np.count_nonzero(late)) // len(cut.cells)
        first, last = (
            [
                np.minimum.accumulate(np.where(backwards[late] == way, steps[late], _FAR))
                for way in (0, 1)
            ]
            for steps in (before, after)
        )
        is_mixed = (first[0] < _FAR) & (first[1] < _FAR)
        orders = [
            first[a] + last[b] + is_mixed * (idle[a] if a != b else sum(idle))
            for a in (0, 1)
            for b in (0, 1)
        ]
        best = max(best, int((np.minimum.reduce(orders) + turns).max()))
        yield 5_000 + 5 * len(before)
    return best
