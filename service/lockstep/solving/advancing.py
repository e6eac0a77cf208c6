"""From a fleet to its next moves: the search, the replay, and the fleet as those moves leave it."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from lockstep.engine.fleet import Advancer, NextMoves, any_legal_moves
from lockstep.engine.runtime.budget import Budget, LimitReached, OutOfMemory, OutOfTime, Watcher
from lockstep.engine.runtime.clock import clock
from lockstep.engine.runtime.scheduler import finished
from lockstep.errors import EngineFault, InputError, InvalidField, OverLimit
from lockstep.model.advances import MAX_STEPS, Advance, Stuck
from lockstep.model.cells import Cell
from lockstep.model.ids import name_of
from lockstep.model.problems import FleetProblem
from lockstep.model.requests import Request
from lockstep.model.robots import Closure, Robot
from lockstep.model.telling import paths_of
from lockstep.model.verdicts import Violation
from lockstep.settings import MEGABYTE, Settings
from lockstep.verifier.fleet import FleetReplay
from lockstep.verifier.reach import Reach

DEFAULT_TIME_LIMIT_MS = 1_000
_SECONDS_PER_ROBOT = 50e-6  # to read it, replay it and write it, which the caller waits for too
_SHARE_AMONG_EVENTS = 0.8  # of the time; the rest is in case that a closure finds a robot standing
_SPARE_SECONDS, _SPARE_PER_CELL = 0.07, 100e-9


def advance(
    request: Request, steps: int, settings: Settings, watcher: Watcher | None = None
) -> Advance:
    problem = request.problem
    if not isinstance(problem, FleetProblem):
        raise InputError(f"only a fleet can be advanced, not {problem.mode} mode", "/problem/mode")
    if not (isinstance(steps, int) and 1 <= steps <= MAX_STEPS):
        raise InvalidField(f"steps must be a whole number from 1 to {MAX_STEPS:,}", "/steps")
    limit_ms = settings.time_limit(
        request.time_limit_ms or min(DEFAULT_TIME_LIMIT_MS, settings.max_time_ms)
    )
    memory, watcher = settings.solve_memory_mb * MEGABYTE, watcher or Watcher()
    seconds = limit_ms / 1000 - _SECONDS_PER_ROBOT * len(problem.robots)
    has_events = problem.closures or any(robot.committed for robot in problem.robots)
    budget = Budget(seconds * (_SHARE_AMONG_EVENTS if has_events else 1), memory, watcher)
    latest = clock() + max(seconds, 0) + _SPARE_SECONDS + _SPARE_PER_CELL * problem.walls.size
    watcher.begin(budget.deadline)
    for moves, memos, stuck in _tries(request, problem, steps, budget, latest):  # noqa: B007
        replay = FleetReplay(problem, moves, request.include_dependencies)
        if not (violation := finished(replay.take_steps(steps))[0]):
            break
        if not has_events:
            raise _illegal(problem, violation)
    if violation:
        raise _illegal(problem, violation)
    robots = tuple(
        _moved(robot, *replay.pose_of(index), steps, memos[index])
        for index, robot in enumerate(problem.robots)
    )
    return Advance(
        paths_of(problem, moves, replay.timing()._replace(arrivals=None)),
        robots,
        tuple(
            Closure(cell, max(first - steps, 1), last - steps)
            for cell, first, last in problem.closures
            if last > steps
        ),
        _confirmed_stuck(problem, [robots[index] for index in stuck], budget, latest),
    )


def _illegal(problem: FleetProblem, violation: Violation) -> EngineFault:
    return EngineFault(
        f"advance made an illegal move ({violation.kind}) for map {problem.map_hash}"
    )


def _tries(
    request: Request, problem: FleetProblem, steps: int, budget: Budget, latest: float
) -> Iterator[NextMoves]:
    """Moves to replay, the most useful first. Only the last are sure to be legal."""
    try:
        if found := Advancer(problem, request.seed, budget).advance(steps):
            yield found
    except OutOfTime:
        pass
    except OutOfMemory:
        raise OverLimit("this fleet needs more than a solve's memory", "/problem") from None
    memos = [""] * len(problem.robots)
    yield NextMoves(
        [each.committed[:steps].ljust(steps, "W") for each in problem.robots], memos, []
    )
    budget.deadline = latest
    yield NextMoves(any_legal_moves(problem, steps, budget), memos, [])


def _confirmed_stuck(
    problem: FleetProblem, robots: list[Robot], budget: Budget, latest: float
) -> tuple[Stuck, ...]:
    """Only those that the verifier finds cut off too, in the time that is left."""
    found: set[str] = set()
    if robots:
        budget.deadline = latest + _SPARE_PER_CELL * problem.walls.size
        with suppress(LimitReached):
            budget.run(Reach(problem).cut_off(robots, found))
    return tuple(_why_stuck(robot) for robot in robots if robot.id in found)


def _moved(
    robot: Robot, start: Cell, heading: str, served: int, dwelt: int, steps: int, memo: str
) -> Robot:
    stops = list(robot.stops[served:])
    if dwelt:
        stops[0] = stops[0]._replace(dwell=stops[0].dwell - dwelt)
    changes: dict[str, Any] = {
        "start": start,
        "heading": heading,
        "stops": stops,
        "committed": robot.committed[steps:],
        "memo": memo,
    }
    return Robot(**vars(robot) | changes)


def _why_stuck(robot: Robot) -> Stuck:
    aim = f"its next stop ({robot.stops[0].cell})" if robot.stops else "its goal"
    if robot.drive == "fixed":
        return Stuck(
            robot.id, "fixed", f"robot {name_of(robot.id)} is fixed, and cannot reach {aim}"
        )
    return Stuck(
        robot.id,
        "unreachable",
        f"walls, arrows or fixed robots cut robot {name_of(robot.id)} off from {aim}",
    )
