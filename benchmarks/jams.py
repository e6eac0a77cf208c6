"""`make bench-jams DATA=folder`: cramped floors, and floors with stations, in this process."""

import argparse
import json
import statistics
from pathlib import Path

from benchmarks.data import rows_of
from benchmarks.report import print_machine, print_row
from tests.reference import floors
from tests.support.awkward import awkward, finishes
from tests.support.calls import advance, solve

CASES = Path(__file__).parents[1] / "tests/cases/jams"


def report_cases():
    for file in sorted(CASES.glob("*.json")):
        problem = json.loads(file.read_text())
        least = solve(problem, objective="makespan", time_limit_ms=1_000).steps
        steps = floors.finish(advance, problem)
        most = int(1.5 * least) + 10
        print_row(
            file.stem, f"{steps} steps; solve {least}", f"{most}", bool(steps and steps <= most)
        )


def report_cramped(seeds):
    unplanned, jammed, ratios = [], [], []
    for seed in seeds:
        problem = floors.cramped(seed)
        least = solve(problem, time_limit_ms=1_000).steps
        steps = floors.finish(advance, problem, ms=20)
        if least is None:
            unplanned.append(seed)
        if steps is None:
            jammed.append(seed)
        elif least:
            ratios.append(steps / least)
    median = statistics.median(ratios)
    print_row(f"{len(seeds):,} cramped floors: no plan", f"{unplanned}", "none", not unplanned)
    print_row("  jammed, at 20 ms a call", f"{jammed}", "none", not jammed)
    print_row(
        "  steps ÷ solve's", f"median {median:.2f}, worst {max(ratios):.1f}", "1.2", median <= 1.2
    )


def report_awkward(seeds):
    results = {seed: finishes(advance, *awkward(seed)) for seed in seeds}
    jammed = [seed for seed, result in results.items() if result is False]
    planned = sum(result is not None for result in results.values())
    print_row(f"{planned} awkward fleets with a plan: jammed", f"{jammed}", "none", not jammed)


def report_stations(folder):
    for row in rows_of(folder / "anchors.tsv"):
        floor = json.loads((folder / row["file"]).read_text())
        served = floors.endless(advance, floor, 1)["stops_served"]
        print_row(row["file"], f"{served:,} stops", row["target"], served >= int(row["target"]))
        gap, most = (
            floors.endless(advance, floor, 2, 3_000)["longest_gap"],
            row["longest_gap_in_3000_steps"],
        )
        print_row("  longest gap in 3,000 steps", f"{gap:,}", most, gap <= int(most))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="holds floors/")
    parser.add_argument("--seeds", type=int, default=1_000)
    options = parser.parse_args()
    print_machine()
    report_cases()
    report_cramped(range(options.seeds))
    report_awkward(range(options.seeds // 2))
    report_stations(options.data / "floors")


if __name__ == "__main__":
    main()
