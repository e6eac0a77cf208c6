"""Brings robots to their goals for good, the farthest from some root first.

No goal then cuts a later one off from the root. A robot that has arrived is a wall, and leaves
nobody behind it. That can fail in a tight crowd, so several roots are tried.
"""

import random
from collections.abc import Mapping, Sequence

from lockstep.engine.runtime.budget import Work
from lockstep.engine.search.pebbles.board import Board

_ROOTS = 12


def bring_home(board: Board, goals: Mapping[int, Sequence[int]], rng: random.Random) -> Work[bool]:
    """`goals` has the places on which each of some robots may end. Returns whether all are."""
    left = dict(goals)
    while left:
        reached = yield from board.distances([board.places[next(iter(left))]])
        near = {robot: left.pop(robot) for robot in list(left) if board.places[robot] in reached}
        for _ in range(_ROOTS):
            trial = board.copy()
            if (yield from _in_order(trial, near, rng.choice(list(reached)))):
                board.replay(trial.moves)
                break
        else:
            return False
    return True


def _in_order(board: Board, goals: Mapping[int, Sequence[int]], root: int) -> Work[bool]:
    depths = yield from board.distances([root])
    chosen: dict[int, int] = {}
    for robot in sorted(
        goals, key=lambda each: (len(goals[each]), board.places[each] not in goals[each])
    ):
        free = [place for place in goals[robot] if place in depths and place not in chosen]
        if not free:
            return False
        if len(free) > 1:
            free.sort(key=(yield from board.distances([board.places[robot]])).__getitem__)
        chosen[free[0]] = robot
    order = sorted(chosen, key=depths.__getitem__, reverse=True)
    for goal in order:
        if not (yield from board.bring(chosen[goal], goal, None if goal == order[-1] else root)):
            return False
        board.settle(chosen[goal])
    return True
