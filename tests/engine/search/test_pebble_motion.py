import random
from dataclasses import replace

import numpy as np
import pytest

from lockstep.engine.search.bounds.pebble_motion import check_solvable
from lockstep.model.solutions import Unsolvable
from tests.support.brute_force import ghost_steps
from tests.support.effort import cases
from tests.support.maps import case, crowd
from tests.support.reachable import all_floors, grid_with, random_floor, reachable
from tests.support.service import solve
from tests.support.stages import BUDGET, instance_of, run


def culprits_of(instance):
    try:
        return run(check_solvable(instance, BUDGET))
    except Unsolvable as proof:
        return proof.outcome.culprits


def compare(cells, starts, states, rng):
    """On arrangements that can be reached, on those with agents exchanged, and on any."""
    grid = grid_with(cells)
    instance = instance_of(grid, [(cells[node], cells[node]) for node in starts])
    numbers, verdicts = np.array([row * len(grid[0]) + col for row, col in cells]), []
    for goals in map(list, rng.choices(list(states), k=10)):
        for _ in range(rng.randint(0, 2)):
            one, other = rng.sample(range(len(goals)), 2)
            goals[one], goals[other] = goals[other], goals[one]
        if rng.random() < 0.2:
            goals = rng.sample(range(len(cells)), len(goals))
        verdicts.append(not culprits_of(replace(instance, goals=numbers[goals])))
        assert verdicts[-1] == (tuple(goals) in states), (grid, starts, goals)
    return verdicts


@pytest.mark.slow
def test_every_small_floor_with_every_count_of_agents():
    rng, verdicts = random.Random(1), []
    for cells in all_floors(cases(7, 8)):
        for agents in range(2, len(cells) + 1):
            starts = tuple(rng.sample(range(len(cells)), agents))
            verdicts += compare(cells, starts, reachable(cells, starts), rng)
    assert 0.2 < np.mean(verdicts) < 0.8


@pytest.mark.slow
def test_random_larger_floors():
    rng, verdicts = random.Random(cases(1, None)), []
    while len(verdicts) < cases(600, 100_000):
        cells = random_floor(rng, rng.randint(9, 18))
        starts = tuple(
            rng.sample(range(len(cells)), len(cells) - rng.choice([0, 1, 2, 2, 3, 4, 5]))
        )
        if states := reachable(cells, starts, most=15_000):
            verdicts += compare(cells, starts, states, rng)
    assert 0.2 < np.mean(verdicts) < 0.8


def test_the_quick_brute_force_agrees_with_the_plain_one():
    rng = random.Random(1)
    for cells in all_floors(5):
        for agents in range(2, len(cells) + 1):
            starts, goals = (tuple(rng.sample(range(len(cells)), agents)) for _ in range(2))
            trips = [(cells[a], cells[b]) for a, b in zip(starts, goals, strict=True)]
            has_plan = ghost_steps(grid_with(cells), trips) is not None
            assert has_plan == (goals in reachable(cells, starts))


@pytest.mark.parametrize("objective", ["makespan", "sum_of_costs"])
@pytest.mark.parametrize(
    ("name", "names"), [("full_room_with_tail", "2 and 9"), ("swap_far_from_junction", "0 and 1")]
)
def test_the_agents_that_cannot_be_sorted_out_are_named(name, names, objective):
    solution = solve(case(name), objective=objective)
    assert (solution["status"], solution["stats"]["expanded"]) == ("unsolvable", 0)
    assert f"agents {names} block each other" in solution["detail"]


def test_a_ring_with_no_way_off_can_only_turn():
    ring = [(0, 0), (0, 2), (2, 2), (2, 0)]
    for goals, status in ((ring[1:] + ring[:1], "optimal"), (ring[::-1], "unsolvable")):
        problem = crowd(["...", ".#.", "..."], zip(ring, goals, strict=True))
        assert solve(problem)["status"] == status
