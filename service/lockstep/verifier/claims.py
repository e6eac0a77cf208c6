"""Confirms an outcome which says that something cannot be reached, as the replay does a plan."""

from dataclasses import replace

from lockstep.engine.runtime.budget import Work
from lockstep.model.problems import BodyProblem, FleetProblem, GhostProblem, Problem
from lockstep.model.robots import Robot
from lockstep.model.solutions import Outcome
from lockstep.verifier.reach import Reach, can_cover_a_target
from lockstep.verifier.timed_reach import can_do_its_work


def is_confirmed(problem: Problem, outcome: Outcome) -> Work[bool]:
    """False if an agent, robot or body can reach what the outcome says that it cannot."""
    if isinstance(problem, BodyProblem):
        return not (yield from can_cover_a_target(problem))
    if isinstance(problem, FleetProblem) and outcome.obstacle == "task":
        number = outcome.culprits[0]
        robots = list(problem.robots)
        if outcome.stop is not None:
            robots[number] = robots[number].with_only_stops(outcome.stop + 1)
        if outcome.reason == "unreachable":
            robots, number = [robots[number]], 0
        return not (yield from can_do_its_work(replace(problem, robots=tuple(robots)), number))
    if outcome.reason == "unreachable" and outcome.culprits:
        if isinstance(problem, GhostProblem):
            robots = [Robot(*agent) for agent in problem.agents]
            problem = FleetProblem(problem.walls, tuple(robots))
        found: set[str] = set()
        yield from Reach(problem).cut_off(
            [problem.robots[each] for each in outcome.culprits], found
        )
        return len(found) == len(outcome.culprits)
    return True
