"""`make bench-league DATA=folder LEAGUE=folder`: the League's problems, and ever denser shifts."""

import argparse
from pathlib import Path

from benchmarks.data import rows_of
from benchmarks.plot import stops_against_density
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


def report_densities(folder, steps, call=advance):
    curves = {}
    for name in MAPS:
        grid = fleets.read_map(folder / f"{name}.map")
        counts = [len(fleets.floor_of(grid)) * tenths // 10 for tenths in range(1, 10)]
        served = [shift.shift(call, grid, count, 1, steps)["stops_served"] for count in counts]
        holds = all(2 * each >= max(served[: index + 1]) for index, each in enumerate(served))
        print_row(f"{name}, 10% to 90% full", " ".join(map(str, served)), "half the best", holds)
        curves[name] = served
    return curves


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="holds league.tsv and movingai/")
    parser.add_argument("league", type=Path, help="a copy of the League's Benchmark-Archive")
    parser.add_argument("--steps", type=int, default=100, help="of each shift")
    parser.add_argument("--plot", type=Path, help="where to draw the shifts, as SVG")
    parser.add_argument("--released", help="the URL of a service of version 0.2.0, to draw beside")
    options = parser.parse_args()
    print_machine()
    report_league(rows_of(options.data / "league.tsv"), options.league)
    maps = options.data / "movingai"
    curves = report_densities(maps, options.steps)
    if options.released:
        older = report_densities(maps, options.steps, shift.over_http(options.released))
        curves |= {f"{name} 0.2.0": served for name, served in older.items()}
    if options.plot:
        options.plot.write_text(stops_against_density(curves))


if __name__ == "__main__":
    main()
