"""Breadth-first floods over the poses of a robot."""

from functools import lru_cache

import numpy as np

from lockstep.engine.runtime.budget import SLICE, Budget, Work
from lockstep.engine.runtime.kernels import kernel
from lockstep.engine.runtime.kernels.arrays import I32, I64, U8, U32, I64Cube, signed, unsigned
from lockstep.engine.space.poses import Poses
from lockstep.model.moves import LETTERS, STEPS, TURNS

FAR = 1 << 29
"""The distance of a pose that is cut off."""

NOWHERE = -1
_MARGIN = 24  # steps; a search seldom strays farther behind where it began
_AGAIN = 1 << 28  # marks a pose that is queued a second time, for the moves that count twice
_NONE_DEAR = np.zeros(0, np.uint8)
_HEAD, _TAIL, _SEED, _LIMIT, _ELLIPSE = range(5)


@lru_cache(maxsize=64)
def _ways(drive: int, shift: int, cols: int) -> I64Cube:
    """Per heading, each move of a drive, and what it adds to a pose forwards and backwards."""

    def change(heading: int, letter: str, sign: int) -> int:
        if letter in TURNS:
            return (heading + sign * TURNS[letter]) % 4 - heading
        return sign * (STEPS[letter][0] * cols + STEPS[letter][1]) << shift

    ways = [
        (move, change(heading, letter, 1), change(heading, letter, -1))
        for heading in range(1 << shift)
        for move, letter in enumerate(LETTERS)
        if drive >> 8 * heading + move & 1
    ]
    return np.array(ways, np.int64).reshape(1 << shift, len(ways) >> shift, 3)


@kernel
def _spread(
    poses: Poses,
    all_ways: I64Cube,
    table: I32,
    queue: U32,
    seeds: I64,
    values: I64,
    backwards: bool,
    wanted: int,
    dear: U8,
    state: I64,
) -> int:
    """Flood a slice. Returns the distance that it has come to, or FAR once nothing is left."""
    head, tail, seed, limit = state[_HEAD], state[_TAIL], state[_SEED], state[_LIMIT]
    moves, depth, ellipse = poses.moves, 0, state[_ELLIPSE]
    wanted_row, wanted_col = divmod(wanted, poses.cols)
    for _ in range(SLICE):
        again, pose = divmod(signed(queue[unsigned(head)]) if head < tail else 0, _AGAIN)
        depth = table[unsigned(pose)] + again if head < tail else FAR
        if seed < len(seeds) and values[seed] <= depth:
            pose, depth, seed, again = seeds[seed], values[seed], seed + 1, 0
            if table[pose] <= depth:
                continue
            table[pose] = depth
        else:
            head += head < tail
        if depth >= limit:
            break
        limit = min(limit, depth + _MARGIN) if pose >> poses.shift == wanted else limit
        if ellipse < FAR:
            row, col = divmod(unsigned(pose >> poses.shift), unsigned(poses.cols))
            if depth + abs(row - wanted_row) + abs(col - wanted_col) > ellipse:
                continue
        heading, due = pose & (1 << poses.shift) - 1, -1
        if len(dear) and dear[pose >> poses.shift] & poses.drive >> 8 * heading:
            due = signed(dear[pose >> poses.shift]) ^ again - 1
            queue[unsigned(tail)], tail = pose + _AGAIN, tail + 1 - again
        ways = all_ways[unsigned(heading)]
        for way in range(len(ways)):
            move, other = ways[way, 0], unsigned(pose + ways[way, 1 + backwards])
            if other < len(moves):
                # Branch-free: whether a pose is fresh is a coin toss for the processor.
                known = table[other]
                legal = moves[other if backwards else unsigned(pose)] & due
                is_fresh = legal >> move & (known == FAR)
                table[other], queue[unsigned(tail)] = known - (FAR - depth - 1) * is_fresh, other
                tail += is_fresh
    state[_HEAD], state[_TAIL], state[_SEED], state[_LIMIT] = head, tail, seed, limit
    return depth


def flood(
    poses: Poses,
    table: I32,
    budget: Budget,
    seeds: I64,
    values: I64,
    wanted: int = NOWHERE,
    backwards: bool = True,
    hasty: bool = False,
    dear: U8 = _NONE_DEAR,
) -> Work[None]:
    """Fill in each pose's least steps to a seed plus its value; or from one, if not `backwards`.

    The flood ends a little past the `wanted` cell. A `hasty` one, from a single cell, first tries
    to keep near the straight way there. What either leaves out gets a lower bound.
    Per cell, `dear` has a bit for each move into it that counts twice, in a flood backwards.
    """
    # Its own queue, since other floods run while it pauses. A dear pose is queued twice more.
    queue = budget.recycled((len(table) * (3 if len(dear) else 1) + 1,), np.uint32)
    order = np.argsort(values, kind="stable")
    task = (
        poses,
        _ways(poses.drive, poses.shift, poses.cols),
        table,
        queue,
        seeds[order],
        values[order],
        backwards,
        wanted,
        dear,
    )
    cells, ellipse = seeds >> poses.shift, FAR
    if hasty and len(seeds) and (cells == cells[0]).all() and values.min() < FAR // 2:
        ellipse = (
            int(
                values.min()
                + abs(np.subtract(divmod(cells[0], poses.cols), divmod(wanted, poses.cols))).sum()
            )
            + _MARGIN
        )
    table.fill(FAR)
    state, depth = np.array([0, 0, 0, FAR, ellipse]), 0
    while depth < state[_LIMIT]:
        head, depth = int(state[_HEAD]), _spread(*task, state)
        yield 2_000 + len(table) // 32 + int(state[_HEAD]) - head
    if ellipse == FAR:
        np.minimum(table, depth, out=table)
    elif state[_LIMIT] < FAR:
        _bound_outside(poses, table, wanted, cells[0], values.min(), min(ellipse, depth))
    else:  # the way is longer than it looks
        yield from flood(poses, table, budget, seeds, values, wanted, dear=dear)


@kernel
def _bound_outside(
    poses: Poses, table: I32, wanted: int, seed: int, value: int, ellipse: int
) -> None:
    """Only poses on a way to `wanted` of up to `ellipse` are exact. Others get a lower bound."""
    (wanted_row, wanted_col), (seed_row, seed_col) = (
        divmod(wanted, poses.cols),
        divmod(seed, poses.cols),
    )
    width = poses.cols << poses.shift
    for row in range(len(table) // width):
        line = table[row * width : (row + 1) * width]
        most_in_row, least_in_row = ellipse - abs(row - wanted_row), value + abs(row - seed_row)
        for pose in range(len(line)):
            col = pose >> poses.shift
            most, least = most_in_row - abs(col - wanted_col), least_in_row + abs(col - seed_col)
            bound = np.int32(max(most, least, 1))
            line[pose] = line[pose] if line[pose] <= np.int32(most) else bound
