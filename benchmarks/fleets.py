"""`make bench-fleets DATA=folder`: whole plans for fleets, and shifts worked over HTTP."""

import argparse
import json
import random
import time
from pathlib import Path

import lockstep
from benchmarks.data import WAREHOUSE, describe, read, rows_of
from benchmarks.report import print_machine, print_row
from lockstep.schemas.base import load
from lockstep.schemas.problem import ProblemSchema
from lockstep.settings import Settings
from tests.reference import fleets, shift
from tests.reference.fleet import brute_force
from tests.support.maps import cell, fleet, random_trips, robot
from tests.support.server import Server

TINY_SEEDS = 2_000


def solve(document, **options):
    """The solution, and the milliseconds to its first plan."""
    heard, request = [], load(ProblemSchema(), document, Settings())
    solution = lockstep.solve(
        request.problem,
        **{"objective": request.minimised, "cores": 1} | options,
        on_progress=heard.append,
    )
    return solution, next((each.elapsed_ms for each in heard if each.cost), solution.stats.solve_ms)


def report_tiny():
    slowest = 0
    for problem in map(fleets.tiny, range(TINY_SEEDS)):
        solution, _ = solve(problem)
        assert solution.status in ("optimal", "unsolvable")
        assert solution.lower_bound == brute_force(problem)
        slowest = max(slowest, solution.stats.solve_ms)
    print_row(
        f"{TINY_SEEDS:,} tiny fleets",
        f"all as brute force; slowest {slowest:.0f} ms",
        "1 s",
        slowest < 1_000,
    )


def report_mixed(folder):
    for row in rows_of(folder / "anchors.tsv"):
        problem = json.loads((folder / row["file"]).read_text())
        is_large = len(problem["robots"]) > 100
        solution, first_ms = solve(problem)
        met = (
            solution.paths
            and solution.sum_of_costs <= int(row["target"])
            and first_ms <= (5_000 if is_large else 1_000)
        )
        print_row(
            row["file"], f"{describe(solution)}; first {first_ms:,.0f}", row["target"], bool(met)
        )
        solution, _ = solve(problem, objective="makespan")
        print_row(
            "  makespan",
            describe(solution),
            *(() if is_large else ("optimal", solution.status == "optimal")),
        )


def report_as_ghosts(folder):
    ghosts = read(folder, "den520d", "den520d-even-1.scen")
    robots = [lockstep.Robot(*agent) for agent in ghosts.agents]
    seconds, steps = [0, 0], set()
    for _ in range(3):
        for index, problem in enumerate(
            (ghosts, lockstep.FleetProblem(ghosts.walls, tuple(robots)))
        ):
            began = time.perf_counter()
            steps.add(lockstep.solve(problem, objective="makespan").steps)
            seconds[index] += time.perf_counter() - began
    ratio = seconds[1] / seconds[0]
    print_row(
        "860 ghosts, written as a fleet",
        f"{ratio:.2f} of the time",
        "1.5",
        ratio <= 1.5 and len(steps) == 1,
    )


def report_large(folder):
    rng, grid = random.Random(1), fleets.read_map(folder / f"{WAREHOUSE}.map")
    floor = fleets.floor_of(grid)
    for title, has_goals in (("", False), (" and a goal", True)):
        robots = [
            robot(
                start,
                goal if has_goals else None,
                [(*rng.choice(floor), 2) for _ in range(2)],
                drive="forward",
            )
            for start, goal in random_trips(grid, 1_000)
        ]
        solution, _ = solve(fleet(grid, *robots))
        met = bool(solution.paths) and solution.sum_of_costs <= 1.1 * solution.lower_bound
        print_row(f"1,000 forward robots, two stops{title}", describe(solution), "10%", met)

    grid = fleets.read_map(folder / "den520d.map")
    floor = fleets.floor_of(grid)
    row, col = rng.choice(floor)
    block = sorted(floor, key=lambda each: max(abs(each[0] - row), abs(each[1] - col)))[:500]
    for title, cells in (("scattered", rng.sample(floor, 500)), ("in one block", block)):
        robots = [robot(start, goal_zone="z") for start in rng.sample(floor, 500)]
        zone = {"id": "z", "cells": [cell(*each) for each in cells]}
        solution, _ = solve(fleet(grid, *robots, zones=[zone]), objective="makespan")
        print_row(
            f"500 robots, a zone {title}",
            describe(solution),
            "optimal",
            solution.status == "optimal",
        )

    grid = [
        "".join(".#"[row > 63 and row % 64 < 8 and col % 64 < 8] for col in range(1024))
        for row in range(1024)
    ]
    pole = robot((20, 20), (1000, 1000), shape=["x"] * 16, drive="free", goal_heading="L")
    solution, _ = solve(fleet(grid, pole), time_limit_ms=2_000)
    print_row(
        "One robot of 16 cells, 1024 × 1024",
        describe(solution),
        "optimal",
        solution.status == "optimal",
    )


def report_shifts(data):
    for row in rows_of(data / "shifts.tsv"):
        grid = fleets.read_map(data / f"movingai/{row['map']}.map")
        with Server() as server:
            worked = shift.shift(shift.over_http(server.url), grid, int(row["robots"]), 1, 500)
        served, slowest = worked["stops_served"], worked["slowest_call_ms"]
        figures = f"{served:,} stops, the League {int(row['league']):,}; slowest call {slowest} ms"
        print_row(
            f"Shift: {row['map']}, {row['robots']}",
            figures,
            f"{row['target']}; 650 ms",
            served >= int(row["target"]) and slowest <= 650,
        )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="holds movingai/, fleets/ and shifts.tsv")
    data = parser.parse_args().data
    print_machine()
    report_shifts(data)
    report_mixed(data / "fleets")
    report_as_ghosts(data / "movingai")
    report_large(data / "movingai")
    report_tiny()


if __name__ == "__main__":
    main()
