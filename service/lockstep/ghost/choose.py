"""Which search a region gets."""

import numpy as np

from lockstep.budget import Budget, Work
from lockstep.ghost.crowd import solve_crowd
from lockstep.ghost.joint.astar import astar
from lockstep.ghost.joint.bfs import bfs
from lockstep.ghost.joint.graph import board_of
from lockstep.ghost.regions import Region, Unsolvable
from lockstep.ghost.routing.guide import lone_route, new_guide
from lockstep.ghost.routing.router import Router
from lockstep.ghost.routing.tidy import tidy
from lockstep.problem import Algorithm

_FEW_AGENTS = 3
_FEW_CELLS = 256


def search(region: Region, algorithm: Algorithm, budget: Budget) -> Work[None]:
    """Work on the region until its plan is settled. Raises Unsolvable if it has none."""
    if algorithm != "auto":
        return _search_jointly(region, algorithm, budget)
    if len(region.agents) == 1:
        return _walk_alone(region, budget)
    if len(region.agents) <= _FEW_AGENTS and region.size <= _FEW_CELLS:
        return _search_jointly(region, algorithm, budget)
    return solve_crowd(region, budget)


def _walk_alone(region: Region, budget: Budget) -> Work[None]:
    guide = new_guide(region.floor, region.size, budget)
    route = yield from lone_route(guide, int(region.starts[0]), int(region.goals[0]), budget)
    region.tally.prove(len(route))
    region.offer(route[np.newaxis], "astar")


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
    if len(plan) > 1:
        yield from tidy(Router(region, budget))
