"""Each one-cell robot's operations: the different ways through its next few steps, best first."""

from typing import Annotated, NamedTuple

import numpy as np

from lockstep.engine.runtime.budget import Budget
from lockstep.engine.runtime.kernels import inline, kernel
from lockstep.engine.runtime.kernels.arrays import I32, I64, signed, unsigned
from lockstep.engine.runtime.kernels.records import Row, Rows, record, rows_of
from lockstep.engine.search.windowed.window import (
    Mover,
    Progress,
    Window,
    is_dwelling,
    may_move,
    mover_in,
    own_of,
    progress_of,
    take_edge,
)
from lockstep.engine.space.motions import edges_from, is_open, place_of
from lockstep.model.moves import CLOCKWISE, WAIT

DEPTH = 4
STEP = 16
"""What a lost step costs at the end of an operation."""
_MOST_OPERATIONS = 64
_MOST_LOSS = 1_000
_OPERATION = record(
    cost=np.int32,
    moves=np.int32,  # three bits each, the first lowest
    places=(np.int32, DEPTH),  # after each step
)
_LEVEL = record(
    state=np.int64,
    stage=np.int64,
    dwelt=np.int64,
    left=np.int64,
    cost=np.int64,
    moves=np.int64,
    course=np.int64,  # the moves, with each turn as a wait
    edge=np.int64,  # the next to try
    end=np.int64,
)


class Operations(NamedTuple):
    table: Annotated[Rows, rows_of(_OPERATION, dimensions=2)]
    """(robots, operations)."""
    counts: I64
    current: I64
    """Per robot, the one whose course is that of its route in the window."""
    levels: Annotated[Rows, rows_of(_LEVEL)]
    slots: I32
    """Per course, its operation. A stale entry fails its check."""
    courses: I32
    """Per operation of the robot in hand."""


def new_operations(robots: int, budget: Budget) -> Operations:
    return Operations(
        table=budget.recycled((robots, _MOST_OPERATIONS + 1), _OPERATION),
        counts=np.zeros(robots, np.int64),
        current=np.zeros(robots, np.int64),
        levels=np.zeros(DEPTH + 1, _LEVEL),
        slots=np.zeros(8**DEPTH, np.int32),
        courses=np.zeros(_MOST_OPERATIONS + 1, np.int32),
    )


@inline
def _is_needless(moves: int, step: int, move: int) -> bool:
    """Turns come before waits, and never undo each other."""
    if move < CLOCKWISE or not step:
        return False
    last = moves >> 3 * (step - 1) & 7
    return last == WAIT or (last >= CLOCKWISE and (last != move or move != CLOCKWISE))


@inline
def _may_take(window: Window, mover: Mover, level: Row, edge: Row, step: int, own: int) -> bool:
    """`own` has the moves of its route, which are legal."""
    if (level.moves | signed(edge.move) << 3 * step) == own & (8 << 3 * step) - 1:
        return True
    if step < own_of(mover).committed or not is_open(mover.motions, level.state, edge):
        return False
    if edge.move == WAIT:
        return True
    before = Progress(level.state, level.stage, level.dwelt, level.left)
    is_served = (
        step > 0
        and (level.moves >> 3 * (step - 1) & 7) == WAIT
        and level.stage > own_of(mover).stage
    )
    if is_dwelling(mover, before) or (
        _is_needless(level.moves, step, edge.move)
        and not is_served
        and step > own_of(mover).committed
    ):
        return False
    return may_move(window, mover, before, edge, step)


@inline
def _enter(mover: Mover, level: Row, progress: Progress) -> None:
    level.state = progress.state
    level.stage = progress.stage
    level.dwelt = progress.dwelt
    level.left = progress.left
    level.edge, level.end = edges_from(mover.motions, progress.state)


@inline
def _keep(operations: Operations, mover: Mover, robot: int, own_course: int) -> None:
    """Of those with one course, only the cheapest. In a full table, the costliest makes room."""
    last = operations.levels[DEPTH]
    row = operations.table[unsigned(robot)]
    count = operations.counts[robot]
    slot = signed(operations.slots[last.course])
    if slot >= count or operations.courses[slot] != last.course:
        slot = count
        if count == _MOST_OPERATIONS:
            slot = 1 if operations.courses[0] == own_course else 0
            for other in range(count):
                if row[other].cost > row[slot].cost and operations.courses[other] != own_course:
                    slot = other
            if row[slot].cost <= last.cost and last.course != own_course:
                return
        operations.counts[robot] = max(count, slot + 1)
    elif row[slot].cost <= last.cost:
        return
    operations.slots[last.course] = slot
    operations.courses[slot] = last.course
    row[slot].cost = last.cost
    row[slot].moves = last.moves
    for step in range(DEPTH):
        row[slot].places[step] = place_of(mover.motions, operations.levels[step + 1].state)


@inline
def _sort(operations: Operations, robot: int, own_course: int) -> None:
    row = operations.table[unsigned(robot)]
    current = signed(operations.slots[own_course])
    for index in range(1, operations.counts[robot]):
        row[_MOST_OPERATIONS] = row[index]
        hole = index
        while hole and row[hole - 1].cost > row[_MOST_OPERATIONS].cost:
            row[hole] = row[hole - 1]
            hole -= 1
        row[hole] = row[_MOST_OPERATIONS]
        if current == index:
            current = hole
        elif hole <= current < index:
            current += 1
    operations.current[robot] = current


@kernel
def list_operations(window: Window, operations: Operations, first: int, end: int) -> None:
    """For some robots, by depth-first search."""
    levels = operations.levels
    for robot in range(first, end):
        mover = mover_in(window, robot)
        own = own_course = 0
        for step in range(DEPTH):
            own |= signed(mover.moves[step]) << 3 * step
            if mover.moves[step] < CLOCKWISE:
                own_course |= signed(mover.moves[step]) << 3 * step
        operations.counts[robot] = 0
        _enter(mover, levels[0], progress_of(mover))
        step = 0
        while step >= 0:
            level = levels[step]
            if level.edge == level.end:
                step -= 1
                continue
            edge = mover.motions.edges[unsigned(level.edge)]
            level.edge += 1
            if not _may_take(window, mover, level, edge, step, own):
                continue
            before = Progress(level.state, level.stage, level.dwelt, level.left)
            after, _ = take_edge(window, mover, before, edge)
            # Only the distance counts. With the surcharges too, nobody could afford to give way.
            loss = min(max(after.left - before.left, -_MOST_LOSS), _MOST_LOSS) + min(before.left, 1)
            below = levels[step + 1]
            _enter(mover, below, after)
            is_wasted = edge.move != WAIT and (loss > 0 or level.left == 0)
            below.cost = level.cost + loss * (STEP + DEPTH - step) + (1 if is_wasted else 0)
            below.moves = level.moves | signed(edge.move) << 3 * step
            below.course = level.course | (
                signed(edge.move) << 3 * step if edge.move < CLOCKWISE else 0
            )
            if step + 1 == DEPTH:
                _keep(operations, mover, robot, own_course)
            else:
                step += 1
        _sort(operations, robot, own_course)


@kernel
def reverse_preferences(operations: Operations, robots: I64) -> None:
    """Some robots like best what takes them furthest from their stops."""
    for robot in robots:
        row = operations.table[unsigned(robot)]
        last = operations.counts[robot] - 1
        highest = row[last].cost
        for index in range((last + 1) // 2):
            row[_MOST_OPERATIONS] = row[index]
            row[index] = row[last - index]
            row[last - index] = row[_MOST_OPERATIONS]
        for index in range(last + 1):
            row[index].cost = highest - row[index].cost
        operations.current[robot] = last - operations.current[robot]
