"""`make bench-dispatch DATA=folder`: working days on real sites, with robots that run late."""

import argparse
import gc
import json
import random
import statistics
import time
from bisect import bisect
from collections import Counter
from itertools import count
from pathlib import Path
from unittest.mock import patch

from benchmarks.data import rows_of
from benchmarks.documents import report_documents
from benchmarks.report import print_machine, print_row
from tests.reference import errands, large, workday
from tests.support import walked_sites
from tests.support.calls import dispatch
from tests.support.server import Server, megabytes

LATENESS = 0.5
_LONGEST_SILENCE = 8  # polls
_BRIEF = {"time_limit_ms": 10}  # for runs that would else take hours


def read_site(folder, name):
    return json.loads((folder / name).read_text())


class Timed:
    """A client that keeps the milliseconds of its calls."""

    def __init__(self, server):
        self._send = workday.over_http(server.url)
        self.ms = []

    def __call__(self, body):
        gc.disable()  # as timeit does; a walk of the simulator's own objects is no part of a call
        began = time.perf_counter()
        reply = self._send(body)
        self.ms.append(1000 * (time.perf_counter() - began))
        gc.enable()
        return reply


def _nearly_slowest(times):
    return statistics.quantiles(times, n=100)[-1]


def report_sites(folder):
    for row in rows_of(folder / "anchors.tsv"):
        with Server() as server:
            call = Timed(server)
            site = read_site(folder, row["file"])
            day = workday.workday(call, site, 1, int(row["minutes"]), LATENESS)
        stops, gap = day["stops_served"], day["longest_gap_s"]
        print_row(
            f"{row['file']}, {row['robots']} robots",
            f"{stops} stops, gap {gap} s, 99% within {_nearly_slowest(call.ms):.0f} ms",
            f"{row['target']}; {row['baseline_longest_gap_s']} s",
            stops >= int(row["target"]) and gap <= int(row["baseline_longest_gap_s"]),
        )


def report_factories(folder):
    for row in rows_of(folder / "factories.tsv"):
        rate = 0 if row["orders_an_hour"] == "-" else int(row["orders_an_hour"])
        site = read_site(folder, row["file"])
        day = workday.workday(dispatch, site, 1, int(row["minutes"]), LATENESS, rate)
        figure = day[row["figure"]]
        print_row(
            f"{row['file']}, {row['figure']}",
            f"{figure}, lowest battery {day['lowest_battery']}; baseline {row['baseline']}",
            row["target"],
            figure >= float(row["target"]),
        )


def report_chargers(folder):
    site = read_site(folder, "factory.json")
    zones = site["layout"]["zones"]
    chargers = [node for zone in zones if zone.get("charging") for node in zone["nodes"]]
    for name, call in (
        ("Half the chargers", _closing(chargers[1::2], after_seconds=0)),  # each type keeps one
        ("One charger closed after 30 minutes", _closing(chargers[:1], after_seconds=1800)),
    ):
        day = workday.workday(call, site, 1, 120, LATENESS, checked=False)
        figures = f"{day['orders_finished']} orders in 2 h, lowest battery {day['lowest_battery']}"
        print_row(name, figures, "none flat", day["lowest_battery"] > 0)


def _closing(nodes, after_seconds):
    polls = count()
    call = _sparing(dispatch)

    def close(body):
        is_closed = next(polls) * workday.POLL >= after_seconds
        return call(body | {"closed_nodes": nodes if is_closed else []})

    return close


def report_forecasts(folder):
    """Each `done_in` of at least ten seconds, against when its order was then finished."""
    polls, forecasts, last_seen = count(), [], {}

    def call(body):
        now = next(polls) * workday.POLL
        reply = dispatch(body)
        for route, robot in zip(reply["routes"], reply["robots"], strict=True):
            order = robot["stops"][0].get("order") if robot["stops"] else route.get("order")
            last_seen[order] = now
            if order is not None and route.get("done_in", 0) >= 10:
                forecasts.append((order, now, route["done_in"]))
        return reply

    workday.workday(call, read_site(folder, "factory.json"), 1, 20, LATENESS, 120)
    end = max(last_seen.values())
    error = statistics.median(
        abs(seconds / (last_seen[order] - now + workday.POLL) - 1)
        for order, now, seconds in forecasts
        if last_seen[order] < end
    )
    print_row("The error of done_in", f"median {error:.0%}", "20%", error < 0.2)


def report_faults(folder):
    site = read_site(folder, "warehouse.json") | _BRIEF
    calls = count(1)

    def forgetful(body):
        robots = [each | {"memo": ""} for each in body["robots"]]
        return dispatch(body if next(calls) % 120 else body | {"robots": robots})

    def lossy(body):
        return dispatch(body) if next(calls) % 10 else body | {"stuck": []}

    usual = None
    for name, call, share in (
        ("No fault", dispatch, 1),
        ("All memos dropped each minute", forgetful, 0.9),
        ("One reply in ten lost", lossy, 0.95),
    ):
        days = [
            workday.workday(call, site, seed, 30, LATENESS, checked=False) for seed in (1, 2, 3)
        ]
        stops = sum(day["stops_served"] for day in days)
        usual = usual or stops
        print_row(name, f"{stops} stops in three runs", f"{share:.0%}", stops >= share * usual)


def report_cramped(_):
    _report_errands("small one-way sites", errands.cramped, 1000)


def report_crowded(_):
    _report_errands("one-way sites of 50 to 100 robots", walked_sites.crowded, 50)
    _report_errands("one-way sites with footprints and types", walked_sites.shaped, 120)


def _report_errands(name, make, count):
    """A robot that is left should at least have been reported."""
    ends = {seed: errands.finish(dispatch, make(seed)) for seed in range(count)}
    left = [seed for seed, end in ends.items() if end["left"]]
    silent = [seed for seed in left if set(ends[seed]["left"]) - ends[seed]["stuck"].keys()]
    print_row(f"{count:,} {name}", f"unfinished {left}, unreported {silent}", "none", not left)


def report_open_floor(_):
    with Server() as server:
        call = Timed(server)
        site = large.open_floor(random.Random(1))
        stops = workday.workday(call, site, 1, 3, LATENESS, checked=False)["stops_served"]
    median = statistics.median(call.ms)
    figures = f"{stops} stops, median call {median:.0f} ms"
    print_row("1,000 robots, 100 ms", figures, "1,200; 150 ms", stops >= 1200 and median <= 150)


def report_huge_floor(_, side=316, robots=5000, minutes=2):
    cells = [f"{row},{col}" for row in range(side) for col in range(side)]
    site = {
        "layout": {"grid": ["." * side] * side},
        "robots": [
            {"id": at, "at": at, "radius": 0.4} for at in random.Random(1).sample(cells, robots)
        ],
        "places": [{"node": name} for name in cells],
        "time_limit_ms": 500,
    }
    with Server() as server:
        call = Timed(server)
        stops = workday.workday(call, site, 1, minutes, LATENESS, checked=False)["stops_served"]
        memory = megabytes(server.workers[0], "VmHWM")
        lines = (json.loads(line) for line in server.log.splitlines() if "/v1/dispatch" in line)
        own = _nearly_slowest(line["duration_ms"] for line in lines)
    alone = workday.workday(_ignoring_others, site, 1, minutes, LATENESS, checked=False)
    median, slow = statistics.median(call.ms), _nearly_slowest(call.ms)
    print_row(
        f"{robots:,} robots on {side**2:,} nodes, 500 ms",
        f"{stops} stops of {alone['stops_served']}, median call {median:.0f} ms,"
        f" 99% within {slow:.0f} ms ({own:.0f} ms in the service), {memory:.0f} MB",
        "70%; 750 ms",
        stops >= 0.7 * alone["stops_served"] and slow <= 750,
    )


def _ignoring_others(body):
    """Releases the whole way to each robot's stop, on an open grid."""
    robots = []
    for robot in body["robots"]:
        way = list(robot["released"])
        place = list(map(int, (way[-1] if way else robot["at"]).split(",")))
        for axis, goal in enumerate(map(int, robot["stops"][0]["node"].split(","))):
            while place[axis] != goal:
                place[axis] += 1 if goal > place[axis] else -1
                way.append(f"{place[0]},{place[1]}")
        robots.append(robot | {"released": way})
    return {"robots": robots}


def report_long(folder):
    names = [row["file"] for row in rows_of(folder / "anchors.tsv")[:5]]
    for name in [*names, "factory.json"]:
        vehicles = []

        class Watched(workday.Vehicle):
            def __init__(self, *arguments, found=vehicles):
                super().__init__(*arguments)
                found.append(self)

        with patch.object(workday, "Vehicle", Watched):
            site = read_site(folder, name) | _BRIEF
            workday.workday(_sparing(dispatch), site, 1, 8 * 60, LATENESS, checked=False)
        halves = Counter(bisect([4 * 3600], at) for each in vehicles for at, _ in each.served)
        figures = f"{halves[0]} stops, then {halves[1]}"
        figures += f"; lowest battery {min(each.lowest_level for each in vehicles):.2f}"
        print_row(f"{name}, two times four hours", figures, "95%", halves[1] >= 0.95 * halves[0])


def _sparing(call):
    """To save time, a call is made only every few seconds while no robot has got on."""
    last = {"news": None, "silence": 0, "routes": []}

    def spare(body):
        news = [(each["at"], len(each["stops"]), each.get("permits")) for each in body["robots"]]
        last["silence"] += 1
        if news == last["news"] and last["silence"] < _LONGEST_SILENCE:
            return body | {"routes": last["routes"]}
        reply = call(body)
        last.update(news=news, silence=0, routes=reply["routes"])
        return reply

    return spare


PARTS = {
    "sites": report_sites,
    "factories": report_factories,
    "chargers": report_chargers,
    "forecasts": report_forecasts,
    "faults": report_faults,
    "cramped": report_cramped,
    "crowded": report_crowded,
    "open": report_open_floor,
    "huge": report_huge_floor,
    "documents": report_documents,
    "long": report_long,
}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="holds anchors.tsv, factories.tsv and their sites")
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=PARTS)
    options = parser.parse_args()
    print_machine()
    for part in options.parts:
        PARTS[part](options.data)


if __name__ == "__main__":
    main()
