"""When a horizon cannot be met, looks for a proof of that where the conflicts are."""

from contextlib import suppress

from lockstep.engine.runtime.budget import SLICE, Budget, OutOfMemory, Work
from lockstep.engine.runtime.scheduler import at_most
from lockstep.engine.search.bounds.cuts import Cut, busy_cuts
from lockstep.engine.search.bounds.flow import flow_bound
from lockstep.engine.search.bounds.groups import Group, tangled_groups
from lockstep.engine.search.conflict_log import ConflictLog
from lockstep.engine.search.incumbent import Incumbent
from lockstep.engine.search.joint.astar import astar
from lockstep.engine.space.components import Instance
from lockstep.engine.space.graph import embedding_of
from lockstep.engine.space.grid import Route

_FIRST_EFFORT = 500_000  # ticks: enough for most pairs and triples


class Prover:
    def __init__(
        self, instance: Instance, distances: list[int], best: Incumbent, budget: Budget
    ) -> None:
        self._instance = instance
        self._distances = distances
        self._best = best
        self._budget = budget
        self._tried_cuts: set[Cut] = set()
        self._efforts: dict[Group, int] = {}
        """The ticks that each group gets on its next try; zero if it has nothing more to say."""

    def raise_bound(self, conflicts: ConflictLog) -> Work[dict[int, Route]]:
        """Returns the exact routes of a group that has set the bound, if one has."""
        with suppress(OutOfMemory):
            yield from self._try_cuts(conflicts)
        with suppress(OutOfMemory):
            return (yield from self._try_groups(conflicts))
        return {}

    def _try_cuts(self, conflicts: ConflictLog) -> Work[None]:
        instance = self._instance
        best = self._best
        for cut in list(busy_cuts(instance, conflicts)):
            if cut not in self._tried_cuts:
                self._tried_cuts.add(cut)
                budget = self._budget.portion(0.6)
                best.prove(
                    (yield from flow_bound(instance, self._distances, cut, best.bound, budget))
                )
        yield SLICE

    def _try_groups(self, conflicts: ConflictLog) -> Work[dict[int, Route]]:
        budget = self._budget.portion(0.6)
        embedding = None
        unfinished = 0
        for group in tangled_groups(conflicts):
            effort = self._efforts.get(group, _FIRST_EFFORT)
            self._efforts[group] = 0
            if not effort:
                continue
            embedding = embedding or (yield from embedding_of(self._instance, budget))
            alone = Incumbent("makespan")
            search = astar(self._instance.only(list(group)), embedding, alone, budget)
            plan = yield from at_most(effort, search)
            self._best.prove(alone.bound)
            if plan is None:
                self._efforts[group] = 4 * effort
                unfinished += 1
            elif alone.bound == self._best.bound > max(self._distances):
                return dict(zip(group, plan, strict=True))
            if unfinished == 2:
                break
        return {}
