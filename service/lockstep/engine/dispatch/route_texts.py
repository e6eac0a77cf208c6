"""Routes as the text in memos. A move is two numbers: its lane's rank at its node, doubled, with
one more if it serves a stop; and the steps since the move before it began.

A number is written five bits to a character, the lowest first, as in a source map.
"""

import numpy as np

from lockstep.engine.dispatch.memos import LONGEST_ROUTE
from lockstep.engine.runtime.kernels import inline, kernel
from lockstep.engine.runtime.kernels.arrays import I64, U8, Text, signed, unsigned
from lockstep.engine.search.traffic.fleet import Fleet
from lockstep.engine.search.traffic.timetable import MOVE, Moves, Timetable, moves_of
from lockstep.engine.space.site.graph import HORIZON, Graph

_DIGITS = np.frombuffer(
    b"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/", np.uint8
)
_VALUES = np.zeros(256, np.uint8)
_VALUES[_DIGITS] = np.arange(len(_DIGITS))
_MORE = 32
_LONGEST_NUMBER = 7  # characters


@inline
def _read_number(text: Text, place: int, end: int) -> tuple[int, int]:
    """With the place after it."""
    number = shift = 0
    while place < end and shift < 5 * _LONGEST_NUMBER:
        digit = signed(_VALUES[text[place]])
        number |= (digit & (_MORE - 1)) << shift
        shift += 5
        place += 1
        if digit < _MORE:
            break
    return number, place


@inline
def _motion_by_rank(graph: Graph, state: int, rank: int) -> int:
    for number in range(graph.states[state].first_motion, graph.states[state].end_motion):
        if graph.motions[unsigned(number)].rank == rank:
            return number
    return -1


@kernel
def _read(fleet: Fleet, text: Text, ends: I64, moves: Moves) -> int:
    """Each route as far as its lanes exist. Returns how many moves that makes."""
    count = 0
    for robot, end in enumerate(ends):
        place = ends[robot - 1] if robot else 0
        state = signed(fleet.robots[robot].start)
        begin = 0
        while place + 1 < end:
            code, place = _read_number(text, place, end)
            steps, place = _read_number(text, place, end)
            motion = _motion_by_rank(fleet.graph, state, code >> 1)
            if motion < 0:
                break
            begin = min(begin + steps, HORIZON)
            state = signed(fleet.graph.motions[motion].target)
            move = moves[count]
            move.robot = robot
            move.motion = motion
            move.begin = begin
            move.serves = code & 1
            count += 1
    return count


def moves_in(texts: list[str], fleet: Fleet) -> Moves:
    text = np.frombuffer("".join(texts).encode("ascii", "replace"), np.uint8)
    moves = np.empty(len(text) // 2, MOVE)
    return moves[: _read(fleet, text, np.cumsum(list(map(len, texts))), moves)]


@inline
def _write_number(text: U8, place: int, number: int) -> int:
    while number >= _MORE:
        text[place] = _DIGITS[_MORE | number & (_MORE - 1)]
        number >>= 5
        place += 1
    text[place] = _DIGITS[number]
    return place + 1


@kernel
def _write(graph: Graph, timetable: Timetable, skipped: I64, text: U8, ends: I64) -> None:
    place = 0
    for robot, route in enumerate(timetable.routes):
        last = place + LONGEST_ROUTE - 2 * _LONGEST_NUMBER
        begin = 0
        for move in moves_of(timetable, route)[skipped[robot] :]:
            if place > last:
                break
            rank = graph.motions[unsigned(move.motion)].rank
            place = _write_number(text, place, 2 * rank + (move.serves > 0))
            place = _write_number(text, place, move.begin - begin)
            begin = signed(move.begin)
        ends[robot] = place


def texts_of(graph: Graph, timetable: Timetable, skipped: I64) -> list[str]:
    """Each robot's route, without so many of its first moves."""
    text = np.empty(2 * _LONGEST_NUMBER * int(timetable.routes["count"].sum()), np.uint8)
    ends = np.empty(len(skipped), np.int64)
    _write(graph, timetable, skipped, text, ends)
    whole = text[: ends[-1]].tobytes().decode()
    bounds = ends.tolist()
    return [whole[first:end] for first, end in zip([0, *bounds], bounds, strict=False)]
