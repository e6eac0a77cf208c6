"""A fleet of plain one-cell sliders is a ghost problem, for which the searches are quicker."""

from lockstep.model.cells import Cell
from lockstep.model.problems import Agent, FleetProblem, GhostProblem


def is_plain(problem: FleetProblem) -> bool:
    """Whether only zones keep it from being a ghost problem."""
    return (problem.following and not problem.arrows and not problem.closures) and all(
        (robot.drive, len(robot.footprint()), robot.goal_heading or robot.heading)
        == ("slide", 1, robot.heading)
        and robot.has_goal
        and not (robot.stops or robot.committed)
        for robot in problem.robots
    )


def as_ghosts(problem: FleetProblem, goals: dict[int, int]) -> GhostProblem:
    """`goals` has a cell for each robot with a zone."""
    cols = problem.walls.shape[1]
    agents = (
        Agent(each.id, each.start, each.goal or Cell(*divmod(goals[n], cols)))
        for n, each in enumerate(problem.robots)
    )
    return GhostProblem(problem.walls, tuple(agents))
