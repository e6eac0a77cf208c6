"""From a problem to its solution: the cache, the search for its mode, and the replay."""

from collections.abc import Sequence
from contextlib import suppress
from typing import assert_never

from lockstep.engine.body import solve_body
from lockstep.engine.fleet import solve_fleet
from lockstep.engine.ghost import solve_ghosts
from lockstep.engine.runtime.budget import Budget, LimitReached, Watcher
from lockstep.engine.runtime.clock import clock
from lockstep.engine.runtime.progress import OnProgress
from lockstep.engine.runtime.scheduler import finished
from lockstep.errors import EngineFault, NotProven
from lockstep.machine import usable_cores
from lockstep.model.problems import BodyProblem, FleetProblem, GhostProblem, Problem
from lockstep.model.requests import Request
from lockstep.model.solutions import Outcome, Solution
from lockstep.model.telling import solution_of
from lockstep.model.verdicts import GivenPath, Verdict, Violation, moves_in_order
from lockstep.settings import MEGABYTE, Settings
from lockstep.solving.cache import Cache
from lockstep.solving.single_flight import SingleFlight
from lockstep.verifier import is_confirmed, replay, with_jumps

_CONFIRMING_SECONDS = 0.02  # past the limit, for a proof that came at its very end


class Solver:
    def __init__(self, settings: Settings, cache: Cache | None = None) -> None:
        self.settings = settings
        self._cache = cache
        self._cores = settings.cores or usable_cores()
        self._flights = SingleFlight()

    def solve(
        self,
        request: Request,
        watcher: Watcher | None = None,
        on_progress: OnProgress | None = None,
    ) -> Solution:
        limit_ms = self.settings.time_limit(request.time_limit_ms)
        return solution_of(request, *self.outcome(request, limit_ms, watcher, on_progress))

    def outcome(
        self,
        request: Request,
        limit_ms: float,
        watcher: Watcher | None,
        on_progress: OnProgress | None = None,
        held_bytes: int = 0,
    ) -> tuple[Outcome, bool]:
        """The outcome, and whether it was cached. `held_bytes` come off the memory budget."""
        watcher = watcher or Watcher()
        memory = max(self.settings.solve_memory_mb * MEGABYTE - held_bytes, MEGABYTE)

        def search(leader: Watcher) -> Outcome:
            budget = Budget(limit_ms / 1000, memory, leader, on_progress, self._cores)
            leader.begin(budget.deadline)
            found = _search(request, budget)
            if self._cache and found.proven:
                self._cache.put(request, found._replace(served=None, dependencies=None))
            return found

        outcome, cached = self._recall(request), True
        if outcome is None:
            key = request.question, limit_ms, id(on_progress)  # a listener needs its own search
            outcome, was_shared = self._flights.share(key, search, watcher)
            cached = was_shared and outcome.proven
        watcher.answered(request.problem.mode, outcome.status, cached)
        return outcome, cached

    def verify(
        self, problem: Problem, paths: Sequence[GivenPath], watcher: Watcher | None = None
    ) -> Verdict:
        moves = moves_in_order(problem, paths)
        try:
            found = Budget(self.settings.max_time_ms / 1000, 0, watcher).run(replay(problem, moves))
        except LimitReached:
            raise NotProven("the time limit came before the end of the replay", "/paths") from None
        steps, found = max(map(len, moves)), with_jumps(found, paths)
        if isinstance(found, Violation):
            return Verdict(steps, found)
        if not found.arrivals:
            return Verdict(steps, None)
        return Verdict(steps, None, sum(found.arrivals), max(found.arrivals))

    def _recall(self, request: Request) -> Outcome | None:
        with suppress(EngineFault):
            if self._cache and (outcome := self._cache.get(request)):
                return _replayed(request, outcome)
        return None


def _search(request: Request, budget: Budget) -> Outcome:
    began, problem = clock(), request.problem
    match problem:
        case GhostProblem():
            outcome = solve_ghosts(problem, request, budget)
        case BodyProblem():
            outcome = solve_body(problem, budget)
        case FleetProblem():
            outcome = solve_fleet(problem, request, budget)
        case _:
            assert_never(problem)
    outcome = _confirmed(problem, outcome, budget)
    solve_ms = round(1000 * (clock() - began), 3)
    return _replayed(request, outcome._replace(expanded=budget.expanded, solve_ms=solve_ms))


def _confirmed(problem: Problem, outcome: Outcome, budget: Budget) -> Outcome:
    """Raises EngineFault if what is said to be out of reach is not. With no time to tell, the
    outcome is unknown."""
    if outcome.lower_bound is not None:
        return outcome
    try:
        if budget.extended(_CONFIRMING_SECONDS).run(is_confirmed(problem, outcome)):
            return outcome
    except LimitReached as limit:
        return Outcome(outcome.algorithm, 0, reason=limit.reason)
    raise EngineFault(f"{outcome.algorithm} made a false proof for map {problem.map_hash}")


def _replayed(request: Request, outcome: Outcome) -> Outcome:
    """The outcome, with the arrivals that a replay finds. Raises EngineFault if it is not true."""

    def fault(flaw: str) -> EngineFault:
        return EngineFault(f"{outcome.algorithm} made {flaw} for map {request.problem.map_hash}")

    if outcome.moves is None:
        return outcome
    steps = len(outcome.moves[0])
    if list(map(len, outcome.moves)) != [steps] * len(request.problem.movers):
        raise fault("a plan of the wrong shape")
    found, _ = finished(replay(request.problem, outcome.moves, request.include_dependencies))
    if isinstance(found, Violation):
        raise fault(f"an illegal plan ({found.kind} in step {found.step})")
    cost = steps if request.minimised == "makespan" else sum(found.arrivals or ())
    if cost != outcome.cost or outcome.lower_bound is None or cost < outcome.lower_bound:
        raise fault("a plan that does not fit its cost or its lower bound")
    return outcome._replace(**found._asdict())
