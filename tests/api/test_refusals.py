import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support.maps import EXAMPLE, body, cell, crowd, ghosts
from tests.support.service import client_with, refusal

A, B, C = (0, 0), (0, 1), (0, 2)
TWINS = [{"id": "x", "start": cell(0, n), "goal": cell(0, n)} for n in range(2)]


def post_bytes(client, data):
    return client.post("/v1/solve", data=data, content_type="application/json")


@pytest.mark.parametrize(
    ("problem", "pointer", "words"),
    [
        (ghosts("aA", "."), "/grid/1", "row 1 has 1 cell, but row 0 has 2"),
        (ghosts("aA", ".é"), "/grid/1", "unknown character 'é' at row 1, col 1"),
        (body("DQa"), "/grid/0", "unknown character 'a'"),
        (ghosts("aA", "a."), "/grid/1", "the letter a at row 1, col 0 is used twice"),
        (ghosts("aAb"), "/grid/0", "agent b has no goal: add a B to the grid"),
        (ghosts("aAB"), "/grid/0", "agent b has no start"),
        (ghosts(), "/grid", "empty"),
        (ghosts(""), "/grid", "empty"),
        (ghosts(".."), "/agents", "no agent"),
        (crowd([".."], []), "/agents", "no agent"),
        (crowd(["aA"], [(A, B)]), "/agents", "use one way"),
        (crowd(["..."], [(A, B), (A, C)]), "/agents/1/start", "agents 0 and 1 share a start"),
        (crowd(["..."], [(A, C), (B, C)]), "/agents/1/goal", "agents 0 and 1 share a goal"),
        (ghosts("..", agents=TWINS), "/agents/1/id", "two agents have the id x"),
        (crowd([".#"], [(A, B)]), "/agents/0/goal", "on a wall"),
        (crowd([".."], [(C, B)]), "/agents/0/start", "off the map"),
        (crowd([".."], [((-1, 0), B)]), "/agents/0/start/row", "must be from 0"),
        (crowd([".."], [((0, 1.9), B)]), "/agents/0/start/col", "whole number"),
        (crowd([".."], [((True, 1), B)]), "/agents/0/start/row", "whole number"),
        (
            ghosts("..", agents=[{"start": [0, 0], "goal": cell(*B)}]),
            "/agents/0/start",
            "an object",
        ),
        (body(".Q"), "/body", "no body"),
        (body("D."), "/targets", "no target"),
        (body("dQ", body=[cell(*A)]), "/body", "use one way"),
        (body("DO", targets=[cell(*B)]), "/targets/0", "on a wall"),
        (body("DQ", agents=[]), "/agents", "for ghost mode"),
        (body("DQ", algorithm="bidirectional"), "/algorithm", "for ghost mode"),
        (ghosts("aA", targets=[]), "/targets", "for body mode"),
        (ghosts("aA", include_cells="no"), "/include_cells", "true or false"),
        (ghosts("aA", time_limit_ms=0), "/time_limit_ms", "from 1"),
        (ghosts("aA", time_limit_ms=60_001), "/time_limit_ms", "above the cap"),
        (ghosts("aA", time_limit=5), "/time_limit", "did you mean time_limit_ms?"),
        (ghosts("aA", **{"a/b~": None}), "/a~1b~0", "unknown field"),
        (ghosts("aA", _schema=1), "/_schema", "unknown field"),
        ({"mode": "ghost", "grid": "aA"}, "/grid", "must be a list"),
        ({"mode": None, "grid": ["aA"]}, "/mode", "mode is missing"),
        ([], "", "must be an object"),
    ],
)
def test_a_wrong_problem_is_refused_with_its_place_and_cause(client, problem, pointer, words):
    report = refusal(client.post("/v1/solve", json=problem))
    assert report["errors"][0]["pointer"] == pointer
    assert words in report["detail"]


@pytest.mark.parametrize(
    "data",
    [
        b"",
        b'{"mode": ',
        b"\xff\x80{}",
        b'{"time_limit_ms": NaN}',
        b'{"mode": "\\ud800"}',
        b'{"mode": "body", "mode": "ghost", "grid": ["aA"]}',
        b'{"mode": 1, "mode": "\\u003a"}',
        b'{"time_limit_ms": %s}' % (b"9" * 5000),
        b"[" * 500 + b"]" * 500,
        b"[" * 100_000,
    ],
    ids=lambda data: repr(data[:30]),
)
def test_broken_json_is_a_400(client, data):
    assert refusal(post_bytes(client, data), 400)["code"] == "invalid_json"


@pytest.mark.parametrize("number", ["NaN", "Infinity", "-Infinity", "1e999"])
@pytest.mark.parametrize(
    "route",
    ["solve", "solve/stream", "batch", "advance", "dispatch", "verify", "convert", "render"],
)
def test_a_number_that_is_not_finite_gets_one_error_on_every_route(client, route, number):
    data = f'{{"radius": {number}}}'
    error = refusal(client.post(f"/v1/{route}", data=data, content_type="application/json"), 400)
    assert error["code"] == "invalid_json"
    assert f'"radius": {number}' in error["detail"]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_byte_order_mark_is_no_fault(client, encoding):
    assert post_bytes(client, json.dumps(EXAMPLE).encode(encoding)).json["steps"] == 7


@pytest.mark.parametrize("content_type", [None, "text/plain"])
def test_a_wrong_content_type_is_a_415(client, content_type):
    reply = client.post("/v1/solve", data=json.dumps(EXAMPLE), content_type=content_type)
    assert "application/json" in refusal(reply, 415)["detail"]


def test_wrong_routes_and_methods_get_the_same_form(client):
    assert refusal(client.get("/v2/solve"), 404)["code"] == "not_found"
    assert refusal(client.post("/v1/judge/chess"), 404)["code"] == "not_found"
    assert refusal(client.get("/v1/solve"), 405)["code"] == "method_not_allowed"
    assert "POST" in client.get("/v1/solve").headers["Allow"]


def test_sizes_are_checked_before_items(client):
    report = refusal(client.post("/v1/solve", json=ghosts("..", agents=[{}] * 300_000)))
    assert (report["code"], len(report["errors"])) == ("over_limit", 1)


def test_many_faults_give_a_short_report(client):
    for problem in (body("DQ", targets=[{}] * 300_000), dict.fromkeys(map(str, range(300_000)))):
        assert len(refusal(client.post("/v1/solve", json=problem))["errors"]) == 20


def test_limits_follow_the_settings():
    client = client_with(max_cells=4, max_agents=1, max_request_mb=1, max_time_ms=500)
    assert client.post("/v1/solve", json=ghosts("a.", ".A")).json["steps"] == 2
    for problem in (ghosts("a...A"), ghosts("aAbB"), ghosts("aA", time_limit_ms=501)):
        assert refusal(client.post("/v1/solve", json=problem))["code"] == "over_limit"
    assert refusal(post_bytes(client, b" " * (2**20 + 1)), 413)["code"] == "request_too_large"
    assert (
        "objects and lists" in refusal(post_bytes(client, b"[%s[]]" % (b"[]," * 99_999)))["detail"]
    )


KEYS = st.sampled_from(["id", "start", "goal", "row", "col", "_schema"]) | st.text(max_size=3)
JUNK = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=4),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(KEYS, inner, max_size=3),
)
FIELDS = [
    "mode",
    "grid",
    "agents",
    "body",
    "targets",
    "algorithm",
    "time_limit_ms",
    "include_cells",
]


@settings(max_examples=400)
@given(st.sampled_from([ghosts(".."), body(".Q")]), st.sampled_from(FIELDS), JUNK)
def test_junk_in_any_field_is_never_a_500(client, problem, field, junk):
    assert post_bytes(client, json.dumps(problem | {field: junk})).status_code in (200, 400, 422)
