"""A depth-first tree of a component, and its bridges: the edges that lie on no cycle (Tarjan)."""

from typing import NamedTuple

import numpy as np

from lockstep.engine.runtime.budget import SLICE, Budget, Work
from lockstep.engine.runtime.kernels import kernel
from lockstep.engine.runtime.kernels.arrays import I32, I64, U8, signed
from lockstep.engine.space.grid import Grid, can_move, offset
from lockstep.model.moves import RIGHT, UP


class Tree(NamedTuple):
    """Nodes count from 1 in preorder, so node n's subtree is the nodes from n up to `ends[n]`."""

    node_of: I32
    cell_of: I32
    parents: I32
    ends: I32
    lows: I32
    """The first node that the subtree touches, apart from the edge to its parent."""
    tried: U8

    def bridges(self) -> I64:
        """The nodes whose edge to their parent is a bridge."""
        return np.flatnonzero(self.lows > self.parents)[1:]


@kernel
def _descend(grid: Grid, tree: Tree, node: int, count: int) -> tuple[int, int]:
    for _ in range(SLICE):
        cell = tree.cell_of[node]
        parent = tree.parents[node]
        move = UP + tree.tried[node]
        if move > RIGHT:
            tree.ends[node] = count
            tree.lows[parent] = min(tree.lows[parent], tree.lows[node])
            node = signed(parent)
            if not node:
                break
            continue
        tree.tried[node] += 1
        if can_move(grid, cell, move):
            near = cell + offset(grid, move)
            if not tree.node_of[near]:
                tree.node_of[near] = tree.lows[count] = count
                tree.cell_of[count] = near
                tree.parents[count] = node
                node = count
                count += 1
            elif tree.node_of[near] != parent:
                tree.lows[node] = min(tree.lows[node], tree.node_of[near])
    return node, count


def depth_first_tree(grid: Grid, size: int, root: int, budget: Budget) -> Work[Tree]:
    node_of = budget.zeros(len(grid.exits), np.int32)
    tried = budget.zeros(size + 1, np.uint8)
    cell_of, parents, ends, lows = budget.zeros((4, size + 1), np.int32)
    tree = Tree(
        node_of=node_of, cell_of=cell_of, parents=parents, ends=ends, lows=lows, tried=tried
    )
    tree.node_of[root] = tree.lows[1] = 1
    tree.cell_of[1] = root
    node = 1
    count = 2
    while node:
        node, count = _descend(grid, tree, node, count)
        yield min(SLICE, 5 * size)
    return tree
