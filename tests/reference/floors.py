#!/usr/bin/env python3
"""Floors with dead ends, long corridors and stations, on which /v1/advance must keep going.

    floors.py cramped SEED                    prints a small fleet problem
    floors.py finish URL PROBLEM.json         advances it until all are home: the steps, or None
    floors.py endless URL FLOOR.json SEED [STEPS]

A floor has a `grid`, `following`, a number of `robots` that drive forward, and `sources`: lists of
stops, from each of which in turn a robot is dealt its next. Nobody holds robots back from a busy
station but the service. Each call plans 5 steps.
"""

import json
import random
import sys
from collections.abc import Callable
from itertools import cycle
from pathlib import Path

from tests.reference.fleet import Fleet, trace
from tests.reference.fleets import floor_of, place
from tests.reference.replay import Json, require
from tests.reference.shift import STRIDE, over_http


def cramped(seed: int) -> Json:
    """Two rooms, a corridor between them, and dead ends off both. The rooms are large enough for a plan to exist."""
    dice = random.Random(seed)
    side, length, depth = dice.randint(3, 5), dice.randint(2, 30), 12
    cells = {(r, c) for r in range(side) for c in range(side) for c in (c, c + side + length)}
    lane = dice.randrange(side)
    cells |= {(lane, c) for c in range(side, side + length)}
    ends = []
    for col in dice.sample(range(0, 2 * side + length, 2), dice.randint(1, 4)):
        mouth = min(r for r, c in cells if c == col)
        ends.append((mouth - dice.randint(1, depth), col))
        cells |= {(r, col) for r in range(ends[-1][0], mouth)}
    top = min(r for r, _ in cells)
    grid = [
        "".join("." if (r, c) in cells else "#" for c in range(2 * side + length))
        for r in range(top, side)
    ]
    floor, ends, drive = (
        floor_of(grid),
        [(r - top, c) for r, c in ends],
        dice.choice(["slide", "forward"]),
    )
    count = dice.randint(2, 7)
    robots = []
    for number, (start, goal) in enumerate(
        zip(dice.sample(floor, count), dice.sample(floor, count))
    ):
        stops = [
            dice.choice(ends if dice.random() < 0.6 else floor) for _ in range(dice.randint(0, 3))
        ]
        robot = {
            "id": str(number),
            "start": place(start),
            "drive": drive,
            "heading": dice.choice("URDL"),
        }
        robot["stops"] = [{"cell": place(cell), "dwell": dice.choice([0, 2, 8])} for cell in stops]
        robots.append(robot | ({"goal": place(goal)} if dice.random() < 0.3 else {}))
    return {"mode": "fleet", "grid": grid, "robots": robots, "following": dice.random() < 0.4}


def finish(
    advance: Callable[[Json], Json], problem: Json, most: int = 1000, ms: int = 100
) -> int | None:
    """The replies' moves are replayed as one plan, so a dwell that is cut short serves nothing."""
    fleet, now = Fleet(problem), problem
    states = tuple(robot.start for robot in fleet.robots)
    for step in range(most):
        if all(robot.is_home(state) for robot, state in zip(fleet.robots, states)):
            return step
        if step % STRIDE == 0:
            reply = advance({"problem": now | {"time_limit_ms": ms}, "steps": STRIDE})
            now = now | {"robots": reply["robots"], "closures": reply.get("closures", [])}
        states = fleet.step(
            states, [path["moves"][step % STRIDE] for path in reply["paths"]], step + 1
        )
    return None


def endless(
    advance: Callable[[Json], Json], floor: Json, seed: int, steps: int = 1000, ms: int = 100
) -> Json:
    dice = random.Random(seed)
    open_cells = [(r, c) for r, c in floor_of(floor["grid"]) if floor["grid"][r][c] == "."]
    robots = [
        {"id": str(n), "start": place(cell), "drive": "forward"}
        for n, cell in enumerate(dice.sample(open_cells, floor["robots"]))
    ]
    dealers = [map(random.Random(dice.random()).choice, cycle(floor["sources"])) for _ in robots]
    served, is_dwelling = [[0] for _ in robots], [False] * len(robots)
    for now in range(0, steps, STRIDE):
        for robot, dealer in zip(robots, dealers):
            robot["stops"] = robot.get("stops", []) + [
                next(dealer) for _ in range(3 - len(robot.get("stops", [])))
            ]
        problem = {
            "mode": "fleet",
            "grid": floor["grid"],
            "following": floor["following"],
            "robots": robots,
            "time_limit_ms": ms,
        }
        reply = advance({"problem": problem, "steps": STRIDE})
        history = trace(Fleet(problem), [path["moves"] for path in reply["paths"]])
        for number, (robot, path, end) in enumerate(zip(robots, reply["paths"], history[-1])):
            owed = path["moves"][: robot["stops"][0].get("dwell", 0) * is_dwelling[number]]
            require(not owed.strip("W"), "a dwell cut short")
            served[number] += [now + STRIDE] * end.served
            is_dwelling[number] = end.dwelt > 0 or (is_dwelling[number] and not end.served)
        robots = reply["robots"]
    gaps = (b - a for times in served for a, b in zip(times, [*times[1:], steps]))
    return {"stops_served": sum(map(len, served)) - len(served), "longest_gap": max(gaps)}


if __name__ == "__main__":
    verb, *words = sys.argv[1:]
    if verb == "cramped":
        print(json.dumps(cramped(int(words[0]))))
    else:
        run = {"finish": finish, "endless": endless}[verb]
        print(
            json.dumps(
                run(
                    over_http(words[0]),
                    json.loads(Path(words[1]).read_text()),
                    *map(int, words[2:]),
                )
            )
        )
