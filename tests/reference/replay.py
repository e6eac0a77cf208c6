#!/usr/bin/env python3
"""Replay a solution against its problem, with no code from the service.

    replay.py PROBLEM.json SOLUTION.json

Prints the number of steps, or the first rule that the plan breaks (exit 1).
"""

import json
import string
import sys
from pathlib import Path
from typing import Any

Cell = tuple[int, int]
Json = dict[str, Any]

STEP = {"U": (-1, 0), "D": (1, 0), "L": (0, -1), "R": (0, 1), "W": (0, 0)}


class BrokenRule(Exception):
    pass


def require(holds: object, rule: str) -> None:
    if not holds:
        raise BrokenRule(rule)


def cell_of(place: Json) -> Cell:
    return place["row"], place["col"]


def marked(grid: list[str], marks: str) -> list[Cell]:
    return [(r, c) for r, row in enumerate(grid) for c, mark in enumerate(row) if mark in marks]


def is_floor(grid: list[str], cell: Cell, walls: str) -> bool:
    row, col = cell
    return 0 <= row < len(grid) and 0 <= col < len(grid[row]) and grid[row][col] not in walls


def moved(cell: Cell, move: str) -> Cell:
    return cell[0] + STEP[move][0], cell[1] + STEP[move][1]


def agents_of(problem: Json) -> list[tuple[Cell, Cell]]:
    if "agents" in problem:
        return [(cell_of(agent["start"]), cell_of(agent["goal"])) for agent in problem["agents"]]
    grid = problem["grid"]
    letters = sorted(set("".join(grid)) & set(string.ascii_lowercase))
    return [(marked(grid, letter)[0], marked(grid, letter.upper())[0]) for letter in letters]


def replay_ghosts(problem: Json, paths: list[Json], steps: int) -> None:
    starts, goals = map(list, zip(*agents_of(problem)))
    require(
        [cell_of(path["start"]) for path in paths] == starts, "one path per agent, from its start"
    )
    now = starts
    for step in range(steps):
        then = [moved(cell, path["moves"][step]) for cell, path in zip(now, paths)]
        crossings = {(a, b) for a, b in zip(now, then) if a != b}
        require(
            all(is_floor(problem["grid"], cell, "#@") for cell in then),
            f"wall hit in step {step + 1}",
        )
        require(len(set(then)) == len(then), f"shared cell after step {step + 1}")
        require(not any((b, a) in crossings for a, b in crossings), f"swap in step {step + 1}")
        now = then
    require(now == goals, "every agent ends on its goal")


def replay_body(problem: Json, paths: list[Json]) -> None:
    grid = problem["grid"]
    body = [cell_of(cell) for cell in problem.get("body", [])] or marked(grid, "Dd")
    targets = [cell_of(cell) for cell in problem.get("targets", [])] or marked(grid, "Qq")
    require(
        len(paths) == 1 and cell_of(paths[0]["start"]) == min(body), "one path, from the anchor"
    )
    for step, move in enumerate(paths[0]["moves"], 1):
        body = [moved(cell, move) for cell in body]
        require(all(is_floor(grid, cell, "Oo#@") for cell in body), f"obstacle hit in step {step}")
    require(set(body) & set(targets), "the body ends on a target")


def replay(problem: Json, solution: Json) -> int:
    """The steps of a legal plan. Raises BrokenRule on any other."""
    paths, steps = solution["paths"], solution["steps"]
    require(all(len(path["moves"]) == steps for path in paths), "every path has `steps` moves")
    if problem["mode"] == "ghost":
        replay_ghosts(problem, paths, steps)
    else:
        replay_body(problem, paths)
    return steps


if __name__ == "__main__":
    try:
        print(replay(*(json.loads(Path(name).read_text()) for name in sys.argv[1:3])))
    except BrokenRule as broken:
        sys.exit(f"broken rule: {broken}")
