"""Body mode: one rigid body that slides.

Work out once where the body fits and where it touches a target. Then the body is a single point,
and the search costs the same whatever its shape.
"""

import numpy as np

from lockstep.body.bfs import FREE, Progress, shortest_moves
from lockstep.body.overlap import overlaps
from lockstep.budget import Budget, LimitReached, Work
from lockstep.kernels import U8Table
from lockstep.problem import BodyProblem
from lockstep.solution import Outcome


def solve_body(problem: BodyProblem, budget: Budget) -> Outcome:
    progress = Progress()
    budget.watcher.follow(lambda: (progress.depth, None))
    try:
        moves = budget.run(_search(problem, progress, budget))
    except LimitReached as limit:
        return Outcome("bfs", progress.expanded, progress.depth, reason=limit.reason)
    if moves is None:
        return Outcome("bfs", progress.expanded, None, reason="unreachable")
    return Outcome("bfs", progress.expanded, len(moves), [moves])


def _search(problem: BodyProblem, progress: Progress, budget: Budget) -> Work[str | None]:
    rows, cols = problem.box
    if (problem.body[rows, cols] & problem.targets[rows, cols]).any():
        return ""
    progress.depth = 1
    places = yield from _places(problem, budget)
    start = (rows.start + 1) * places.shape[1] + cols.start
    return (yield from shortest_moves(places, start, progress, budget))


def _places(problem: BodyProblem, budget: Budget) -> Work[U8Table]:
    """What the top left corner of the body's box finds at each place, inside a blocked border."""
    shape = problem.body[problem.box]
    rows, cols = np.subtract(problem.walls.shape, shape.shape) + 1
    # On a width near a power of two, a slanting frontier would crowd into a few cache sets.
    width = int(cols) + 1 if cols < 1024 else int(cols + 64) // 128 * 128 + 64
    places = budget.zeros((int(rows) + 2, width), np.uint8)
    inside = places[1:-1, :cols]
    touching = yield from overlaps(problem.targets, shape, budget)
    np.add(touching[:rows, :cols].view(np.uint8), FREE, out=inside)  # TARGET is FREE + 1
    del touching
    yield places.size // 32
    blocked = yield from overlaps(problem.walls, shape, budget)
    inside *= np.logical_not(blocked, out=blocked)[:rows, :cols].view(np.uint8)
    return places
