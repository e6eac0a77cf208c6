"""Jams of many robots, and fleets that are planned only some way ahead."""

import random
from itertools import pairwise

import pytest

from lockstep.engine.dispatch import atlas, itineraries, jams, routing
from tests.reference import errands
from tests.reference.workday import workday
from tests.support import walked_sites
from tests.support.calls import dispatch
from tests.support.effort import cases
from tests.support.sites import open_floor, stuck_in, vehicle
from tests.support.small_sites import check_no_silence

TWO_HALLS = ["......" + ("." if row == 5 else "#") * 30 + "......" for row in range(6)]
POCKET = ["." * 40] + ["." * 30 + "#" + "." * 9] * 38 + ["." * 40]


def finish(request):
    def call(body):
        check_no_silence(reply := dispatch(body))
        return reply

    return errands.finish(call, request | {"time_limit_ms": 20})


@pytest.mark.parametrize("seed", [480, 752])
def test_a_way_out_is_found_where_free_nodes_must_first_be_brought_far(seed):
    assert not finish(errands.cramped(seed))["left"]


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(2, cases(3, 20)))
def test_dozens_of_robots_finish_on_crowded_one_way_lanes(seed):
    assert not finish(walked_sites.crowded(seed))["left"]


@pytest.mark.parametrize("seed", [4, 9, 30])
def test_footprints_and_types_finish_on_crowded_one_way_lanes(seed):
    assert not finish(walked_sites.shaped(seed))["left"]


def test_a_large_fleet_is_forecast_all_the_way_to_its_stops():
    cells = [f"{row},{col}" for row in range(60) for col in range(60)]
    places = random.Random(1).sample(cells, 1_200)
    robots = [vehicle(at, at, stop) for at, stop in zip(places[::2], places[1::2], strict=True)]
    reply = dispatch({"layout": open_floor(60), "robots": robots, "time_limit_ms": 200})
    for robot, route in zip(robots, reply["routes"], strict=True):
        way = [complex(*map(int, node.split(","))) for node in (robot["at"], *route["nodes"])]
        assert route["nodes"][-1] == robot["stops"][0]["node"]
        assert {abs(end - start) for start, end in pairwise(way)} == {1}
        assert route["seconds"] == sorted(route["seconds"])
        assert route["done_in"] == pytest.approx(route["seconds"][-1], rel=0.25, abs=2)


@pytest.fixture(params=["tables", "landmarks"])
def _windows(request, monkeypatch):
    """Plans a few robots as if they were thousands."""
    monkeypatch.setattr(itineraries, "WHOLLY_PLANNED", 0)
    monkeypatch.setattr(routing, "WHOLLY_PLANNED", 0)
    monkeypatch.setattr(routing, "SMALL_FLEET", 0)
    monkeypatch.setattr(jams, "SMALL_FLEET", 0)
    if request.param == "landmarks":
        monkeypatch.setattr(atlas, "_MOST_ROWS", 0)


@pytest.mark.usefixtures("_windows")
class TestWithWindows:
    def test_robots_from_both_ends_pass_a_corridor_that_is_longer_than_a_window(self):
        ends = [(f"{row},2", f"{row},39") for row in range(4)]
        robots = [vehicle(at, at, stop) for pair in ends for at, stop in (pair, pair[::-1])]
        end = finish({"layout": {"grid": TWO_HALLS}, "robots": robots})
        assert not end["left"]
        assert end["seconds"] < 200

    def test_a_robot_is_not_led_up_to_a_wall_that_it_must_go_round(self):
        end = finish({"layout": {"grid": POCKET}, "robots": [vehicle("r", "20,2", "20,33")]})
        assert 0 < end["seconds"] < 69 * 1.5

    def test_a_robot_is_told_within_seconds_that_its_way_has_closed(self):
        request = {"layout": {"grid": TWO_HALLS}, "robots": [vehicle("r", "0,0", "0,41")]}
        request |= {"robots": dispatch(request)["robots"], "closed_nodes": ["5,34"]}
        end = finish(request)
        assert end["stuck"] == {"r": "unreachable"}
        assert int(end["at"]["r"].split(",")[1]) < 16

    @pytest.mark.parametrize(("shut", "other"), [(0, 2), (2, 0)])
    def test_a_robot_does_not_enter_a_one_way_lane_that_is_closed_far_ahead(self, shut, other):
        lanes = ["." + ">" * 40 + ".", "." + "#" * 40 + ".", "." + ">" * 40 + "."]
        busy = vehicle("busy", f"{other},1", {"node": f"{other},1", "dwell": 20})
        robots = [vehicle("r", "1,0", "1,41"), busy]
        end = finish({"layout": {"grid": lanes}, "robots": robots, "closed_nodes": [f"{shut},38"]})
        assert end["at"]["r"] == "1,41"

    def test_a_robot_that_has_no_way_is_reported_at_once(self):
        robots = [vehicle("r", "0,0", "0,41"), vehicle("broken", "5,30", halted=True)]
        reply = dispatch({"layout": {"grid": TWO_HALLS}, "robots": robots})
        assert stuck_in(reply)["r"] == ("blocked", "broken")

    @pytest.mark.parametrize("seed", range(cases(3, 100)))
    def test_cramped_sites_still_finish(self, seed):
        assert not finish(errands.cramped(seed))["left"]

    def test_late_robots_that_turn_and_brake_all_keep_working(self):
        cells = [f"{row},{col}" for row in range(24) for col in range(24)]
        starts = random.Random(1).sample(cells, 25)
        site = {
            "layout": open_floor(24),
            "robots": [vehicle(at, at, turn_speed=90, acceleration=1) for at in starts],
            "places": [{"node": name, "dwell": 2} for name in cells],
            "time_limit_ms": 10,
        }
        day = workday(dispatch, site, 1, minutes=2, lateness=0.5)
        assert day["stops_served"] > 60
        assert day["longest_gap_s"] < 100
