#!/usr/bin/env python3
"""Plays a problem of the League of Robot Runners through /v1/advance, and replays every reply.

    league.py URL PROBLEM.json STEPS [MS]

Each call plans one step, in MS (100). In a problem of 2023 each robot is told one stop at a time. In
one of 2024 tasks of several stops are on offer as `orders`, and only whole tasks count.
"""

import json
import sys
from collections.abc import Callable
from itertools import count
from pathlib import Path

from tests.reference.fleet import Fleet, trace
from tests.reference.fleets import place
from tests.reference.replay import Json, cell_of, require
from tests.reference.shift import over_http


def check_orders(request: Json, reply: Json) -> list[list[Json]]:
    """Replays a reply, and returns the stops that each robot served."""
    problem, waiting = (
        request["problem"],
        {order["id"]: order for order in request.get("orders", [])},
    )
    robots, last_begun = [], []
    for robot, path in zip(problem["robots"], reply["paths"], strict=True):
        stops, begun = list(robot.get("stops", [])), None
        for id in path.get("orders", []):
            require(
                id in waiting and robot["id"] in waiting[id].get("robots", [robot["id"]]),
                "an order that is not this robot's",
            )
            begun = len(stops)
            stops += [stop | {"order": id} for stop in waiting.pop(id)["stops"]]
        robots.append(robot | {"stops": stops})
        last_begun.append(begun)
    require(
        list(waiting) == [order["id"] for order in reply.get("orders", [])], "orders lost or added"
    )
    ends = trace(Fleet(problem | {"robots": robots}), [path["moves"] for path in reply["paths"]])[
        -1
    ]
    for robot, end, begun, after in zip(robots, ends, last_begun, reply["robots"], strict=True):
        require(
            (cell_of(after["start"]), after.get("heading", "U")) == end[:2],
            "robots come back as the moves leave them",
        )
        left = [
            [(stop["cell"], stop.get("order")) for stop in stops]
            for stops in (robot["stops"][end.served :], after.get("stops", []))
        ]
        require(left[0] == left[1], "stops lost or added")
        is_begun = (
            begun is None
            or end.served > begun
            or (end.served == begun and cell_of(robot["stops"][begun]["cell"]) == end.cell)
        )
        require(is_begun, "an order given before its first stop is reached")
    return [robot["stops"][: end.served] for robot, end in zip(robots, ends)]


def read(file: Path) -> tuple[Json, list[str], list[Json], list[list[Json]]]:
    """The problem's fields, its grid, its robots and its tasks."""
    fields = json.loads(file.read_text())
    grid = [
        "".join("#" if mark in "@T" else "." for mark in row)
        for row in (file.parent / fields["mapFile"]).read_text().split()[7:]
    ]

    def lines(name: str) -> list[list[Json]]:
        kept = [
            line
            for line in (file.parent / fields[name]).read_text().splitlines()
            if line.strip() and line[0] != "#"
        ]
        return [
            [place(divmod(int(cell), len(grid[0]))) for cell in line.split(",")]
            for line in kept[1:]
        ]

    starts = lines("agentFile")[: fields["teamSize"]]
    robots = [
        {"id": str(n), "start": start, "heading": "R", "drive": "forward"}
        for n, (start,) in enumerate(starts)
    ]
    return fields, grid, robots, [[{"cell": cell} for cell in task] for task in lines("taskFile")]


def play(advance: Callable[[Json], Json], file: Path, steps: int, ms: int = 100) -> int:
    """The tasks finished."""
    fields, grid, robots, tasks = read(file)
    is_dealt, turns, numbers, orders, finished = (
        "taskAssignmentStrategy" in fields,
        [count() for _ in robots],
        count(),
        [],
        0,
    )
    for _ in range(steps):
        for number, robot in enumerate(robots if is_dealt else []):
            robot["stops"] = (
                robot.get("stops")
                or tasks[(next(turns[number]) * len(robots) + number) % len(tasks)]
            )
        while not is_dealt and len(orders) + sum(
            bool(robot.get("stops")) for robot in robots
        ) < int(fields["numTasksReveal"] * len(robots)):
            orders.append({"id": str(number := next(numbers)), "stops": tasks[number % len(tasks)]})
        request = {
            "problem": {"mode": "fleet", "grid": grid, "robots": robots, "time_limit_ms": ms},
            "steps": 1,
        }
        request |= {"orders": orders} if orders else {}
        reply = advance(request)
        served, robots, orders = (
            check_orders(request, reply),
            reply["robots"],
            reply.get("orders", []),
        )
        for stops, robot in zip(served, robots):
            finished += len(
                {stop.get("order") for stop in stops}
                - {stop.get("order") for stop in robot.get("stops", [])}
            )
    return finished


if __name__ == "__main__":
    url, file, *rest = sys.argv[1:]
    print(play(over_http(url), Path(file), *map(int, rest)))
