"""python -m tests.engine.squeezed CHECK: comparisons with brute force, on a squeezed engine.

Small maps never fill a slice of work or a store, so memory that is reused while another search
still reads it would go unseen. Here every search is interrupted and every cache overflows all the
time. The sizes are compiled into the kernels, so this needs a process of its own.
"""

import importlib
import math
import random
import sys
from concurrent.futures import ThreadPoolExecutor

from tests.support.effort import cases

SLICE = 16


def squeeze():
    budget = importlib.import_module("lockstep.engine.runtime.budget")
    budget.SLICE, budget.slices.__defaults__ = SLICE, (SLICE,)
    fleet = importlib.import_module("lockstep.engine.space.fleet")
    fleet._KEPT_SHARE = fleet._KEPT_KINDS_SHARE = 0
    importlib.import_module("lockstep.engine.fleet.solve")._JOINT_HEAD_START = 0
    importlib.import_module("lockstep.engine.runtime.table_cache").BETWEEN_CALLS.capacity = 0


def _expect(seed, found, right):
    assert found == right, f"seed {seed}: got {found}, not {right}"


def _on_threads(check, count):
    with ThreadPoolExecutor(3) as threads:
        list(threads.map(check, range(math.ceil(count / 5))))


def fleets_agree_with_brute_force(count):
    from tests.reference import fleets
    from tests.reference.fleet import brute_force
    from tests.support.service import solve

    for seed in range(count):
        problem = fleets.tiny(seed)
        solution, least = solve(problem, time_limit_ms=60_000), brute_force(problem)
        status = "unsolvable" if least is None else "optimal"
        _expect(seed, (solution["status"], solution.get("lower_bound")), (status, least))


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
        _expect(seed, solve(problem).get("lower_bound"), ghost_steps(grid, trips))
        problem = crowd(grid, trips[:3], objective="sum_of_costs", time_limit_ms=60_000)
        _expect(seed, solve(problem).get("lower_bound"), brute_force(problem))


def _random_fleet(grid, count, rng):
    """A fleet in which each robot has a stop and a goal, all on cells of their own."""
    import lockstep
    from tests.support.maps import floor_cells

    cells = iter(rng.sample(floor_cells(grid), 3 * count))
    robots = [
        lockstep.Robot(str(n), next(cells), stops=[next(cells)], goal=next(cells), drive="forward")
        for n in range(count)
    ]
    return lockstep.fleet_problem(grid, robots)


def floods_that_take_turns_cut_no_robot_off(count):
    """Single doors join the halls, so a flood that loses one entry may lose a whole hall."""
    import lockstep

    for seed in range(count // 10):
        rng = random.Random(seed)
        grid = ["." * 16] * 19
        for row in (4, 9, 14):
            door = rng.randrange(16)
            grid[row] = "#" * door + "." + "#" * (15 - door)
        solution = lockstep.solve(_random_fleet(grid, 8, rng), max_gap=1, time_limit_ms=60_000)
        assert solution.status in ("optimal", "feasible"), f"seed {seed}: {solution.status}"


def threads_that_share_the_tables_reach_every_stop(count):
    """The floors differ in size, so that another's table has pillars where this one has none."""
    import lockstep

    def check(seed):
        rng = random.Random(seed)
        span = range(rng.choice([9, 12, 15]))
        grid = ["".join("#" if row % 3 == col % 3 == 1 else "." for col in span) for row in span]
        moved = lockstep.advance(_random_fleet(grid, 12, rng), 5, time_limit_ms=60_000)
        _expect(seed, moved.stuck, ())

    _on_threads(check, count)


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
        _expect(seed, moved.stuck, ())
        _expect(seed, [len(path.served) for path in moved.paths], [2] * 6)

    _on_threads(check, count)


CHECKS = [
    fleets_agree_with_brute_force,
    ghosts_agree_with_brute_force,
    floods_that_take_turns_cut_no_robot_off,
    threads_that_share_the_tables_reach_every_stop,
    threads_that_share_the_tables_serve_every_stop,
]

if __name__ == "__main__":
    squeeze()
    globals()[sys.argv[1]](cases(30, 1_000))
