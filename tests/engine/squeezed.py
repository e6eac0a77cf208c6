"""python -m tests.engine.squeezed CHECK: comparisons with brute force, on a squeezed engine.

Small maps never fill a slice of work or a store, so memory that is reused while another search
still reads it would go unseen. Here every search is interrupted and every cache overflows all the
time. The sizes are compiled into the kernels, so this needs a process of its own.
"""

import importlib
import math
import os
import random
import sys
from concurrent.futures import ThreadPoolExecutor

SLICE = 16


def squeeze():
    budget = importlib.import_module("lockstep.engine.runtime.budget")
    budget.SLICE, budget.slices.__defaults__ = SLICE, (SLICE,)
    fleet = importlib.import_module("lockstep.engine.space.fleet")
    fleet._KEPT_SHARE = fleet._KEPT_KINDS_SHARE = 0
    importlib.import_module("lockstep.engine.fleet.solve")._JOINT_HEAD_START = 0
    importlib.import_module("lockstep.engine.runtime.table_cache").BETWEEN_CALLS.capacity = 0


def fleets_agree_with_brute_force(count):
    from tests.reference import fleets
    from tests.reference.fleet import brute_force
    from tests.support.service import solve

    for seed in range(count):
        problem = fleets.tiny(seed)
        solution, least = solve(problem, time_limit_ms=60_000), brute_force(problem)
        assert (seed, solution["status"]) == (seed, "unsolvable" if least is None else "optimal")
        assert (seed, solution.get("lower_bound")) == (seed, least)


def ghosts_agree_with_brute_force(count):
    from tests.reference.fleet import brute_force
    from tests.support.brute_force import ghost_steps
    from tests.support.maps import crowd, random_trips
    from tests.support.reachable import grid_with, random_floor
    from tests.support.service import solve

    for seed in range(count // 3):
        grid = grid_with(random_floor(random.Random(seed), 7))
        trips = random_trips(grid, 4, seed)
        problem = crowd(grid, trips, time_limit_ms=60_000)
        assert (seed, solve(problem).get("lower_bound")) == (seed, ghost_steps(grid, trips))
        problem = crowd(grid, trips[:3], objective="sum_of_costs", time_limit_ms=60_000)
        assert (seed, solve(problem).get("lower_bound")) == (seed, brute_force(problem))


def threads_that_share_the_tables_serve_every_stop(count):
    """Each robot has a room of its own, so it must keep to a shortest way."""
    import lockstep

    def check(seed):
        rng = random.Random(seed)
        grid = ["....#" * 6, ".#..#" * 6, "....#" * 6]
        cells = [(row, col) for row in range(3) for col in range(4) if (row, col) != (1, 1)]
        robots = []
        for room in range(6):
            start, *stops = ((row, 5 * room + col) for row, col in rng.sample(cells, 3))
            robots.append(lockstep.Robot(str(room), start, stops=stops, drive="forward"))
        moved = lockstep.advance(lockstep.fleet_problem(grid, robots), 40, time_limit_ms=60_000)
        assert (seed, moved.stuck) == (seed, ())
        assert (seed, [len(path.served) for path in moved.paths]) == (seed, [2] * 6)

    with ThreadPoolExecutor(3) as threads:
        list(threads.map(check, range(math.ceil(count / 5))))


CHECKS = [
    fleets_agree_with_brute_force,
    ghosts_agree_with_brute_force,
    threads_that_share_the_tables_serve_every_stop,
]

if __name__ == "__main__":
    squeeze()
    globals()[sys.argv[1]](1_000 if os.environ.get("THOROUGH") else 90)
