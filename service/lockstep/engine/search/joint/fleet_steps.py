"""Several robots' errands, packed for one kernel, and the floor on which their joint step is tried.

No two robots may end on a cell or sweep it in one step. One may enter a cell that another leaves
only by following it: in a straight move, and not head on.
"""

from typing import NamedTuple

import numpy as np

from lockstep.engine.runtime.budget import Budget, Work
from lockstep.engine.runtime.kernels import inline, kernel
from lockstep.engine.runtime.kernels.arrays import I32, I64, U8, I32Table, I64Table, signed
from lockstep.engine.space.fleet import DWELL, Errand, Fleet
from lockstep.engine.space.grid import OPPOSITE
from lockstep.engine.space.poses import Poses, claims, footprint
from lockstep.model.moves import CLOCKWISE, LETTERS

(
    SHIFT,
    HAS_GOAL,
    FIRM,
    COMMITTED,
    COMMITTED_END,
    _POSES,
    _MOVES,
    _OFFSETS,
    STOPS,
    STOPS_END,
    _LEFT,
) = range(11)
_BEFORE, _AFTER, _CLOSED = range(3)


class Crew(NamedTuple):
    robots: I64Table
    """Per robot, its traits, and where its parts of the arrays below begin."""
    moves: U8
    offsets: I32
    firsts: I64Table
    stops: I64Table
    dwells_left: I64
    left: I32
    committed: U8
    closures: I64Table
    cols: int
    following: bool
    last_event: int
    """The last step that a closure or a commitment speaks of."""
    holders: I32Table
    """Per cell, who covers it before the step, who claims it then, and whether it is closed."""
    moves_made: I64


def crew_of(fleet: Fleet, members: list[int], budget: Budget) -> Work[Crew]:
    errands: list[Errand] = []
    for number in members:
        errands.append((yield from fleet.errand(number)))
    promises = [fleet.robots[number].committed for number in members]
    rows, firsts = [], np.zeros(5, np.int64)
    for errand, promise in zip(errands, promises, strict=True):
        sizes = (
            len(promise),
            len(errand.poses.moves),
            len(errand.poses.offsets),
            len(errand.stops),
            errand.left.size,
        )
        (committed, moves, offsets, stops, left), firsts = firsts, firsts + sizes
        traits = errand.poses.shift, errand.has_goal, len(promise.rstrip("W")), committed, firsts[0]
        rows.append((*traits, sizes[1], moves, offsets, stops, firsts[3], left))
    closures = [(fleet.cell_of(cell), first, last) for cell, first, last in fleet.problem.closures]
    return Crew(
        np.array(rows, np.int64),
        np.concatenate(
            [each.poses.moves for each in errands], out=budget.zeros(int(firsts[1]), np.uint8)
        ),
        np.concatenate([each.poses.offsets for each in errands]),
        np.array([each.poses.firsts for each in errands]),
        np.concatenate([each.stops for each in errands]),
        np.concatenate([each.stops[::-1, DWELL].cumsum()[::-1] for each in errands]),
        np.concatenate(
            [each.left.reshape(-1) for each in errands], out=budget.zeros(int(firsts[4]), np.int32)
        ),
        np.array(list(map(LETTERS.index, "".join(promises))), np.uint8),
        np.array(closures, np.int64).reshape(-1, 3),
        fleet.cols,
        fleet.problem.following,
        max([*map(len, promises), *(last for _, _, last in closures)]),
        budget.zeros((fleet.cells, 3), np.int32),
        np.zeros(len(members), np.int64),
    )


@inline
def poses_in(crew: Crew, robot: int) -> Poses:
    row = crew.robots[robot]
    return Poses(
        crew.moves[row[_MOVES] :],
        row[SHIFT],
        crew.cols,
        crew.offsets[row[_OFFSETS] :],
        crew.firsts[robot],
        0,
    )


@inline
def stop_count(crew: Crew, robot: int) -> int:
    return crew.robots[robot, STOPS_END] - crew.robots[robot, STOPS]


@inline
def steps_left(crew: Crew, robot: int, stage: int, pose: int) -> int:
    return signed(crew.left[crew.robots[robot, _LEFT] + stage * crew.robots[robot, _POSES] + pose])


@inline
def dwell_left(crew: Crew, robot: int, stage: int) -> int:
    stop = crew.robots[robot, STOPS] + stage
    return crew.dwells_left[stop] if stop < crew.robots[robot, STOPS_END] else 0


@inline
def mark_closures(crew: Crew, step: int, is_on: bool) -> bool:
    """Returns whether no covered cell is closed in this step or any later one."""
    is_clear = True
    for row in range(len(crew.closures)):
        cell, first, last = crew.closures[row, 0], crew.closures[row, 1], crew.closures[row, 2]
        is_clear &= last < step or not crew.holders[cell, _BEFORE]
        if first <= step <= last:
            crew.holders[cell, _CLOSED] = is_on
    return is_clear


@kernel
def occupy(crew: Crew, robot: int, pose: int, move: int, half: int, is_on: bool) -> None:
    """Mark or unmark a robot's cells before the step, or with a `half` of 1 those of its move."""
    poses, holder = poses_in(crew, robot), (robot + 1) * is_on
    pivot, offsets = claims(poses, pose, move)
    for offset in offsets:
        crew.holders[pivot + offset, _AFTER if half else _BEFORE] = holder
    crew.moves_made[robot] = move


@inline
def may_occupy(crew: Crew, robot: int, pose: int, move: int) -> bool:
    """Whether the move goes with those of the robots before it."""
    poses, holders = poses_in(crew, robot), crew.holders
    for offset in footprint(poses, pose).offsets:
        if holders[(pose >> poses.shift) + offset, _CLOSED]:
            return False
    pivot, offsets = claims(poses, pose, move)
    for offset in offsets:
        cell = holders[pivot + offset]
        if cell[_AFTER] or cell[_CLOSED]:
            return False
        other = cell[_BEFORE] - 1
        if other >= 0 and other != robot:
            if move >= CLOCKWISE or not crew.following:
                return False
            if other < robot and crew.moves_made[other] == OPPOSITE[move]:
                return False
    return True
