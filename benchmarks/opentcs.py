"""`make bench-opentcs DATA=folder KERNEL=url`: the same work for Lockstep and for openTCS.

It replaces the plant model of the kernel at that address. docs/benchmarks.md has its settings.
"""

import argparse
import json
import math
import random
import time
import warnings
from itertools import cycle
from pathlib import Path

import requests

import lockstep
from benchmarks.opentcs_model import (
    DWELL,
    OPERATION,
    OUR_ACCELERATION,
    RADIUS,
    SPEED,
    blocks_of,
    plant_model,
)
from benchmarks.report import print_machine, print_row
from lockstep.model.scenarios import VehicleType
from lockstep.schemas.layout import layout_document
from lockstep.solving.survey import ranges_of
from tests.reference import workday
from tests.support.calls import dispatch

SITES = {
    "Demo-01": ("layouts/Demo-01.xml", None, (1, 4, 8, 12)),
    "factory": ("sites/factory.json", "small", (1, 10, 20, 30)),
    "warehouse": ("sites/warehouse.json", None, (1, 3, 6, 12)),
}
"""Each has a file, the type whose lanes are taken, and the sizes of fleet."""
_STANDSTILL = 180  # seconds without reaching a node, at the end of a run, that count as deadlock
_APART = 2  # metres between two robots at the start


def plain_layout(file, vehicle_type):
    """Only what the simulated vehicles of both systems can honour."""
    with warnings.catch_warnings(action="ignore"):
        layout = lockstep.read_layout(file)
    edges = [
        lockstep.Edge(
            lane.start,
            lane.end,
            max_speed=lane.max_speed,
            via=lane.via,
            seconds=lane.seconds,
            length=lane.length,
        )
        for lane in layout.lanes_for(vehicle_type).values()
    ]
    used = {name for edge in edges for name in edge.ends}
    zones = [
        zone._replace(nodes=nodes, permit_seconds=None)
        for zone in layout.zones
        if (nodes := [name for name in zone.nodes if name in used])
        and (zone.exclusive or zone.parking or zone.is_station)
    ]
    nodes = [node._replace(envelope=None) for node in layout.nodes if node.id in used]
    return lockstep.Layout(nodes, edges, zones)


def stations_in(file, layout, own_range):
    site = json.loads(file.read_text()) if file.suffix == ".json" else {}
    sources = [stop for flow in site.get("flows", ()) for each in flow["sources"] for stop in each]
    names = [stop["node"] for stop in [*sources, *site.get("places", ())]]
    names = names or [zone.nodes[0] for zone in layout.zones if zone.is_station]
    return [name for name in dict.fromkeys(names) if name in own_range.stand_names]


def starts_in(layout, own_range, count):
    """Outside all blocks, so that neither system begins in a jam."""
    blocked = {name for members in blocks_of(layout) for name in members}
    names = [name for name in own_range.stand_names if name not in blocked]
    starts = []
    for node in map(layout.node, random.Random(1).sample(names, len(names))):
        if all(math.dist(node.point, other.point) > _APART for other in starts):
            starts.append(node)
    assert len(starts) >= count
    return [node.id for node in starts[:count]]


class Watch:
    """When each vehicle last reached a node."""

    def __init__(self):
        self._last = {}

    def see(self, name, node, now):
        if self._last.get(name, (None,))[0] != node:
            self._last[name] = node, now

    def standing(self, now):
        return sum(now - since > _STANDSTILL for _, since in self._last.values())


def by_lockstep(layout, starts, stations, minutes):
    """Returns the stops served, the robots in deadlock, and the orders in the order dealt."""
    traits = {"radius": RADIUS, "speed": SPEED, "acceleration": OUR_ACCELERATION}
    robots = [{"id": at, "at": at} | traits for at in starts]
    ends = [[{"node": name, "dwell": DWELL} for name in stations[side::2]] for side in (0, 1)]
    dealt, watch, seconds = {}, Watch(), [0]

    def call(body):
        dealt.update({each["id"]: each["stops"] for each in body["orders"]})
        seconds[0] += workday.POLL
        for robot in body["robots"]:
            watch.see(robot["id"], robot["at"], seconds[0])
        return dispatch(body)

    site = {"layout": layout_document(layout), "robots": robots, "orders": ends}
    stops = workday.workday(call, site, 1, minutes)["stops_served"]
    orders = [[stop["node"] for stop in each] for each in dealt.values()]
    return stops, watch.standing(60 * minutes), orders


class Kernel:
    def __init__(self, url, speed_up):
        self._url = f"{url}/v1"
        self._speed_up = speed_up
        self._session = requests.Session()

    def _call(self, method, path, body=None):
        reply = self._session.request(method, self._url + path, json=body, timeout=60)
        assert reply.ok, reply.text
        return reply.json() if reply.content else None

    def load(self, model):
        self._call("PUT", "/plantModel", model)
        for vehicle in model["vehicles"]:
            self._call("PUT", f"/vehicles/{vehicle['name']}/commAdapter/enabled?newValue=true")
        time.sleep(1)
        for vehicle in model["vehicles"]:
            level = "integrationLevel?newValue=TO_BE_UTILIZED"
            self._call("PUT", f"/vehicles/{vehicle['name']}/{level}")

    def work(self, orders, minutes):
        """As many orders are kept open as there are vehicles, as they are for Lockstep."""
        fresh, watch, began = enumerate(cycle(orders)), Watch(), time.monotonic()
        while (now := self._speed_up * (time.monotonic() - began)) < 60 * minutes:
            vehicles, known = self._call("GET", "/vehicles"), self._call("GET", "/transportOrders")
            for vehicle in vehicles:
                watch.see(vehicle["name"], vehicle["currentPosition"], now)
            waiting = sum(order["state"] in ("RAW", "ACTIVE", "DISPATCHABLE") for order in known)
            for _ in range(len(vehicles) - waiting):
                number, nodes = next(fresh)
                stops = [{"locationName": f"at {name}", "operation": OPERATION} for name in nodes]
                self._call("POST", f"/transportOrders/order-{number}", {"destinations": stops})
            if waiting < len(vehicles):
                self._call("POST", "/transportOrders/dispatcher/trigger")
            time.sleep(2 / self._speed_up)
        known = self._call("GET", "/transportOrders")
        assert not any(order["state"] in ("UNROUTABLE", "FAILED") for order in known)
        stops = sum(stop["state"] == "FINISHED" for each in known for stop in each["destinations"])
        return stops, watch.standing(now)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="holds layouts/ and sites/")
    parser.add_argument("kernel", help="such as http://127.0.0.1:55200")
    parser.add_argument("--speed-up", type=float, default=2, help="its simulationTimeFactor")
    parser.add_argument("--minutes", type=int, default=15)
    parser.add_argument("--sites", nargs="+", choices=SITES, default=SITES)
    options = parser.parse_args()
    kernel, minutes = Kernel(options.kernel, options.speed_up), options.minutes
    print_machine()
    for name in options.sites:
        path, vehicle_type, sizes = SITES[name]
        layout = plain_layout(options.data / path, vehicle_type)
        (own_range,) = ranges_of(layout, [VehicleType(radius=RADIUS)])
        stations = stations_in(options.data / path, layout, own_range)
        for size in sizes:
            starts = starts_in(layout, own_range, size)
            ours, our_standing, orders = by_lockstep(layout, starts, stations, minutes)
            kernel.load(plant_model(layout, starts, stations))
            theirs, their_standing = kernel.work(orders, minutes)
            rates = [round(stops / 2 * 60 / minutes) for stops in (ours, theirs)]
            print_row(
                f"{name}, {size} vehicles",
                f"{rates[0]} orders an hour to {rates[1]};"
                f" {our_standing} deadlocked to {their_standing}",
                *(("1.3 times", ours >= 1.3 * theirs) if size > 1 else ()),
            )


if __name__ == "__main__":
    main()
