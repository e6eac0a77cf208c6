import math
import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support.floors import awkward_floor
from tests.support.maps import case, crowd, floor_cells, ghosts, random_trips, rooms
from tests.support.server import Server, megabytes
from tests.support.service import client_with, solve
from tests.support.strategies import ghost_cases

OPEN = ["." * 30] * 30


def with_crowd(grid, trips, joined=False):
    """The picture above 200 agents on short errands, behind a wall or joined by a door."""
    wall = ("." if joined else "#") + "#" * 29
    top, rng = len(grid) + 1, random.Random(1)
    spots = rng.sample([(r, c) for r in range(2, 30) for c in range(0, 30, 3)], 200)
    errands = [((top + r, c), (top + r, c + 2)) for r, c in spots]
    return crowd([*(row.ljust(30, "#") for row in grid), wall, *OPEN], [*trips, *errands])


def moves_made(solution):
    return [len(path["moves"].replace("W", "")) for path in solution["paths"]]


@settings(max_examples=250)
@given(ghost_cases(agents=(2, 6), states=200_000))
@pytest.mark.slow
def test_auto_agrees_with_bfs_on_cramped_maps(case):
    auto, bfs = (solve(crowd(*case), algorithm=name) for name in ("auto", "bfs"))
    assert auto["status"] in ("optimal", "unsolvable")
    assert (auto["status"], auto.get("steps")) == (bfs["status"], bfs.get("steps"))


@pytest.mark.parametrize("joined", [False, True])
def test_an_agent_on_its_goal_steps_aside_and_comes_back(joined):
    solution = solve(with_crowd([".....", ".##.#"], [((0, 0), (0, 4)), ((0, 3), (0, 3))], joined))
    assert (solution["status"], moves_made(solution)[:2]) == ("optimal", [4, 2])


def test_agents_give_way_at_a_junction():
    crossing = ghosts(
        "###a###",
        "###B###",
        "###.###",
        "cD...Cd",
        "###.###",
        "###A###",
        "###b###",
    )
    solution = solve(crossing)
    assert solution["status"] == "optimal"
    assert solution["steps"] == solve(crossing, algorithm="bfs")["steps"] > 5


def test_a_swap_is_never_missed():
    solution = solve(with_crowd(["..", ".."], [((0, 0), (0, 1)), ((0, 1), (0, 0))]))
    assert (solution["status"], solution["steps"]) == ("optimal", 3)


def test_two_that_cannot_pass_make_a_crowd_unsolvable():
    solution = solve(with_crowd(["." * 30], [((0, 0), (0, 29)), ((0, 20), (0, 3))]))
    assert (solution["status"], solution["reason"]) == ("unsolvable", "blocked")
    assert solution["detail"].startswith("agents 0 and 1 block")


def test_a_jam_at_a_junction_makes_a_crowd_unsolvable():
    trips = [((0, 0), (0, 2)), ((0, 2), (0, 0)), ((0, 1), (0, 1)), ((1, 1), (1, 1))]
    assert solve(with_crowd(["...", "#.#"], trips))["reason"] == "blocked"


@pytest.mark.parametrize("joined", [False, True])
@pytest.mark.parametrize(
    "trips",
    [
        [((0, 1), (0, 29)), ((0, 29), (0, 1))],
        [((0, 28), (0, 29)), ((0, 29), (0, 28))],
        [((0, 9), (0, 7)), ((0, 8), (0, 8)), ((0, 7), (0, 9))],
    ],
)
def test_a_knot_that_sets_the_answer_ends_in_a_proof(trips, joined):
    knot = ["." * 30, "..#."]
    alone = solve(crowd([row.ljust(30, "#") for row in knot], trips), algorithm="bfs")
    solution = solve(with_crowd(knot, trips, joined))
    assert (solution["status"], solution["steps"]) == ("optimal", alone["steps"])


def test_two_that_meet_in_a_tunnel_between_wide_plains_end_in_a_proof():
    grid = ["." * 100 + ("." if row == 50 else "#") * 40 + "." * 100 for row in range(100)]
    solution = solve(crowd(grid, [((0, 0), (0, 239)), ((0, 239), (0, 0))]))
    assert (solution["status"], solution["steps"]) == ("optimal", 339 + 42)


def test_one_must_leave_a_long_dead_end_before_the_other_enters():
    grid = ["." * 600, "." + "#" * 599, *[("." * 100).ljust(600, "#")] * 100]
    solution = solve(crowd(grid, [((0, 599), (100, 99)), ((100, 98), (0, 598))]))
    assert (solution["status"], solution["steps"]) == ("optimal", 1202)


def test_a_crowd_at_a_door_is_bounded_by_its_flow():
    grid = ["." * 10 + ("." if row == 5 else "#") + "." * 10 for row in range(10)]
    trips = [((r, c), (r, 20 - c)) for r in range(10) for c in range(2, 10)]
    solution = solve(crowd(grid, trips))
    # All but one need two steps to the door and two from it, and they pass one at a time.
    assert (solution["status"], solution["steps"]) == ("optimal", 2 + 78 + 2)


def test_the_answer_does_not_depend_on_the_order_of_a_crowd():
    trips = random_trips(rooms(32), 80)
    solutions = [solve(crowd(rooms(32), random.Random(n).sample(trips, 80))) for n in range(4)]
    assert {(s["status"], s["steps"]) for s in solutions} == {("optimal", solutions[0]["steps"])}


def test_one_problem_gives_one_plan():
    problem = crowd(OPEN, random_trips(OPEN, 450))
    first, second = solve(problem), solve(problem, time_limit_ms=50_000)
    assert (first["status"], first["paths"]) == ("optimal", second["paths"])


def test_a_lone_traveller_beside_a_dense_crowd_goes_straight():
    grid = [*OPEN, *["." + "#" * 29] * 20, "." * 30]
    solution = solve(crowd(grid, [((50, 5), (50, 9)), *random_trips(OPEN, 450)]))
    assert solution["paths"][0]["moves"].rstrip("W") == "RRRR"


@pytest.mark.slow
def test_a_longer_limit_is_never_worse():
    problem = crowd(rooms(32), random_trips(rooms(32), 400))
    solutions = [solve(problem, time_limit_ms=limit) for limit in (150, 400, 2_000)]
    bounds = [solution["lower_bound"] for solution in solutions]
    steps = [solution["steps"] for solution in solutions]
    assert bounds == sorted(bounds)
    assert steps == sorted(steps, reverse=True)
    assert steps[-1] < steps[0]


def test_without_room_for_a_price_table_ranks_find_the_plan():
    grid = ["." * 150] * 150
    solution = solve(crowd(grid, random_trips(grid, 300)), client_with(solve_memory_mb=8))
    assert (solution["status"], solution["stats"]["algorithm"]) == ("optimal", "prioritized")


@pytest.mark.parametrize(("side", "agents", "algorithm"), [(2000, 3000, "auto"), (60, 4, "bfs")])
@pytest.mark.slow
def test_the_peak_of_the_process_stays_in_the_budget(side, agents, algorithm):
    grid = ["." * side] * side
    with Server(solve_memory_mb=64) as server:
        (worker,) = server.workers
        problem = crowd(grid, random_trips(grid, agents), algorithm=algorithm)
        server.solve(problem | {"time_limit_ms": 1})
        before = megabytes(worker, "VmRSS")
        assert server.solve(problem | {"time_limit_ms": 60_000})["reason"] == "memory_limit"
        assert megabytes(worker, "VmHWM") - before < 64


def test_a_cut_across_slanting_bands_stays_inside_its_own_region():
    solution = solve(case("slanting_bands"), time_limit_ms=3_000)
    assert (solution["status"], solution["steps"]) == ("optimal", 20)


@given(st.randoms(use_true_random=True))
@pytest.mark.slow
def test_crowds_in_many_regions_get_true_answers(rng):
    grid, own = awkward_floor(rng)
    trips = [(cell, cell) for cell in rng.sample(floor_cells(grid), 3) if cell not in own]
    count = rng.randint(2, min(len(own), 7))
    trips += zip(rng.sample(own, count), rng.sample(own, count), strict=True)
    auto, exact = (
        solve(crowd(grid, trips), algorithm=name, time_limit_ms=100)
        for name in ("auto", "bidirectional")
    )
    for one, other in ((auto, exact), (exact, auto)):
        assert one.get("lower_bound", math.inf) <= other.get("steps", math.inf)
