"""Prometheus metrics. Every label comes from a short list of ours, never from a client."""

import os
from collections.abc import Iterator
from functools import cache
from typing import Any

from prometheus_client import CollectorRegistry, Counter, Histogram, generate_latest, values
from prometheus_client.core import GaugeMetricFamily
from prometheus_client.multiprocess import MultiProcessCollector
from prometheus_client.registry import Collector

from lockstep.api.admission import Ticket
from lockstep.api.slots import Slots

PROMETHEUS_TEXT = "text/plain; version=0.0.4; charset=utf-8"
_FOLDER_VARIABLE = "PROMETHEUS_MULTIPROC_DIR"
_BUCKETS = (0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 60)


def share_between_workers(folder: str) -> None:
    """Keep the metrics that are made from now on in files, which any worker can add up."""
    os.environ[_FOLDER_VARIABLE] = folder
    values.ValueClass = values.get_value_class()  # type: ignore[no-untyped-call]


class _SlotGauges(Collector):
    def __init__(self, slots: Slots) -> None:
        self._slots = slots

    def collect(self) -> Iterator[GaugeMetricFamily]:
        yield GaugeMetricFamily("lockstep_slots", "Slots for long work.", self._slots.count)
        yield GaugeMetricFamily("lockstep_busy_slots", "Slots that are in use.", self._slots.busy())


class Metrics:
    def __init__(self, slots: Slots) -> None:
        self._registry = CollectorRegistry()
        self._registry.register(_SlotGauges(slots))
        shared: dict[str, Any] = {"namespace": "lockstep", "registry": self._registry}
        if _FOLDER_VARIABLE in os.environ:
            MultiProcessCollector(self._registry)  # type: ignore[no-untyped-call]
            shared["registry"] = None
        requests = Counter("requests", "Requests answered.", ["route", "status"], **shared)
        seconds = Histogram(
            "request_seconds", "Time to answer.", ["route"], buckets=_BUCKETS, **shared
        )
        solves = Counter(
            "solves", "Problems answered, cached or not.", ["mode", "status"], **shared
        )
        refusals = Counter("refusals", "Requests that got an error.", ["code"], **shared)
        self._cache_hits = Counter("cache_hits", "Problems answered by an earlier solve.", **shared)
        # Looking labels up costs more than counting does.
        self._requests, self._seconds = cache(requests.labels), cache(seconds.labels)
        self._solves, self._refusals = cache(solves.labels), cache(refusals.labels)

    def count(self, route: str, status: int, seconds: float, ticket: Ticket) -> None:
        self._requests(route, status).inc()
        self._seconds(route).observe(seconds)
        for mode, outcome, cached in ticket.answers:
            self._solves(mode, outcome).inc()
            if cached:
                self._cache_hits.inc()
        if ticket.error_code:
            self._refusals(ticket.error_code).inc()

    def text(self) -> bytes:
        return generate_latest(self._registry)
