"""Exact distances for two agents at a time, which know of every wait and sidestep between them."""

import numpy as np

from lockstep.engine.runtime.budget import Budget, Work
from lockstep.engine.runtime.kernels import kernel
from lockstep.engine.runtime.kernels.arrays import U8, U16, U32, U16Table, unsigned
from lockstep.engine.space.graph import Graph

MAX_NODES = 1024
"""Past this a table would not fill within a slice or two."""


@kernel
def fill(graph: Graph, goal: int, other_goal: int, depths: U16, halfway: U8, queue: U32) -> None:
    """Breadth-first search from both goals, moving one agent and then the other."""
    nodes = len(graph.options)
    depths[goal * nodes + other_goal] = 1
    queue[0] = goal << 16 | other_goal
    head = 0
    tail = 1
    while head < tail:
        first = queue[head] >> 16
        second = queue[head] & 0xFFFF
        head += 1
        depth = depths[first * nodes + second] + 1
        for option in range(graph.option_count[first]):
            first_to = graph.options[first, option]
            row = unsigned(first_to * nodes)
            if halfway[row + unsigned(second)]:
                continue
            follows = first_to == second
            halfway[row + unsigned(second)] = not follows
            for other_option in range(graph.option_count[second]):
                second_to = graph.options[second, other_option]
                legal = (second_to != first_to) & ~(follows & (second_to == first))
                # Branch-free: whether a pair is fresh is a coin toss for the processor.
                known = depths[row + second_to]
                fresh = legal & (known == 0)
                depths[row + second_to] = known + depth * fresh
                queue[tail] = first_to << 16 | second_to
                tail += fresh


def pair_depths(graph: Graph, goals: U32, budget: Budget) -> Work[U16Table]:
    """(pairs, nodes²): the steps that each pair needs alone, plus one; zero if it is stuck.

    The pairs are (1, 0), (2, 0), (2, 1), (3, 0) and so on.
    """
    size = len(graph.options) ** 2
    pairs = [
        (goal, other)
        for agent, goal in enumerate(goals.tolist())
        for other in goals[:agent].tolist()
    ]
    tables = budget.zeros((len(pairs), size), np.uint16)
    queue = budget.zeros(size + 1, np.uint32)
    for table, (goal, other_goal) in zip(tables, pairs, strict=True):
        fill(graph, goal, other_goal, table, np.zeros(size, np.uint8), queue)
        yield 2 * size
    return tables
