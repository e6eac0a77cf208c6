"""Prometheus metrics. Every label comes from a short list of ours, never from a client."""

from bisect import bisect_left
from collections.abc import Iterator
from itertools import accumulate

from prometheus_client import Metric, generate_latest
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, HistogramMetricFamily
from prometheus_client.registry import Collector

from lockstep.api.admission import Admission, Ticket
from lockstep.api.counters import Counters, Name

PROMETHEUS_TEXT = "text/plain; version=0.0.4; charset=utf-8"
_BUCKETS = (0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 60)
_EDGES = [*(str(float(edge)) for edge in _BUCKETS), "+Inf"]
_COUNTS = {
    "requests": ("Requests answered.", ["route", "status"]),
    "solves": ("Problems answered, cached or not.", ["mode", "status"]),
    "refusals": ("Requests that got an error.", ["code"]),
    "stuck_robots": ("Robots that a reply has called stuck.", ["route", "reason"]),
    "waiting_robots": ("Robots with work that a dispatch has released nothing.", ["reason"]),
    "charging_robots": ("Robots that a dispatch has had on a charger.", []),
    "permits_asked": ("Asks for doors and lifts in the replies of dispatch.", []),
    "orders_given": ("Orders that dispatch has given to robots.", []),
    "cache_hits": ("Problems answered by an earlier solve.", []),
}


class Metrics(Collector):
    def __init__(self, admission: Admission) -> None:
        self._slots = admission.slots
        self._lent = admission.lent
        self._counters = Counters()
        self._counters.add([(("cache_hits",), 0)])

    def count(self, route: str, status: int, seconds: float, ticket: Ticket) -> None:
        amounts: list[tuple[Name, float]] = [
            (("requests", route, str(status)), 1),
            (("bucket", route, _EDGES[bisect_left(_BUCKETS, seconds)]), 1),
            (("seconds", route), seconds),
        ]
        for mode, outcome, cached in ticket.answers:
            amounts += [(("solves", mode, outcome), 1), (("cache_hits",), cached)]
        for reason, count in ticket.stuck_reasons.items():
            amounts.append((("stuck_robots", route, reason), count))
        amounts += ticket.tallies.items()
        if ticket.error_code:
            amounts.append((("refusals", ticket.error_code), 1))
        self._counters.add(amounts)

    def collect(self) -> Iterator[Metric]:
        yield GaugeMetricFamily("lockstep_slots", "Slots for long work.", self._slots.count)
        busy = max(self._slots.busy() - self._lent.busy(), 0)
        yield GaugeMetricFamily("lockstep_busy_slots", "Slots that requests cannot have.", busy)
        totals = self._counters.totals()
        counts = {
            name: CounterMetricFamily(f"lockstep_{name}", description, labels=labels)
            for name, (description, labels) in _COUNTS.items()
        }
        times = HistogramMetricFamily(
            "lockstep_request_seconds", "Time to answer.", labels=["route"]
        )
        for (name, *labels), total in totals.items():
            if name in counts:
                counts[name].add_metric(labels, total)
            elif name == "seconds":
                below = accumulate(totals.get(("bucket", *labels, edge), 0) for edge in _EDGES)
                times.add_metric(labels, list(zip(_EDGES, below, strict=True)), total)
        yield from (*counts.values(), times)

    def text(self) -> bytes:
        return generate_latest(self)
