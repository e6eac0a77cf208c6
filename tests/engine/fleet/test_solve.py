import random

import pytest

import lockstep
from tests.reference import fleets
from tests.reference.fleet import Fleet, brute_force, trace
from tests.support.effort import cases
from tests.support.maps import cell, crowd, fleet, floor_cells, random_trips, robot
from tests.support.service import client_with, solve
from tests.support.wild import wild

OPEN = ["." * 20] * 20


def moves_of(solution):
    return [path["moves"].replace("W", "") for path in solution["paths"]]


@pytest.mark.slow
def test_tiny_fleets_agree_with_brute_force():
    for seed in range(cases(80, 2_000)):
        problem = fleets.tiny(seed)
        solution, least = solve(problem), brute_force(problem)
        assert (seed, solution["status"]) == (seed, "unsolvable" if least is None else "optimal")
        assert (seed, solution.get("lower_bound")) == (seed, least)


def test_a_sofa_turns_a_corner_that_it_cannot_slide_round():
    hall = [
        "....#####",
        "....#####",
        ".........",
        "....#####",
    ]
    sofa = {"shape": ["x", "X"]}
    assert solve(fleet(hall, robot((1, 0), (2, 7), **sofa)))["status"] == "unsolvable"
    solution = solve(fleet(hall, robot((1, 0), (2, 7), drive="free", **sofa)))
    assert (solution["status"], solution["steps"]) == ("optimal", 9)


def test_a_sliding_block_puzzle_of_four_shapes():
    # AAB.
    # AAB.
    # CCD.
    # ....
    blocks = [
        robot((0, 0), (2, 2), shape=["xx", "xx"]),
        robot((0, 2), shape=["x", "x"]),
        robot((2, 0), shape=["xx"]),
        robot((2, 2)),
    ]
    solution = solve(fleet(["...."] * 4, *blocks, objective="makespan", following=False))
    assert (solution["status"], solution["steps"] > 4) == ("optimal", True)


@pytest.mark.parametrize(("following", "status"), [(True, "optimal"), (False, "unsolvable")])
@pytest.mark.slow
def test_an_eight_puzzle_has_no_plan_when_following_is_off(following, status):
    cells = floor_cells(["..."] * 3)[:8]
    tiles = map(robot, cells, [cells[1], cells[0], *cells[2:]])
    problem = fleet(
        ["..."] * 3, *tiles, following=following, objective="makespan", time_limit_ms=60_000
    )
    assert solve(problem)["status"] == status


@pytest.mark.parametrize("bystanders", [0, 12])
def test_an_idle_robot_steps_aside_and_only_then(bystanders):
    others = [robot((3, col)) for col in range(bystanders)]
    lane = ["." * 12, "###.########", "#" * 12, "." * 12]
    assert moves_of(solve(fleet(lane, robot((0, 0), (0, 11)), robot((0, 3)), *others)))[1:] == [
        "D",
        *[""] * bystanders,
    ]
    assert moves_of(solve(fleet(OPEN, robot((0, 0), (2, 11)), robot((0, 3)), *others)))[1:] == [
        ""
    ] * (bystanders + 1)


@pytest.mark.slow
def test_five_robots_queue_at_one_station():
    queue = [robot((row, 0), stops=[(2, 4, 2)]) for row in range(5)]
    solution = solve(fleet(["....."] * 5, *queue), time_limit_ms=3_000)
    assert sorted(path["served"] for path in solution["paths"]) == [[6], [9], [12], [15], [18]]


def test_a_fixed_robot_cuts_another_off_and_the_reply_says_which():
    worker, wreck = (
        robot((0, 0), stops=[(0, 1), (0, 4)], id="worker"),
        robot((0, 3), drive="fixed", id="wreck"),
    )
    detail = solve(fleet(["....."], worker, wreck))["detail"]
    assert (
        detail
        == "robot worker cannot serve its 2nd stop (row 0, col 4): it is cut off by robot wreck"
    )


def test_a_goal_that_is_closed_later_on():
    closure = {"cell": cell(0, 2), "first_step": 5, "last_step": 7}
    solution = solve(fleet(["...."], robot((0, 0), (0, 2)), closures=[closure]))
    assert (solution["status"], solution["sum_of_costs"]) == ("optimal", 8)


def test_a_one_way_aisle_sends_a_robot_round():
    assert moves_of(solve(fleet([".<.", "..."], robot((0, 0), (0, 2))))) == ["DRRU"]


@pytest.mark.parametrize(
    ("robots", "more", "words"),
    [
        ([robot((0, 0), committed="U")], {}, "the committed moves of robot 0 break"),
        ([robot((0, 0), committed="R"), robot((0, 2), committed="L")], {}, "of robots 0 and 1"),
        (
            [robot((0, 0), (5, 5), shape=["xx"]), robot((1, 0), (5, 6))],
            {},
            "no room for robots 0 and 1",
        ),
        ([robot((0, 0), (0, 19), shape=["xx"])], {}, "robot 0 cannot end on its goal"),
        ([robot((0, 0), (0, 1), goal_heading="L")], {}, "robot 0 cannot end on its goal"),
        ([robot((0, 0))], {"closures": [{"cell": cell(0, 0), "last_step": 1}]}, "closed cells"),
        (
            [robot((0, col), goal_zone="bay") for col in range(9)],
            {"zones": [{"id": "bay", "cells": [cell(9, col) for col in range(8)]}]},
            "no room for robots 0, 1",
        ),
    ],
)
def test_what_cannot_be_done_is_named(robots, more, words):
    solution = solve(fleet(OPEN, *robots, **more))
    assert (solution["status"], words in solution["detail"]) == ("unsolvable", True), solution


def test_a_million_steps_of_dwell_or_closure_need_no_layers():
    closure = lockstep.Closure((0, 2), 1, 10**6)
    waiter = lockstep.Robot("a", (0, 0), stops=[lockstep.Stop((0, 3), 10**6)])
    solution = lockstep.solve(lockstep.fleet_problem(["...."], [waiter], closures=[closure]))
    assert (solution.status, solution.steps, solution.stats.expanded < 99) == (
        "optimal",
        2 * 10**6 + 2,
        True,
    )


@pytest.mark.parametrize("objective", ["makespan", "sum_of_costs"])
def test_the_fleet_searches_agree_with_the_ghost_searches(objective):
    """A closure that nobody meets keeps the fleet from being handed to the ghost searches."""
    grid, closures = (
        [*OPEN, "#" * 19 + "."],
        [{"cell": cell(20, 19), "first_step": 1, "last_step": 1}],
    )
    trips = random_trips(OPEN, 12)
    ghosts = solve(crowd(grid, trips), objective=objective)
    robots = solve(
        fleet(grid, *(robot(*trip) for trip in trips), closures=closures), objective=objective
    )
    assert (robots["status"], robots["lower_bound"]) == ("optimal", ghosts["lower_bound"])


@pytest.mark.parametrize("drive", ["slide", "forward"])
def test_matching_proves_a_crowd_that_shares_a_zone(drive):
    robots = [robot((0, col), goal_zone="bay", drive=drive, heading="D") for col in range(20)]
    zone = {"id": "bay", "cells": [cell(15, col) for col in range(19)] + [cell(17, 19)]}
    assert solve(fleet(OPEN, *robots, zones=[zone]), objective="makespan")["lower_bound"] == 17
    assert solve(fleet(OPEN, *robots, zones=[zone]))["lower_bound"] == 19 * 15 + 17


@pytest.mark.slow
def test_wild_fleets_get_legal_plans_whose_bounds_no_other_seed_beats():
    planned = 0
    for seed in range(30):
        one, other = (solve(wild(seed), seed=each, time_limit_ms=150) for each in (0, 1))
        planned += "paths" in one
        for bounded, found in ((one, other), (other, one)):
            if "paths" in found:
                assert (
                    bounded["lower_bound"]
                    <= found["steps" if found["objective"] == "makespan" else "sum_of_costs"]
                )
    assert planned >= 10


@pytest.mark.slow
def test_with_little_memory_tables_are_partial_and_the_bound_is_the_same():
    problem = fleets.mixed(
        ["." * 40 + "#" * (row % 9 < 6) + "." * (40 - (row % 9 < 6)) for row in range(80)], 40, 1
    )
    roomy, tight = (
        solve(problem, client_with(solve_memory_mb=mb), objective="makespan", max_gap=1)
        for mb in (1024, 8)
    )
    assert (roomy["lower_bound"], "paths" in tight) == (tight["lower_bound"], True)


def test_late_robots_that_obey_their_dependencies_never_touch():
    problem = fleets.mixed(OPEN, 20, 1) | {"following": False, "include_dependencies": True}
    paths, rules, rng = solve(problem, max_gap=1)["paths"], Fleet(problem), random.Random(1)
    states = list(zip(*trace(rules, [path["moves"] for path in paths]), strict=True))
    numbers = {path["id"]: number for number, path in enumerate(paths)}
    done, moving = [0] * len(paths), {}
    while min(done) < len(paths[0]["moves"]):
        ready = [
            number
            for number, path in enumerate(paths)
            if done[number] < len(path["moves"])
            and all(
                done[numbers[each["robot"]]] >= each["robot_move"]
                for each in path["dependencies"]
                if each["move"] == done[number] + 1
            )
        ]
        (number,) = rng.choices(ready, [1 + 20 * (each % 3) for each in ready])
        if moving.pop(number, None):
            done[number] += 1
        else:
            moving[number] = (
                rules.robots[number]
                .act(states[number][done[number]], paths[number]["moves"][done[number]])
                .claims
            )
        held = [
            each
            for n, body in enumerate(rules.robots)
            for each in moving.get(n) or body.covers(states[n][done[n]])
        ]
        assert len(held) == len(set(held))


def test_a_first_plan_goes_round_the_goals_of_robots_that_arrive_sooner():
    """With so little memory, the long errand is routed first."""
    grid = ["." * 400] * 400
    robots = robot((0, 0), (0, 399), drive="forward", heading="R"), robot((9, 300), (0, 300))
    bystanders = [robot((20, col), stops=[(21, col)], drive="free") for col in range(20)]
    solution = solve(fleet(grid, *robots, *bystanders), client_with(solve_memory_mb=64), max_gap=9)
    assert solution["paths"][1]["arrival"] == 9
