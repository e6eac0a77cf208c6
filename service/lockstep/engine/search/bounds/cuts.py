"""Narrow places that many agents may have to pass."""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from lockstep.engine.search.conflict_log import ConflictLog, latest
from lockstep.engine.space.components import Instance
from lockstep.engine.space.grid import DEGREE, Grid, neighbours_of

_MAX_WIDTH = 12  # each cell of a cut costs a flood, and wider ones seldom bind
_MAX_LENGTH = 2_000  # a walk of this many cells is about a slice
_HOT_CELLS = 12  # enough for each door of a jam


class Cut(NamedTuple):
    cells: tuple[int, ...]
    corridor: tuple[int, ...] = ()
    """If the cut is one cell of a corridor: a stretch of it, and one more cell at each end."""


def busy_cuts(instance: Instance, conflicts: ConflictLog) -> Iterator[Cut]:
    """The narrowest places near the cells with the most conflicts, alone and side by side."""
    grid = instance.grid
    heat = Counter(cell for _, _, cell in latest(conflicts))
    found: dict[Cut, None] = {}
    for hot, _ in heat.most_common(_HOT_CELLS):
        nearby = (hot, *neighbours_of(grid, hot))
        cuts = [cut for cell in nearby for cut in cuts_through(grid, cell)]
        narrowest = min(map(_narrowness, cuts), default=None)
        found |= dict.fromkeys(cut for cut in cuts if _narrowness(cut) == narrowest)
    yield from found
    together: set[int] = set()
    for cut in found:
        beside = {near for cell in cut.cells for near in neighbours_of(grid, cell)}
        if together.isdisjoint({*cut.cells, *beside}):
            together.update(cut.cells)
            if len(cut.cells) < len(together) <= _MAX_WIDTH:
                yield Cut(tuple(sorted(together)))


def _narrowness(cut: Cut) -> tuple[int, bool]:
    return len(cut.cells), not cut.corridor


def cuts_through(grid: Grid, cell: int) -> Iterator[Cut]:
    if DEGREE[grid.exits[cell]] == 2:
        back, forth = (_along(grid, cell, way) for way in neighbours_of(grid, cell))
        corridor = (*reversed(back), cell, *forth)
        if len(set(corridor)) == len(corridor):
            corridor = min(corridor, corridor[::-1])
            # Those who start or end inside pass some of its cells, and not others.
            for place in sorted({1, len(corridor) // 2, len(corridor) - 2}):
                yield Cut((corridor[place],), corridor)
    for down, right in ((0, 1), (1, 0), (1, 1), (1, -1)):
        line = [cell, *_ray(grid, cell, down, right), *_ray(grid, cell, -down, -right)]
        if len(line) <= _MAX_WIDTH:
            yield Cut(tuple(sorted(line)))


def _along(grid: Grid, origin: int, cell: int) -> list[int]:
    cells = [cell]
    behind = origin
    while DEGREE[grid.exits[cell]] == 2 and cell != origin and len(cells) < _MAX_LENGTH:
        behind, cell = cell, sum(neighbours_of(grid, cell)) - behind
        cells.append(cell)
    return cells


def _ray(grid: Grid, cell: int, down: int, right: int) -> Iterator[int]:
    row, col = divmod(cell, grid.cols)
    for _ in range(_MAX_WIDTH):
        row += down
        col += right
        cell = row * grid.cols + col
        if not (0 <= col < grid.cols and 0 <= cell < len(grid.exits) and grid.exits[cell]):
            return
        yield cell
