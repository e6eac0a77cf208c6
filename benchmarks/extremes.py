"""Makespan where it is hardest: dense crowds, huge crowds, cramped floors, and no plan at all."""

from pathlib import Path

import numpy as np

import lockstep
from benchmarks import peers
from benchmarks.data import WAREHOUSE, describe, read, rows_of
from benchmarks.report import print_row

CASES = Path(__file__).parents[1] / "tests" / "cases"
PUZZLES = {
    "connector": 16,
    "corners": 8,
    "dislike-example": 5,
    "loop": 10,
    "loop-chain": 18,
    "string": 8,
    "tree": 6,
    "tunnel": 15,
}


def report_dense(folder, maps, lacam2):
    """Without the program of LaCAM*, its recorded results stand in."""
    close = 0
    for row in rows_of(folder / "anchors.tsv"):
        scenario = (folder / row["scenario"]).resolve()
        solution = lockstep.solve(read(maps, row["map"], scenario, int(row["agents"])))
        rival = int(row["lacam_steps"])
        if lacam2:
            rival = peers.lacam2(lacam2, maps / f"{row['map']}.map", scenario, row["agents"])
        steps = solution.steps or np.inf
        close += steps <= 1.05 * solution.lower_bound
        met = steps <= (rival or np.inf)
        target = f"LaCAM* {rival}"
        print_row(f"  {row['map']}, {row['agents']}", describe(solution), target, met)
    print_row("Dense crowds within 5% of their bound", str(close), "6", close >= 6)


def report_warehouse(folder):
    problem = read(folder, WAREHOUSE, f"{WAREHOUSE}-10000agents-1.scen")
    solution = lockstep.solve(problem, time_limit_ms=60_000)
    met = solution.status == "optimal" and solution.stats.solve_ms <= 15_000
    print_row("10,000 agents, makespan", describe(solution), "optimal in 15 s", met)
    solution = lockstep.solve(problem, objective="sum_of_costs", time_limit_ms=60_000)
    print_row("10,000 agents, sum of costs", describe(solution), "a plan", bool(solution.paths))


def huge_floor(side, agents):
    dice = np.random.default_rng(1)
    walls = dice.random((side, side)) < 0.1
    # A cell amid free neighbours is as good as never walled in.
    inner = ~np.any([np.roll(walls, (r, c), (0, 1)) for r in (-1, 0, 1) for c in (-1, 0, 1)], 0)
    ends = dice.choice(np.flatnonzero(inner), (agents, 2), replace=False).tolist()
    crowd = [
        lockstep.Agent(str(number), *(lockstep.Cell(*divmod(end, side)) for end in trip))
        for number, trip in enumerate(ends)
    ]
    return lockstep.ghost_problem(walls, crowd)


def report_huge_floor(side=4096, agents=10_000):
    solution = lockstep.solve(huge_floor(side, agents), time_limit_ms=60_000)
    work = f"{agents:,} agents on {side} x {side}, 10% walls"
    print_row(work, describe(solution), "a plan", bool(solution.paths))


def report_puzzles(folder):
    for name, steps in PUZZLES.items():
        solution = lockstep.solve(read(folder, name, f"{name}.scen"))
        met = (solution.status, solution.steps) == ("optimal", steps)
        met = met and solution.stats.solve_ms <= 300
        print_row(f"Puzzle {name}", describe(solution), f"optimal {steps} in 0.3 s", met)


def report_cramped():
    for name in ("reverse_in_tee", "comb"):
        solution = lockstep.solve(lockstep.read_problems(CASES / f"{name}.json")[0])
        met = (solution.steps or np.inf) <= 2 * solution.lower_bound
        print_row(name, describe(solution), "twice the bound", met)
    for name in ("full_room_with_tail", "swap_far_from_junction"):
        solution = lockstep.solve(lockstep.read_problems(CASES / f"{name}.json")[0])
        figures = f"{solution.status} in {solution.stats.solve_ms:,.1f} ms"
        met = solution.status == "unsolvable" and solution.stats.solve_ms <= 100
        print_row(name, figures, "unsolvable in 100 ms", met)
