"""`lockstep control` with real processes: how soon it answers, and a shift of faults."""

import argparse
import json
import random
import statistics
import tempfile
import time
import warnings
from pathlib import Path

from virtual_site import Network, VirtualSite, run_for
from virtual_vehicle import VirtualVehicle

from tests.support.chaos import Chaos, fleet_of
from tests.support.controls import Control, mosquitto
from tests.support.server import ROOT, free_port

SIDE = 50  # nodes, 2 m apart
TRAITS = {"radius": 0.4, "speed": 1}


class TimedSite(VirtualSite):
    """Times each update from the state in which its vehicle reached a node.

    It counts those that come before the vehicle's next node, or else before its next stop. Some
    had to wait for other traffic too, so the figure errs on the slow side.
    """

    def __init__(self, vehicles, publish):
        super().__init__(vehicles, publish)
        self.delays = []
        self._arrivals = {}

    def _measure(self):
        """The gaps between 200 vehicles would take the time that is being measured."""

    def _report(self, vehicle):
        node, _ = self._arrivals.get(vehicle.name, (None, None))
        if node != vehicle.last_node:
            is_on_its_way = vehicle.is_driving and node is not None
            self._arrivals[vehicle.name] = vehicle.last_node, is_on_its_way and time.monotonic()
        super()._report(vehicle)

    def hear(self, topic, message):
        name = "/".join(topic.split("/")[-3:-1])
        node, moment = self._arrivals.get(name, (None, None))
        if moment and topic.endswith("/order") and message["orderUpdateId"]:
            self.delays.append(time.monotonic() - moment)
            self._arrivals[name] = node, None
        super().hear(topic, message)


def open_floor():
    cells = [(x, y) for x in range(SIDE) for y in range(SIDE)]
    ends = [((x, y), end) for x, y in cells for end in ((x + 1, y), (x, y + 1)) if max(end) < SIDE]
    return {
        "nodes": [{"id": f"{x},{y}", "x": 2 * x, "y": 2 * y} for x, y in cells],
        "edges": [
            {"start": f"{x},{y}", "end": f"{end_x},{end_y}", "two_way": True}
            for (x, y), (end_x, end_y) in ends
        ],
    }


def latency(folder, count, seconds):
    rng = random.Random(0)
    layout = open_floor()
    (folder / "layout.json").write_text(json.dumps(layout))
    names = [node["id"] for node in layout["nodes"]]
    orders = [
        {"id": str(number), "stops": [{"node": name} for name in rng.sample(names, 4)]}
        for number in range(2 * count)
    ]
    (folder / "orders.json").write_text(json.dumps(orders))
    vehicles = [
        VirtualVehicle(
            f"acme/{number}", TRAITS, node["id"], complex(node["x"], node["y"]), 0, "map"
        )
        for number, node in enumerate(rng.sample(layout["nodes"], count))
    ]
    port = free_port()
    settings = {name: folder / f"{name}.json" for name in ("layout", "orders")}
    settings |= {"port": port, "vehicles": {each.name: TRAITS for each in vehicles}}
    with mosquitto(folder, port), Control(folder, settings):
        network = Network("127.0.0.1", port)
        site = TimedSite(vehicles, network.publish)
        run_for(site, network, 10, speed=1)
        site.delays.clear()
        run_for(site, network, seconds, speed=1)
    median, high = statistics.median(site.delays), statistics.quantiles(site.delays, n=10)[-1]
    print(f"{count} vehicles, {len(site.delays):,} updates:")
    print(f"  median {1000 * median:.0f} ms, nine in ten within {1000 * high:.0f} ms")


def chaos(folder, minutes):
    scenario = json.loads((ROOT / "examples/factory.scenario.json").read_text())
    vehicles = fleet_of(scenario, [17, 4, 4])
    shift = Chaos(folder, ROOT / "examples/factory.lif.json", vehicles, scenario["flows"])
    outcome = shift.run(60 * minutes, {"control": 20, "broker": 5}, interferences=60)
    for name, value in outcome._asdict().items():
        print(f"{name}: {value}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--chaos", type=float, metavar="MINUTES", help="run the shift of faults")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder, warnings.catch_warnings(action="ignore"):
        if options.chaos:
            chaos(Path(folder), options.chaos)
        else:
            latency(Path(folder), count=200, seconds=60)


if __name__ == "__main__":
    main()
