"""Which search a region gets."""

from lockstep.budget import Budget, Work
from lockstep.ghost.crowd import solve_crowd
from lockstep.ghost.joint.astar import astar
from lockstep.ghost.joint.bfs import bfs
from lockstep.ghost.joint.graph import board_of
from lockstep.ghost.regions import Region, Unsolvable
from lockstep.ghost.routing.router import Router
from lockstep.ghost.routing.tidy import tidy
from lockstep.problem import Algorithm

_FEW_AGENTS = 3
_FEW_CELLS = 256


def search(region: Region, algorithm: Algorithm, budget: Budget) -> Work[None]:
    """Work on the region until its plan is settled. Raises Unsolvable if it has none."""
    is_small = len(region.agents) <= _FEW_AGENTS and region.size <= _FEW_CELLS
    if algorithm == "auto" and not is_small:
        return (yield from solve_crowd(region, budget))

    board = yield from board_of(region, budget)
    task = (board, region.starts, region.goals, region.tally, budget)
    if algorithm == "auto":
        plan = yield from astar(*task)
    else:
        plan = yield from bfs(*task, both_ends=algorithm == "bidirectional")
    if plan is None:
        raise Unsolvable("blocked", region.agents)
    region.offer(plan, "astar" if algorithm == "auto" else algorithm)
    if len(plan) > 1:
        yield from tidy(Router(region, budget))
