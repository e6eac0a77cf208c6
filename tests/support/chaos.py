"""A shift in which processes are killed, messages lost, and vehicles interfered with."""

import cmath
import math
import random
import threading
import time
from collections import Counter
from contextlib import suppress
from typing import NamedTuple

import requests
from virtual_site import Network, VirtualSite, run_for, vehicles_for

import lockstep
from tests.support.controls import Control, mosquitto
from tests.support.server import free_port

LOSS = 0.1
_ROOM = 7  # metres from other vehicles, at which a person may set one down
_CALM_SECONDS = 4  # in which nothing is killed after that, so that the control could react


class Outcome(NamedTuple):
    statuses: Counter
    causes: list
    """Of the orders that failed."""
    miscounted: list
    """The orders with a pick or a drop too many, or too few."""
    least_gap: float
    events: Counter
    troubles: list


class _LossyNetwork(Network):
    def _copies(self):
        chance = random.random()
        return 1 if chance >= LOSS else 2 * (chance < LOSS / 2)

    def publish(self, topic, message):
        for _ in range(self._copies()):
            super().publish(topic, message)

    def received(self):
        return [each for each in super().received() for _ in range(self._copies())]


class Chaos:
    """`flows` are as in a scenario of `lockstep simulate`, and `speed` is the vehicles' clock's."""

    def __init__(self, folder, layout_file, vehicles, flows, speed=3, seed=0):
        self._speed = speed
        self._folder = folder
        self._flows = flows
        self._random = random.Random(seed)
        self._ports = {"broker": free_port(), "control": free_port()}
        self._settings = {"layout": layout_file, "vehicles": vehicles, "lookahead": 2 * speed}
        self._settings |= {"port": self._ports["broker"], "silence": 4}
        self._layout = lockstep.read_layout(layout_file)
        self._processes = {}
        self._network = _LossyNetwork("127.0.0.1", self._ports["broker"])
        self._site = VirtualSite(vehicles_for(self._layout, vehicles), self._network.publish)
        self._acknowledged = []
        self._unsent = None
        self._undoings = {}
        self._calm_until = 0
        self._events = Counter()
        self._is_ordering = True

    def _start(self, name):
        port = self._ports[name]
        if name == "broker":
            self._processes[name] = mosquitto(self._folder, port)
        else:
            self._processes[name] = Control(self._folder, self._settings, port)

    def run(self, seconds, kills, interferences):
        """`kills` has a count for the `control` and one for the `broker`."""
        events = [name for name, count in kills.items() for _ in range(count)]
        events += ["by hand", "switched off"] * (interferences // 2)
        self._random.shuffle(events)
        for name in self._ports:
            self._start(name)
            self._processes[name].__enter__()
        ordering = threading.Thread(target=self._keep_ordering)
        ordering.start()
        try:
            for event in events:
                self._pass(self._random.uniform(0.5, 1.5) * seconds / len(events))
                self._cause(event)
            self._is_ordering = False
            ordering.join()
            return self._finish()
        finally:
            self._is_ordering = False
            self._network.client.loop_stop()
            for process in self._processes.values():
                process.__exit__()

    def _pass(self, seconds):
        end = time.monotonic() + seconds
        while time.monotonic() < end:
            run_for(self._site, self._network, 0.2, self._speed)
            for name, (moment, undo) in list(self._undoings.items()):
                if time.monotonic() > moment:
                    del self._undoings[name]
                    undo()

    def _cause(self, event):
        self._events[event] += 1
        if event in self._ports:
            self._pass(self._calm_until - time.monotonic())
            self._processes[event].__exit__()
            self._pass(1)
            self._start(event)
            return
        free = [name for name in self._site.vehicles if name not in self._undoings]
        vehicle = self._site.vehicles[self._random.choice(free)]
        vehicle.is_driving = False
        if event == "by hand":
            self._take_by_hand(vehicle)
        else:
            self._site.switched_off.add(vehicle.name)

        def undo():
            vehicle.mode = "AUTOMATIC"
            if vehicle.name in self._site.switched_off:
                vehicle.restart()
                self._site.switched_off.remove(vehicle.name)

        self._undoings[vehicle.name] = time.monotonic() + self._random.uniform(2, 12), undo

    def _take_by_hand(self, vehicle):
        """It is set down on some node, which may well be in another's base."""
        vehicle.mode = "MANUAL"
        vehicle.clear_order()
        layout = self._layout
        others = [each.place for each in self._site.vehicles.values() if each is not vehicle]
        lanes = list(layout.lanes_for(vehicle.traits.get("type")).values())
        for lane in self._random.sample(lanes, len(lanes)) if self._is_releasing() else ():
            *_, before, place = (complex(*point) for point in layout.course(lane))
            if all(abs(place - other) > _ROOM for other in others):
                along = cmath.phase(place - before) + math.radians(lane.orientation or 0)
                vehicle.place, vehicle.heading = place, math.remainder(along, math.tau)
                self._calm_until = time.monotonic() + _CALM_SECONDS
                self._events["set down elsewhere"] += 1
                return

    def _is_releasing(self):
        with suppress(requests.RequestException):
            is_ready = self._processes["control"].get("/readyz", timeout=0.3).ok
            return is_ready and self._network.client.is_connected()
        return False

    def _keep_ordering(self):
        while self._is_ordering or self._unsent:
            time.sleep(0.3)
            with suppress(requests.RequestException):
                control = self._processes["control"]
                waiting = Counter(control.statuses().values())["open"]
                if self._unsent or waiting < len(self._site.vehicles) / 2:
                    self._unsent = self._unsent or self._new_order()
                    control.post("/v1/orders", json=self._unsent).raise_for_status()
                    self._acknowledged.append(self._unsent["id"])
                    self._unsent = None

    def _new_order(self):
        name = str(len(self._acknowledged))
        (flow,) = self._random.choices(self._flows, [each["per_hour"] for each in self._flows])
        stops = [
            {
                "zone": self._random.choice(flow[key]),
                "dwell": 3,
                "data": {"actions": [{"actionType": kind, "actionParameters": [parameter]}]},
            }
            for key, kind in (("pick_up", "pick"), ("drop_off", "drop"))
            for parameter in [{"key": "loadId", "value": name}]
        ]
        return {"id": name, "types": flow["types"], "stops": stops}

    def _finish(self):
        deadline = time.monotonic() + 400
        unfinished = True
        while unfinished and time.monotonic() < deadline:
            self._pass(1)
            with suppress(requests.RequestException):
                statuses = self._processes["control"].statuses()
                unfinished = {"open", "running"} & set(statuses.values())
        control = self._processes["control"]
        actions = [action for each in self._site.vehicles.values() for action, _ in each.done]
        done = Counter(
            (action["actionParameters"][0]["value"], action["actionType"])
            for action in actions
            if action["actionType"] in ("pick", "drop")
        )
        orders = [control.get(f"/v1/orders/{name}").json() for name in self._acknowledged]

        def is_miscounted(order):
            counts = {done[order["id"], kind] for kind in ("pick", "drop")}
            return counts != {1} if order["status"] == "finished" else max(counts) > 1

        return Outcome(
            statuses=Counter(order["status"] for order in orders),
            causes=[order["detail"] for order in orders if order["status"] == "failed"],
            miscounted=list(filter(is_miscounted, orders)),
            least_gap=self._site.least_gap,
            events=self._events,
            troubles=control.get("/v1/status").json()["troubles"],
        )


def fleet_of(scenario, counts):
    """The settings of so many vehicles of each of a scenario's types, in all three versions."""
    versions = "2.0", "2.1", "3.0"
    return {
        f"acme/{traits['type']}-{number}": {key: traits[key] for key in traits.keys() - {"count"}}
        | {"version": versions[number % 3]}
        for traits, count in zip(scenario["vehicles"], counts, strict=True)
        for number in range(count)
    }
