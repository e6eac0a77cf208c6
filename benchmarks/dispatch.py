"""`make bench-dispatch DATA=folder`: working days on real sites, with robots that run late."""

import argparse
import json
import random
import time
from itertools import count, cycle
from pathlib import Path

from benchmarks.data import rows_of
from benchmarks.report import print_machine, print_row
from tests.reference import workday
from tests.reference.layout import Layout, check
from tests.support.calls import dispatch
from tests.support.server import Server, megabytes
from tests.support.small_sites import can_finish, drive, has_work, small_site

_LONGEST_SILENCE = 8  # polls
SCALES = (100, 200, 0.45), (316, 2_000, 0.45), (32, 5, 1.4), (100, 50, 1.4)
"""The side of a floor, its robots and their radius."""


def read_site(folder, name):
    return json.loads((folder / name).read_text())


def report_sites(folder):
    for row in rows_of(folder / "anchors.tsv"):
        with Server() as server:
            call = workday.over_http(server.url)
            day = workday.workday(call, read_site(folder, row["file"]), 1, int(row["minutes"]), 0.5)
        print_row(
            f"{row['file']}, {row['robots']} robots",
            f"{day['stops_served']} stops, gap {day['longest_gap_s']} s, "
            f"slowest {day['slowest_call_ms']} ms; baseline {row['baseline']}, "
            f"{row['baseline_longest_gap_s']} s",
            row["target"],
            day["stops_served"] >= int(row["target"]),
        )


def report_faults(folder):
    site = read_site(folder, "warehouse.json")
    with Server() as one, Server() as other:
        steady = workday.over_http(one.url)
        replicas = cycle([steady, workday.over_http(other.url)])
        calls = count(1)

        def forgetful(body):
            robots = [each | {"memo": ""} for each in body["robots"]]
            return steady(body if next(calls) % 120 else body | {"robots": robots})

        clients = {
            "One replica": (steady, 1),
            "Two replicas in turn": (lambda body: next(replicas)(body), 0.95),
            "One reply in ten lost": (lambda body: steady(body) if next(calls) % 10 else body, 0.9),
            "All memos dropped each minute": (forgetful, 0.5),
        }
        usual = None
        for name, (call, share) in clients.items():
            stops = workday.workday(call, site, 1, 30, 0.5)["stops_served"]
            usual = usual or stops
            print_row(name, f"{stops} stops", f"{share:.0%}", stops >= share * usual)


def report_small(_):
    agreed = 0
    for seed in range(1000):
        request = small_site(seed)
        agreed += has_work(drive(dispatch, request, rng=random.Random(seed))) != can_finish(request)
    print_row("Small layouts that end as brute force says", str(agreed), "1000", agreed == 1000)


def _open_floor(side, robots, radius=0.45):
    """A grid of one-metre cells. Robots start, and stop, only where they cannot touch."""
    apart = range(0, side, int(2 * radius) + 1)
    cells = [f"{row},{col}" for row in apart for col in apart]
    starts = random.Random(1).sample(cells, robots)
    return {
        "layout": {"grid": ["." * side] * side},
        "robots": [{"id": at, "at": at, "radius": radius} for at in starts],
        "places": [{"node": name} for name in cells],
    }


def report_scale(_):
    for side, robots, radius in SCALES:
        seconds, slowest, memory = _first_minute(_open_floor(side, robots, radius))
        print_row(
            f"{side**2:,} nodes, {robots:,} robots of radius {radius}",
            f"first release {seconds:.1f} s, slowest {slowest} ms, {memory:.0f} MB",
        )


def _first_minute(site):
    """The seconds of calls to the first release, the slowest call, and the memory they took."""
    with Server() as server:
        send = workday.over_http(server.url)
        (worker,) = server.workers
        idle = megabytes(worker, "VmRSS")
        seconds_waited = []

        def call(body):
            began = time.monotonic()
            reply = send(body | {"time_limit_ms": 500})
            if not any(robot.get("released") for robot in body["robots"]):
                seconds_waited.append(time.monotonic() - began)
            return reply

        day = workday.workday(call, site, 1, 1, 0.5, checked=False)
        return sum(seconds_waited), day["slowest_call_ms"], megabytes(worker, "VmHWM") - idle


def report_large(_, side=100, robots=1000, minutes=3):
    site = _open_floor(side, robots)
    with Server() as server:
        send = workday.over_http(server.url)
        day = workday.workday(
            lambda body: send(body | {"time_limit_ms": 500}), site, 1, minutes, 0.5
        )
    alone = workday.workday(_ignoring_others, site, 1, minutes, 0.5, checked=False)["stops_served"]
    print_row(
        f"{robots:,} robots on {side**2:,} nodes",
        f"{day['stops_served']} stops of {alone}, slowest {day['slowest_call_ms']} ms",
        "80%, 650 ms",
        day["stops_served"] >= 0.8 * alone and day["slowest_call_ms"] <= 650,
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


def report_long(folder, hours=8):
    for row in rows_of(folder / "anchors.tsv"):
        site = read_site(folder, row["file"])
        if "nodes" in site["layout"]:
            began = time.monotonic()
            served = _stops_by_hour(site, hours)
            figures = f"{' '.join(map(str, served))} in {time.monotonic() - began:.0f} s"
            print_row(
                f"{row['file']}, stops by the hour", figures, "90%", served[-1] >= 0.9 * served[0]
            )


def _stops_by_hour(site, hours):
    """To save time, a call is made only every few seconds while no robot has got on."""
    served = [0] * hours
    polls = count()
    last = {"poll": -_LONGEST_SILENCE, "robots": site["robots"]}

    def work_of(robot):
        return [stop.get("node") or stop["zone"] for stop in robot.get("stops", [])[:1]]

    def call(body):
        poll = next(polls)
        pairs = list(zip(last["robots"], body["robots"], strict=True))
        # A robot is never dealt the same stop twice in a row.
        done = sum(work_of(before) not in ([], work_of(now)) for before, now in pairs)
        served[min(int(poll * workday.POLL / 3600), hours - 1)] += done
        has_got_on = done or any(before["at"] != now["at"] for before, now in pairs)
        if not has_got_on and poll < last["poll"] + _LONGEST_SILENCE:
            return body
        reply = dispatch(body | {"time_limit_ms": 10})
        last.update(poll=poll, robots=reply["robots"])
        check(rules, body, reply)
        return reply

    rules = Layout(site["layout"], max(robot["radius"] for robot in site["robots"]))
    workday.workday(call, site, 1, 60 * hours, 1, checked=False)
    return served


PARTS = {
    "sites": report_sites,
    "faults": report_faults,
    "small": report_small,
    "large": report_large,
    "scale": report_scale,
    "long": report_long,
}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="holds anchors.tsv and the sites that it names")
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=PARTS)
    options = parser.parse_args()
    print_machine()
    for part in options.parts:
        PARTS[part](options.data)


if __name__ == "__main__":
    main()
