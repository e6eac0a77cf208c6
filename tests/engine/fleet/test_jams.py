import json
import random
from pathlib import Path

import pytest

from tests.reference import floors
from tests.reference.fleet import Fleet, brute_force, trace
from tests.reference.fleets import floor_of
from tests.support.awkward import awkward, finishes
from tests.support.calls import advance, solve
from tests.support.maps import cell, fleet, robot
from tests.support.reachable import grid_with, random_floor
from tests.support.service import client_with, refusal

CASES = Path(__file__).parents[2] / "cases"
JAMS = sorted(CASES.glob("jams/*.json"))


def call(name, **changes):
    return json.loads((CASES / f"calls/{name}.json").read_text()) | changes


def stuck_in(reply):
    return {each["id"]: each["reason"] for each in reply["stuck"]}


def among_bystanders(problem):
    """The same jam in a fleet that is too large to be planned whole."""
    rows, cols = len(problem["grid"]), len(problem["grid"][0])
    idle = [robot((rows + 1 + n // cols, n % cols), id=f"idle {n}") for n in range(18)]
    grid = [*problem["grid"], "#" * cols, *["." * cols] * (1 + 18 // cols)]
    return problem | {"grid": grid, "robots": problem["robots"] + idle}


def without_memos(body):
    robots = [each | {"memo": None} for each in body["problem"]["robots"]]
    return advance(body | {"problem": body["problem"] | {"robots": robots}})


@pytest.mark.parametrize("file", JAMS, ids=lambda file: file.stem)
@pytest.mark.slow
def test_a_jam_is_got_through(file):
    problem = json.loads(file.read_text())
    least = solve(problem, objective="makespan", time_limit_ms=200).steps
    assert floors.finish(advance, problem) <= 1.5 * least + 10
    assert floors.finish(without_memos, problem)
    assert floors.finish(advance, among_bystanders(problem))


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(12))
def test_a_cramped_floor_has_a_plan_and_is_finished(seed):
    problem = floors.cramped(seed)
    assert solve(problem, time_limit_ms=1_000, max_gap=1_000).paths
    assert floors.finish(advance, problem, ms=20) is not None
    assert floors.finish(advance, among_bystanders(problem), 3_000, ms=20) is not None


@pytest.mark.slow
def test_awkward_fleets_finish_whenever_they_have_a_plan():
    results = {seed: finishes(advance, *awkward(seed)) for seed in range(25)}
    assert [seed for seed, result in results.items() if result is False] == []
    assert sum(filter(None, results.values())) >= 5


@pytest.mark.slow
def test_in_a_large_fleet_a_stop_is_served_exactly_if_brute_force_can():
    verdicts = set()
    for seed in range(40):
        rng = random.Random(seed)
        grid = grid_with(random_floor(rng, 8))
        first, *others = rng.sample(floor_of(grid), rng.randint(3, 6))
        robots = [robot(first, stops=[rng.choice(others)], id="busy"), *map(robot, others)]
        problem = fleet(grid, *robots, following=False)
        can = brute_force(problem | {"objective": "makespan"}) is not None
        reply = advance({"problem": among_bystanders(problem), "steps": 120})
        assert (seed, bool(reply["paths"][0]["served"])) == (seed, can)
        assert (seed, stuck_in(reply)) == (seed, {} if can else {"busy": "blocked"})
        verdicts.add(can)
    assert verdicts == {True, False}


def test_a_dead_end_station_keeps_flowing_and_no_dwell_is_cut():
    grid = ["####.........."] * 8
    grid[3] = "." * 14
    sources = [[{"cell": cell(row, 13)} for row in range(8)], [{"cell": cell(3, 0), "dwell": 6}]]
    floor = {"grid": grid, "following": False, "robots": 20, "sources": sources}
    assert floors.endless(advance, floor, 1, 300, ms=20)["stops_served"] >= 20 + 2 * 10


def test_two_that_cannot_pass_are_blocked_by_each_other():
    reply = advance(call("no_way_past"))
    blocked = [(each["id"], each["reason"], each["by"]) for each in reply["stuck"]]
    assert blocked == [("a", "blocked", ["b"]), ("b", "blocked", ["a"])]


def test_a_closure_with_no_end_in_sight_blocks():
    closures = [{"cell": cell(0, 2), "last_step": 10**8}]
    problem = fleet(["...."], robot((0, 0), stops=[(0, 3)]), closures=closures)
    assert stuck_in(advance({"problem": problem, "steps": 5})) == {"0": "blocked"}


def test_a_goal_heading_needs_no_goal():
    assert advance(call("heading"))["robots"][0]["heading"] == "D"


@pytest.mark.parametrize("enlarge", [dict, among_bystanders])
def test_one_robot_leaves_a_closing_aisle_while_the_others_work(enlarge):
    body = call("closing_aisle")
    problem = enlarge(body["problem"])
    reply = advance(body | {"problem": problem})
    trace(Fleet(problem), [path["moves"] for path in reply["paths"]])
    assert [len(path["served"]) for path in reply["paths"][:4]] == [0, 1, 1, 1]


def test_faults_are_isolated_or_all_listed():
    reply = advance(call("bad_robots"))
    assert stuck_in(reply) == dict.fromkeys(
        ["closed_in", "walled", "twin_a", "twin_b", "broken"], "invalid"
    )
    assert [path["id"] for path in reply["paths"] if path["served"]] == ["walled", "well"]
    assert reply["robots"][1]["stops"] == [{"cell": cell(1, 3), "dwell": 0}]
    report = refusal(client_with().post("/v1/advance", json=call("bad_robots", on_fault="refuse")))
    pointers = [each["pointer"] for each in report["errors"]]
    assert pointers == ["/problem/robots/1/stops/1/cell", "/problem/robots/3/start"]


@pytest.mark.parametrize("enlarge", [dict, among_bystanders])
def test_nobody_is_pushed_into_a_one_way_aisle_that_is_walled(enlarge):
    grid = ["........", "#v##.#.#", "#v####.#", "########"]
    robots = [robot((0, 1), id="idle"), robot((0, 2), stops=[(0, 0), (0, 7)], id="busy")]
    problem = enlarge(fleet(grid, *robots))
    reply = advance({"problem": problem, "steps": 100})
    history = trace(Fleet(problem), [path["moves"] for path in reply["paths"]])
    assert not {states[0].cell for states in history} & {(1, 1), (2, 1)}


def test_a_long_robot_is_not_pushed_where_it_cannot_turn():
    grid = [".....#####", ".....#####", "..........", ".....#####", ".....#####"]
    long = robot((2, 2), shape=["X", "x"], heading="R", drive="forward")
    reply = advance({"problem": fleet(grid, long, robot((2, 0), (2, 2))), "steps": 30})
    onward = reply["robots"][0] | {"stops": [{"cell": cell(0, 2)}]}
    again = advance({"problem": fleet(grid, onward), "steps": 30})
    assert (len(again["paths"][0]["served"]), again["stuck"]) == (1, [])
