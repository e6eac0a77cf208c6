"""`make bench-methods DATA=folder`: what the engine loses without each of its methods.

A method is switched off by replacing its entry point, so the engine itself has no switches.
Both sides get one core and the same limits.
"""

import argparse
import math
import statistics
from contextlib import ExitStack
from functools import cache
from pathlib import Path
from unittest.mock import patch

from benchmarks import trials
from benchmarks.report import print_machine, print_row
from lockstep.engine.runtime.kernels import compile_all


def gives(value):
    return lambda *_, **__: value


def ends_with(value=None):
    """A search that does no work."""

    def search(*_, **__):
        yield 0
        return value

    return search


NOTHING = ends_with()
METHODS = {
    "contest kernel": ({"ghost.solve.solve_contest_size": gives(None)}, [trials.contest_maps]),
    "three-agent BFS": (
        {"search.joint.three_agent_bfs.fits": gives(False)},
        [trials.contest_maps_by_bfs],
    ),
    "guide paths": ({"ghost.makespan._follow_guide_paths": NOTHING}, [trials.huge_floors]),
    "peeling": ({"ghost.makespan._peel_leaves": ends_with(False)}, [trials.crowded_mazes]),
    "shortcuts": ({"ghost.makespan.take_shortcuts": NOTHING}, [trials.puzzles]),
    "long tour": ({"fleet.solve.is_long_tour": ends_with(False)}, [trials.long_tours]),
    "fleet groups": (
        {"fleet.solve.bound_by_groups": NOTHING},
        [trials.mixed_fleets, trials.cramped_fleets],
    ),
    "fleet joint A*": ({"fleet.solve._search_jointly": NOTHING}, [trials.cramped_fleets]),
    "fleet pebbles": ({"fleet.solve._adopt_pebble_routes": NOTHING}, [trials.cramped_fleets]),
    "ejection chains": ({"fleet.solve.lower_sum_of_costs": NOTHING}, [trials.mixed_fleets]),
    "maximum flow": ({"fleet.solve.settle_by_flow": NOTHING}, [trials.fleets_with_a_zone]),
    "prioritized planning": (
        {"ghost.makespan._route_in_order": ends_with({})},
        [trials.crowds, trials.sparse_crowds],
    ),
    "negotiated congestion": (
        {"ghost.negotiation.Negotiation._by_price": NOTHING},
        [trials.dense_crowds],
    ),
    "groups and cuts": (
        {"search.bounds.prover.Prover.raise_bound": ends_with({})},
        [trials.dense_crowds],
    ),
    "LaCAM": ({"ghost.makespan.lacam": NOTHING}, [trials.dense_crowds, trials.puzzles]),
    "ghost annealing": ({"ghost.sum_of_costs._anneal": NOTHING}, [trials.delays]),
    "neighbourhood search": (
        {"ghost.sum_of_costs.search_neighbourhoods": NOTHING},
        [trials.delays, trials.least_costs],
    ),
    "ghost relaxation": ({"ghost.sum_of_costs._relax": NOTHING}, [trials.delays]),
    "conflict-based search": ({"ghost.sum_of_costs._search_groups": NOTHING}, [trials.least_costs]),
    "whole plans of small fleets": (
        {"fleet.far_sight.is_small": gives(False)},
        [trials.cramped_shifts],
    ),
    "EPIBT": ({"fleet.advance.Epibt": gives(None)}, [trials.packed_shifts]),
    "turns at stations": ({"fleet.advance.admit": gives(None)}, [trials.shifts_with_stations]),
    "weights of queues": (
        {"search.windowed.planner.inherit": gives(None)},
        [trials.shifts_in_corridors],
    ),
}


@cache
def with_all_methods(trial, data):
    return list(trial(data))


def without(replacements, trial, data):
    with ExitStack() as stack:
        for name, replacement in replacements.items():
            stack.enter_context(patch(f"lockstep.engine.{name}", replacement))
        return list(trial(data))


def compared(usual, bare):
    """What changes when the method goes."""
    pairs = [
        pair for pair in zip(usual, bare, strict=True) if pair[0].cost + pair[1].cost < math.inf
    ]
    costs = [after.cost / before.cost for before, after in pairs if before.cost] or [1]
    bounds = [after.bound / before.bound for before, after in pairs if before.bound] or [1]
    parts = [
        f"cost {statistics.median(costs) - 1:+.1%} (worst {max(costs) - 1:+.1%})",
        f"bound {statistics.median(bounds) - 1:+.1%}",
    ]
    for name, amount in (
        ("answered", lambda result: result.cost < math.inf),
        ("proven", lambda result: result.is_proven),
        ("seconds", lambda result: result.seconds),
    ):
        parts.append(f"{name} {sum(map(amount, usual)):.3g} to {sum(map(amount, bare)):.3g}")
    return ", ".join(parts)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of public problems")
    parser.add_argument("--methods", nargs="+", choices=METHODS, default=METHODS)
    options = parser.parse_args()
    print_machine()
    compile_all()  # before any is timed
    for name in options.methods:
        replacements, its_trials = METHODS[name]
        for trial in its_trials:
            usual = with_all_methods(trial, options.data)
            bare = without(replacements, trial, options.data)
            print_row(f"No {name}: {len(usual)} {trial.__name__} ", compared(usual, bare))


if __name__ == "__main__":
    main()
