"""The small benchmarks on which `make bench-methods` tries the engine. Each yields its results."""

import json
import math
import random
import time
from typing import NamedTuple

import lockstep
from benchmarks.data import problem_of, read, rows_of
from benchmarks.extremes import CASES, PUZZLES, huge_floor
from tests.reference import fleets, floors, generated, shift
from tests.support import calls
from tests.support.maps import cell, contest_problems, fleet, robot

LIMIT_MS = 5_000


class Result(NamedTuple):
    cost: float
    """Lower is better, and it is infinite where there is no answer."""
    bound: float = 0
    is_proven: bool = False
    seconds: float = 0
    """Of processor time."""


def solved(problem, least=0, **options):
    """`least` is taken off the cost and the bound."""
    solve = calls.solve if isinstance(problem, dict) else lockstep.solve
    began = time.process_time()
    solution = solve(problem, **{"cores": 1, "time_limit_ms": LIMIT_MS} | options)
    cost = solution.sum_of_costs if solution.objective == "sum_of_costs" else solution.steps
    return Result(
        cost=math.inf if cost is None else cost - least,
        bound=(solution.lower_bound or 0) - least,
        is_proven=solution.status in ("optimal", "unsolvable"),
        seconds=time.process_time() - began,
    )


def contest_maps(_, algorithm="auto"):
    for problem in contest_problems(generated("ghost-maze", 50, 1), "ghost"):
        yield solved(problem, algorithm=algorithm)


def contest_maps_by_bfs(data):
    return contest_maps(data, "bfs")


def crowds(data):
    for row in rows_of(data / "movingai/anchors.tsv")[1::3]:
        yield solved(problem_of(data / "movingai", row), time_limit_ms=2_000)


def sparse_crowds(_):
    for side, agents in (256, 100), (384, 300), (512, 500):
        yield solved(huge_floor(side, agents))


def dense_crowds(data):
    for row in rows_of(data / "dense/anchors.tsv"):
        scenario = (data / "dense" / row["scenario"]).resolve()
        yield solved(read(data / "movingai", row["map"], scenario, int(row["agents"])))


def crowded_mazes(data):
    for agents in (600, 800, 1_000):
        maze = read(data / "movingai", "maze-128-128-1", "maze-128-128-1-even-1.scen", agents)
        yield solved(maze, time_limit_ms=10_000)


def huge_floors(_):
    for side, agents in (1024, 2_000), (2048, 5_000):
        yield solved(huge_floor(side, agents), time_limit_ms=30_000)


def puzzles(data):
    for name in PUZZLES:
        yield solved(read(data / "puzzles", name, f"{name}.scen"))
    for name in ("reverse_in_tee", "comb"):
        yield solved(lockstep.read_problems(CASES / f"{name}.json")[0])


def delays(data):
    least = {row["map"]: int(row["distance_sum"]) for row in rows_of(data / "movingai/costs.tsv")}
    for row in rows_of(data / "movingai/bounds.tsv"):
        problem = problem_of(data / "movingai", row)
        yield solved(problem, least[row["map"]], objective="sum_of_costs")


def least_costs(data):
    for row in rows_of(data / "movingai/least_costs.tsv")[::3]:
        problem = problem_of(data / "movingai", row)
        yield solved(problem, objective="sum_of_costs", time_limit_ms=2_000)


def mixed_fleets(data):
    for row in rows_of(data / "fleets/anchors.tsv"):
        problem = json.loads((data / "fleets" / row["file"]).read_text())
        yield solved(problem, time_limit_ms=10_000)


def cramped_fleets(_):
    for seed in range(60):
        yield solved(floors.cramped(seed), time_limit_ms=500)


def fleets_with_a_zone(data):
    grid = fleets.read_map(data / "movingai/den312d.map")
    floor = fleets.floor_of(grid)
    for seed in range(4):
        rng = random.Random(seed)
        zone = {"id": "z", "cells": [cell(*each) for each in floor[500 * seed :][:150]]}
        robots = [robot(start, goal_zone="z") for start in rng.sample(floor, 150)]
        yield solved(fleet(grid, *robots, zones=[zone]), objective="makespan")


def long_tours(_):
    """The tables of all their stops would not fit in memory together."""
    for side, count in (256, 1_000), (512, 200), (1024, 50):
        rng = random.Random(side)
        stops = [(rng.randrange(side), rng.randrange(side), 0) for _ in range(count)]
        tour = fleet(["." * side] * side, robot((0, 0), None, stops, drive="forward"))
        yield solved(tour, time_limit_ms=30_000)


def cramped_shifts(_):
    for seed in range(40):
        yield Result(floors.finish(calls.advance, floors.cramped(seed), ms=20) or math.inf)


def packed_shifts(data):
    grid = fleets.read_map(data / "movingai/random-32-32-20.map")
    for robots in (400, 600):
        yield Result(1 / shift.shift(calls.advance, grid, robots, 1, 100)["stops_served"])


def shifts_in_corridors(data):
    for name, robots in ("maze-32-32-4", 100), ("maze-32-32-2", 100), ("room-32-32-4", 200):
        grid = fleets.read_map(data / f"movingai/{name}.map")
        yield Result(1 / shift.shift(calls.advance, grid, robots, 1, 200)["stops_served"])


def shifts_with_stations(data):
    for row in rows_of(data / "floors/anchors.tsv"):
        floor = json.loads((data / "floors" / row["file"]).read_text())
        yield Result(1 / floors.endless(calls.advance, floor, 1, 600)["stops_served"])
