"""The best plan and the best bound so far: all that the searches of an instance share."""

import threading
from typing import NamedTuple

import numpy as np

from lockstep.engine.runtime.budget import Budget
from lockstep.engine.runtime.kernels.arrays import I64
from lockstep.engine.space.grid import Plan
from lockstep.model.moves import SPELLING
from lockstep.model.requests import Objective
from lockstep.model.solutions import Outcome, Reason


def arrivals_of(plan: Plan) -> I64:
    """The step from which each agent only waits."""
    return np.array([len(route.tobytes().rstrip(b"\0")) for route in plan], np.int64)


def spelled(plan: Plan | None, budget: Budget) -> list[str] | None:
    """The plan as letters, if those and the copy that is replayed fit in memory."""
    if plan is None or 2 * plan.size > budget.spare_bytes:
        return None
    return [route.tobytes().translate(SPELLING).decode() for route in plan]


def cost_of(objective: Objective, arrivals: I64) -> int:
    return int(arrivals.max() if objective == "makespan" else arrivals.sum())


class _Rank(NamedTuple):
    """Of two plans, the lower is the better."""

    cost: int
    waste: int
    """For ghosts the sum of arrivals. A robot's moves wear it out, so for a fleet the moves."""
    last_tie: int


class Incumbent:
    def __init__(self, objective: Objective, bound: int = 0, max_gap: float = 0) -> None:
        self.objective = objective
        self._bound = bound
        self._max_gap = max_gap
        self.plan: Plan | None = None
        self.algorithm = "prioritized"
        """The search that made the plan; until there is one, the search that has the lead."""
        self._rank: _Rank | None = None
        self.sum_of_costs = 0
        """That of the plan."""
        self._whole: Incumbent | None = None
        self._parts: list[Incumbent] = []
        self._planned = self._total = 0
        self._lock = threading.RLock()

    def part(self, bound: int) -> "Incumbent":
        """That of some agents who never meet the others. Their `bound` is counted here already."""
        self._parts.append(part := Incumbent(self.objective, bound, self._max_gap))
        part._whole = self
        part._lock = self._lock
        return part

    @property
    def cost(self) -> int | None:
        if not self._parts:
            return self._rank.cost if self._rank else None
        if self._planned < len(self._parts):
            return None
        return (
            max(part.cost or 0 for part in self._parts)
            if self.objective == "makespan"
            else self._total
        )

    @property
    def bound(self) -> int:
        """No plan that costs less could make the whole cost less."""
        return self._whole.bound if self._whole and self.objective == "makespan" else self._bound

    @property
    def settled(self) -> bool:
        """Whether the plan is as good as was asked for, alone or as a part of the whole."""
        if self._whole and self.objective == "sum_of_costs" and self._whole.settled:
            return True
        return (cost := self.cost) is not None and cost <= (1 + self._max_gap) * self.bound

    def would_take(self, arrivals: I64) -> bool:
        """For a plan of ghosts."""
        rank = cost_of(self.objective, arrivals), int(arrivals.sum())
        return self._rank is None or rank < (self._rank.cost, self._rank.waste)

    def offer(self, plan: Plan, algorithm: str | None = None, arrivals: I64 | None = None) -> bool:
        """Keep a legal plan if it costs less, or as much and wastes less. Returns whether it did.

        A fleet's plan comes with its `arrivals`, since its moves alone do not tell them.
        """
        moves = int(np.count_nonzero(plan))
        if arrivals is None:
            arrivals = arrivals_of(plan)
            plan = plan[:, : arrivals.max()]
            waste = int(arrivals.sum())
            last_tie = moves
        else:
            waste = moves
            last_tie = plan.shape[1] + int(arrivals.sum())
        cost = plan.shape[1] if self.objective == "makespan" else int(arrivals.sum())
        rank = _Rank(cost, waste, last_tie)
        with self._lock:
            if self._rank and rank >= self._rank:
                return False
            if self._whole:
                self._whole._total += cost - (self.cost or 0)
                if self._rank is None:
                    self._whole._planned += 1
            if algorithm and (self._rank is None or cost < self._rank.cost):
                self.algorithm = algorithm
            self.plan = plan
            self._rank = rank
            self.sum_of_costs = int(arrivals.sum())
        return True

    def prove(self, cost: int) -> None:
        """Record proof that no plan costs less."""
        with self._lock:
            if (gain := int(cost) - self._bound) > 0:
                self._bound += gain
                if self._whole:
                    is_sum = self.objective == "sum_of_costs"
                    self._whole.prove(self._whole.bound + gain if is_sum else cost)

    def outcome(self, algorithm: str, moves: list[str] | None, limit: Reason) -> Outcome:
        """`moves` spells the plan. `limit` is what ended the searches, if they did not settle."""
        if moves is None:
            return Outcome(
                algorithm, self.bound, reason=limit if self.cost is None else "memory_limit"
            )
        reason: Reason | None = "within_gap" if self.settled else limit
        return Outcome(
            algorithm,
            self.bound,
            moves,
            reason if self.cost != self.bound else None,
            cost=self.cost,
        )
