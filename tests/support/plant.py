"""The control and scripted vehicles in one process, on a clock and a network of the test's."""

import json
import math
import random
from pathlib import Path
from types import SimpleNamespace

from virtual_site import VirtualSite
from virtual_vehicle import VirtualVehicle

from lockstep.control import ledger, master
from lockstep.control.configuration import read_configuration
from lockstep.control.restart import take_over
from lockstep.control.store import Store
from lockstep.control.web.app import create_app
from lockstep.formats.text import File
from lockstep.settings import Settings

ROUND = 0.25  # seconds
DISC = {"radius": 0.4, "speed": 1}


def ladder(length=6, gap=3, **zone):
    """Two rows of nodes 4 m apart, a0, a1… and b0, b1…, with a rung at each end."""
    rows = {"a": 0, "b": gap}
    nodes = [
        {"id": f"{row}{n}", "x": 4 * n, "y": y} for row, y in rows.items() for n in range(length)
    ]
    ends = [(f"{row}{n}", f"{row}{n + 1}") for row in rows for n in range(length - 1)]
    ends += [(f"a{n}", f"b{n}") for n in (0, length - 1)]
    edges = [{"start": start, "end": end, "two_way": True} for start, end in ends]
    return {"nodes": nodes, "edges": edges, "zones": [zone] if zone else []}


def job(name, *nodes, **fields):
    """It picks at its first stop, and drops at each later one."""
    kinds = ["pick"] + ["drop"] * len(nodes)
    stops = [
        {"node": node, "data": {"actions": [{"actionType": kind}]}}
        for node, kind in zip(nodes, kinds, strict=False)
    ]
    return {"id": name, "stops": stops, **fields}


class Scripted(VirtualVehicle):
    refuses = None
    """A type of action."""
    fails = None

    def fault_in(self, order):
        kinds = [action["actionType"] for node in order["nodes"] for action in node["actions"]]
        if self.refuses in (*kinds, "everything"):
            return "validationError", f"it cannot do {self.refuses}"
        return super().fault_in(order)

    def outcome_of(self, action, where):
        if action["actionType"] == self.fails:
            return {"actionStatus": "FAILED", "resultDescription": "no pallet is there"}
        return super().outcome_of(action, where)

    def push_to(self, x, y, degrees=None):
        """As a person does."""
        self.mode = "MANUAL"
        self.clear_order()
        self.place = complex(x, y)
        self.heading = self.heading if degrees is None else math.radians(degrees)

    @property
    def work(self):
        return [(action["actionType"], where) for action, where in self.done]


class Plant:
    """`starts` has each vehicle's node, by its serial number. `traits` likewise."""

    def __init__(self, folder, monkeypatch, layout, starts, traits=None, seed=0, **settings):
        self.folder = folder
        self.sent = []
        """Each message of the control's, with its topic."""
        self.loss = 0
        self._random = random.Random(seed)
        self._to_vehicles = []
        if not isinstance(layout, Path):
            (folder / "layout.json").write_text(json.dumps(layout))
            layout = folder / "layout.json"
        self.traits = {f"acme/{name}": (traits or {}).get(name, DISC) for name in starts}
        self.settings = {"layout": str(layout), "vehicles": self.traits, "time_limit_ms": 20}
        self.settings |= {"store": str(folder / "store"), **settings}
        self.site = VirtualSite([], self.say)
        clock = SimpleNamespace(monotonic=lambda: self.site.seconds, time=lambda: self.site.seconds)
        monkeypatch.setattr(master, "time", clock)
        monkeypatch.setattr(ledger, "time", clock)
        self.master = None
        self.restart()
        vehicles = [self._vehicle(f"acme/{name}", start) for name, start in starts.items()]
        self.site = VirtualSite(vehicles, self.say)

    def _vehicle(self, name, start):
        if isinstance(start, VirtualVehicle):
            return Scripted(name, start.traits, start.last_node, start.place, start.heading, "hall")
        node = self.master.configuration.layout.node(start)
        place = complex(node.x, node.y)
        return Scripted(name, self.traits[name], start, place, 0, node.map_id or "map")

    def __getitem__(self, serial_number):
        return self.site.vehicles[f"acme/{serial_number}"]

    def restart(self):
        if self.master:
            self.master.ledger.store.close()
        limits = Settings()
        configuration = read_configuration(File(json.dumps(self.settings).encode()), limits)
        store = Store(configuration.store)
        if store.is_new and configuration.memory:
            take_over(configuration.memory, store, configuration.layout)
        store.close()
        self.master = master.Master(configuration, limits)
        self._client = self.master.broker._client
        self._client.publish = self._take
        self._client.subscribe = lambda *_: None
        self._client.on_connect(self._client, None, None, SimpleNamespace(is_failure=False), None)
        app = create_app(limits)
        app.extensions["master"] = self.master
        self.api = app.test_client()

    def _copies(self):
        chance = self._random.random()
        return 1 if chance >= self.loss else 2 * (chance < self.loss / 2)

    def _take(self, topic, payload, retain=False):
        self.sent.append((topic, json.loads(payload)))
        self._to_vehicles += [(topic, json.loads(payload))] * self._copies()

    def say(self, topic, message, retain=False):
        payload = message if isinstance(message, bytes) else json.dumps(message).encode()
        for _ in range(self._copies()):
            heard = SimpleNamespace(topic=topic, payload=payload, retain=retain)
            self._client.on_message(self._client, None, heard)

    def run(self, seconds):
        for _ in range(round(seconds / ROUND)):
            self.site.run(ROUND)
            self.master.run_round()
            messages, self._to_vehicles = self._to_vehicles, []
            for topic, message in messages:
                self.site.hear(topic, message)

    def until(self, condition, seconds=200):
        end = self.site.seconds + seconds
        while not condition():
            assert self.site.seconds < end, self.status
            self.run(ROUND)

    def add(self, *orders):
        for order in orders:
            reply = self.api.post("/v1/orders", json=order)
            assert reply.status_code == 201, reply.text

    def order(self, name):
        return self.api.get(f"/v1/orders/{name}").json

    def finish(self, *names):
        for name in names:
            self.until(lambda name=name: self.order(name)["status"] not in ("open", "running"))
            assert self.order(name)["status"] == "finished", self.order(name)
        assert self.site.least_gap >= 0

    @property
    def status(self):
        return self.api.get("/v1/status").json

    def view(self, serial_number):
        return next(each for each in self.status["vehicles"] if each["id"].endswith(serial_number))

    def change(self, serial_number, **fields):
        return self.api.patch(f"/v1/vehicles/acme/{serial_number}", json=fields)

    def orders_to(self, serial_number):
        return [each for topic, each in self.sent if topic.endswith(f"/{serial_number}/order")]

    def instants_to(self, serial_number):
        ending = f"/{serial_number}/instantActions"
        messages = [each for topic, each in self.sent if topic.endswith(ending)]
        kinds = [each["actions"][0]["actionType"] for each in messages]
        return [kind for kind in kinds if not kind.endswith("Request")]
