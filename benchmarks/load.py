"""`make bench-http`: wrk against gunicorn on loopback, beside a bare Flask route."""

import json
import random
import shutil
import signal
import statistics
import subprocess
import sys
import tempfile
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from benchmarks.echo import echo_server
from benchmarks.report import print_machine, print_row
from tests.reference import generated
from tests.support.maps import (
    EXAMPLE,
    contest_problems,
    crowd,
    endless,
    ghosts,
    random_trips,
    rooms,
)
from tests.support.server import Server, megabytes, raw_post, wait_until

WORKERS, CONNECTIONS, SECONDS, ROUNDS = 2, 16, 3, 5
KNOWN, NEW_PER_ROUND = 5_000, 30_000


def wrk(server, lines, seconds, count=-1):
    """Requests a second, and how often each status came. Status 0 counts socket errors."""
    with tempfile.NamedTemporaryFile("w") as file:
        file.writelines(f"{path} {json.dumps(body)}\n" for path, body in lines)
        file.flush()
        script = Path(__file__).with_name("requests.lua")
        command = f"wrk -t1 -c{CONNECTIONS} -d{seconds}s --timeout 30s -s {script} {server.url}"
        arguments = [*command.split(), "--", file.name, str(count)]
        with subprocess.Popen(arguments, stdout=subprocess.PIPE, text=True) as process:
            statuses = Counter()
            for line in process.stdout:
                match line.split():
                    case ["finished"]:
                        process.send_signal(signal.SIGINT)
                    case ["microseconds", taken]:
                        seconds = int(taken) / 1e6
                    case ["status", status, times]:
                        statuses[int(status)] += int(times)
    return statuses.total() / seconds, +statuses


def new_contest_maps(count, rng):
    """`ghost-maze` walls with the ghosts placed anew, as the generator places them."""
    mazes = contest_problems(generated("ghost-maze", 200, rng.randrange(10**6)), "ghost")
    for number in range(count):
        marks = ["#" if mark == "#" else " " for mark in "".join(mazes[number % 200]["grid"])]
        floor = [place for place, mark in enumerate(marks) if mark == " "]
        for place, letter in zip(rng.sample(floor, 6), "abcABC", strict=True):
            marks[place] = letter
        yield "/v1/solve", ghosts(*("".join(marks[row : row + 16]) for row in range(0, 256, 16)))


def bench_rates(server, rng):
    known = list(new_contest_maps(KNOWN, rng))
    for _, problem in known:
        server.solve(problem)
    rates = {"bare": [], "hits": [], "new": []}
    with echo_server(WORKERS) as echo:
        for _ in range(ROUNDS):  # in turns, so that all meet the same noise
            loads = (
                (echo, known),
                (server, known),
                (server, list(new_contest_maps(NEW_PER_ROUND, rng))),
            )
            for taken, (target, lines) in zip(rates.values(), loads, strict=True):
                rate, statuses = wrk(target, lines, SECONDS)
                assert set(statuses) == {200}, statuses
                taken.append(rate)
            assert statuses[200] < NEW_PER_ROUND, "some maps came twice"
    bare, hits, new = map(statistics.median, rates.values())
    print_row("Bare Flask", f"{bare:,.0f} a second")
    for work, rate, share in (("Cache hits", hits, 0.6), ("Contest maps never seen", new, 0.25)):
        print_row(
            work,
            f"{rate:,.0f} a second: {rate / bare:.2f} of bare",
            str(share),
            rate >= share * bare,
        )


def mixed(count, rng):
    bodies = contest_problems(generated("body", 100, rng.randrange(10**6)), "body")
    for number, new in enumerate(new_contest_maps(count, rng)):
        if number % 200 == 0:
            yield "/v1/solve", crowd(rooms(32), random_trips(rooms(32), 40, rng.random()))
            continue
        yield rng.choice(
            [
                *[new] * 3,
                *[("/v1/solve", EXAMPLE)] * 2,
                ("/v1/solve", rng.choice(bodies)),
                ("/v1/solve", ghosts("a?A")),
                ("/v1/batch", {"problems": [new[1], EXAMPLE]}),
                ("/v1/verify", {"problem": ghosts("aA"), "paths": [{"id": "a", "moves": "R"}]}),
                ("/v1/convert", {"map": "1 2\nDQ"}),
            ]
        )


def bench_endurance(server, rng):
    statuses, sizes = Counter(), []
    for count in (10_000, 90_000):
        statuses += wrk(server, mixed(count, rng), 300, count)[1]
        sizes.append(sum(megabytes(worker, "VmRSS") for worker in server.workers))
    figures = f"{sizes[0]:.0f} MB after 10,000, {sizes[1]:.0f} MB after {statuses.total():,}"
    print_row("Memory, mixed requests", figures, "within 10%", sizes[1] <= 1.1 * sizes[0])
    faults = [status for status in statuses if status == 0 or (status >= 500 and status != 503)]
    print_row("  statuses", str(dict(sorted(statuses.items()))), "no 5xx but 503", not faults)


def bench_while_full(server, rng):
    def timed(call, *arguments):
        began = time.perf_counter()
        call(*arguments)
        return 1000 * (time.perf_counter() - began)

    def knock(seed):
        while time.monotonic() < end:
            server.post("/v1/solve", json=endless(seed))

    holders = [
        server.connect(raw_post(endless(100 + seed) | {"time_limit_ms": 30_000}))
        for seed in range(WORKERS)
    ]
    wait_until(lambda: server.metric("busy_slots") == WORKERS)
    maps, times, end = new_contest_maps(10**6, rng), [], time.monotonic() + 10
    with ThreadPoolExecutor(8) as pool:
        pool.map(knock, range(8))
        while time.monotonic() < end:
            times += [timed(server.get, "/healthz"), timed(server.get, "/readyz")]
            times += [timed(server.solve, EXAMPLE), timed(server.solve, next(maps)[1])]
    for holder in holders:
        holder.close()
    slow = statistics.quantiles(times, n=100)[98]
    print_row(
        "Quick requests while every slot is busy",
        f"99% within {slow:.0f} ms",
        "250 ms",
        slow <= 250,
    )


def main():
    if not shutil.which("wrk"):
        sys.exit("wrk is not installed: on Debian, apt-get install wrk")
    print_machine()
    for bench in (bench_rates, bench_endurance, bench_while_full):
        with (
            tempfile.TemporaryDirectory() as folder,
            Server(WORKERS, cache_url=f"sqlite:///{folder}/cache") as server,
        ):
            bench(server, random.Random(1))


if __name__ == "__main__":
    main()
