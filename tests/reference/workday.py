#!/usr/bin/env python3
"""Drives a site's robots in their own time by /v1/dispatch, and checks every reply.

    workday.py URL SITE.json SEED [MINUTES] [LATENESS]

A site has a `layout`, `robots`, and `places`: the stops from which each robot is dealt an endless
list. With `orders`, the sources of an order's stops, robots are dealt none; instead one order for
each robot is always on offer. The manager calls twice a second, and robots drive on meanwhile.

With a LATENESS of 0.5 each edge takes up to half as long again, and a robot stalls for 5 to 15 s
about every four minutes. In place of URL, `baseline` runs token_passing.py.
"""

import json
import random
import sys
import time
import urllib.request
from collections.abc import Callable
from itertools import count
from pathlib import Path

from tests.reference.layout import Layout, check
from tests.reference.replay import Json

POLL, LATENCY, LIMIT_MS = 0.5, 0.1, 50
STALLS_A_SECOND = 1 / 120


class Vehicle:
    """Drives what it has been released, and works at its stops."""

    def __init__(self, fields: Json, layout: Layout, lateness: float, dice: random.Random) -> None:
        self.fields, self.layout, self.lateness, self.dice = (
            {"released": [], "stops": []} | fields,
            layout,
            lateness,
            dice,
        )
        self.heard: list[float] = []
        """When each node of `released` reached it."""
        self.idle_since, self.finish = 0.0, None
        self.served: list[tuple[float, Json]] = []

    def hear(self, fields: Json, now: float) -> None:
        self.heard += [now + LATENCY] * (len(fields.get("released", [])) - len(self.heard))
        self.fields |= {
            name: fields[name] for name in ("released", "stops", "memo") if name in fields
        }

    def run_until(self, now: float) -> None:
        own = self.fields
        while own["released"] or (own["stops"] and own["stops"][0].get("node") == own["at"]):
            if own["released"]:
                seconds, heading = self.layout.drive(
                    own, own.get("heading"), (own["at"], own["released"][0])
                )
                self.finish = self.finish or max(self.idle_since, self.heard[0]) + self._late(
                    seconds
                )
                if self.finish > now:
                    return
                own["at"], own["released"], self.heard = (
                    own["released"][0],
                    own["released"][1:],
                    self.heard[1:],
                )
                own |= {} if heading is None else {"heading": heading}
            else:
                stop = own["stops"][0]
                self.finish = self.finish or max(self.idle_since, now - POLL) + stop.get("dwell", 0)
                if self.finish > now:
                    own["stops"] = [
                        stop | {"dwell": round(self.finish - now, 3)},
                        *own["stops"][1:],
                    ]
                    return
                self.served.append((self.finish, stop))
                own["stops"] = own["stops"][1:]
            self.idle_since, self.finish = self.finish, None

    def _late(self, seconds: float) -> float:
        stalls = self.dice.random() < self.lateness * seconds * STALLS_A_SECOND
        return seconds * (1 + self.lateness * self.dice.random()) + stalls * self.dice.uniform(
            5, 15
        )


def workday(
    dispatch: Callable[[Json], Json],
    site: Json,
    seed: int,
    minutes: float = 10,
    lateness: float = 0,
    checked: bool = True,
) -> Json:
    layout, dice = (
        Layout(site["layout"], max(robot.get("radius", 0) for robot in site["robots"])),
        random.Random(seed),
    )
    vehicles = [
        Vehicle(fields, layout, lateness, random.Random(dice.random())) for fields in site["robots"]
    ]
    dealers = [random.Random(dice.random()) for _ in vehicles]
    orders, numbers, slowest, end = [], count(), 0.0, 60 * minutes
    for tick in range(int(end / POLL) + 1):
        for vehicle, dealer in zip(vehicles, dealers):
            vehicle.run_until(tick * POLL)
            while "orders" not in site and len(stops := vehicle.fields["stops"]) < 2:
                if [stop := dealer.choice(site["places"])] != stops[-1:]:
                    vehicle.fields["stops"] = [*stops, stop]
        while "orders" in site and len(orders) < len(vehicles):
            orders.append(
                {
                    "id": str(next(numbers)),
                    "stops": [dice.choice(source) for source in site["orders"]],
                }
            )
        request = {
            "layout": site["layout"],
            "robots": [dict(vehicle.fields) for vehicle in vehicles],
            "orders": orders,
        }
        began = time.perf_counter()
        reply = dispatch(request | {"time_limit_ms": LIMIT_MS})
        slowest = max(slowest, time.perf_counter() - began)
        if checked:
            check(layout, request, reply)
        orders = reply.get("orders", [])
        for vehicle, fields in zip(vehicles, reply["robots"]):
            vehicle.hear(fields, tick * POLL)
    times = [[0, *(moment for moment, _ in vehicle.served), end] for vehicle in vehicles]
    return {
        "stops_served": sum(len(vehicle.served) for vehicle in vehicles),
        "longest_gap_s": round(max(b - a for each in times for a, b in zip(each, each[1:]))),
        "slowest_call_ms": round(1000 * slowest),
    }


def over_http(url: str) -> Callable[[Json], Json]:
    def dispatch(body: Json) -> Json:
        request = urllib.request.Request(
            f"{url}/v1/dispatch", json.dumps(body).encode(), {"Content-Type": "application/json"}
        )
        with urllib.request.urlopen(request) as reply:
            return json.load(reply)

    return dispatch


if __name__ == "__main__":
    from tests.reference.token_passing import TokenPassing

    url, site_file, seed, *rest = sys.argv[1:]
    site = json.loads(Path(site_file).read_text())
    print(
        json.dumps(
            workday(
                TokenPassing(site) if url == "baseline" else over_http(url),
                site,
                int(seed),
                *map(float, rest),
            )
        )
    )
