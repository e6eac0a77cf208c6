"""The requests in tests/cases/dispatch, each run to its end with late robots."""

import json
import random

import pytest

from tests.reference import large
from tests.reference.errands import finish
from tests.support.calls import dispatch
from tests.support.server import ROOT
from tests.support.sites import layout, stuck_in, vehicle
from tests.support.small_sites import check_no_silence, drive, has_work


def case(name):
    return json.loads((ROOT / f"tests/cases/dispatch/{name}.json").read_text())


def run(name):
    """How it ended, with the last reply."""
    replies = []

    def call(body):
        replies.append(dispatch(body))
        check_no_silence(replies[-1])
        return replies[-1]

    return finish(call, case(name)) | {"reply": replies[-1]}


@pytest.mark.parametrize(
    "name", ["crash_star", "crash_open_floor", "third_door", "seven_radii", "overlap"]
)
def test_the_stops_are_served(name):
    assert run(name)["left"] == []


@pytest.mark.parametrize(
    ("name", "reason", "words"),
    [
        ("later_edge", "blocked", "by robot parked"),
        ("grid_slit", "unreachable", "no open way"),
        ("avoid_inside", "unreachable", "zone room, which it must avoid"),
        ("stop_on_pass_through", "unreachable", "no release may end at node n2"),
    ],
)
def test_the_robot_stays_and_is_told_why(name, reason, words):
    end = run(name)
    (stuck,) = end["reply"]["stuck"]
    assert (stuck["reason"], end["at"][stuck["id"]]) == (reason, case(name)["robots"][0]["at"])
    assert words in stuck["detail"]


@pytest.mark.parametrize(
    ("name", "left"),
    [
        ("order_closed_after_pick", ["far"]),
        ("order_second_stop_closed", ["far"]),
        ("order_avoid_silent", ["far"]),
        ("order_avoid_starves", ["far0", "far1", "far2"]),
    ],
)
def test_an_order_that_cannot_be_done_is_reported_and_starves_no_other(name, left):
    end = run(name)
    assert end["left"] == end["stuck_orders"] == left


def test_an_order_that_is_blocked_starves_no_other():
    end = run("order_two_in_line")
    assert (end["left"], end["stuck"]) == (["x"], {"r": "blocked"})


@pytest.mark.parametrize(
    ("name", "most_seconds"),
    [
        ("one_way_ring", 120),
        ("one_way_idle", 120),
        ("one_way_late", 120),
        ("zone_by_crow", 9),
        ("zone_slow_lane", 9),
        ("zone_row", 74),
        ("far_keeps_order", 9),
    ],
)
def test_no_jam_and_no_waste(name, most_seconds):
    end = run(name)
    assert end["left"] == []
    assert end["seconds"] <= most_seconds


@pytest.mark.slow
def test_only_the_robots_that_have_no_way_out_are_blocked():
    """A search of all 190,032 states finds that r1 and r2 can never pass the others."""
    end = run("six_blocked")
    assert (end["left"], end["stuck"]) == (["r1", "r2"], {"r1": "blocked", "r2": "blocked"})


def test_an_idle_robot_is_not_left_in_the_lift():
    assert run("idle_in_lift")["at"]["idle"] == "bay"


def test_a_robot_does_not_wait_long_for_one_that_is_far_away():
    routes = dispatch(case("needless_wait"))["routes"]
    assert next(route for route in routes if route["id"] == "A6")["seconds"][0] < 15


def test_an_urgent_order_goes_to_the_robot_that_stands_on_it():
    robots = dispatch(case("priority_passed_over"))["robots"]
    assert next(robot for robot in robots if robot["id"] == "A6")["stops"][0]["order"] == "o48"


@pytest.mark.slow
def test_orders_are_given_at_the_default_limit_however_many_are_open():
    request = large.many_orders(random.Random(1))
    for _ in range(6):
        reply = dispatch(request)
        robots = [
            each | {"at": [each["at"], *each["released"]][-1], "released": []}
            for each in reply["robots"]
        ]
        request |= {"robots": robots, "orders": reply["orders"]}
    assert len(reply["orders"]) <= 10_000 - 3


def test_fine_curves_are_served():
    assert dispatch(large.fine_curves(None))["robots"][0]["released"]


LINE = layout("abcd", "bec", a=(0, 0), b=(3, 0), c=(9, 0), d=(12, 0), e=(6, 4))
BOX = {"id": "box", "x": 6, "y": 0.5, "radius": 0.3}


def test_an_obstacle_is_gone_round_or_else_named():
    request = {"layout": LINE, "robots": [vehicle("tug", "a", "d")], "obstacles": [BOX]}
    assert dispatch(request)["routes"][0]["nodes"] == list("becd")
    assert stuck_in(dispatch(request | {"closed_nodes": ["e"]})) == {"tug": ("blocked", "box")}


def test_a_robot_whose_release_touches_an_obstacle_is_obstructed_and_gets_no_more():
    robots = [vehicle("tug", "a", "d", released=["b", "c"])]
    reply = dispatch({"layout": LINE, "robots": robots, "obstacles": [BOX], "lookahead": 99})
    assert stuck_in(reply) == {"tug": ("obstructed", "box")}
    assert reply["robots"][0]["released"] == ["b", "c"]


@pytest.mark.parametrize("near", [{"obstacles": [BOX | {"x": -0.5, "y": 0}]}, {"halted": True}, {}])
def test_a_robot_that_stands_too_near_drives_away(near):
    site = layout("abc", a=(0, 0), b=(0.1, 0), c=(5, 0), z=(-0.5, 0))
    other = [] if "obstacles" in near else [vehicle("other", "z", **near)]
    request = {"layout": site, "robots": [vehicle("tug", "a", "c"), *other]}
    assert not has_work(drive(dispatch, request | {"obstacles": near.get("obstacles", [])}))


def test_robots_that_stand_too_near_and_cannot_part_are_blocked():
    site = layout("ac", a=(0, 0), c=(5, 0), z=(0.5, 0.3))
    reply = drive(
        dispatch, {"layout": site, "robots": [vehicle("tug", "a", "c"), vehicle("z", "z")]}
    )
    assert stuck_in(reply) == {"tug": ("blocked", "z")}


def test_a_ramp_covers_its_course_and_a_lift_only_its_ends():
    up, down = {"level": "1"}, {"level": "0"}
    site = layout("ab", a=(0, 0, down), b=(30, 0, up), beside=(25, 0.5, down))
    robots = [vehicle("tug", "a", "b"), vehicle("parked", "beside")]
    assert stuck_in(dispatch({"layout": site, "robots": robots})) == {"tug": ("blocked", "parked")}
    site["edges"][0]["seconds"] = 9
    assert dispatch({"layout": site, "robots": robots})["robots"][0]["released"] == ["b"]


def test_a_robot_that_waits_says_for_whom():
    robots = [vehicle("ahead", "b", "d", released=["c"]), vehicle("tug", "a", "c")]
    route = dispatch({"layout": LINE, "robots": robots})["routes"][1]
    assert (route["waiting"], route["waits_for"]) == ("robot", ["ahead"])
