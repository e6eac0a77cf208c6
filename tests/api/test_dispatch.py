import copy
import threading

import pytest

import lockstep
from lockstep.engine.dispatch import site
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
        ("/lookahead", -1, ""),
        ("/robots", [{}] * 5001, ""),
    ],
)
def test_a_fault_is_refused_with_its_pointer(client, pointer, value, suffix):
    error = refusal(client.post("/v1/dispatch", json=changed(pointer, value)))
    assert error["errors"][0]["pointer"] == pointer + suffix


def test_while_a_layout_is_being_prepared_replies_release_nothing(client, monkeypatch):
    body = {"layout": layout("ab", a=(0, 0), b=(1.234, 0)), "robots": [vehicle("tug", "a", "b")]}
    prepare, may_go_on = site._prepare, threading.Event()
    monkeypatch.setattr(site, "_prepare", lambda *all: may_go_on.wait() and prepare(*all))
    assert releases(client, body) == [[]]
    may_go_on.set()
    wait_until(lambda: releases(client, body) == [["b"]], 120)


def test_an_unsafe_release_is_never_sent(client, monkeypatch):
    plan = dispatching.Dispatcher.dispatch

    def reckless(self):
        outcome = plan(self)
        outcome.robots[0] = outcome.robots[0]._replace(released=["cross", "press"])
        return outcome

    body = CALL | {"robots": [*CALL["robots"], vehicle("idle", "press")]}
    lockstep.dispatch(**body)
    monkeypatch.setattr(dispatching.Dispatcher, "dispatch", reckless)
    assert refusal(client.post("/v1/dispatch", json=body), 500)["code"] == "internal_error"


def test_stuck_robots_are_counted():
    client = client_with(max_batch=77)
    lockstep.dispatch(**CALL)
    client.post("/v1/dispatch", json=changed("/robots/0/halted", True))
    line = 'lockstep_stuck_robots_total{reason="halted",route="/v1/dispatch"} 1.0'
    assert line in client.get("/metrics").text
