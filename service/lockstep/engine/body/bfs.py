"""Breadth-first search for a point. One byte a place is both the map and the way back."""

from typing import Annotated

import numpy as np

from lockstep.engine.runtime.budget import SLICE, Budget, Work, slices
from lockstep.engine.runtime.kernels import kernel
from lockstep.engine.runtime.kernels.arrays import U8, U32, U8Table, signed, unsigned
from lockstep.engine.runtime.kernels.records import Rows, one_row, record, rows_of
from lockstep.engine.search.incumbent import Incumbent
from lockstep.engine.space.grid import Grid, offset
from lockstep.model.moves import DOWN, LEFT, RIGHT, SPELLING, UP

BLOCKED, FREE, TARGET, _REACHED = range(4)
_PROGRESS = record(head=np.int64, tail=np.int64, layer_end=np.int64, depth=np.int64)
_NOT_YET = -1


@kernel
def _advance(
    places: U8, width: int, queue: U32, progress: Annotated[Rows, rows_of(_PROGRESS)]
) -> int:
    """Expand a slice of the queue, writing into each new place the move that reached it."""
    state = progress[0]
    head = state.head
    tail = state.tail
    stop = head + SLICE
    found = _NOT_YET
    while head < min(tail, stop) and found == _NOT_YET:
        if head == state.layer_end:
            state.layer_end = tail
            state.depth += 1
        place = queue[head]
        head += 1
        for move, change in ((UP, -width), (LEFT, -1), (RIGHT, 1), (DOWN, width)):
            neighbour = unsigned(place + change)
            if FREE <= places[neighbour] <= TARGET:
                found = signed(neighbour) if places[neighbour] == TARGET else found
                places[neighbour] = _REACHED + move
                queue[tail] = neighbour
                tail += 1
    state.head = head
    state.tail = tail
    return found


@kernel
def _walk_back(places: U8, width: int, place: int, moves: U8) -> int:
    for step in range(len(moves) - 1, -1, -1):
        moves[step] = places[place] - _REACHED
        place -= offset(Grid(places, width), moves[step])
    return place


def shortest_moves(grid: U8Table, start: int, best: Incumbent, budget: Budget) -> Work[str | None]:
    """The fewest moves from `start` to a TARGET, or None if there are none."""
    places = grid.reshape(-1)
    width = grid.shape[1]
    queue = budget.zeros(len(places), np.uint32)
    queue[0] = start
    places[start] = BLOCKED
    progress = one_row(_PROGRESS, tail=1, layer_end=1, depth=1)
    state = progress[0]
    while True:
        head = int(state["head"])
        found = _advance(places, width, queue, progress)
        budget.count(int(state["head"]) - head)
        best.prove(state["depth"])
        if found != _NOT_YET:
            break
        if state["head"] == state["tail"]:
            return None
        yield SLICE
    moves = budget.zeros(best.bound, np.uint8)
    for part in reversed(list(slices(len(moves)))):
        found = _walk_back(places, width, found, moves[part])
        yield part.stop - part.start
    return moves.tobytes().translate(SPELLING).decode()
