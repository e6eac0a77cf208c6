"""A request that a release accepted gets a reply that is valid against that release."""

import hashlib
import json

import pytest

from tests.support.contract import CURRENT, RELEASED, faults
from tests.support.maps import EXAMPLE, body, crowd, endless, ghosts, random_trips, rooms
from tests.support.service import solve

JAM = crowd(rooms(32), random_trips(rooms(32), 500), time_limit_ms=1_000)
PROBLEMS = [
    EXAMPLE,
    EXAMPLE | {"include_cells": True, "algorithm": "bidirectional"},
    ghosts("aB.Ab"),
    endless(time_limit_ms=5),
    JAM,
    body("DD.Q", include_cells=True),
    body("DOQ"),
]
EXCHANGES = [
    *(("solve", problem, "Solution") for problem in PROBLEMS),
    ("solve", ghosts("a"), "ErrorReport"),
    ("batch", {"problems": [EXAMPLE, body("DQ"), ghosts("a")]}, "BatchResults"),
    ("verify", {"problem": ghosts("aA"), "paths": [{"id": "a", "moves": "R"}]}, "Verdict"),
    ("verify", {"problem": ghosts("aA"), "paths": [{"id": "a", "moves": "L"}]}, "Verdict"),
    ("verify", {"problem": body("DQ"), "paths": [{"id": "body", "moves": "R"}]}, "Verdict"),
    ("convert", {"map": "3 1 1\na A\n"}, "Problems"),
    ("convert", {"map": "1 2\nDQ\n"}, "Problems"),
]


@pytest.mark.parametrize(("route", "sent", "schema"), EXCHANGES)
def test_replies_fit_every_contract(client, route, sent, schema):
    reply = client.post(f"/v1/{route}", json=sent).json
    assert [fault for each in (CURRENT, *RELEASED) for fault in faults(each, schema, reply)] == []


def test_the_releases_are_frozen():
    assert {file.stem: hashlib.sha256(file.read_bytes()).hexdigest() for file in RELEASED} == {
        "0.1.0": "d9fddf4413843a87f2fdf3371ea00c41db6dbdf78129a3d59f0c4470732591eb",
        "0.2.0": "b721fb0488080fbbec059b969f6044eb9c7310bd4cb7c558dd1aafdddbb01ea3",
    }


def test_the_first_release_closed_its_replies_and_later_ones_do_not():
    grown = solve(EXAMPLE) | {"new_field": 1}
    assert faults(RELEASED[0], "Solution", grown)
    assert not faults(CURRENT, "Solution", grown)
    assert faults(CURRENT, "Problem", EXAMPLE | {"new_field": 1})


def test_the_version_is_not_a_released_one():
    version = json.loads(CURRENT.read_text())["info"]["version"]
    assert version not in [file.stem for file in RELEASED]


@pytest.mark.parametrize(
    ("start", "fits"), [(None, True), ({"row": 0, "col": 0}, True), ({}, False)]
)
def test_an_optional_object_may_be_null(start, fits):
    assert (not faults(CURRENT, "GivenPath", {"id": "a", "moves": "", "start": start})) == fits
