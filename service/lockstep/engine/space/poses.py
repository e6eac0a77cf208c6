"""The motions of one kind of robot on a grid.

A state is a pose: cell × 4 + heading for a robot that turns, and the cell alone for any other.
"""

import math
from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from lockstep.engine.runtime.budget import Budget, Work
from lockstep.engine.runtime.kernels import kernel
from lockstep.engine.runtime.kernels.arrays import I64, I64Table, U8Table
from lockstep.engine.space.claims import claimed_in_slide, claimed_whole
from lockstep.engine.space.footprints import overlaps
from lockstep.engine.space.motions import Motions, Way, new_motions
from lockstep.model.cells import Mask
from lockstep.model.moves import ANTICLOCKWISE, CLOCKWISE, HEADINGS, LETTERS, STEPS, WAIT
from lockstep.model.problems import FleetProblem
from lockstep.model.robots import MAX_SHAPES, Robot, footprint_of

Kind = tuple[tuple[str, ...], str, str]
"""A shape, a drive, and the headings that it can have."""

_DIRECTIONS = {
    "slide": (0, 1, 2, 3),
    "free": (0, 1, 2, 3),
    "forward": (0,),
    "reversing": (0, 2),
    "fixed": (),
}
"""In which each drive goes, in quarter turns from its heading."""


def turns(robot: Robot) -> bool:
    return robot.drive not in ("slide", "fixed")


def kind_of(robot: Robot) -> Kind:
    """Equal for robots that have the same motions."""
    return tuple(robot.shape), robot.drive, HEADINGS if turns(robot) else robot.heading


def pose_of(robot: Robot, cols: int) -> int:
    cell = robot.start.row * cols + robot.start.col
    return 4 * cell + HEADINGS.index(robot.heading) if turns(robot) else cell


def poses_on(
    robot: Robot, motions: Motions, cells: Sequence[int] | I64, heading: str | None = None
) -> I64:
    """The poses that fit with the pivot on one of the cells, facing one way or any."""
    *_, headings = kind_of(robot)
    wanted = np.array([n for n, each in enumerate(headings) if heading in (None, each)], np.int64)
    poses = (np.asarray(cells, np.int64)[:, None] << motions.shift | wanted).reshape(-1)
    return poses[motions.masks[poses] != 0]


def motions_of(kind: Kind, walls: Mask, problem: FleetProblem, budget: Budget) -> Work[Motions]:
    shape, drive, headings = kind
    masks = budget.zeros((*walls.shape, len(headings)), np.uint8)
    for index, heading in enumerate(headings):
        fits = yield from _fits(walls, footprint_of(shape, heading), budget)
        masks[..., index] |= fits.view(np.uint8) << WAIT
        for letter in straight_moves(drive, heading):
            may_step = _may_step(fits, problem.arrows.get(letter), letter)
            masks[..., index] |= may_step.view(np.uint8) << LETTERS.index(letter)
            yield 5_000 + walls.size // 4
        if len(headings) > 1:
            has_room = (yield from _fits(walls, _sweeps(shape)[index], budget)).view(np.uint8)
            masks[..., index] |= has_room << CLOCKWISE
            masks[..., (index + 1) % 4] |= has_room << ANTICLOCKWISE
    return _on_open_floor(kind, walls.shape[1], problem.following)._replace(masks=masks.reshape(-1))


@lru_cache(maxsize=MAX_SHAPES)
def _on_open_floor(kind: Kind, cols: int, following: bool) -> Motions:
    """The edges and claims, with no masks yet."""
    shape, drive, headings = kind
    shift = 2 if len(headings) > 1 else 0
    covered = [footprint_of(shape, heading) @ (cols, 1) for heading in headings]
    patterns = []
    for index, (heading, before) in enumerate(zip(headings, covered, strict=True)):
        ways = [Way(WAIT, 0, claimed_whole(before, before, before))]
        for letter in straight_moves(drive, heading):
            (down, right), move = STEPS[letter], LETTERS.index(letter)
            stride = down * cols + right
            if following:
                claimed = claimed_in_slide(before, before + stride, move)
            else:
                claimed = claimed_whole(before, before + stride, before)
            ways.append(Way(move, stride << shift, claimed))
        if shift:
            for move, turned in ((CLOCKWISE, (index + 1) % 4), (ANTICLOCKWISE, (index - 1) % 4)):
                swept = _sweeps(shape)[index if move == CLOCKWISE else turned] @ (cols, 1)
                ways.append(
                    Way(move, turned - index, claimed_whole(before, covered[turned], swept))
                )
        patterns.append(sorted(ways, key=lambda way: way.move))
    return new_motions(np.zeros(0, np.uint8), shift, len(headings) - 1, patterns)


def straight_moves(drive: str, heading: str) -> list[str]:
    return [HEADINGS[(HEADINGS.index(heading) + each) % 4] for each in _DIRECTIONS[drive]]


@kernel
def _mark_swept(cells: I64Table, ring_firsts: I64, swept: U8Table) -> None:
    """`cells` are in rings round the pivot, and `ring_firsts` says where each ring begins."""
    reach = len(swept) // 2
    for down in range(-reach, reach + 1):
        for right in range(-reach, reach + 1):
            radius = math.sqrt(down**2 + right**2)
            first = ring_firsts[max(int(radius) - 1, 0)]
            for index in range(first, ring_firsts[int(radius) + 2]):
                row = cells[index, 0]
                col = cells[index, 1]
                is_between = down * row + right * col >= 0 and down * col - right * row >= 0
                if is_between and abs(math.sqrt(row**2 + col**2) - radius) < 1 - 1e-9:
                    swept[reach + down, reach + right] = 1
                    break


@lru_cache(maxsize=MAX_SHAPES)
def _sweeps(shape: tuple[str, ...]) -> list[I64Table]:
    """For each heading, the cells whose centres come within one cell's width of a clockwise arc."""
    cells = footprint_of(shape, HEADINGS[0])
    rings = np.hypot(*cells.T).astype(np.int64)
    order = rings.argsort()
    reach = int(rings.max()) + 1
    swept = np.zeros((2 * reach + 1, 2 * reach + 1), np.uint8)
    _mark_swept(cells[order], np.searchsorted(rings[order], np.arange(2 * reach + 3)), swept)
    return [np.argwhere(np.rot90(swept, -turn)) - reach for turn in range(4)]


def _fits(walls: Mask, cells: I64Table, budget: Budget) -> Work[Mask]:
    """Per cell, whether these offsets from it are all on the map and off the walls."""
    if len(cells) == 1:
        return ~walls
    top, left = -cells.min(axis=0)
    size = np.ptp(cells, axis=0) + 1
    rows, cols = np.subtract(walls.shape, size) + 1
    fits = budget.zeros(walls.shape, np.bool_)
    shape = np.zeros(size, np.bool_)
    shape[cells[:, 0] + top, cells[:, 1] + left] = True
    if rows > 0 and cols > 0:
        hits = yield from overlaps(walls, shape, budget)
        fits[top : top + rows, left : left + cols] = ~hits[:rows, :cols]
    return fits


def _may_step(fits: Mask, forbidden: Mask | None, letter: str) -> Mask:
    may_stand = fits if forbidden is None else fits & ~forbidden
    down, right = STEPS[letter]
    rows, cols = fits.shape
    ahead = np.pad(may_stand, 1)[1 + down : 1 + down + rows, 1 + right : 1 + right + cols]
    return may_stand & ahead
