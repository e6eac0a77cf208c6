"""The layout of a grid: a node for each cell of floor, named `row,col`."""

from collections.abc import Sequence

import numpy as np

from lockstep.errors import OverLimit
from lockstep.model.cells import Cell, Mask
from lockstep.model.layouts import MAX_NODES, Area, Edge, Grid, Layout, Node
from lockstep.model.moves import STEPS

_BOTH_WAYS = {"D": "U", "R": "L"}


def layout_of_grid(grid: Grid, arrows: dict[str, Mask], zones: Sequence[Area] = ()) -> Layout:
    walls = grid.floor.walls
    if (count := walls.size - np.count_nonzero(walls)) > MAX_NODES:
        detail = f"the grid has {count:,} cells of floor, over a layout's limit of {MAX_NODES:,}"
        raise OverLimit(f"{detail}: merge them into larger cells", "/grid")
    cells = map(Cell._make, np.argwhere(~walls).tolist())
    nodes = [Node(f"{cell.row},{cell.col}", *grid.floor.centre_of(cell)) for cell in cells]
    edges = []
    for way, back in _BOTH_WAYS.items():
        down, right = STEPS[way]
        can_go, can_return = (
            _open_pairs(walls | arrows.get(each, False), down, right) for each in (way, back)
        )
        for row, col in np.argwhere(can_go | can_return).tolist():
            here = f"{row},{col}"
            there = f"{row + down},{col + right}"
            if can_go[row, col]:
                edges.append(Edge(here, there, two_way=bool(can_return[row, col]) or None))
            else:
                edges.append(Edge(there, here))
    return Layout(nodes, edges, zones, grid=grid)


def _open_pairs(is_shut: Mask, down: int, right: int) -> Mask:
    rows, cols = is_shut.shape
    return ~(is_shut[: rows - down, : cols - right] | is_shut[down:, right:])
