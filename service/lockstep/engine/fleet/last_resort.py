"""Moves that only keep the commitments and clear the closures, when no better ones were found."""

from dataclasses import replace

from lockstep.engine.fleet.solve import solve_fleet
from lockstep.engine.runtime.budget import Budget
from lockstep.errors import NoLegalMoves, NotProven
from lockstep.model.ids import listed
from lockstep.model.problems import FleetProblem
from lockstep.model.requests import Request
from lockstep.model.robots import Robot

_ANY_GAP = 1e9


def with_legal_moves(problem: FleetProblem, steps: int, budget: Budget) -> FleetProblem:
    """The problem with no later events, and with moves committed that leave it legal to stand.

    With all work taken away, any plan will do, and none is a proof. Raises NoLegalMoves.
    """
    closures = tuple(
        each._replace(last_step=min(each.last_step, steps))
        for each in problem.closures
        if each.first_step <= steps
    )
    closed = {closure.cell for closure in closures}
    concerned = []
    walls = problem.walls.copy()
    for robot in problem.robots:
        cells = robot.footprint(robot.heading) + robot.start
        if robot.committed or not closed.isdisjoint(map(tuple, cells.tolist())):
            concerned.append(robot)
        else:
            walls[tuple(cells.T)] = True
    # Few robots are concerned as a rule, so first take the others for walls.
    for floor, robots in ((walls, concerned), (problem.walls, list(problem.robots))):
        if not robots:
            return problem.but(closures=closures)
        idle = tuple(_idle(robot, steps) for robot in robots)
        bare = problem.but(walls=floor, robots=idle, closures=closures, zones=())
        outcome = solve_fleet(bare, Request(bare, objective="makespan", max_gap=_ANY_GAP), budget)
        if outcome.moves is not None:
            moves = dict(zip((robot.id for robot in robots), outcome.moves, strict=True))
            robots = [
                replace(each, committed=moves[each.id][:steps].ljust(steps, "W"))
                if each.id in moves
                else each
                for each in problem.robots
            ]
            return problem.but(robots=tuple(robots), closures=closures)
        if not outcome.proven:
            raise NotProven(
                "the time limit came before any moves that keep the commitments and closures",
                "/problem/time_limit_ms",
            )
    culprits = list(outcome.culprits)
    names = listed(problem.robots[index].id for index in culprits)
    noun = "robots" if len(culprits) > 1 else "robot"
    error = NoLegalMoves(
        f"commitments and closures leave no legal moves for {noun} {names}", "/problem/robots"
    )
    error.robots = [index for index in culprits if problem.robots[index].committed] or culprits[:1]
    raise error


def _idle(robot: Robot, steps: int) -> Robot:
    return replace(robot.with_only_stops(0), committed=robot.committed[:steps])
