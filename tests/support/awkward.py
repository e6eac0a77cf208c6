"""Small fleets with what `floors.cramped` lacks: shapes, arrows, closures, zones and mishaps."""

import random

from tests.reference import floors
from tests.reference.fleets import floor_of, place
from tests.support.calls import solve

MISHAP_STEP = 10


def awkward(seed):
    """A problem, and a function that changes it in step MISHAP_STEP."""
    rng = random.Random(seed)
    problem = floors.cramped(seed)
    grid = [list(row) for row in problem["grid"]]
    floor, robots = floor_of(problem["grid"]), problem["robots"][:5]
    starts = [tuple(each["start"].values()) for each in robots]
    for row, col in rng.sample(floor, rng.choice([0, 0, 1, 3])):
        grid[row][col] = rng.choice("<>^v")
    for each, (row, col) in zip(robots, list(starts), strict=False):
        each["drive"] = rng.choice(["slide", "forward", "reversing", "free"])
        if rng.random() < 0.3 and (row, col + 1) in floor and (row, col + 1) not in starts:
            each.update(shape=["x", "x"], heading="L")
            starts.append((row, col + 1))
    if rng.random() < 0.4:
        problem["zones"] = [{"id": "bay", "cells": list(map(place, rng.sample(floor, 4)))}]
        for each in robots[:2]:
            each.pop("goal", None)
            each["goal_zone"] = "bay"
    free = [cell for cell in floor if cell not in starts]
    problem["closures"] = [
        {
            "cell": place(cell),
            "first_step": (first := rng.randint(1, 60)),
            "last_step": first + rng.choice([5, 90]),
        }
        for cell in rng.sample(free, rng.choice([0, 0, 2]))
    ]
    mishap, victim, (row, col) = (
        rng.choice(["", "", "breakdown", "wall"]),
        rng.choice(robots)["id"],
        rng.choice(floor),
    )

    def change(now):
        if mishap == "breakdown":
            body = ("id", "start", "heading", "shape")
            broken = [
                {name: each[name] for name in body if name in each} | {"drive": "fixed"}
                if each["id"] == victim
                else each
                for each in now["robots"]
            ]
            return now | {"robots": broken}
        if mishap == "wall":
            rows = list(now["grid"])
            rows[row] = f"{rows[row][:col]}#{rows[row][col + 1 :]}"
            return now | {"grid": rows}
        return now

    return problem | {"grid": list(map("".join, grid)), "robots": robots}, change


def finishes(advance, problem, change, ms=100):
    """Whether advancing ends the work; None if `solve` has no plan, before or after the change."""
    if not _has_plan(problem):
        return None
    reply = advance({"problem": problem | {"time_limit_ms": ms}, "steps": MISHAP_STEP})
    now = problem | {"robots": reply["robots"], "closures": reply["closures"]}
    changed = change(now)
    if changed is not now and not _has_plan(changed):
        return None
    return floors.finish(advance, changed, 1_500, ms) is not None


def _has_plan(problem):
    try:
        return solve(problem, time_limit_ms=500, max_gap=1_000).paths is not None
    except ValueError:
        return False
