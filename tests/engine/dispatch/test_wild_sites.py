"""Fuzzing, with the kernels' bounds checks on. The reference rules check every reply."""

import random
from itertools import pairwise

import pytest

from tests.reference.layout import Layout
from tests.support.calls import dispatch
from tests.support.effort import cases
from tests.support.sites import stuck_in, vehicle
from tests.support.small_sites import drive, has_work
from tests.support.wild_sites import can_reach, hub, wild_site

SITES = cases(40, 1_000)


def reasons_on(seed):
    request = wild_site(seed) | {"time_limit_ms": 10}
    layout = Layout(request["layout"])
    reasons = set()

    def checked(body):
        reply = dispatch(body)
        stuck = stuck_in(reply)
        for robot, route in zip(reply["robots"], reply["routes"], strict=True):
            reason = stuck.get(robot["id"], [route.get("waiting")])[0]
            is_working = (
                robot["stops"]
                and robot["stops"][0].get("node") == [robot["at"], *robot["released"]][-1]
            )
            if reason == "unreachable":
                assert not can_reach(layout, body, robot), seed
            elif robot["stops"] and not (is_working or robot["released"] or reason == "time"):
                assert can_reach(layout, body, robot), seed
            reasons.add(reason)
        return reply

    drive(checked, request, rng=random.Random(seed))
    return reasons


@pytest.mark.slow
@pytest.mark.parametrize("first", range(0, SITES, 40))
def test_no_release_is_unsafe_and_unreachable_is_said_exactly_where_it_is_true(first):
    reasons = set().union(*map(reasons_on, range(first, first + 40)))
    assert reasons >= {None, "robot", "unreachable", "blocked"}
    assert "invalid" not in reasons


@pytest.mark.parametrize("turn_speed", [None, 90])
@pytest.mark.parametrize("spokes", [3, cases(300, 700)])
def test_a_hub_that_many_edges_lead_into(spokes, turn_speed):
    robots = [
        vehicle(at, at, "hub", str(spokes - 1 - int(at)), turn_speed=turn_speed, speed=50, radius=0)
        for at in "01"
    ]
    robots = [{name: value for name, value in each.items() if value is not None} for each in robots]
    assert not has_work(
        drive(dispatch, {"layout": hub(spokes), "robots": robots, "lookahead": 1e4})
    )


def doorway(length):
    nodes = [
        {"id": str(n), "x": n, "y": 0, "pass_through": 0 < n < length} for n in range(length + 1)
    ]
    edges = [{"start": a["id"], "end": b["id"], "two_way": True} for a, b in pairwise(nodes)]
    return {"nodes": nodes, "edges": edges}


def test_the_longest_doorway_is_released_at_once_and_a_longer_is_reported():
    reply = dispatch({"layout": doorway(1_000), "robots": [vehicle("r", "0", "1000")]})
    assert len(reply["robots"][0]["released"]) == 1_000
    reply = dispatch({"layout": doorway(1_001), "robots": [vehicle("r", "0", "1001")]})
    assert stuck_in(reply) == {"r": ("blocked",)}
    assert "1,000 nodes" in reply["stuck"][0]["detail"]


def test_times_and_sizes_at_their_limits():
    site = doorway(1)
    site["edges"][0] |= {"max_speed": 1e-9, "penalty": 1e9, "length": 1e9}
    stops = [{"node": node, "dwell": 1e9} for node in "1010"]
    robot = vehicle("r", "0", *stops, speed=1e-9, acceleration=1e-9, turn_speed=1e-9, radius=1e9)
    assert not has_work(drive(dispatch, {"layout": site, "robots": [robot], "lookahead": 1e9}))
