"""The control's state, as its API and its metrics show it."""

import time
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any, get_args

from prometheus_client import Metric
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily
from prometheus_client.registry import Collector

from lockstep.control.master import Master
from lockstep.control.order_book import Closures, Entry
from lockstep.control.rules.conditions import State, condition_of
from lockstep.control.rules.work import Status
from lockstep.model.dispatches import Forecast
from lockstep.model.ids import name_of
from lockstep.schemas.base import all_given, given
from lockstep.schemas.dispatch import order_documents

Document = dict[str, Any]


def order_views(master: Master, entries: Sequence[Entry]) -> list[Document]:
    stuck = {each.id: each.detail for each in master.reply.stuck_orders}
    routes = {route.order: route for route in master.routes.values()}
    details = {each["id"]: each["detail"] for each in vehicle_views(master) if each["detail"]}
    views = []
    for entry, view in zip(entries, order_documents([each.order for each in entries]), strict=True):
        view |= {"status": entry.status, "vehicle": entry.vehicle, "detail": entry.detail}
        if entry.status == "open":
            route = routes.get(entry.order.id)
            view |= {"detail": stuck.get(entry.order.id), "vehicle": route and route.id}
            view["done_in"] = route and route.done_in
        elif entry.status == "running" and entry.vehicle and entry.vehicle in details:
            view["detail"] = f"vehicle {name_of(entry.vehicle)}: {details[entry.vehicle]}"
        elif entry.status == "running" and entry.vehicle in master.routes:
            view["done_in"] = master.routes[entry.vehicle].done_in
        views.append(view)
    return views


def vehicle_views(master: Master) -> list[Document]:
    stuck = {each.id: each.detail for each in master.reply.stuck}
    asks: dict[str, list[str]] = {}
    for request in master.hearing.requests.values():
        if request.granted_at is None:
            asks.setdefault(request.vehicle, []).append(request.zone)
    views = []
    for name, vehicle in master.ledger.fleet.items():
        kept, report, robot = vehicle.kept, vehicle.report, vehicle.robot()
        condition = condition_of(vehicle)
        route = master.routes.get(name) or Forecast(name, [], [])
        view = {
            "id": name,
            "state": condition.state,
            "detail": condition.detail or stuck.get(name),
            "paused": kept.pause is not None,
            "version": vehicle.address and vehicle.address.version,
            "type": robot.type,
            "radius": robot.radius,
            "footprint": robot.footprint and all_given(robot.footprint),
            "order": vehicle.order or route.order,
            "battery": report and report.battery,
            "charging": report and report.is_charging,
            "waiting": route.waiting,
            "waits_for": vehicle.in_the_way or route.waits_for,
            "asks": asks.get(name),
        }
        if kept.seen:
            view |= given(kept.seen)
        if kept.hold:
            view |= {"at": robot.at, "released": robot.released}
            view["route"] = route.nodes[len(robot.released) :]
        views.append(view)
    return views


def closures_view(closures: Closures) -> Document:
    edges = [{"start": start, "end": end} for start, end in closures.closed_edges]
    return {"closed_nodes": closures.closed_nodes, "closed_edges": edges}


class Metrics(Collector):
    def __init__(self, master: Master) -> None:
        self._master = master

    def collect(self) -> Iterator[Metric]:
        master = self._master
        states = Counter(condition_of(each).state for each in master.ledger.fleet.values())
        vehicles = dict.fromkeys(get_args(State), 0) | states
        orders = dict.fromkeys(get_args(Status), 0) | master.ledger.store.counts()
        for kind, name, description, label, counts in (
            (GaugeMetricFamily, "vehicles", "Vehicles.", "state", vehicles),
            (GaugeMetricFamily, "orders", "Orders in the store.", "status", orders),
            (CounterMetricFamily, "received", "MQTT messages.", "kind", master.hearing.counts),
            (CounterMetricFamily, "sent", "MQTT messages.", "kind", master.telling.counts),
        ):
            family = kind(f"lockstep_control_{name}", description, labels=[label])
            for value, count in counts.items():
                family.add_metric([value], count)
            yield family
        for name, description, amount in (
            ("releasing", "1 while vehicles are being released.", master.is_releasing),
            ("troubles", "Things that need a person's eye.", len(master.troubles)),
            (
                "round_age_seconds",
                "Since the last round.",
                time.monotonic() - master.round_ended_at,
            ),
        ):
            yield GaugeMetricFamily(f"lockstep_control_{name}", description, amount)
