"""Seeded fleet problems, as JSON.

fleets.py tiny SEED               two or three robots and any mix of rules, for brute force
fleets.py mixed MAP COUNT SEED    robots of five kinds, each with two stops and a goal
"""

import json
import random
import sys
from contextlib import suppress
from pathlib import Path

from tests.reference.fleet import CLOCKWISE, Robot, State, legal_moves
from tests.reference.replay import BrokenRule, Cell, Json, is_floor

KINDS = {
    "cart": {"drive": "slide"},
    "tug": {"drive": "forward"},
    "forklift": {"drive": "reversing", "shape": ["x", "X"]},
    "pallet": {"drive": "slide", "shape": ["xx", "xx"]},
    "sofa": {"drive": "free", "shape": ["x.", "Xx"]},
}
MIX = ["cart"] * 4 + ["tug"] * 3 + ["forklift", "pallet", "sofa"]


def place(cell: Cell) -> Json:
    return {"row": cell[0], "col": cell[1]}


def read_map(path: str | Path) -> list[str]:
    rows = Path(path).read_text().split()[7:]
    return ["".join("." if mark in ".GSE" else "#" for mark in row) for row in rows]


def floor_of(grid: list[str]) -> list[Cell]:
    return [(r, c) for r, row in enumerate(grid) for c, mark in enumerate(row) if mark != "#"]


def reachable(robot: Robot) -> list[State]:
    found, seen = [robot.start], {robot.start}
    for state in found:
        for move in robot.allowed(state.heading):
            with suppress(BrokenRule):
                if (after := robot.act(state, move).after) not in seen:
                    seen.add(after)
                    found.append(after)
    return found


def main_range(fields: Json, grid: list[str], rng: random.Random) -> list[State]:
    """The largest set of poses that a robot of this kind can move among, out of a few tries."""
    floor, best = floor_of(grid), []
    for cell in rng.sample(floor, min(20, len(floor))):
        robot = Robot(fields | {"start": place(cell)}, {"grid": grid})
        if robot.start not in best and all(
            is_floor(grid, part, "#") for part in robot.covers(robot.start)
        ):
            best = max(best, reachable(robot), key=len)
    return sorted(best)


def tiny(seed: int) -> Json:
    rng = random.Random(seed)
    while True:
        wanted = rng.choice([2, 2, 3])
        rows, cols = rng.choice(
            [(2, 4), (3, 3), (3, 4), (2, 5)] if wanted == 2 else [(2, 3), (2, 4)]
        )
        grid = ["".join(rng.choices(".#<>^v", [40, 5, 1, 1, 1, 1], k=cols)) for _ in range(rows)]
        problem: Json = {"mode": "fleet", "grid": grid, "robots": []}
        floor, taken = floor_of(grid), set()
        for _ in range(wanted if len(floor) > 5 else 0):
            kinds = list(KINDS) if wanted == 2 else ["cart" if problem["robots"] else "tug"]
            fields = KINDS[rng.choice(kinds)] | {"start": place(rng.choice(floor))}
            if fields["drive"] != "slide":
                fields["heading"] = rng.choice(CLOCKWISE)
            robot = Robot(fields, problem)
            covers = robot.covers(robot.start)
            if covers & taken or not all(is_floor(grid, cell, "#") for cell in covers):
                break
            taken |= covers
            problem["robots"].append(fields | _errand(rng, robot, problem))
        goals = [json.dumps(robot["goal"]) for robot in problem["robots"] if "goal" in robot]
        if len(problem["robots"]) == wanted and len(set(goals)) == len(goals):
            break
    if rng.random() < 0.25:
        first = rng.randint(1, 4)
        problem["closures"] = [
            {"cell": place(rng.choice(floor)), "first_step": first, "last_step": first + 2}
        ]
    return problem | {
        "objective": rng.choice(["makespan", "sum_of_costs"]),
        "following": rng.random() < 0.6,
    }


def _errand(rng: random.Random, robot: Robot, problem: Json) -> Json:
    states, errand, dice = reachable(robot), {}, rng.random()
    if rng.random() < 0.4:
        errand["stops"] = [{"cell": place(rng.choice(states).cell), "dwell": rng.choice([0, 0, 2])}]
    if dice < 0.6:
        goal = rng.choice(states)
        errand["goal"] = place(goal.cell)
        if robot.drive != "slide" and rng.random() < 0.5:
            errand["goal_heading"] = goal.heading
    elif dice < 0.75:
        cells = sorted({rng.choice(states).cell for _ in range(3)})
        errand["goal_zone"] = f"zone {len(problem['robots'])}"
        problem.setdefault("zones", []).append(
            {"id": errand["goal_zone"], "cells": list(map(place, cells))}
        )
    if rng.random() < 0.2:
        errand["committed"] = rng.choice(list(legal_moves(robot, robot.start))) + "W"
    return errand


def mixed(grid: list[str], count: int, seed: int) -> Json:
    """Each robot could do its errand alone. The whole is not sure to have a plan."""
    rng = random.Random(seed)
    problem: Json = {"mode": "fleet", "grid": grid, "robots": []}
    ranges = {kind: main_range(fields, grid, rng) for kind, fields in KINDS.items()}
    taken: dict[str, set[Cell]] = {"start": set(), "goal": set()}
    for index in range(count):
        states = ranges[kind := MIX[index % len(MIX)]]
        robot = Robot(KINDS[kind] | {"start": place(states[0].cell)}, problem)
        fields: Json = {"id": f"{kind} {index}", **KINDS[kind]}
        for role, heading in (("start", "heading"), ("goal", "goal_heading")):
            while robot.covers(state := rng.choice(states)) & taken[role]:
                pass
            taken[role] |= robot.covers(state)
            fields[role] = place(state.cell)
            if robot.drive != "slide":
                fields[heading] = state.heading
        fields["stops"] = [{"cell": place(rng.choice(states).cell), "dwell": 2} for _ in range(2)]
        problem["robots"].append(fields)
    return problem


if __name__ == "__main__":
    kind, *words = sys.argv[1:]
    made = (
        tiny(int(words[0])) if kind == "tiny" else mixed(read_map(words[0]), *map(int, words[1:]))
    )
    print(json.dumps(made))
