import pytest
from hypothesis import given, settings

import lockstep
from tests.reference.fleet import brute_force
from tests.support.floors import awkward_cases
from tests.support.maps import EXAMPLE, body, case, crowd, ghosts, random_trips, rooms
from tests.support.service import client_with, refusal, solve
from tests.support.strategies import ghost_cases

COSTS = {"objective": "sum_of_costs"}
JAM = crowd(rooms(32), random_trips(rooms(32), 200), **COSTS)


@settings(max_examples=200)
@given(ghost_cases(agents=(1, 4), states=1_000) | awkward_cases((2, 3), 1_000))
def test_it_agrees_with_brute_force(case):
    problem = crowd(*case, **COSTS)
    solution, least = solve(problem), brute_force(problem)
    assert solution["status"] == ("unsolvable" if least is None else "optimal")
    assert solution.get("sum_of_costs") == solution.get("lower_bound") == least


def test_an_agent_that_leaves_its_goal_pays_until_it_is_back():
    solution = solve(crowd(["......", "####.#"], [((0, 0), (0, 5)), ((0, 4), (0, 4))]), **COSTS)
    assert ([path["arrival"] for path in solution["paths"]], solution["status"]) == (
        [5, 5],
        "optimal",
    )


def test_costs_add_up_over_components():
    assert solve(ghosts("a.A#b..B#cC"), **COSTS)["lower_bound"] == 2 + 3 + 1


def test_a_sparse_crowd_is_proven():
    solution = solve(crowd(rooms(32), random_trips(rooms(32), 20)), **COSTS, time_limit_ms=60_000)
    assert solution["status"] == "optimal"


def test_a_gap_ends_the_search_and_a_seed_repeats_it():
    first, again, other = (
        solve(JAM, max_gap=0.6, seed=seed, time_limit_ms=60_000) for seed in (1, 1, 2)
    )
    assert (first["status"], first["reason"]) == ("feasible", "within_gap")
    assert first["sum_of_costs"] <= 1.6 * first["lower_bound"]
    assert first["paths"] == again["paths"] != other["paths"]


def test_a_gap_holds_for_makespan_too():
    solution = solve(crowd(rooms(32), random_trips(rooms(32), 400)), max_gap=20)
    assert (solution["reason"], solution["objective"]) == ("within_gap", "makespan")


def test_progress_only_improves_and_ends_no_better_than_the_answer():
    agents = [lockstep.Agent(str(n), *trip) for n, trip in enumerate(random_trips(rooms(32), 200))]
    heard = []
    solution = lockstep.solve(
        lockstep.ghost_problem(rooms(32), agents),
        **COSTS,
        time_limit_ms=1_500,
        on_progress=heard.append,
    )
    costs = [each.cost for each in heard if each.cost] + [solution.sum_of_costs]
    bounds = [each.lower_bound for each in heard] + [solution.lower_bound]
    assert (costs, bounds) == (sorted(costs, reverse=True), sorted(bounds))
    assert 2 <= len(heard) <= 16


def test_with_no_room_for_a_table_there_is_still_a_plan():
    grid = ["." * 150] * 150
    problem = crowd(grid, random_trips(grid, 200), **COSTS)
    assert solve(problem, client_with(solve_memory_mb=8))["paths"]


def test_the_cache_keeps_objectives_apart(tmp_path):
    client = client_with(cache_url=f"sqlite:///{tmp_path}/cache")
    solutions = [
        solve(EXAMPLE, client, **fields) for fields in ({}, COSTS, {"objective": "makespan"}, COSTS)
    ]
    assert [(each["cached"], each["lower_bound"]) for each in solutions] == [
        (False, 7),
        (False, 11),
        (True, 7),
        (True, 11),
    ]
    assert [each["sum_of_costs"] for each in solutions] == [11, 11, 11, 11]


@pytest.mark.parametrize(
    ("problem", "pointer"),
    [
        (EXAMPLE | COSTS | {"algorithm": "bfs"}, "/algorithm"),
        (EXAMPLE | COSTS | {"algorithm": "bidirectional"}, "/algorithm"),
        (body("DQ", **COSTS), "/objective"),
        (EXAMPLE | {"objective": "moves"}, "/objective"),
        (EXAMPLE | {"max_gap": -0.1}, "/max_gap"),
        (EXAMPLE | {"max_gap": "0.1"}, "/max_gap"),
        (EXAMPLE | {"seed": 1.5}, "/seed"),
    ],
)
def test_wrong_options_are_refused_by_name(client, problem, pointer):
    assert refusal(client.post("/v1/solve", json=problem))["errors"][0]["pointer"] == pointer


def test_a_solution_verifies_with_its_sum(client):
    plan = {"problem": EXAMPLE | COSTS, "paths": solve(EXAMPLE, **COSTS)["paths"]}
    assert client.post("/v1/verify", json=plan).json == {
        "valid": True,
        "steps": 7,
        "sum_of_costs": 11,
        "last_arrival": 7,
    }


def test_shortest_plans_do_not_dawdle():
    late, extra, waits = (
        solve(case(name), objective="makespan")
        for name in ("late_arrivals", "extra_moves", "needless_waits")
    )
    assert (late["steps"], late["sum_of_costs"]) == (6, 8)
    assert (
        extra["steps"],
        sum(len(path["moves"].replace("W", "")) for path in extra["paths"]),
    ) == (10, 13)
    assert (waits["steps"], waits["paths"][69]["arrival"] <= 40) == (174, True)
