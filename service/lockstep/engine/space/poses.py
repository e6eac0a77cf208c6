"""The poses of one kind of robot, the moves between them, and the cells that each move claims.

A pose is cell × 4 + heading for a robot that turns, and the cell alone for one that does not.
"""

import math
from typing import NamedTuple

import numpy as np

from lockstep.engine.runtime.budget import Budget, Work
from lockstep.engine.runtime.kernels import inline, kernel
from lockstep.engine.runtime.kernels.arrays import I32, I64, U8, I64Table, U8Table, signed
from lockstep.engine.space.footprints import overlaps
from lockstep.engine.space.grid import Grid, offset
from lockstep.model.cells import Mask
from lockstep.model.moves import ANTICLOCKWISE, CLOCKWISE, HEADINGS, LETTERS, STEPS, WAIT
from lockstep.model.robots import Robot

_WAYS = {
    "slide": (0, 1, 2, 3),
    "free": (0, 1, 2, 3),
    "forward": (0,),
    "reversing": (0, 2),
    "fixed": (),
}
"""The directions in which each drive goes, in quarter turns from its heading."""


class Poses(NamedTuple):
    moves: U8
    """Per pose, bit m is set if move m is legal. Only poses that do not fit lack that for WAIT."""
    shift: int
    """The bits of a pose that hold its heading."""
    cols: int
    offsets: I32
    firsts: I64
    """Where in `offsets` each heading's footprint begins, and then each clockwise turn's sweep."""
    drive: int
    """A byte per heading, with a bit for each move but WAIT that the drive has."""


class Cells(NamedTuple):
    pivot: int
    offsets: I32


def turns(robot: Robot) -> bool:
    return robot.drive not in ("slide", "fixed")


@inline
def after(poses: Poses, pose: int, move: int) -> int:
    if move >= CLOCKWISE:
        return pose & ~3 | pose + (1 if move == CLOCKWISE else 3) & 3
    return pose + (offset(Grid(poses.moves, poses.cols), move) << poses.shift)


@inline
def claims(poses: Poses, pose: int, move: int) -> Cells:
    """All that a turn sweeps, or what any other move ends on."""
    target = after(poses, pose, move)
    part = signed(pose if move == CLOCKWISE else target) & (1 << poses.shift) - 1
    part += 4 * (move >= CLOCKWISE)
    return Cells(target >> poses.shift, poses.offsets[poses.firsts[part] : poses.firsts[part + 1]])


@inline
def footprint(poses: Poses, pose: int) -> Cells:
    heading = pose & (1 << poses.shift) - 1
    return Cells(
        pose >> poses.shift, poses.offsets[poses.firsts[heading] : poses.firsts[heading + 1]]
    )


@kernel
def _mark_swept(cells: I64Table, ring_firsts: I64, swept: U8Table) -> None:
    """`cells` are in rings round the pivot, and `ring_firsts` says where each ring begins."""
    reach = len(swept) // 2
    for down in range(-reach, reach + 1):
        for right in range(-reach, reach + 1):
            radius = math.sqrt(down**2 + right**2)
            first = ring_firsts[max(int(radius) - 1, 0)]
            for index in range(first, ring_firsts[int(radius) + 2]):
                row, col = cells[index, 0], cells[index, 1]
                is_between = down * row + right * col >= 0 and down * col - right * row >= 0
                if is_between and abs(math.sqrt(row**2 + col**2) - radius) < 1 - 1e-9:
                    swept[reach + down, reach + right] = 1
                    break


def _sweeps(cells: I64Table) -> list[I64Table]:
    """For each heading, the cells whose centres come within one cell's width of a clockwise arc."""
    rings = np.hypot(*cells.T).astype(np.int64)
    order, reach = rings.argsort(), int(rings.max()) + 1
    swept = np.zeros((2 * reach + 1, 2 * reach + 1), np.uint8)
    _mark_swept(cells[order], np.searchsorted(rings[order], np.arange(2 * reach + 3)), swept)
    return [np.argwhere(np.rot90(swept, -turn)) - reach for turn in range(4)]


def _fits(walls: Mask, cells: I64Table, budget: Budget) -> Work[Mask]:
    """Per cell, whether these offsets from it are all on the map and off the walls."""
    if len(cells) == 1:
        return ~walls
    (top, left), size = -cells.min(axis=0), np.ptp(cells, axis=0) + 1
    rows, cols = np.subtract(walls.shape, size) + 1
    fits, shape = budget.zeros(walls.shape, np.bool_), np.zeros(size, np.bool_)
    shape[cells[:, 0] + top, cells[:, 1] + left] = True
    if rows > 0 and cols > 0:
        hits = yield from overlaps(walls, shape, budget)
        fits[top : top + rows, left : left + cols] = ~hits[:rows, :cols]
    return fits


def _may_step(fits: Mask, forbidden: Mask | None, letter: str) -> Mask:
    may_stand = fits if forbidden is None else fits & ~forbidden
    (down, right), (rows, cols) = STEPS[letter], fits.shape
    return (
        may_stand & np.pad(may_stand, 1)[1 + down : 1 + down + rows, 1 + right : 1 + right + cols]
    )


def poses_of(robot: Robot, walls: Mask, arrows: dict[str, Mask], budget: Budget) -> Work[Poses]:
    headings = HEADINGS if turns(robot) else robot.heading
    covered = [robot.footprint(heading) for heading in headings]
    swept = _sweeps(covered[0]) if turns(robot) else []
    drive, moves = 0, budget.zeros((*walls.shape, len(headings)), np.uint8)
    for index, heading in enumerate(headings):
        fits = yield from _fits(walls, covered[index], budget)
        moves[..., index] |= fits.view(np.uint8) << WAIT
        for way in _WAYS[robot.drive]:
            letter = HEADINGS[(HEADINGS.index(heading) + way) % 4]
            moves[..., index] |= _may_step(fits, arrows.get(letter), letter).view(
                np.uint8
            ) << LETTERS.index(letter)
            drive |= 1 << 8 * index + LETTERS.index(letter)
            yield 5_000 + walls.size // 4
        if swept:
            drive |= (1 << CLOCKWISE | 1 << ANTICLOCKWISE) << 8 * index
            has_room = (yield from _fits(walls, swept[index], budget)).view(np.uint8)
            moves[..., index] |= has_room << CLOCKWISE
            moves[..., (index + 1) % 4] |= has_room << ANTICLOCKWISE
    parts = [cells @ (walls.shape[1], 1) for cells in (*covered, *swept)]
    firsts = np.cumsum([0, *map(len, parts), *[0] * (8 - len(parts))])
    return Poses(
        moves.reshape(-1),
        2 * turns(robot),
        walls.shape[1],
        np.concatenate(parts, dtype=np.int32),
        firsts,
        drive,
    )
