import random

import pytest

import lockstep
from lockstep.engine.runtime.table_cache import BETWEEN_CALLS
from tests.reference import fleets, shift
from tests.reference.fleet import Fleet, brute_force, trace
from tests.reference.replay import BrokenRule
from tests.support.contract import CURRENT, faults
from tests.support.maps import EXAMPLE, cell, fleet, robot, rooms
from tests.support.service import client_with, refusal
from tests.support.wild import wild

OPEN = ["." * 12] * 12


def post(problem, steps=5, time_limit_ms=20):
    body = {"problem": problem | {"time_limit_ms": time_limit_ms}, "steps": steps}
    return client_with().post("/v1/advance", json=body)


def advance(problem, steps=5, **options):
    """The reply, once the reference has found its moves legal and its robots where those lead."""
    reply = post(problem, steps, **options)
    assert reply.status_code == 200, reply.text
    history = trace(Fleet(problem), [path["moves"] for path in reply.json["paths"]])
    assert len(history) == steps + 1
    poses = [(tuple(each["start"].values()), each["heading"]) for each in reply.json["robots"]]
    assert poses == [state[:2] for state in history[-1]]
    return reply.json


def carried_on(problem, calls, **options):
    for _ in range(calls):
        reply = advance(problem, **options)
        problem = problem | {"robots": reply["robots"], "closures": reply["closures"]}
    return reply


def test_the_fleet_comes_back_as_the_moves_leave_it():
    worker = robot((0, 0), stops=[(0, 1), (0, 2, 9), (5, 5)], committed="RRWWWWW")
    closures = [
        {"cell": cell(9, 9), "first_step": first, "last_step": first + 3} for first in (1, 4, 8)
    ]
    reply = advance(fleet(OPEN, worker, closures=closures))
    (after,), (path,) = reply["robots"], reply["paths"]
    assert (path["moves"], path["served"], after["committed"]) == ("RRWWW", [1], "WW")
    assert after["stops"] == [{"cell": cell(0, 2), "dwell": 6}, {"cell": cell(5, 5), "dwell": 0}]
    assert [(each["first_step"], each["last_step"]) for each in reply["closures"]] == [
        (1, 2),
        (3, 6),
    ]
    assert not faults(CURRENT, "Advance", reply)


@pytest.mark.parametrize("keeps_memos", [True, False])
@pytest.mark.slow
def test_a_shift_serves_stops_and_starves_nobody(keeps_memos):
    def call(body):
        robots = [
            each | {"memo": each.get("memo") if keeps_memos else None}
            for each in body["problem"]["robots"]
        ]
        return advance(body["problem"] | {"robots": robots})

    worked = shift.shift(call, rooms(16), robots=20, seed=1, steps=300, stations=3)
    assert (worked["stops_served"] > 100, worked["longest_gap"] < 250) == (True, True), worked


def test_robots_that_cannot_get_on_are_stuck_and_stop_nobody():
    grid = ["....#.", "....##", "......"]
    robots = [
        robot((0, 1), stops=[(2, 5)], drive="fixed", id="broken"),
        robot((0, 5), (0, 0), id="walled in"),
        robot((2, 4), id="idle"),
        robot((0, 0), stops=[(2, 4), (0, 3)], drive="forward"),
    ]
    reply = carried_on(fleet(grid, *robots), calls=5, time_limit_ms=1_000)
    assert [(each["id"], each["reason"]) for each in reply["stuck"]] == [
        ("broken", "fixed"),
        ("walled in", "unreachable"),
    ]
    assert "stops" not in reply["robots"][3]


def test_a_new_wall_is_gone_round_and_goals_are_kept():
    robots = [
        robot((0, 0), (0, 11), drive="forward", goal_heading="L"),
        robot((5, 0), goal_zone="z", shape=["xx"]),
    ]
    problem = fleet(OPEN, *robots, zones=[{"id": "z", "cells": [cell(5, 9), cell(5, 11)]}])
    walled = [row[:7] + "#" + row[8:] for row in OPEN[:-1]] + OPEN[-1:]
    reply = carried_on(
        problem | {"robots": advance(problem)["robots"], "grid": walled},
        calls=10,
        time_limit_ms=1_000,
    )
    assert [(each["start"], each["heading"]) for each in reply["robots"]] == [
        (cell(0, 11), "L"),
        (cell(5, 9), "U"),
    ]


def test_any_memo_and_the_shortest_limit_give_legal_moves():
    rng = random.Random(1)
    for seed in range(25):
        problem = wild(seed) | {"closures": []}  # these could leave no legal moves
        for each in problem["robots"]:
            moves = "".join(rng.choices("UDLRWCA", k=rng.randrange(13)))
            each["memo"] = rng.choice(
                [f"{rng.randrange(10**4)}:{moves}"] * 3 + [moves, "é" * 9_999, "-1:R"]
            )
        advance(problem, rng.choice([1, 5, 23]), time_limit_ms=rng.choice([1, 20]))


@pytest.mark.parametrize("drive", ["slide", "free", "forward", "reversing"])
@pytest.mark.parametrize("bay", [1, 20, 39])
def test_a_robot_finds_its_bay_on_a_floor_that_is_all_aisle(drive, bay):
    zones = [{"id": "bay", "cells": [cell(0, col) for col in range(bay)]}]
    driver = robot((0, 39), drive=drive, goal_zone="bay")
    reply = carried_on(fleet(["." * 40], driver, zones=zones), 5, steps=10, time_limit_ms=100)
    assert reply["robots"][0]["start"]["col"] < bay


@pytest.mark.slow
def test_no_legal_moves_is_said_exactly_when_there_are_none():
    refused = 0
    for seed in range(300):
        problem = fleets.tiny(seed)
        if "closures" in problem or any("committed" in each for each in problem["robots"]):
            work = ("stops", "goal", "goal_zone", "goal_heading")
            idle = [
                {name: value for name, value in each.items() if name not in work}
                for each in problem["robots"]
            ]
            if brute_force(problem | {"robots": idle, "objective": "makespan"}) is None:
                report, refused = refusal(post(problem, 6)), refused + 1
                assert (report["code"], "robot" in report["detail"]) == ("no_legal_moves", True)
            else:
                advance(problem, 6)
    assert refused


def test_what_lies_past_the_last_step_forbids_nothing():
    doomed = fleet(
        ["."],
        robot((0, 0), committed="WWU"),
        closures=[{"cell": cell(0, 0), "first_step": 3, "last_step": 3}],
    )
    assert advance(doomed, 2)["paths"][0]["moves"] == "WW"
    with pytest.raises(BrokenRule):
        trace(Fleet(doomed), ["WWW"])


@pytest.mark.slow
def test_a_large_map_and_a_cache_that_overflows_still_lead_to_the_stops(monkeypatch):
    monkeypatch.setattr(BETWEEN_CALLS, "capacity", 1 << 17)
    robots = [robot((0, 2 * col), stops=[(50, 90 - col)], drive="forward") for col in range(12)]
    reply = carried_on(
        fleet(rooms(96), *(each for each in robots if each["stops"][0]["cell"]["col"] % 8 != 7)),
        calls=45,
        time_limit_ms=50,
    )
    assert not any("stops" in each for each in reply["robots"])


def test_the_library_advances_with_dependencies():
    robots = [lockstep.Robot(name, (0, col), (0, col + 3)) for col, name in enumerate("ab")]
    problem = lockstep.fleet_problem(["....."], robots, following=False)
    moved = lockstep.advance(problem, 4, include_dependencies=True)
    assert [path.moves for path in moved.paths] == ["WRRR", "RRRW"]
    assert moved.paths[0].dependencies[0] == lockstep.Dependency(2, "b", 1)


@pytest.mark.parametrize(
    ("problem", "steps", "pointer"),
    [
        (EXAMPLE, 5, "/problem/mode"),
        (fleet(OPEN, robot((0, 0))), 1_001, "/steps"),
        (fleet(OPEN, robot((0, 99))), 5, "/problem/robots/0/start"),
    ],
)
def test_a_wrong_call_is_refused_at_its_place(problem, steps, pointer):
    assert refusal(post(problem, steps))["errors"][0]["pointer"] == pointer


def test_a_memo_of_version_1_is_followed():
    """Of the many shortest ways, it keeps to the one that it had."""
    for moves in ("RDRDRDRD", "DDRRRRDD"):
        driver = robot((0, 0), stops=[(4, 4)], memo=f"7:{moves}")
        assert advance(fleet(OPEN, driver))["paths"][0]["moves"] == moves[:5]


@pytest.mark.parametrize(
    ("robots", "words"),
    [
        ([robot((0, 0), shape=["x" * 32])] * 489, "the robots have an area of 500,736"),
        ([robot((0, 0), shape=["x" * 32], committed="W" * 2_000)], "the committed moves have"),
        ([robot((0, 0), shape=["x" * 32, "x" * n]) for n in range(33)], "the different shapes"),
        (
            [
                robot((0, 0), shape=[f"x{n:09b}".replace("0", ".").replace("1", "x")])
                for n in range(257)
            ],
            "257 different shapes",
        ),
    ],
)
def test_what_could_not_be_done_in_time_is_refused(robots, words):
    report = refusal(post(fleet(OPEN, *robots)))
    assert (report["code"], words in report["detail"]) == ("over_limit", True)
