"""The bound alone, beside the least costs that brute force finds."""

import math
import random

import numpy as np
import pytest

from lockstep.engine.runtime.budget import Budget
from lockstep.engine.runtime.scheduler import at_most
from lockstep.engine.search.bounds.lone_distances import lone_distances
from lockstep.engine.search.incumbent import Incumbent
from lockstep.engine.search.lagrangian.ascent import raise_bound
from lockstep.engine.search.lagrangian.relaxation import GhostRelaxation
from lockstep.engine.space.components import split
from lockstep.engine.space.grid import grid_of
from lockstep.engine.space.tiles import tiles_of
from lockstep.schemas.base import load
from lockstep.schemas.problem import ProblemSchema
from tests.reference.fleet import brute_force
from tests.support.calls import SETTINGS, solve
from tests.support.maps import crowd, fleet, random_trips, robot


def bound_of(relaxation, budget, least):
    """The ascent is told of a poor plan, which tempts it to overshoot."""
    best = Incumbent("sum_of_costs")
    best.offer(np.zeros((1, 1), np.uint8), arrivals=np.array([3 * least + 9]))
    budget.run(at_most(3_000_000, raise_bound(relaxation, best)))
    return best.bound


def ghost_bound(grid, trips, least):
    budget = Budget(math.inf, 1 << 30)
    problem = load(ProblemSchema(), crowd(grid, trips), SETTINGS).problem
    total = alone = 0
    for part in budget.run(
        split(budget.run(grid_of(problem.walls, budget)), *problem.ends, budget)
    ):
        distances = budget.run(lone_distances(part, Incumbent("sum_of_costs"), budget))
        tiles = budget.run(tiles_of(part, distances, budget))
        total += bound_of(GhostRelaxation(part, tiles, distances, budget), budget, least)
        alone += sum(distances)
    return alone, total


@pytest.mark.slow
def test_for_ghosts_it_is_true_and_often_the_least_cost():
    delayed = closed = 0
    for seed in range(60):
        rng = random.Random(seed)
        grid = ["".join(rng.choice("....#") for _ in range(5)) for _ in range(3)]
        trips = random_trips(grid, 3, seed)
        least = brute_force(fleet(grid, *(robot(*trip) for trip in trips)))
        if least is not None:
            alone, bound = ghost_bound(grid, trips, least)
            assert alone <= bound <= least, seed
            delayed += alone < least
            closed += alone < least == bound
    assert closed > delayed / 3 > 2


def test_it_proves_a_good_part_of_a_crowds_delay():
    grid = ["." * 12] * 12
    trips = random_trips(grid, 50)
    solution = solve(crowd(grid, trips), objective="sum_of_costs", time_limit_ms=1000)
    alone = sum(abs(a - c) + abs(b - d) for (a, b), (c, d) in trips)
    assert solution.lower_bound - alone > 0.4 * (solution.sum_of_costs - alone)
