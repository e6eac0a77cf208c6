"""Narrow places that many agents may have to pass."""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from lockstep.ghost.fights import Fights, latest
from lockstep.ghost.floor import DEGREE, Floor, neighbours_of

_MAX_WIDTH = 12
_MAX_LENGTH = 2_000
_HOT_CELLS = 12


class Cut(NamedTuple):
    cells: tuple[int, ...]
    corridor: tuple[int, ...] = ()
    """If the cut is one cell of a corridor: that corridor from end to end, junctions included."""


def busy_cuts(floor: Floor, fights: Fights) -> Iterator[Cut]:
    """The narrowest places near the cells that were most fought over, alone and side by side."""
    heat = Counter(cell for _, _, cell in latest(fights))
    found: dict[Cut, None] = {}
    for hot, _ in heat.most_common(_HOT_CELLS):
        cuts = [
            cut for cell in (hot, *neighbours_of(floor, hot)) for cut in cuts_through(floor, cell)
        ]
        narrowest = min((len(cut.cells) for cut in cuts), default=0)
        found |= dict.fromkeys(cut for cut in cuts if len(cut.cells) == narrowest)
    yield from found
    together: set[int] = set()
    for cut in found:
        beside = {near for cell in cut.cells for near in neighbours_of(floor, cell)}
        if together.isdisjoint({*cut.cells, *beside}):
            together.update(cut.cells)
            if len(cut.cells) < len(together) <= _MAX_WIDTH:
                yield Cut(tuple(sorted(together)))


def cuts_through(floor: Floor, cell: int) -> Iterator[Cut]:
    if DEGREE[floor.exits[cell]] == 2:
        back, forth = (_along_corridor(floor, cell, way) for way in neighbours_of(floor, cell))
        corridor = (*reversed(back), cell, *forth)
        if len(set(corridor)) == len(corridor):
            corridor = min(corridor, corridor[::-1])
            yield Cut((corridor[len(corridor) // 2],), corridor)
            return
    for down, right in ((0, 1), (1, 0), (1, 1), (1, -1)):
        line = [cell, *_ray(floor, cell, down, right), *_ray(floor, cell, -down, -right)]
        if len(line) <= _MAX_WIDTH:
            yield Cut(tuple(sorted(line)))


def _along_corridor(floor: Floor, origin: int, cell: int) -> list[int]:
    cells = [origin, cell]
    while DEGREE[floor.exits[cells[-1]]] == 2 and cells[-1] != origin and len(cells) < _MAX_LENGTH:
        cells += [near for near in neighbours_of(floor, cells[-1]) if near != cells[-2]]
    return cells[1:]


def _ray(floor: Floor, cell: int, down: int, right: int) -> Iterator[int]:
    row, col = divmod(cell, floor.cols)
    for _ in range(_MAX_WIDTH):
        row, col = row + down, col + right
        cell = row * floor.cols + col
        if not (0 <= col < floor.cols and 0 <= cell < len(floor.exits) and floor.exits[cell]):
            return
        yield cell
