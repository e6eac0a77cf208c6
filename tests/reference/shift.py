"""Works one shift against a running service, and replays every reply.

    shift.py URL MAP ROBOTS SEED [STEPS] [STATIONS]

One-cell robots that drive forward each have an endless list of stops, at random cells. With
STATIONS, every second stop is one of that many cells, and takes a dwell of 3. Each call to
/v1/advance plans 5 steps, in 100 ms a step.
"""

import json
import random
import sys
import time
import urllib.request
from collections.abc import Callable, Iterator
from itertools import count, islice

from tests.reference.fleet import Fleet, Robot, trace
from tests.reference.fleets import floor_of, place, reachable, read_map
from tests.reference.replay import Cell, Json, cell_of, require

STRIDE = 5
QUEUED_STOPS = 4


def orders(
    floor: list[Cell], start: Cell, stations: list[Cell], rng: random.Random
) -> Iterator[Json]:
    last = start
    for index in count():
        at_station = bool(stations) and index % 2 == 1
        while (cell := rng.choice(stations if at_station else floor)) == last:
            pass
        yield {"cell": place(last := cell), "dwell": 3 * at_station}


def roster(
    grid: list[str], robots: int, seed: int, stations: int = 0
) -> list[tuple[Cell, Iterator[Json]]]:
    """Each robot's start and orders."""
    rng = random.Random(seed)
    scouts = [
        Robot({"start": place(cell)}, {"grid": grid}) for cell in rng.sample(floor_of(grid), 3)
    ]
    floor = sorted(state.cell for state in max(map(reachable, scouts), key=len))
    docks = rng.sample(floor, stations)
    return [
        (cell, orders(floor, cell, docks, random.Random(rng.random())))
        for cell in rng.sample(floor, robots)
    ]


def shift(
    advance: Callable[[Json], Json],
    grid: list[str],
    robots: int,
    seed: int,
    steps: int,
    stations: int = 0,
) -> Json:
    crew = roster(grid, robots, seed, stations)
    states = [
        {"id": str(n), "start": place(cell), "heading": "R", "drive": "forward"}
        for n, (cell, _) in enumerate(crew)
    ]
    served, slowest, idle_since, longest_gap = 0, 0.0, [0] * robots, 0
    for now in range(STRIDE, steps + 1, STRIDE):
        for state, (_, stream) in zip(states, crew):
            queued = state.get("stops", [])
            state["stops"] = queued + list(islice(stream, QUEUED_STOPS - len(queued)))
        problem = {"mode": "fleet", "grid": grid, "robots": states, "time_limit_ms": 100 * STRIDE}
        began = time.perf_counter()
        reply = advance({"problem": problem, "steps": STRIDE})
        slowest = max(slowest, time.perf_counter() - began)
        history = trace(Fleet(problem), [path["moves"] for path in reply["paths"]])
        require(len(history) == STRIDE + 1, "as many moves as were asked for")
        for index, (end, before, after) in enumerate(
            zip(history[-1], states, reply["robots"], strict=True)
        ):
            left = [
                (cell_of(stop["cell"]), stop.get("dwell", 0))
                for stop in before["stops"][end.served :]
            ]
            if left:
                left[0] = left[0][0], left[0][1] - end.dwelt
            given = [
                (cell_of(stop["cell"]), stop.get("dwell", 0)) for stop in after.get("stops", [])
            ]
            pose = cell_of(after["start"]), after.get("heading", "U")
            require((pose, given) == (end[:2], left), "robots come back as the moves leave them")
            served += end.served
            longest_gap = max(longest_gap, now - idle_since[index])
            idle_since[index] = now if end.served else idle_since[index]
        states = reply["robots"]
    return {
        "stops_served": served,
        "longest_gap": longest_gap,
        "slowest_call_ms": round(1000 * slowest),
    }


def over_http(url: str) -> Callable[[Json], Json]:
    def advance(body: Json) -> Json:
        request = urllib.request.Request(
            f"{url}/v1/advance", json.dumps(body).encode(), {"Content-Type": "application/json"}
        )
        with urllib.request.urlopen(request) as reply:
            return json.load(reply)

    return advance


if __name__ == "__main__":
    url, map_file, robots, seed, *rest = sys.argv[1:]
    print(
        json.dumps(
            shift(
                over_http(url), read_map(map_file), int(robots), int(seed), *map(int, rest or [500])
            )
        )
    )
