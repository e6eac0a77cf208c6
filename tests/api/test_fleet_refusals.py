import pytest

from tests.support.maps import EXAMPLE, cell, fleet, robot
from tests.support.service import client_with, refusal, solve

GRID = ["....", ".#..", "...."]
ZONE = {"id": "z", "cells": [cell(0, 3)]}


def with_second(*arguments, **fields):
    return fleet(GRID, robot((0, 0), (2, 2)), robot(*arguments, **fields))


@pytest.mark.parametrize(
    ("problem", "pointer", "words"),
    [
        (with_second((1, 1)), "/robots/1/start", "robot 1 starts on a wall"),
        (
            with_second((0, 3), shape=["xx"]),
            "/robots/1/start",
            "a cell of robot 1 starts off the map",
        ),
        (with_second((0, 1), shape=["xX"]), "/robots/1/start", "robots 0 and 1 both start"),
        (with_second((0, 1), (2, 2)), "/robots/1/goal", "share a goal"),
        (
            with_second((0, 1), stops=[(0, 2), (1, 1)]),
            "/robots/1/stops/1/cell",
            "the 2nd stop of robot 1",
        ),
        (with_second((0, 1), stops=[(0, 2, -1)]), "/robots/1/stops/0/dwell", "from 0"),
        (with_second((0, 1), stops=[(0, 2, 10**8)]), "/robots/1/stops/0/dwell", "limit"),
        (with_second((0, 1), stops=[(0, 2)] * 1_001), "/robots/1/stops", "limit"),
        (with_second((0, 1), goal_zone="z"), "/robots/1/goal_zone", "not in zones"),
        (
            with_second((0, 1), (0, 2), goal_zone="z") | {"zones": [ZONE]},
            "/robots/1/goal_zone",
            "give one",
        ),
        (with_second((0, 1), shape=[".."]), "/robots/1/shape", "no cell"),
        (with_second((0, 1), shape=["XX"]), "/robots/1/shape", "two pivots"),
        (with_second((0, 1), shape=["x" * 33]), "/robots/1/shape", "limit"),
        (with_second((0, 1), committed="RQ"), "/robots/1/committed", "move 2 of robot 1 is 'Q'"),
        (with_second((0, 1), heading=["U"]), "/robots/1/heading", "must be text"),
        (with_second((0, 1), id="0"), "/robots/1/id", "two robots"),
        (with_second((0, 1), speed=2), "/robots/1/speed", "unknown field"),
        (
            with_second((0, 1)) | {"zones": [ZONE | {"cells": [cell(1, 1)]}]},
            "/zones/0/cells/0",
            "on a wall",
        ),
        (
            with_second((0, 1)) | {"closures": [{"cell": cell(9, 9), "last_step": 1}]},
            "/closures/0/cell",
            "off the map",
        ),
        (
            with_second((0, 1)) | {"include_dependencies": True},
            "/include_dependencies",
            "following: false",
        ),
        (with_second((0, 1)) | {"algorithm": "bfs"}, "/algorithm", "use auto"),
        (fleet(GRID), "/robots", "no robot"),
        (fleet(["a."], robot((0, 1))), "/grid/0", "one-way"),
        (EXAMPLE | {"following": False}, "/following", "for fleet mode"),
    ],
)
def test_a_wrong_fleet_is_refused_at_its_place(client, problem, pointer, words):
    (fault,) = refusal(client.post("/v1/solve", json=problem))["errors"]
    assert (fault["pointer"], words in fault["detail"]) == (pointer, True), fault


def test_whatever_changes_the_answer_changes_the_key_and_ids_do_not(tmp_path):
    client, base = (
        client_with(cache_url=f"sqlite:///{tmp_path}/cache"),
        with_second((0, 1), stops=[(0, 3)]),
    )
    others = [
        with_second((0, 1), stops=[(0, 3, 1)]),
        with_second((0, 1), stops=[(0, 3)], drive="forward"),
        with_second((0, 1), stops=[(0, 3)], committed="W"),
        base | {"grid": ["..<.", *GRID[1:]]},
        base | {"following": False},
        base | {"following": False, "include_dependencies": True},
        base | {"closures": [{"cell": cell(0, 2), "last_step": 1}]},
    ]
    assert not any(solve(problem, client)["cached"] for problem in (base, *others))
    again = solve(with_second((0, 1), stops=[(0, 3)], id="renamed", shape=[".X"]), client)
    assert (again["cached"], again["paths"][1]["id"], again["paths"][1]["served"]) == (
        True,
        "renamed",
        [2],
    )
