"""`make vda5050`: Mosquitto, Lockstep, the master control and virtual vehicles, on loopback."""

import argparse
import json
import math
import os
import random
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from itertools import combinations
from pathlib import Path

from paho.mqtt.client import Client
from paho.mqtt.enums import CallbackAPIVersion

HERE = Path(__file__).resolve().parent
NODE_MODULES = HERE.parents[1] / "build/vda5050/node_modules"
LOCKSTEP = [str(Path(sys.executable).with_name("lockstep"))]
RADIUS = 0.3


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


class Observer:
    """Listens to the vehicles, and trusts nothing that the master says."""

    def __init__(self, port):
        self.least_distance = math.inf
        self.errors = set()
        self.finished_actions = set()
        self._positions = {}
        self.mqtt = Client(CallbackAPIVersion.VERSION2)
        self.mqtt.on_connect = self._begin
        self.mqtt.on_message = self._hear
        self.mqtt.reconnect_delay_set(max_delay=1)
        self.mqtt.connect_async("127.0.0.1", port)
        self.mqtt.loop_start()

    def _begin(self, *_):
        self._positions.clear()
        self.mqtt.subscribe([("uagv/v2/+/+/state", 0), ("uagv/v2/+/+/visualization", 0)])

    def _hear(self, _client, _data, message):
        said = json.loads(message.payload)
        self.errors |= {json.dumps(error) for error in said.get("errors", [])}
        for action in said.get("actionStates", []):
            if action["actionStatus"] == "FINISHED":
                self.finished_actions.add(action["actionId"])
        self._positions[said["serialNumber"]] = said["agvPosition"]
        for one, other in combinations(self._positions.values(), 2):
            if one["mapId"] == other["mapId"]:
                distance = math.hypot(one["x"] - other["x"], one["y"] - other["y"])
                self.least_distance = min(self.least_distance, distance)


class Demo:
    def __init__(self, site, folder, fleet=None, vehicles=5, orders=15, time_lapse=10):
        self.processes = {}
        self.orders = orders
        self._folder = Path(folder)
        self._port = free_port()
        options = ["--fleet", fleet] if fleet else []
        text = subprocess.check_output([*LOCKSTEP, "convert", site, *options])
        (self._folder / "layout.json").write_bytes(text)
        nodes = [
            node for node in json.loads(text)["layout"]["nodes"] if not node.get("pass_through")
        ]
        rng = random.Random(1)
        starts = []
        for node in rng.sample(nodes, len(nodes)):
            if all(math.hypot(node["x"] - s["x"], node["y"] - s["y"]) > 4 * RADIUS for s in starts):
                starts.append(node)
        self._write_orders(nodes, rng)
        address = f"127.0.0.1:{free_port()}"
        self._commands = {
            "broker": self._broker(),
            "lockstep": [*LOCKSTEP, "serve", "--bind", address, "--workers", "1"],
            "master": self._master(address, vehicles, time_lapse),
        }
        for number, node in enumerate(starts[:vehicles]):
            self._commands[f"vehicle {number}"] = self._vehicle(number, node, time_lapse)

    def _write_orders(self, nodes, rng):
        orders = [
            {
                "id": str(n),
                "stops": [{"node": each["id"], "dwell": 3} for each in rng.sample(nodes, 2)],
            }
            for n in range(self.orders)
        ]
        (self._folder / "orders.json").write_text(json.dumps(orders))

    def _broker(self):
        file = self._folder / "mosquitto.conf"
        file.write_text(f"listener {self._port} 127.0.0.1\nallow_anonymous true\n")
        return [shutil.which("mosquitto") or "/usr/sbin/mosquitto", "-c", file]

    def _master(self, address, vehicles, time_lapse):
        settings = {
            "lockstep": f"http://{address}",
            "broker": "127.0.0.1",
            "port": self._port,
            "vehicles": {f"demo/{number}": {"radius": RADIUS} for number in range(vehicles)},
            "lookahead": time_lapse,
        }
        settings |= {
            name: str(self._folder / f"{name}.json") for name in ("layout", "orders", "memory")
        }
        (self._folder / "settings.json").write_text(json.dumps(settings))
        return [sys.executable, HERE / "master.py", self._folder / "settings.json"]

    def _vehicle(self, number, node, time_lapse):
        position = {"x": node["x"], "y": node["y"], "theta": 0, "mapId": node.get("level", "map")}
        options = {
            "port": self._port,
            "manufacturer": "demo",
            "serialNumber": str(number),
            "position": position | {"lastNodeId": node["id"]},
            "timeLapse": time_lapse,
        }
        return ["node", HERE / "virtual_vehicle.js", json.dumps(options)]

    def start(self, name):
        environment = os.environ | {"NODE_PATH": str(NODE_MODULES), "LOCKSTEP_CACHE_URL": "none"}
        stderr = subprocess.DEVNULL if name in ("broker", "lockstep") else None
        self.processes[name] = subprocess.Popen(
            self._commands[name], env=environment, stderr=stderr
        )

    @property
    def finished(self):
        memory = self._folder / "memory.json"
        return json.loads(memory.read_text())["finished"] if memory.exists() else []

    def wait_for(self, orders, seconds=600):
        deadline = time.monotonic() + seconds
        while len(self.finished) < orders:
            ended = [name for name, each in self.processes.items() if each.poll() is not None]
            if ended or time.monotonic() > deadline:
                raise RuntimeError(f"{len(self.finished)} orders are finished; ended: {ended}")
            time.sleep(0.1)

    def __enter__(self):
        for name in self._commands:
            self.start(name)
            while name == "broker" and not self._is_listening():
                time.sleep(0.05)
        self.observer = Observer(self._port)
        return self

    def _is_listening(self):
        if self.processes["broker"].poll() is not None:
            raise RuntimeError("Mosquitto has not started")
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", self._port)) == 0

    def __exit__(self, *_):
        self.observer.mqtt.loop_stop()
        for name, process in reversed(self.processes.items()):
            process.terminate() if name == "lockstep" else process.kill()
            process.wait()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("site", help="a layout's file")
    parser.add_argument("--fleet", help="whose lanes to take")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder, Demo(options.site, folder, options.fleet) as demo:
        demo.wait_for(demo.orders)
    observer = demo.observer
    print(f"{demo.orders} orders finished, and {len(observer.errors)} rejected.")
    print(
        f"The vehicles came no nearer than {observer.least_distance:.2f} m; they need {2 * RADIUS}."
    )
    return bool(observer.errors) or observer.least_distance < 2 * RADIUS


if __name__ == "__main__":
    sys.exit(main())
