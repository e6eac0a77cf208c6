"""A master control for VDA 5050 vehicles, with Lockstep as its traffic control.

    python master.py SETTINGS.json

The settings are described in docs/sites.md. It may be stopped at any moment, and started again.
"""

import json
import logging
import sys
import time
import urllib.error
import urllib.request
from dataclasses import asdict
from datetime import UTC, datetime
from itertools import count
from pathlib import Path
from queue import SimpleQueue

from paho.mqtt.client import Client
from paho.mqtt.enums import CallbackAPIVersion
from vehicle import Json, Site, Vehicle

POLL_SECONDS = 0.25
_PREFIX = "uagv/v2"
log = logging.getLogger("master")


class Master:
    def __init__(self, settings: Json) -> None:
        self._settings = settings
        self._site = Site(json.loads(Path(settings["layout"]).read_text())["layout"])
        self._memory = Path(settings["memory"])
        saved = json.loads(self._memory.read_text()) if self._memory.exists() else {}
        self._vehicles = {name: Vehicle(**each) for name, each in saved.get("vehicles", {}).items()}
        self._open: list[Json] = saved.get("open", [])
        self._known: list[str] = saved.get("known", [])
        self._finished: list[str] = saved.get("finished", [])
        self._online: set[str] = set()
        self._troubles: set[str] = set()
        self._headers = {name: count() for name in settings["vehicles"]}
        self._inbox: SimpleQueue[tuple[str, bytes]] = SimpleQueue()
        self._mqtt = Client(CallbackAPIVersion.VERSION2)
        self._mqtt.on_connect = self._subscribe
        self._mqtt.on_message = lambda _, __, message: self._inbox.put(
            (message.topic, message.payload)
        )
        self._mqtt.reconnect_delay_set(max_delay=2)

    def _subscribe(self, *_: object) -> None:
        for name in self._settings["vehicles"]:
            self._mqtt.subscribe(
                [(f"{_PREFIX}/{name}/state", 0), (f"{_PREFIX}/{name}/connection", 1)]
            )

    def run(self) -> None:
        self._mqtt.connect_async(self._settings["broker"], self._settings["port"])
        self._mqtt.loop_start()
        while True:
            time.sleep(POLL_SECONDS)
            while not self._inbox.empty():
                self._hear(*self._inbox.get())
            # A vehicle that has never said where it is could be anywhere.
            if (
                self._mqtt.is_connected()
                and self._settings["vehicles"].keys() <= self._vehicles.keys()
            ):
                self._take_new_orders()
                self._dispatch()
                self._save()
                self._send_updates()

    def _hear(self, topic: str, payload: bytes) -> None:
        name, _, kind = topic.removeprefix(f"{_PREFIX}/").rpartition("/")
        message = json.loads(payload or "{}")
        if kind == "connection":
            if message.get("connectionState") != "ONLINE":
                self._online.discard(name)
            return
        self._online.add(name)
        if name not in self._vehicles and message["lastNodeId"] in self._site.nodes:
            robot = {"id": name, "at": message["lastNodeId"], "released": [], "stops": []}
            self._vehicles[name] = Vehicle(robot | self._settings["vehicles"][name])
        vehicle = self._vehicles.get(name)
        if vehicle and (served := vehicle.hear(message)) and not vehicle.robot["stops"]:
            self._finished.append(served["order"])
            log.info("%s has finished order %s", name, served["order"])

    def _take_new_orders(self) -> None:
        for order in json.loads(Path(self._settings["orders"]).read_text()):
            if order["id"] not in self._known:
                self._known.append(order["id"])
                self._open.append(order)

    def _dispatch(self) -> None:
        robots = [
            each.robot if name in self._online else each.robot | {"halted": True}
            for name, each in self._vehicles.items()
        ]
        body = {"layout": self._site.layout, "robots": robots, "orders": self._open}
        body["lookahead"] = self._settings.get("lookahead")
        headers = {"Content-Type": "application/json"}
        url = f"{self._settings['lockstep']}/v1/dispatch"
        try:
            request = urllib.request.Request(url, json.dumps(body).encode(), headers)
            with urllib.request.urlopen(request, timeout=5) as response:
                reply = json.load(response)
        except OSError as error:
            cause = error.read().decode() if isinstance(error, urllib.error.HTTPError) else error
            self._report({f"no reply from Lockstep, which costs only time: {cause}"})
            return
        self._open = reply["orders"]
        troubles = {each["detail"] for each in (*reply["stuck"], *reply["stuck_orders"])}
        for robot, route in zip(reply["robots"], reply["routes"], strict=True):
            vehicle = self._vehicles[robot["id"]]
            vehicle.robot = robot
            if not robot["halted"]:
                vehicle.plan_update(route["nodes"], self._site)
            troubles |= {f"{robot['id']} reports: {error}" for error in vehicle.errors}
        self._report(troubles)

    def _report(self, troubles: set[str]) -> None:
        for trouble in troubles - self._troubles:
            log.warning("%s", trouble)
        self._troubles = troubles

    def _save(self) -> None:
        """Before anything is sent, so that no restart can forget a release."""
        vehicles = {name: asdict(each) for name, each in self._vehicles.items()}
        orders = {"open": self._open, "known": self._known, "finished": self._finished}
        draft = self._memory.with_suffix(".new")
        draft.write_text(json.dumps({"vehicles": vehicles} | orders))
        draft.replace(self._memory)

    def _send_updates(self) -> None:
        for name, vehicle in self._vehicles.items():
            if vehicle.update and not vehicle.is_accepted and name in self._online:
                manufacturer, serial_number = name.split("/")
                header = {
                    "headerId": next(self._headers[name]),
                    "timestamp": datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%S.%f")[:-3] + "Z",
                    "version": "2.0.0",
                    "manufacturer": manufacturer,
                    "serialNumber": serial_number,
                }
                self._mqtt.publish(f"{_PREFIX}/{name}/order", json.dumps(header | vehicle.update))


if __name__ == "__main__":
    logging.basicConfig(level=logging.INFO, format="%(asctime)s %(message)s", datefmt="%X")
    Master(json.loads(Path(sys.argv[1]).read_text())).run()
