"""A request that the release accepted gets a reply that is valid against that release."""

import hashlib
import json

import pytest

from tests.support.contract import CURRENT, RELEASED, faults
from tests.support.maps import EXAMPLE, body, crowd, endless, ghosts, random_trips, rooms
from tests.support.service import solve
from tests.support.sites import SIDING, vehicle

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
    ("dispatch", {"layout": SIDING, "robots": [vehicle("tug", "dock", "press")]}, "Dispatch"),
    ("convert", {"map": "3 1 1\na A\n"}, "Problems"),
    ("convert", {"map": "1 2\nDQ\n"}, "Problems"),
]


@pytest.mark.parametrize(("route", "sent", "schema"), EXCHANGES)
def test_replies_fit_every_contract(client, route, sent, schema):
    reply = client.post(f"/v1/{route}", json=sent).json
    assert [fault for each in (CURRENT, RELEASED) for fault in faults(each, schema, reply)] == []


def test_the_release_is_frozen():
    digest = hashlib.sha256(RELEASED.read_bytes()).hexdigest()
    assert digest == "e6b2916f19758ac9adda50431d4efedcd014c726ee357d140dbd66fc56e0654e"


def test_replies_may_gain_fields_and_requests_may_not():
    grown = solve(EXAMPLE) | {"new_field": 1}
    assert not faults(CURRENT, "Solution", grown)
    assert faults(CURRENT, "Problem", EXAMPLE | {"new_field": 1})


def test_the_version_is_not_a_released_one():
    version = json.loads(CURRENT.read_text())["info"]["version"]
    assert version != RELEASED.stem


@pytest.mark.parametrize(
    ("start", "fits"), [(None, True), ({"row": 0, "col": 0}, True), ({}, False)]
)
def test_an_optional_object_may_be_null(start, fits):
    assert (not faults(CURRENT, "GivenPath", {"id": "a", "moves": "", "start": start})) == fits
