"""Doors, lifts, batteries, parking and due orders. The reference checks every reply."""

import random

import pytest

from tests.reference.layout import Layout
from tests.reference.releases import check
from tests.reference.workday import POLL, Vehicle
from tests.support.calls import dispatch
from tests.support.sites import layout, stuck_in, vehicle

LINE = {name: (3 * number, 0) for number, name in enumerate("abcdefgh")}
DOOR = {"id": "door", "nodes": ["e"], "permit_seconds": 4}


class Shift:
    """`opens_in` gives the seconds from a zone's first ask to its permit."""

    def __init__(self, site, *robots, orders=(), opens_in=None):
        self.site, self.orders, self.opens_in = site, list(orders), opens_in or {}
        self.rules = Layout(site)
        self.vehicles = {
            each["id"]: Vehicle(each, self.rules, 0, random.Random(1)) for each in robots
        }
        self.now, self.asked, self.replies, self.closed = 0, {}, [], []

    def _permits_of(self, name):
        return [
            zone
            for (robot, zone), since in self.asked.items()
            if robot == name and self.now >= since + self.opens_in.get(zone, float("inf"))
        ]

    def run(self, seconds):
        for _ in range(round(seconds / POLL)):
            robots = [
                each.fields | {"permits": self._permits_of(name)}
                for name, each in self.vehicles.items()
            ]
            request = {"layout": self.site, "robots": robots, "orders": self.orders}
            request |= {"now": self.now, "closed_nodes": self.closed, "time_limit_ms": 5}
            reply = dispatch(request)
            check(self.rules, request, reply)
            self._hear(reply)
            self.now += POLL
            for each in self.vehicles.values():
                each.run_until(self.now)
        return self

    def _hear(self, reply):
        self.replies.append(reply)
        self.orders = reply["orders"]
        asks = [
            (each["id"], ask["zone"]) for each in reply["routes"] for ask in each.get("asks", ())
        ]
        self.asked = {key: self.asked.get(key, self.now) for key in asks}
        for each, fields in zip(self.vehicles.values(), reply["robots"], strict=True):
            each.hear(fields, self.now)

    def at(self, name):
        return self.vehicles[name].fields["at"]

    def served_at(self, name):
        return [moment for moment, _ in self.vehicles[name].served]

    @property
    def finished(self):
        return {name: moment for each in self.vehicles.values() for moment, name in each.finished}


def order(name, *nodes, **fields):
    return {"id": name, "stops": [{"node": node, "dwell": 2} for node in nodes]} | fields


def battery(level):
    return {"level": level, "runtime": 300, "charge_time": 30, "reserve": 0.1}


def test_a_door_that_opens_in_its_usual_time_costs_no_stop():
    robot = vehicle("r", "a", "h", acceleration=0.5)
    plain = Shift(layout("abcdefgh", **LINE), robot).run(40)
    gated = Shift(layout("abcdefgh", zones=[DOOR], **LINE), robot, opens_in={"door": 4}).run(40)
    assert gated.served_at("r") == pytest.approx(plain.served_at("r"))
    assert len(gated.served_at("r")) == 1


def test_a_robot_waits_at_a_shut_door_and_is_then_reported():
    shift = Shift(layout("abcdefgh", zones=[DOOR], **LINE), vehicle("r", "a", "h")).run(20)
    assert (shift.at("r"), shift.replies[-1]["routes"][0]["waiting"]) == ("d", "permit")
    assert "door" in shift.run(40).replies[-1]["stuck"][0]["detail"]
    shift.opens_in["door"] = 0
    assert shift.run(20).at("r") == "h"


def test_a_robot_goes_round_a_door_that_never_opens():
    site = layout("abcdefgh", "dxyf", zones=[DOOR], x=(9, 9), y=(15, 9), **LINE)
    shift = Shift(site, vehicle("r", "a", "h")).run(100)
    assert shift.at("r") == "h"
    assert not any("e" in each["robots"][0]["released"] for each in shift.replies)


def test_a_permit_that_is_withdrawn_before_the_release_is_not_used():
    shift = Shift(layout("abcdefgh", zones=[DOOR], **LINE), vehicle("r", "a", "h"))
    while not shift.asked:
        shift.run(POLL)
    shift.opens_in["door"] = 0
    shift.run(POLL).opens_in.clear()
    assert shift.run(20).at("r") == "d"


@pytest.mark.parametrize("seconds", [4, 20, 35])
def test_robots_from_both_sides_take_turns_in_a_lift(seconds):
    low, high = {"level": "low"}, {"level": "high"}
    places = {"a": (0, 0), "b": (3, 0), "n": (3, 3), "c": (6, 0)}
    site = layout(
        "abc",
        "bn",
        "ABC",
        "BN",
        zones=[{"id": "lift", "nodes": ["c", "C"], "exclusive": True, "permit_seconds": 4}],
        **{name: (*place, low) for name, place in places.items()},
        **{name.upper(): (*place, high) for name, place in places.items()},
    )
    site["edges"].append({"start": "c", "end": "C", "two_way": True, "seconds": 5})
    robots = vehicle("up", "a", "A"), vehicle("down", "A", "a")
    shift = Shift(site, *robots, opens_in={"lift": seconds}).run(60 + 2 * seconds)
    assert all(map(shift.served_at, shift.vehicles))
    assert max(sum("asks" in each for each in reply["routes"]) for reply in shift.replies) == 1


def test_idle_robots_fill_a_row_of_parking_places_from_the_far_end():
    site = layout("abcdefgh", zones=[{"id": "park", "nodes": list("fgh"), "parking": True}], **LINE)
    shift = Shift(site, vehicle("one", "a"), vehicle("two", "b")).run(40)
    assert (shift.at("one"), shift.at("two")) == ("g", "h")


def test_an_idle_robot_is_not_left_in_an_exclusive_zone():
    site = layout("abcdefgh", zones=[{"id": "z", "nodes": list("de"), "exclusive": True}], **LINE)
    assert Shift(site, vehicle("r", "d")).run(15).at("r") not in "de"


def with_chargers(*nodes):
    zone = {"id": "chargers", "nodes": list(nodes), "charging": True}
    return layout("abcdefgh", "bx", "gy", zones=[zone], x=(3, 3), y=(18, 3), **LINE)


@pytest.mark.slow
def test_two_robots_share_a_charger_and_keep_above_their_reserves():
    robots = vehicle("one", "c", battery=battery(0.35)), vehicle("two", "f", battery=battery(0.5))
    orders = [order(str(number), "d", "f") for number in range(40)]
    shift = Shift(with_chargers("x"), *robots, orders=orders).run(300)
    assert min(each.lowest_level for each in shift.vehicles.values()) >= 0.1
    assert len(shift.finished) > 8


@pytest.mark.parametrize(("charge_time", "charges"), [(30, False), (600, True)])
def test_a_scarce_charger_is_used_long_before_any_robot_needs_it(charge_time, charges):
    cell = {"level": 0.7, "runtime": 600, "charge_time": charge_time}
    robots = vehicle("one", "c", battery=cell), vehicle("two", "f", battery=cell)
    orders = [order(str(number), "e", "h") for number in range(9)]
    shift = Shift(with_chargers("x"), *robots, orders=orders).run(15)
    assert (shift.at("one") == "x") == charges


def test_a_robot_takes_another_charger_when_its_own_is_closed():
    shift = Shift(with_chargers("x", "y"), vehicle("r", "c", battery=battery(0.25)))
    shift.closed = ["x"]
    assert shift.run(20).vehicles["r"].fields["stops"] == [{"node": "y", "charge": True}]


def test_a_loaded_robot_delivers_before_it_charges():
    robot = vehicle("r", "c", {"node": "e", "loaded": True}, battery=battery(0.2))
    shift = Shift(with_chargers("x"), robot).run(25)
    assert (shift.served_at("r"), shift.at("r")) == ([pytest.approx(6, abs=1)], "x")


def test_a_robot_that_can_reach_no_charger_is_flat():
    shift = Shift(with_chargers("x"), vehicle("r", "h", battery=battery(0.01))).run(POLL)
    assert stuck_in(shift.replies[-1]) == {"r": ("flat",)}


def test_an_order_that_is_due_goes_before_a_nearer_one():
    orders = [order("near", "c", "a", due=500), order("due", "g", "h", due=26)]
    shift = Shift(layout("abcdefgh", **LINE), vehicle("r", "b"), orders=orders).run(60)
    assert shift.finished["due"] <= 26 < shift.finished["near"]


def test_the_forecast_names_the_order_and_when_it_will_be_done():
    data = {"pallet": ["any", {"thing": 1}]}
    job = {"id": "job", "stops": [{"node": "d", "dwell": 5, "data": data}, {"node": "h"}]}
    shift = Shift(layout("abcdefgh", **LINE), vehicle("r", "a"), orders=[job]).run(35)
    (route,) = shift.replies[0]["routes"]
    assert route["order"] == "job"
    assert route["done_in"] == pytest.approx(shift.finished["job"], rel=0.2)
    assert shift.vehicles["r"].served[0][1]["data"] == data


def test_an_order_that_no_robot_can_do_delays_no_other():
    orders = [order("odd", "c", types=["crane"], priority=9), order("plain", "c")]
    shift = Shift(layout("abcdefgh", **LINE), vehicle("r", "a"), orders=orders).run(10)
    assert list(shift.finished) == ["plain"]
    assert [each["reason"] for each in shift.replies[-1]["stuck_orders"]] == ["no_robot"]
