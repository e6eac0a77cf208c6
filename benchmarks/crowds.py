"""`make bench-crowds DATA=folder`: the Moving AI problems under both objectives, beside peers."""

import argparse
import statistics
import sys
from pathlib import Path
from typing import NamedTuple

import numpy as np

from benchmarks import costs, extremes
from benchmarks.data import WAREHOUSE, describe, problem_of, rows_of
from benchmarks.plot import delay_against_time, proofs_against_time
from benchmarks.report import print_machine, print_row
from lockstep.engine.runtime.budget import Budget
from lockstep.engine.space.grid import grid_of
from lockstep.engine.space.reverse_astar import aim, new_reverse_astar
from lockstep.model.requests import Request
from lockstep.model.solutions import Solution
from lockstep.settings import Settings
from lockstep.solving.solver import Solver

SOLVER = Solver(Settings(cores=1))


class Result(NamedTuple):
    anchor: dict
    solution: Solution
    tidiness: float | None

    @property
    def name(self):
        return f"{self.anchor['map']}, {self.anchor['agents']}"

    def recorded(self, column):
        return None if self.anchor[column] == "-" else int(self.anchor[column])


def tidiness(problem, solution):
    """The moves made ÷ the sum of the single-agent distances."""
    budget = Budget(np.inf, 1 << 32)
    reverse = new_reverse_astar(
        budget.run(grid_of(problem.walls, budget)), problem.walls.size, budget
    )
    distances = sum(
        budget.run(aim(reverse, start, goal)) for start, goal in problem.ends.T.tolist()
    )
    return sum(len(path.moves) - path.moves.count("W") for path in solution.paths) / distances


def run_anchors(folder):
    anchors = rows_of(folder / "anchors.tsv")
    for number, anchor in enumerate(anchors, 1):
        problem = problem_of(folder, anchor)
        solution = SOLVER.solve(Request(problem))
        result = Result(anchor, solution, solution.paths and tidiness(problem, solution))
        print(f"[{number}/{len(anchors)}] {result.name}: {describe(solution)}", file=sys.stderr)
        optimum = result.recorded("optimum")
        assert optimum is None or solution.lower_bound <= optimum <= (solution.steps or optimum)
        yield result


def report_anchors(results):
    proven = [result for result in results if result.solution.status == "optimal"]
    theirs = [result for result in results if result.anchor["lacam_proven"] == "yes"]
    figures = f"{len(proven)} optimal; LaCAM* {len(theirs)}"
    print_row(f"The {len(results)} anchors", figures, "91", len(proven) >= 91)
    for result in results:
        if result.solution.status != "optimal":
            steps, rival = result.solution.steps, result.recorded("lacam_steps")
            met = steps is not None and (rival is None or steps <= rival)
            print_row(f"  {result.name}", describe(result.solution), f"LaCAM* {rival or '-'}", met)
    ours_ms = sum(result.solution.stats.solve_ms for result in theirs)
    their_ms = sum(result.recorded("lacam_ms") for result in theirs)
    met = ours_ms <= their_ms and all(result in proven for result in theirs)
    print_row("Time to proof, where LaCAM* has one", f"{ours_ms:,.0f} ms", f"{their_ms:,} ms", met)
    ratios = [result.tidiness for result in proven]
    median, worst = statistics.median(ratios), max(ratios)
    figures = f"median {median:.3f}, worst {worst:.2f}"
    print_row("Tidiness, on the proven", figures, "1.02; 1.4", median <= 1.02 and worst <= 1.4)
    return {
        "Lockstep": [result.solution.stats.solve_ms for result in proven],
        "LaCAM*": [result.recorded("lacam_ms") for result in theirs],
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="holds anchors.tsv, or movingai/ and others")
    parser.add_argument("--plot", type=Path, help="where to draw proofs against time, as SVG")
    parser.add_argument("--delay-plot", type=Path, help="where to draw delay against time")
    parser.add_argument("--lacam2", help="the program of LaCAM*, to run on the dense crowds")
    parser.add_argument("--lns2", help="the program of MAPF-LNS2, to run beside ours")
    parser.add_argument("--lacam3", help="the program of lacam3, to run beside ours")
    arguments = parser.parse_args()
    folder = (
        arguments.data / "movingai" if (arguments.data / "movingai").is_dir() else arguments.data
    )
    if not (folder / "anchors.tsv").exists():
        parser.error(f"there is no anchors.tsv in {folder}")

    results = list(run_anchors(folder))
    print_machine()
    times = report_anchors(results)
    if arguments.plot:
        arguments.plot.write_text(proofs_against_time(times, len(results)))
    if (folder / f"{WAREHOUSE}-10000agents-1.scen").exists():
        extremes.report_warehouse(folder)
    if (puzzles := folder.resolve().parent / "puzzles").is_dir():
        extremes.report_puzzles(puzzles)
    if (dense := folder.resolve().parent / "dense").is_dir():
        extremes.report_dense(dense, folder, arguments.lacam2)
    extremes.report_cramped()
    extremes.report_huge_floor()
    if (folder / "least_costs.tsv").exists():
        for cores in (1, 2):
            costs.report_least_costs(folder, cores)
    if (folder / "bounds.tsv").exists():
        costs.report_bounds(folder)
    if (folder / "costs.tsv").exists():
        costs.report_two_cores(folder)
        curves = costs.report_costs(folder, vars(arguments))
        if arguments.delay_plot:
            arguments.delay_plot.write_text(delay_against_time(costs.TIMES, curves))


if __name__ == "__main__":
    main()
