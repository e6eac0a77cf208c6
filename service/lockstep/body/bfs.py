"""Breadth-first search for a point. One byte a place is both the map and the way back."""

from dataclasses import dataclass

import numpy as np

from lockstep.budget import SLICE, Budget, Work, slices
from lockstep.kernels import I64, U8, U32, U8Table, kernel, signed, unsigned

BLOCKED, FREE, TARGET = range(3)
_UP, _DOWN, _LEFT, _RIGHT = b"UDLR"
_HEAD, _TAIL, _LAYER_END, _DEPTH = range(4)
_NOT_YET = -1


@dataclass
class Progress:
    depth: int = 0
    """No plan has fewer steps."""
    expanded: int = 0


@kernel
def _advance(places: U8, width: int, queue: U32, state: I64) -> int:
    """Expand a slice of the queue, writing into each new place the move that reached it."""
    head, tail, layer_end, depth = state[_HEAD], state[_TAIL], state[_LAYER_END], state[_DEPTH]
    stop, found = head + SLICE, _NOT_YET
    while head < min(tail, stop) and found == _NOT_YET:
        if head == layer_end:
            layer_end, depth = tail, depth + 1
        place = queue[head]
        head += 1
        for move, change in ((_UP, -width), (_LEFT, -1), (_RIGHT, 1), (_DOWN, width)):
            neighbour = unsigned(place + change)
            if FREE <= places[neighbour] <= TARGET:
                found = signed(neighbour) if places[neighbour] == TARGET else found
                places[neighbour], queue[tail] = move, neighbour
                tail += 1
    state[_HEAD], state[_TAIL], state[_LAYER_END], state[_DEPTH] = head, tail, layer_end, depth
    return found


@kernel
def _walk_back(places: U8, width: int, place: int, moves: U8) -> int:
    for step in range(len(moves) - 1, -1, -1):
        move = moves[step] = places[place]
        place += (
            width * (move == _UP) - width * (move == _DOWN) + (move == _LEFT) - (move == _RIGHT)
        )
    return place


def shortest_moves(
    grid: U8Table, start: int, progress: Progress, budget: Budget
) -> Work[str | None]:
    """The fewest moves from `start` to a TARGET, or None if there are none."""
    places, width = grid.reshape(-1), grid.shape[1]
    queue = budget.zeros(len(places), np.uint32)
    queue[0], places[start] = start, BLOCKED
    state = np.array([0, 1, 1, 1])
    while True:
        found = _advance(places, width, queue, state)
        progress.expanded, progress.depth = int(state[_HEAD]), int(state[_DEPTH])
        if found != _NOT_YET:
            break
        if state[_HEAD] == state[_TAIL]:
            return None
        yield SLICE
    moves = budget.zeros(progress.depth, np.uint8)
    for part in reversed(list(slices(len(moves)))):
        found = _walk_back(places, width, found, moves[part])
        yield part.stop - part.start
    return moves.tobytes().decode()
