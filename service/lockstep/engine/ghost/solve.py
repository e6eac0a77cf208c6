"""Splits a ghost problem into instances, solves them by turns, and joins their plans."""

import numpy as np

from lockstep.engine.ghost.makespan import minimise_makespan
from lockstep.engine.ghost.sum_of_costs import minimise_sum_of_costs
from lockstep.engine.runtime.budget import SLICE, Budget, LimitReached, Work
from lockstep.engine.runtime.scheduler import in_turns
from lockstep.engine.search.bounds.pebble_motion import check_solvable
from lockstep.engine.search.incumbent import Incumbent, cost_of, spelled
from lockstep.engine.search.joint.contest_size import solve_contest_size
from lockstep.engine.space.components import Instance, split
from lockstep.engine.space.grid import Plan, grid_of
from lockstep.engine.space.reverse_astar import lone_route, new_reverse_astar
from lockstep.model.problems import GhostProblem
from lockstep.model.requests import Request
from lockstep.model.solutions import Outcome, Reason, Unsolvable

_TURN = 25 * SLICE  # most instances end within one, so few hold their tables at once


def solve_ghosts(problem: GhostProblem, request: Request, budget: Budget) -> Outcome:
    is_plain = request.algorithm == "auto" and request.minimised == "makespan"
    if is_plain and (moves := solve_contest_size(problem, budget)):
        return Outcome("astar", len(moves[0]), moves, cost=len(moves[0]))
    solve = GhostSolve(problem, request, budget)
    budget.reporter.follow(
        lambda: (solve.whole.bound, solve.whole.cost),
        (lambda: spelled(solve.plan(), budget)) if request.include_progress_moves else None,
    )
    reason: Reason = "memory_limit"  # if all searches end early, then for want of memory
    try:
        budget.run(solve.run())
    except Unsolvable as proof:
        return proof.outcome
    except LimitReached as limit:
        reason = limit.reason
    return solve.whole.outcome(solve.algorithm, spelled(solve.plan(), budget), reason)


class GhostSolve:
    def __init__(self, problem: GhostProblem, request: Request, budget: Budget) -> None:
        self._problem = problem
        self._request = request
        self._budget = budget
        rows, cols = np.divmod(problem.ends, problem.walls.shape[1])
        self._manhattan = abs(rows[0] - rows[1]) + abs(cols[0] - cols[1])
        self.whole = Incumbent(
            request.minimised, cost_of(request.minimised, self._manhattan), request.max_gap
        )
        self._parts: list[tuple[Instance, Incumbent]] = []

    def run(self) -> Work[None]:
        whole, budget, (starts, goals) = self.whole, self._budget, self._problem.ends
        instances = yield from split(
            (yield from grid_of(self._problem.walls, budget)), starts, goals, budget
        )
        for instance in instances:
            yield from check_solvable(instance, budget)
        self._parts = [
            (each, whole.part(cost_of(whole.objective, self._manhattan[each.agents])))
            for each in instances
        ]
        # Parts take turns, so that a hard one cannot hide the proof that another is unsolvable.
        yield from in_turns(
            [_solve_part(*part, self._request, budget) for part in self._parts], _TURN
        )

    @property
    def algorithm(self) -> str:
        """That of the part which decides the cost."""
        parts = (best for _, best in self._parts)
        costliest = max(parts, key=lambda best: (best.cost is None, best.cost or 0), default=None)
        return costliest.algorithm if costliest else "flood_fill"

    def plan(self) -> Plan | None:
        """The parts' plans as one, if each has one and it fits in memory."""
        plans = [best.plan for _, best in self._parts if best.plan is not None]
        if not 0 < len(plans) == len(self._parts):
            return None
        shape = len(self._manhattan), max(plan.shape[1] for plan in plans)
        if len(plans) == 1 or shape[0] * shape[1] > self._budget.spare_bytes // 3:
            return plans[0] if len(plans) == 1 else None
        whole = np.zeros(shape, np.uint8)
        for (instance, _), plan in zip(self._parts, plans, strict=True):
            whole[instance.agents, : plan.shape[1]] = plan
        return whole


def _solve_part(
    instance: Instance, best: Incumbent, request: Request, budget: Budget
) -> Work[None]:
    if request.algorithm == "auto" and len(instance.agents) == 1:
        return _walk_alone(instance, best, budget)
    match request.minimised:
        case "makespan":
            return minimise_makespan(instance, request.algorithm, request.seed, best, budget)
        case "sum_of_costs":
            return minimise_sum_of_costs(instance, request.seed, best, budget)


def _walk_alone(instance: Instance, best: Incumbent, budget: Budget) -> Work[None]:
    best.algorithm = "astar"
    reverse = new_reverse_astar(instance.grid, instance.size, budget)
    route = yield from lone_route(reverse, int(instance.starts[0]), int(instance.goals[0]), budget)
    best.prove(len(route))
    best.offer(route[np.newaxis])
