"""The robots' next moves, and who holds each cell in each half step, as in `prioritized.claims`."""

from typing import NamedTuple

from lockstep.engine.runtime.kernels import inline, kernel
from lockstep.engine.runtime.kernels.arrays import (
    I32,
    I64,
    U8,
    Counter,
    I32Table,
    I64Cube,
    I64Table,
    U8Table,
    signed,
)
from lockstep.engine.space.distance_cache import steps_left
from lockstep.engine.space.fleet import DWELL, serve
from lockstep.engine.space.grid import OPPOSITE
from lockstep.engine.space.poses import Poses, after, claims, footprint
from lockstep.model.moves import CLOCKWISE, WAIT

STEPS = 14
"""Enough to see down an aisle. A longer window makes fewer improvements in the same time."""
POSE, STAGE, DWELT, LOST, KIND, FIRST_STOP, STOPS, COMMITTED = range(8)
"""A robot's columns. LOST counts the steps that it has lost since its last stop."""
LEGS, ONWARD, LEFT, WEIGHT, THRUST, COST, COLUMNS = range(8, 15)
"""It knows of up to two LEGS. Its steps count by WEIGHT, and by THRUST when it begins a push."""
NOBODY, CLOSED = -1, -2
_SHIFT, _MOVES, _OFFSETS, _FIRSTS = range(4)
_MOST_LOSS = 1_000


class Window(NamedTuple):
    robots: I64Table
    moves: U8Table
    """(robots, STEPS). The first COMMITTED are given."""
    legs: I64Cube
    """(robots, 2, LEG): the distances to its next stop or goal, and to the one after."""
    stops: I64Table
    kinds: I64Table
    legal: U8
    offsets: I32
    against: U8
    cols: int
    following: bool
    slots: I32
    """Per cell, its row of `holders`. Row 0 stays empty, for the cells that have none."""
    holders: I32Table
    """Per half step from 1 on, a robot, NOBODY or CLOSED."""
    used: Counter


@inline
def poses_in(window: Window, robot: int) -> Poses:
    kind = window.kinds[window.robots[robot, KIND]]
    return Poses(
        window.legal[kind[_MOVES] :],
        kind[_SHIFT],
        window.cols,
        window.offsets[kind[_OFFSETS] :],
        kind[_FIRSTS:],
        0,
    )


@inline
def state_of(window: Window, robot: int) -> tuple[int, int, int, int]:
    own = window.robots[robot]
    return own[POSE], own[STAGE], own[DWELT], own[LEFT]


@inline
def needs(window: Window, poses: Poses, robot: int, pose: int, stage: int, dwelt: int) -> int:
    """The steps that it has left on the legs that it knows of, waits too."""
    own = window.robots[robot]
    leg = stage - own[STAGE]
    if leg >= own[LEGS]:
        return 0
    dwell = window.stops[own[FIRST_STOP] + stage, DWELL] - dwelt if stage < own[STOPS] else 0
    return steps_left(window.legs[robot, leg], poses, pose) + dwell + own[ONWARD] * (leg == 0)


@inline
def take_step(
    window: Window, poses: Poses, robot: int, state: tuple[int, int, int, int], move: int
) -> tuple[tuple[int, int, int, int], int]:
    """A state is a pose, a stage, waits made and steps needed. Returns the next, and the loss."""
    own, pose = window.robots[robot], after(poses, state[0], move)
    stops = window.stops[own[FIRST_STOP] : own[FIRST_STOP] + own[STOPS]]
    stage, dwelt = serve(stops, pose >> poses.shift, state[1], state[2], move == WAIT)
    left = needs(window, poses, robot, pose, stage, dwelt)
    spent = (state[3] > 0) * (1 + (window.against[pose >> poses.shift] >> move & 1))
    return (pose, stage, dwelt, left), min(max(spent + left - state[3], 0), _MOST_LOSS)


@inline
def meets(window: Window, row: int, step: int, move: int) -> tuple[int, int]:
    """Who a move into a cell would meet in each half of a step."""
    early, late = window.holders[row, 2 * step - 1], window.holders[row, 2 * step]
    follows = window.following and move < CLOCKWISE and move != WAIT and early >= 0
    if follows and window.moves[early, step - 1] != OPPOSITE[move]:
        return NOBODY, signed(late)
    return signed(early), signed(late)


@inline
def _row_of(window: Window, cell: int) -> int:
    if not window.slots[cell]:
        window.slots[cell], window.used[0] = window.used[0], window.used[0] + 1
        window.holders[window.slots[cell]] = NOBODY
    return signed(window.slots[cell])


@kernel
def hold(window: Window, robot: int, holder: int, met: I64) -> int:
    """Write a robot's route over whatever is there, or with a `holder` of NOBODY clear its own.

    Returns how many meetings it has put in `met`: each a robot or CLOSED, and then the step.
    """
    poses, pose, count = poses_in(window, robot), window.robots[robot, POSE], 0
    for step in range(1, STEPS + 1):
        move = signed(window.moves[robot, step - 1])
        is_exclusive = move >= CLOCKWISE or not window.following
        for half in (2 * step - 1, 2 * step):
            is_claim = half == 2 * step
            cells = claims(poses, pose, move) if is_claim else footprint(poses, pose)
            for offset in cells.offsets:
                row = _row_of(window, cells.pivot + offset)
                for other in (
                    meets(window, row, step, move)
                    if is_claim
                    else (signed(window.holders[row, half]), NOBODY)
                ):
                    is_new = other not in (NOBODY, robot) and (
                        count == 0 or met[count - 2] != other
                    )
                    if is_new and count < len(met):
                        met[count], met[count + 1], count = other, step, count + 2
                for each in range(half - (is_claim and is_exclusive), half + 1):
                    if window.holders[row, each] == robot or (
                        holder != NOBODY and window.holders[row, each] != CLOSED
                    ):
                        window.holders[row, each] = holder
        pose = after(poses, pose, move)
    return count // 2


@kernel
def close(window: Window, closures: I64Table) -> None:
    """Each is a cell, and a first and a last step within the window."""
    for index in range(len(closures)):
        row = _row_of(window, closures[index, 0])
        for half in range(2 * closures[index, 1] - 1, 2 * closures[index, 2] + 1):
            window.holders[row, half] = CLOSED


@kernel
def measure(window: Window, lefts: I64Table) -> None:
    """Fill in ONWARD and LEFT; and for each leg, what its table says where that leg begins."""
    for robot in range(len(window.robots)):
        own, poses = window.robots[robot], poses_in(window, robot)
        lefts[robot, 0], own[ONWARD] = (
            steps_left(window.legs[robot, 0], poses, own[POSE]),
            0,
        )
        if own[LEGS] == 2:
            stop = own[FIRST_STOP] + own[STAGE]
            lefts[robot, 1] = 1 << 40
            for pose in range(
                window.stops[stop, 0] << poses.shift, window.stops[stop, 0] + 1 << poses.shift
            ):
                lefts[robot, 1] = min(
                    lefts[robot, 1], steps_left(window.legs[robot, 1], poses, pose)
                )
            own[ONWARD] = lefts[robot, 1] + (
                window.stops[stop + 1, DWELL] if own[STAGE] + 1 < own[STOPS] else 0
            )
        own[LEFT] = needs(window, poses, robot, own[POSE], own[STAGE], own[DWELT])


@kernel
def move_on(window: Window, steps: int) -> None:
    """Make the first moves of the window, and move the others to its front."""
    for robot in range(len(window.robots)):
        own, poses, moves = window.robots[robot], poses_in(window, robot), window.moves[robot]
        state = state_of(window, robot)
        for step in range(STEPS):
            if step < steps:
                stage = state[1]
                state, loss = take_step(window, poses, robot, state, signed(moves[step]))
                own[LOST] = (own[LOST] + loss) * (state[1] == stage and state[3] > 0)
            moves[step] = moves[step + steps] if step + steps < STEPS else WAIT
        own[POSE], own[STAGE], own[DWELT] = state[0], state[1], state[2]
