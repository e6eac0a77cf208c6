import copy
import threading

import pytest

import lockstep
from lockstep.engine.space.site import keeping
from lockstep.engine.space.site.regions import Regions
from lockstep.solving import dispatching
from tests.support.server import wait_until
from tests.support.service import client_with, refusal
from tests.support.sites import SIDING, layout, vehicle

CALL = {"layout": SIDING, "robots": [vehicle("tug", "dock", "press")]}


def changed(pointer, value):
    body = place = copy.deepcopy(CALL)
    *path, last = [int(step) if step.isdigit() else step for step in pointer.split("/")[1:]]
    for step in path:
        place = place[step]
    place[last] = value
    return body


def releases(client, body):
    return [each["released"] for each in client.post("/v1/dispatch", json=body).json["robots"]]


@pytest.mark.parametrize(
    ("pointer", "value", "suffix"),
    [
        ("/layout/edges/1/end", "nowhere", ""),
        ("/layout/edges/0/max_speed", 0, ""),
        ("/layout/nodes/1/id", "dock", ""),
        ("/layout/nodes/1/x", 1e300, ""),
        ("/layout/zones", [{"id": "z", "nodes": ["nowhere"]}], "/0/nodes/0"),
        ("/layout/grid", ["."], ""),
        ("/robots/0/at", "nowhere", ""),
        ("/robots/0/released", ["nowhere"], "/0"),
        ("/robots/0/radius", -1, ""),
        ("/robots/0/speed", 0, ""),
        ("/robots/0/avoid", ["nowhere"], "/0"),
        ("/robots/0/stops/0", {"dwell": 1}, ""),
        ("/closed_nodes", ["nowhere"], "/0"),
        ("/closed_edges", [{"start": "dock", "end": "nowhere"}], "/0/end"),
        ("/orders", [{"id": "o", "stops": []}], "/0/stops"),
        ("/obstacles", [{"id": "o", "x": 0, "y": 0, "radius": 1, "level": "2"}], "/0/level"),
        ("/lookahead", -1, ""),
        ("/robots", [{}] * 5001, ""),
    ],
)
def test_a_fault_is_refused_with_its_pointer(client, pointer, value, suffix):
    error = refusal(client.post("/v1/dispatch", json=changed(pointer, value)))
    assert error["errors"][0]["pointer"] == pointer + suffix


def test_while_a_layout_is_being_prepared_replies_say_so_and_other_layouts_go_on(
    client, monkeypatch
):
    slow, quick = (
        {"layout": layout("ab", a=(0, 0), b=(x, 0)), "robots": [vehicle("tug", "a", "b")]}
        for x in (1.234, 2.345)
    )
    build, may_go_on = keeping.site_of, threading.Event()

    def held_up(site, *more):
        return (site.nodes[1].x > 2 or may_go_on.wait()) and build(site, *more)

    monkeypatch.setattr(keeping, "site_of", held_up)
    reply = client.post("/v1/dispatch", json=slow).json
    assert (reply["robots"][0]["released"], reply["routes"][0]["waiting"]) == ([], "time")
    wait_until(lambda: releases(client, quick) == [["b"]], 120)
    may_go_on.set()
    wait_until(lambda: releases(client, slow) == [["b"]], 120)


def test_an_unsafe_release_is_never_sent(client, monkeypatch):
    plan = dispatching.plan_call

    def reckless(*arguments):
        outcome = plan(*arguments)
        outcome.robots[0] = outcome.robots[0]._replace(released=["cross", "press"])
        return outcome

    body = CALL | {"robots": [*CALL["robots"], vehicle("idle", "press")]}
    lockstep.dispatch(**body)
    monkeypatch.setattr(dispatching, "plan_call", reckless)
    assert refusal(client.post("/v1/dispatch", json=body), 500)["code"] == "internal_error"


def test_a_false_unreachable_is_never_sent(monkeypatch):
    def none_served(*_):
        yield 0
        return 0

    monkeypatch.setattr(Regions, "count_served", none_served)
    reply = lockstep.dispatch(**CALL, orders=[{"id": "o", "stops": [{"node": "bay"}]}])
    assert [each.reason for each in (*reply.stuck, *reply.stuck_orders)] == ["blocked", "no_robot"]


def test_stuck_robots_are_counted():
    client = client_with(max_batch=77)
    lockstep.dispatch(**CALL)
    client.post("/v1/dispatch", json=changed("/robots/0/halted", True))
    line = 'lockstep_stuck_robots_total{reason="halted",route="/v1/dispatch"} 1.0'
    assert line in client.get("/metrics").text


def test_a_layout_is_known_by_its_hash_once_it_has_been_sent():
    client = client_with()
    robots = [vehicle("tug", "dock", "press")]
    first = client.post("/v1/dispatch", json={"layout": SIDING, "robots": robots}).json
    again = client.post(
        "/v1/dispatch", json={"layout_hash": first["layout_hash"], "robots": robots}
    )
    assert again.json["robots"][0]["released"] == first["robots"][0]["released"] != []
    unknown = client.post("/v1/dispatch", json={"layout_hash": "0" * 64, "robots": robots})
    assert (unknown.status_code, unknown.json["code"]) == (409, "unknown_layout")


@pytest.mark.parametrize(
    ("robot", "more", "pointer"),
    [
        (
            {"battery": {"level": 1.2, "runtime": 9, "charge_time": 9}},
            {},
            "/robots/0/battery/level",
        ),
        ({"permits": ["gate"]}, {}, "/robots/0/permits"),
        ({"footprint": [{"x": 0, "y": 0}] * 2}, {}, "/robots/0/footprint"),
        ({"footprint": [{"x": 0, "y": 0}] * 65}, {}, "/robots/0/footprint"),
        ({}, {"orders": [{"id": "o", "stops": [{"node": "bay"}], "due": 5}]}, "/orders/0/due"),
    ],
)
def test_a_bad_field_of_a_shift_is_named(client, robot, more, pointer):
    request = {"layout": SIDING, "robots": [vehicle("tug", "dock", **robot)]} | more
    reply = client.post("/v1/dispatch", json=request)
    assert reply.status_code == 422
    assert reply.json["errors"][0]["pointer"].startswith(pointer)


def test_a_survey_names_the_type_that_cannot_get_about(client):
    edges = [each | {"types": ["small"]} for each in SIDING["edges"]]
    site = SIDING | {"edges": [*edges, {"start": "dock", "end": "bay", "types": ["crane"]}]}
    vehicles = [{"type": "small", "count": 2}, {"type": "crane", "count": 0}]
    survey = client.post("/v1/survey", json={"layout": site, "vehicles": vehicles}).json
    assert [len(each["stops"]) for each in survey["stations"]] == [4, 0]
    assert survey["warnings"][0].startswith("for crane, no two nodes")
