"""Simulated vehicles and doors for `lockstep control`, on the broker that its settings name.

python virtual_site.py settings.json --speed 5
"""

import argparse
import cmath
import json
import math
import time
import warnings
from itertools import combinations
from pathlib import Path
from queue import SimpleQueue

import shapely
from paho.mqtt.client import Client
from paho.mqtt.enums import CallbackAPIVersion
from virtual_vehicle import VirtualVehicle, point_of

import lockstep

_STEP = 0.1  # simulated seconds
_DOOR_SECONDS = 3
_APART = 1.9  # metres between two vehicles at the start


def vehicles_for(layout, traits_by_name):
    """Each stands as if it had just driven into a parking place, or else up to a station."""
    nodes = {node.id: node for node in layout.nodes}
    ranks = {name: 0 if zone.parking else 1 for zone in layout.zones for name in zone.nodes}
    edges = sorted(layout.edges, key=lambda edge: ranks.get(edge.end, 2))
    vehicles = []
    for name, traits in traits_by_name.items():
        for edge in edges:
            node, before = nodes[edge.end], (edge.via or [nodes[edge.start]])[-1]
            place = complex(node.x, node.y)
            is_allowed = not edge.types or traits.get("type") in edge.types
            if is_allowed and all(abs(each.place - place) > _APART for each in vehicles):
                along = cmath.phase(place - complex(before.x, before.y))
                heading = math.remainder(along + math.radians(edge.orientation or 0), math.tau)
                map_id = node.map_id or node.level or "map"
                vehicles.append(VirtualVehicle(name, traits, node.id, place, heading, map_id))
                break
    return vehicles


def gap_between(one, other):
    """In metres. A footprint is the body itself, and its radius only a margin."""
    (body, radius), (other_body, other_radius) = map(_body_of, (one, other))
    return body.distance(other_body) - radius - other_radius


def _body_of(vehicle):
    footprint = vehicle.traits.get("footprint")
    facing = cmath.rect(1, vehicle.heading)
    corners = [vehicle.place + facing * each for each in map(point_of, footprint or ())]
    points = [(each.real, each.imag) for each in corners or [vehicle.place]]
    return shapely.MultiPoint(points).convex_hull, 0 if footprint else vehicle.traits["radius"]


class VirtualSite:
    """`publish` takes a topic and a message."""

    def __init__(self, vehicles, publish, report_seconds=1):
        self.vehicles = {vehicle.name: vehicle for vehicle in vehicles}
        self.switched_off = set()
        self.shut_doors = set()
        self.seconds = 0
        self.least_gap = math.inf
        """Between a vehicle that drove by itself and any other."""
        self._publish = publish
        self._report_seconds = report_seconds
        self._reported = dict.fromkeys(self.vehicles, (-math.inf, None))
        self._asks = {}
        self._asked_at = {}

    def hear(self, topic, message):
        *parts, kind = topic.split("/")
        name = "/".join(parts[-2:])
        vehicle = self.vehicles.get(name)
        if kind == "ask":
            self._asks["/".join(parts)] = message
            self._grant("/".join(parts))
        elif vehicle and topic.startswith(vehicle.prefix) and name not in self.switched_off:
            if kind == "order":
                vehicle.take_order(message)
            for action in message.get("actions", ()):
                vehicle.take_instant(action)
            self._report(vehicle)

    def _grant(self, door):
        message = self._asks[door]
        if not message["asks"] or message["zone"] in self.shut_doors:
            self._asked_at.pop(door, None)
        elif self.seconds >= self._asked_at.setdefault(door, self.seconds) + _DOOR_SECONDS:
            self._publish(f"{door}/grant", {"grants": [ask["id"] for ask in message["asks"]]})

    def run(self, seconds):
        vehicles = [each for each in self.vehicles.values() if each.name not in self.switched_off]
        steps = math.ceil(seconds / _STEP)
        for _ in range(steps):
            for vehicle in vehicles:
                vehicle.run(seconds / steps)
            self._measure()
        self.seconds += seconds
        for vehicle in vehicles:
            moment, news = self._reported[vehicle.name]
            if news != vehicle.news or self.seconds >= moment + self._report_seconds:
                self._report(vehicle)
        for door, moment in list(self._asked_at.items()):
            if self.seconds - seconds < moment + _DOOR_SECONDS <= self.seconds:
                self._grant(door)

    def _measure(self):
        for one, other in combinations(self.vehicles.values(), 2):
            is_near = abs(one.place - other.place) < 4 and one.map_id == other.map_id
            if is_near and (one.is_driving or other.is_driving):
                self.least_gap = min(self.least_gap, gap_between(one, other))

    def _report(self, vehicle):
        self._reported[vehicle.name] = self.seconds, vehicle.news
        self._publish(f"{vehicle.prefix}/{vehicle.name}/state", vehicle.state())


class Network:
    """One MQTT connection for the whole site."""

    def __init__(self, host, port):
        self._inbox = SimpleQueue()
        self.client = Client(CallbackAPIVersion.VERSION2)
        self.client.on_connect = self._subscribe
        self.client.on_message = lambda _client, _data, message: self._inbox.put(message)
        self.client.reconnect_delay_set(max_delay=1)
        self.client.connect_async(host, port)
        self.client.loop_start()

    def _subscribe(self, *_):
        for topic in ("+/+/+/+/order", "+/+/+/+/instantActions", "lockstep/zones/+/ask"):
            self.client.subscribe(topic)

    def publish(self, topic, message):
        self.client.publish(topic, json.dumps(message))

    def received(self):
        while not self._inbox.empty():
            message = self._inbox.get()
            yield message.topic, json.loads(message.payload)


def run_for(site, network, seconds, speed):
    """So many real seconds."""
    end = (before := time.monotonic()) + seconds
    while before < end:
        time.sleep(0.02)
        for topic, message in network.received():
            site.hear(topic, message)
        now = time.monotonic()
        site.run(speed * min(now - before, 0.2))
        before = now


def site_for(settings, speed):
    network = Network(settings.get("broker", "127.0.0.1"), settings.get("port", 1883))
    with warnings.catch_warnings(action="ignore"):  # the control logs them
        layout = lockstep.read_layout(settings["layout"])
    vehicles = vehicles_for(layout, settings["vehicles"])
    return VirtualSite(vehicles, network.publish, report_seconds=speed / 4), network


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("settings", type=Path)
    parser.add_argument("--speed", type=float, default=1, help="of the vehicles' clock")
    options = parser.parse_args()
    site, network = site_for(json.loads(options.settings.read_text()), options.speed)
    print(f"{len(site.vehicles)} vehicles are running. Stop them with Ctrl+C.", flush=True)
    run_for(site, network, math.inf, options.speed)


if __name__ == "__main__":
    main()
