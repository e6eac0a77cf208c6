#!/usr/bin/env python3
"""Drives a site's robots in their own time by /v1/dispatch, and checks every reply.

    workday.py URL SITE.json SEED [MINUTES] [LATENESS] [ORDERS_AN_HOUR]

A site has a `layout`, `robots`, perhaps a `time_limit_ms`, and its work in one of three forms:

- `places`: the stops from which each robot is dealt an endless list.
- `orders`: the sources of an order's stops. One order for each robot is always on offer.
- `flows`: `[{types, sources, share, due_in}]`. For each flow, one order for each of its robots is
  always on offer; or, with ORDERS_AN_HOUR, orders come at random and are due in `due_in` seconds.

The manager calls twice a second, and robots drive on meanwhile. With a LATENESS of 0.5 each edge
takes up to half as long again, and a robot stalls for 5 to 15 s about every four minutes. A robot
with an `acceleration` loses time whenever it must stop, and one whose battery is flat halts.
In place of URL, `baseline` runs token_passing.py, and `ghosts` the same with no collisions.
"""

import json
import math
import random
import statistics
import sys
import time
import urllib.error
import urllib.request
from collections.abc import Callable
from itertools import count
from pathlib import Path

from tests.reference.layout import STEERING, Layout
from tests.reference.releases import check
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
        self.idle_since, self.finish, self.is_rolling = 0.0, None, False
        self.served: list[tuple[float, Json]] = []
        self.finished: list[tuple[float, str]] = []
        self.lowest_level = 1.0

    def hear(self, fields: Json, now: float) -> None:
        self.heard += [now + LATENCY] * (len(fields.get("released", [])) - len(self.heard))
        self.fields |= {
            name: fields[name] for name in ("released", "stops", "memo") if name in fields
        }

    def run_until(self, now: float) -> None:
        own = self.fields
        self._use_battery()
        while not own.get("halted"):
            if own["released"]:
                is_done = self._drive_until(now)
            elif (
                own["stops"]
                and own["stops"][0].get("node") == own["at"]
                and not own["stops"][0].get("charge")
            ):
                is_done = self._work_until(now)
            else:
                return
            if not is_done:
                return
            self.idle_since, self.finish = self.finish, None

    def _drive_until(self, now: float) -> bool:
        own, layout = self.fields, self.layout
        stance, end = layout.stance_of(own), own["released"][0]
        after = layout.after(own.get("type"), stance, end)
        braking = layout.speed(own, own["at"], end) / own.get("acceleration", math.inf)
        if self.finish is None:
            self.finish = max(self.idle_since, self.heard[0]) + self._late(
                layout.seconds(own, stance, end)
            )
            self.finish += 0 if self.is_rolling else braking / 2
            self.is_rolling = True
        if self.finish <= now and self.is_rolling:
            knows_in_time = len(self.heard) > 1 and self.heard[1] <= self.finish - braking / 2
            if (
                not knows_in_time
                or abs(layout.first_turn(own.get("type"), after, own["released"][1])) > STEERING
            ):
                self.finish, self.is_rolling = self.finish + braking / 2, False
        if self.finish > now:
            return False
        own |= {"came_from": own["at"]} if "type" in own else {}
        own |= {} if after.heading is None else {"heading": after.heading}
        own["at"], own["released"], self.heard = end, own["released"][1:], self.heard[1:]
        return True

    def _work_until(self, now: float) -> bool:
        stop, *later = self.fields["stops"]
        self.finish = self.finish or max(self.idle_since, now - POLL) + stop.get("dwell", 0)
        if self.finish > now:
            self.fields["stops"] = [stop | {"dwell": round(self.finish - now, 3)}, *later]
            return False
        self.served.append((self.finish, stop))
        if "order" in stop and not later:
            self.finished.append((self.finish, stop["order"]))
        self.fields["stops"] = later
        return True

    def _use_battery(self) -> None:
        own = self.fields
        if battery := own.get("battery"):
            is_charging = not own["released"] and own["stops"] and own["stops"][0].get("charge")
            change = POLL / battery["charge_time"] if is_charging else -POLL / battery["runtime"]
            own["battery"] = battery | {
                "level": (level := min(max(battery["level"] + change, 0), 1))
            }
            self.lowest_level = min(self.lowest_level, level)
            own |= {} if level else {"halted": True}

    def _late(self, seconds: float) -> float:
        stalls = self.dice.random() < self.lateness * seconds * STALLS_A_SECOND
        return seconds * (1 + self.lateness * self.dice.random()) + stalls * self.dice.uniform(
            5, 15
        )


class Gates:
    """A door opens for all who ask. A lift comes for one robot, and starts anew for another."""

    def __init__(self, layout: Layout, dice: random.Random) -> None:
        self.layout, self.dice, self.opens = layout, dice, {}
        self.asks: dict[str, list[tuple[str, str | None]]] = {}

    def hear(self, routes: list[Json], now: float) -> None:
        zones = self.layout.zones
        self.asks = {
            route["id"]: [
                (ask["zone"], route["id"] if zones[ask["zone"]].get("exclusive") else None)
                for ask in route.get("asks", [])
            ]
            for route in routes
        }
        wanted = dict.fromkeys(key for keys in self.asks.values() for key in keys)
        self.opens = {
            key: self.opens.get(key)
            or now + zones[key[0]]["permit_seconds"] * self.dice.uniform(0.5, 1.5)
            for key in wanted
        }

    def permits(self, name: str, now: float) -> Json:
        granted = [key[0] for key in self.asks.get(name, []) if self.opens[key] <= now]
        return {"permits": granted} if granted else {}


class Demand:
    """The orders of a site with `flows`. Each flow has dice of its own, so every dispatcher meets the same."""

    def __init__(self, site: Json, seed: int, an_hour: float) -> None:
        self.flows, self.robots, self.an_hour = site["flows"], site["robots"], an_hour
        self.dice = [random.Random(f"{seed} {number}") for number in range(len(self.flows))]
        self.next_at, self.numbers, self.made = [0.0] * len(self.flows), count(), {}

    def new_orders(self, waiting: list[Json], now: float) -> list[Json]:
        fresh = []
        for number, (flow, dice) in enumerate(zip(self.flows, self.dice)):
            if self.an_hour:
                while self.next_at[number] <= now:
                    self.next_at[number] += dice.expovariate(flow["share"] * self.an_hour / 3600)
                    fresh.append(self._order(flow, dice, now) | {"due": now + flow["due_in"]})
            else:
                wanted = sum(robot["type"] in flow["types"] for robot in self.robots)
                fresh += [
                    self._order(flow, dice, now)
                    for _ in range(wanted - sum(each["types"] == flow["types"] for each in waiting))
                ]
        return fresh

    def _order(self, flow: Json, dice: random.Random, now: float) -> Json:
        order = {
            "id": str(next(self.numbers)),
            "types": flow["types"],
            "stops": [dice.choice(each) for each in flow["sources"]],
        }
        self.made[order["id"]] = now, now + flow["due_in"]
        return order

    def figures(self, finished: dict[str, float], end: float) -> Json:
        dues = [
            finished.get(name, math.inf) <= due
            for name, (_, due) in self.made.items()
            if due <= end
        ]
        waits = [finished.get(name, end) - made for name, (made, _) in self.made.items()]
        return {
            "on_time": round(sum(dues) / max(len(dues), 1), 3),
            "mean_lead_time_s": round(sum(waits) / len(waits)),
        }


def workday(
    dispatch: Callable[[Json], Json],
    site: Json,
    seed: int,
    minutes: float = 10,
    lateness: float = 0,
    an_hour: float = 0,
    checked: bool = True,
) -> Json:
    layout, dice = Layout(site["layout"]), random.Random(seed)
    vehicles = [
        Vehicle(fields, layout, lateness, random.Random(dice.random())) for fields in site["robots"]
    ]
    dealers = [random.Random(dice.random()) for _ in vehicles]
    gates, demand = (
        Gates(layout, random.Random(seed)),
        Demand(site, seed, an_hour) if "flows" in site else None,
    )
    orders, numbers, calls, end = [], count(), [], 60 * minutes
    for tick in range(int(end / POLL) + 1):
        now = tick * POLL
        for vehicle, dealer in zip(vehicles, dealers):
            vehicle.run_until(now)
            while "orders" not in site and not demand and len(stops := vehicle.fields["stops"]) < 2:
                if [stop := dealer.choice(site["places"])] != stops[-1:]:
                    vehicle.fields["stops"] = [*stops, stop]
        while "orders" in site and len(orders) < len(vehicles):
            orders.append(
                {
                    "id": str(next(numbers)),
                    "stops": [dice.choice(source) for source in site["orders"]],
                }
            )
        orders += demand.new_orders(orders, now) if demand else []
        robots = [vehicle.fields | gates.permits(vehicle.fields["id"], now) for vehicle in vehicles]
        request = {"layout": site["layout"], "robots": robots, "orders": orders} | (
            {"now": now} if an_hour else {}
        )
        began = time.perf_counter()
        reply = dispatch(request | {"time_limit_ms": site.get("time_limit_ms", LIMIT_MS)})
        calls.append(time.perf_counter() - began)
        if checked:
            check(layout, request, reply)
        orders = reply.get("orders", [])
        gates.hear(reply.get("routes", []), now)
        for vehicle, fields in zip(vehicles, reply["robots"]):
            vehicle.hear(fields, now)
    times = [[0, *(moment for moment, _ in vehicle.served), end] for vehicle in vehicles]
    figures = {
        "stops_served": sum(len(vehicle.served) for vehicle in vehicles),
        "longest_gap_s": round(max(b - a for each in times for a, b in zip(each, each[1:]))),
        "median_call_ms": round(1000 * statistics.median(calls)),
        "slowest_call_ms": round(1000 * max(calls)),
    }
    if demand:
        finished = {name: moment for vehicle in vehicles for moment, name in vehicle.finished}
        figures |= {
            "orders_finished": len(finished),
            "lowest_battery": round(min(each.lowest_level for each in vehicles), 3),
        }
        figures |= demand.figures(finished, end) if an_hour else {}
    return figures


def over_http(url: str) -> Callable[[Json], Json]:
    """Sends a layout's hash in its place, once a reply has given one."""
    known: Json = {}

    def post(body: Json) -> Json:
        request = urllib.request.Request(
            f"{url}/v1/dispatch", json.dumps(body).encode(), {"Content-Type": "application/json"}
        )
        with urllib.request.urlopen(request) as reply:
            return json.load(reply)

    def dispatch(body: Json) -> Json:
        if known.get("layout") is body["layout"] and known["hash"]:
            try:
                return post(
                    {name: value for name, value in body.items() if name != "layout"}
                    | {"layout_hash": known["hash"]}
                )
            except urllib.error.HTTPError as error:
                if error.code != 409:
                    raise
        reply = post(body)
        known.update(layout=body["layout"], hash=reply.get("layout_hash"))
        return reply

    return dispatch


if __name__ == "__main__":
    from tests.reference.token_passing import TokenPassing

    url, site_file, seed, *rest = sys.argv[1:]
    site = json.loads(Path(site_file).read_text())
    dispatcher = (
        TokenPassing(site, ignores_others=url == "ghosts")
        if url in ("baseline", "ghosts")
        else over_http(url)
    )
    print(
        json.dumps(workday(dispatcher, site, int(seed), *map(float, rest), checked=url != "ghosts"))
    )
