"""A cut of w cells holds w agents a step, so those that must pass it need time to do so.

Take any set of agents that have no other way in time. None reaches the cut before the nearest
does, they take turns on it, and the last still has to get home. In a corridor of one cell's
width, traffic that changes direction must also wait for the corridor to empty. That holds for an
agent that starts or ends inside it too: nobody can come the other way while it is in there.
"""

from typing import NamedTuple

import numpy as np

from lockstep.engine.runtime.budget import Budget, Work
from lockstep.engine.runtime.kernels.arrays import I64
from lockstep.engine.search.bounds.corridor_schedule import can_pass
from lockstep.engine.search.bounds.cuts import Cut
from lockstep.engine.space.components import Instance
from lockstep.engine.space.distances import depths_from, flood
from lockstep.engine.space.grid import Grid, without
from lockstep.engine.space.reverse_astar import aim, new_reverse_astar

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


def flow_bound(
    instance: Instance, distances: list[int], cut: Cut, bound: int, budget: Budget
) -> Work[int]:
    """What the cut proves, given a proof that no plan has fewer steps than `bound`."""
    passers = yield from _passers(instance, distances, cut, budget)
    while (forced := passers.way_round > bound).any():
        traffic = _Passers(*(column[forced] for column in passers))
        needed = yield from _time_to_pass(traffic, cut)
        if needed <= bound and cut.corridor:
            windows = np.stack([traffic.before, bound - traffic.after])
            forth, back = (windows.compress(traffic.backwards == way, axis=1) for way in (0, 1))
            needed = bound + (not (yield from can_pass(forth, back, _idle_on_turns(cut))))
        if needed <= bound:
            break
        bound = min(needed, int(passers.way_round[forced].min()))  # all pass, or one goes round
    return bound


def _passers(instance: Instance, distances: list[int], cut: Cut, budget: Budget) -> Work[_Passers]:
    starts = instance.starts
    goals = instance.goals
    before, after = np.full((2, len(starts)), _FAR)
    for cell in cut.cells:
        depths, _ = yield from depths_from(instance.grid, cell, budget)
        if depths[starts[0]]:  # else the cell lies in another component
            before = np.minimum(before, depths[starts].astype(np.int64) - 1)
            after = np.minimum(after, depths[goals].astype(np.int64) - 1)
    backwards = np.zeros(len(starts), np.int64)
    if cut.corridor:
        behind = cut.corridor[cut.corridor.index(cut.cells[0]) - 1]
        depths, _ = yield from depths_from(instance.grid, behind, budget)
        backwards[depths[starts] > before + 1] = 1

    may_need_it = before + after <= distances
    if cut.corridor:  # one that starts or ends on the cut has no direction
        may_need_it &= (before > 0) & (after > 0)
    way_round = np.zeros(len(starts), np.int64)
    grid = without(instance.grid, cut.cells, budget)
    for agent, steps in (yield from _distances(instance, grid, may_need_it.nonzero()[0], budget)):
        way_round[agent] = steps
    return _Passers(before, after, way_round, backwards)


def _distances(
    instance: Instance, grid: Grid, agents: I64, budget: Budget
) -> Work[list[tuple[int, int]]]:
    labels, queue = budget.zeros((2, len(grid.exits)), np.uint32)
    reverse = new_reverse_astar(grid, instance.size, budget)
    found = []
    for agent in agents.tolist():
        start = int(instance.starts[agent])
        goal = int(instance.goals[agent])
        steps = _FAR
        if not labels[start]:
            yield from flood(grid, start, labels, queue, agent + 1, gain=0)
        if labels[start] == labels[goal]:
            steps = yield from aim(reverse, start, goal)
        found.append((agent, steps))
    return found


def _idle_on_turns(cut: Cut) -> I64:
    """How long nobody passes when traffic turns, after each direction."""
    place = cut.corridor.index(cut.cells[0]) if cut.corridor else 0
    return 2 * np.array([len(cut.corridor) - 1 - place, place])


def _time_to_pass(passers: _Passers, cut: Cut) -> Work[int]:
    """The best bound over the sets of all who come no earlier, and have no less left to go."""
    by_rest = np.argsort(-passers.after, kind="stable")
    before, after, _, backwards = (column[by_rest] for column in passers)
    idle = _idle_on_turns(cut)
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
