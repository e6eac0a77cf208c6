"""Independence detection (Standley), led by the incumbent.

Groups of agents are solved apart, so their least costs add up to a bound. A group that costs more
in the best plan than it would alone either improves that plan, or takes in one in its way.
"""

import heapq
from dataclasses import dataclass

import numpy as np

from lockstep.engine.runtime.budget import SLICE, Budget, Work
from lockstep.engine.runtime.kernels.arrays import I32
from lockstep.engine.runtime.scheduler import metered
from lockstep.engine.search.cbs.agents import Agents
from lockstep.engine.search.cbs.constraint_tree import ConstraintTree
from lockstep.engine.search.incumbent import Incumbent, arrivals_of
from lockstep.engine.space.components import Instance
from lockstep.engine.space.graph import Embedding, plan_of
from lockstep.engine.space.grid import Plan, cells_along

MAX_CELLS = 1 << 18  # one low-level search cannot pause, so it must stay short
_TURN = 5 * SLICE


@dataclass(eq=False)
class _Group:
    members: list[int]
    bound: int
    ticks: int = 0
    tree: ConstraintTree | None = None
    held_bytes: int = 0


class IndependentGroups:
    def __init__(
        self,
        instance: Instance,
        embedding: Embedding,
        distances: list[int],
        best: Incumbent,
        budget: Budget,
    ) -> None:
        self._instance = instance
        self._embedding = embedding
        self._best = best
        self._budget = budget
        starts, goals = (
            embedding.node_of[ends].tolist() for ends in (instance.starts, instance.goals)
        )
        self._agents = Agents(embedding.graph, starts, goals, budget)
        self._everyone = np.arange(len(distances), dtype=np.int32)
        self._group_of = [_Group([number], distance) for number, distance in enumerate(distances)]
        self._bound = sum(distances)
        self._plan: Plan | None = None
        self._paths: list[I32] = []

    def run(self) -> Work[None]:
        """Raise the bound until it meets the best plan, of which there must be one."""
        line: list[tuple[int, int]] = []
        try:
            while not self._best.settled:
                if self._plan is not self._best.plan:
                    yield from self._read_plan()
                    line = sorted((each.ticks, each.members[0]) for each in set(self._group_of))
                ticks, number = heapq.heappop(line)
                group = self._group_of[number]
                if ticks == group.ticks and group.bound < self._cost_of(group):
                    group = yield from self._work_on(group)
                    heapq.heappush(line, (group.ticks, group.members[0]))
        finally:
            self._agents.let_go(self._agents.held_bytes)

    def _read_plan(self) -> Work[None]:
        plan = self._plan = self._best.plan
        assert plan is not None
        self._paths = []
        for number, (route, arrival) in enumerate(zip(plan, arrivals_of(plan), strict=True)):
            cells = cells_along(self._instance.grid, self._instance.starts[number], route[:arrival])
            self._paths.append(self._embedding.node_of[cells].astype(np.int32))
            self._agents.assume(number, self._paths[-1])
            self._agents.ticks += 1_000
            yield from self._agents.pause()

    def _cost_of(self, group: _Group) -> int:
        return sum(len(self._paths[number]) - 1 for number in group.members)

    def _work_on(self, group: _Group) -> Work[_Group]:
        """Give a group its turn. Returns it, or the larger one that it has become."""
        tree = group.tree = group.tree or ConstraintTree(self._agents, group.members, group.bound)
        cost = self._cost_of(group)
        held_bytes = self._agents.held_bytes
        until = group.ticks + _TURN
        while tree.paths is None and tree.bound < cost and group.ticks < until:
            group.ticks += (yield from metered(tree.step(cost)))[1]
            self._bound = self._bound + tree.bound - group.bound
            group.bound = tree.bound
            self._best.prove(self._bound)
        rival = None
        if tree.paths is not None and tree.bound < cost:
            rival = self._smallest_rival(tree.paths)
            if not rival:
                yield from self._offer()
        for number in group.members:
            self._agents.assume(number, self._paths[number])
        group.held_bytes += self._agents.held_bytes - held_bytes
        yield from self._agents.pause()
        if tree.paths is not None or tree.bound >= cost:
            self._forget_tree(group)
        return self._merged([group, rival]) if rival else group

    def _forget_tree(self, group: _Group) -> None:
        self._agents.let_go(group.held_bytes)
        group.tree = None
        group.held_bytes = 0

    def _smallest_rival(self, paths: dict[int, I32]) -> _Group | None:
        """Of the groups that stand in the way of these paths in the best plan."""
        for number, path in paths.items():
            self._agents.assume(number, path)
        met = (
            other for number in paths for other, _ in self._agents.conflicts(number, self._everyone)
        )
        return min(
            (self._group_of[other] for other in met),
            key=lambda group: len(group.members),
            default=None,
        )

    def _merged(self, groups: list[_Group]) -> _Group:
        members = sorted(number for group in groups for number in group.members)
        merged = _Group(
            members, sum(group.bound for group in groups), sum(group.ticks for group in groups)
        )
        for number in members:
            self._group_of[number] = merged
        for group in groups:
            self._forget_tree(group)
        return merged

    def _offer(self) -> Work[None]:
        paths = self._agents.paths
        trail = self._budget.zeros((max(map(len, paths)), len(paths)), np.uint32)
        for number, path in enumerate(paths):
            trail[: len(path), number] = path
            trail[len(path) :, number] = path[-1]
        self._best.offer((yield from plan_of(self._embedding, trail, self._budget)), "cbs")
