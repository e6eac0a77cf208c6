"""`make bench-league DATA=folder LEAGUE=folder`: the League's problems, and ever denser shifts."""

import argparse
from pathlib import Path

from benchmarks.data import rows_of
from benchmarks.report import print_machine, print_row
from tests.reference import fleets, league, shift
from tests.support.calls import advance
from tests.support.server import Server

MAPS = "random-32-32-20", "maze-32-32-4", "room-32-32-4"


def report_league(rows, folder):
    for row in rows:
        (file,) = folder.rglob(f"{row['problem']}.json")
        with Server() as server:
            finished = league.play(shift.over_http(server.url), file, int(row["steps"]))
        figures = f"{finished:,} tasks; peer {row['best_peer_here']}, record {row['record']}"
        print_row(
            f"{row['problem']}, {row['robots']}",
            figures,
            row["target"],
            finished >= int(row["target"]),
        )


def report_densities(folder, steps):
    for name in MAPS:
        grid = fleets.read_map(folder / f"{name}.map")
        counts = [len(fleets.floor_of(grid)) * tenths // 10 for tenths in range(1, 10)]
        served = [shift.shift(advance, grid, count, 1, steps)["stops_served"] for count in counts]
        holds = all(2 * each >= max(served[: index + 1]) for index, each in enumerate(served))
        print_row(f"{name}, 10% to 90% full", " ".join(map(str, served)), "half the best", holds)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="holds league.tsv and movingai/")
    parser.add_argument("league", type=Path, help="a copy of the League's Benchmark-Archive")
    parser.add_argument("--steps", type=int, default=100, help="of each shift")
    options = parser.parse_args()
    print_machine()
    report_league(rows_of(options.data / "league.tsv"), options.league)
    report_densities(options.data / "movingai", options.steps)


if __name__ == "__main__":
    main()
