"""Which search a region gets."""

from lockstep.budget import Budget, Work
from lockstep.ghost.joint.astar import astar
from lockstep.ghost.joint.bfs import bfs
from lockstep.ghost.joint.graph import board_of
from lockstep.ghost.regions import Region, Unsolvable
from lockstep.ghost.routing.tidy import tidy
from lockstep.problem import Algorithm


def search(region: Region, algorithm: Algorithm, budget: Budget) -> Work[None]:
    """Work on the region until its plan is settled. Raises Unsolvable if it has none."""
    yield from _search_jointly(region, algorithm, budget)
    yield from tidy(region, budget)


def _search_jointly(region: Region, algorithm: Algorithm, budget: Budget) -> Work[None]:
    board = yield from board_of(region, budget)
    task = (board, region.starts, region.goals, region.tally, budget)
    if algorithm == "auto":
        plan = yield from astar(*task)
    else:
        plan = yield from bfs(*task, both_ends=algorithm == "bidirectional")
    if plan is None:
        raise Unsolvable("blocked", region.agents)
    region.offer(plan, "astar" if algorithm == "auto" else algorithm)
