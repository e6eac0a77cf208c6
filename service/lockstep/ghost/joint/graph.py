"""A region's cells, numbered without gaps so that joint states pack tightly."""

from typing import NamedTuple

import numpy as np

from lockstep.budget import SLICE, Budget, Work, slices
from lockstep.ghost.floor import Floor, Plan, can_move, depths_from, move_between, offset
from lockstep.ghost.regions import Region
from lockstep.kernels import U8, U32, U32Table, kernel


class Graph(NamedTuple):
    options: U32Table
    """(nodes, 5): where an agent on each node can be after a step, the node itself first."""
    option_count: U8


class Board(NamedTuple):
    """A graph, and how it lies on the floor."""

    graph: Graph
    floor: Floor
    cell_of: U32
    node_of: U32


@kernel
def link(board: Board, first: int, end: int) -> None:
    for node in range(first, end):
        cell, count = board.cell_of[node], 0
        for move in range(5):
            if can_move(board.floor, cell, move):
                board.graph.options[node, count] = board.node_of[cell + offset(board.floor, move)]
                count += 1
        board.graph.option_count[node] = count


def board_of(region: Region, budget: Budget) -> Work[Board]:
    node_of, cell_of = yield from depths_from(region.floor, int(region.starts[0]), budget)
    for part in slices(region.size):
        node_of[cell_of[part]] = np.arange(part.start, part.stop)
        yield part.stop - part.start
    graph = Graph(budget.zeros((region.size, 5), np.uint32), budget.zeros(region.size, np.uint8))
    board = Board(graph, region.floor, cell_of, node_of)
    for part in slices(region.size):
        link(board, part.start, part.stop)
        yield 2 * (part.stop - part.start)
    return board


@kernel
def measure(graph: Graph, depths: U32, queue: U32, head: int, tail: int) -> tuple[int, int]:
    stop = head + SLICE
    while head < min(tail, stop):
        node = queue[head]
        head += 1
        for option in range(1, graph.option_count[node]):
            neighbour = graph.options[node, option]
            if depths[neighbour] == 0:
                depths[neighbour] = depths[node] + 1
                queue[tail] = neighbour
                tail += 1
    return head, tail


def depths_to(graph: Graph, goals: U32, budget: Budget) -> Work[U32Table]:
    """(agents, nodes): each agent's distance from each node to its goal, plus one."""
    nodes = len(graph.options)
    depths, queue = budget.zeros((len(goals), nodes), np.uint32), budget.zeros(nodes, np.uint32)
    for row, goal in zip(depths, goals.tolist(), strict=True):
        row[goal], queue[0] = 1, goal
        head, tail = 0, 1
        while head < tail:
            head, tail = measure(graph, row, queue, head, tail)
            yield min(nodes, SLICE)
    return depths


@kernel
def spell(board: Board, trail: U32Table, plan: Plan, first: int, end: int) -> None:
    for step in range(first, end):
        for agent in range(len(plan)):
            here, there = board.cell_of[trail[step, agent]], board.cell_of[trail[step + 1, agent]]
            plan[agent, step] = move_between(board.floor, here, there)


def plan_of(board: Board, trail: U32Table, budget: Budget) -> Work[Plan]:
    """The moves that lead through a trail of joint states."""
    plan = budget.zeros((trail.shape[1], len(trail) - 1), np.uint8)
    for part in slices(plan.shape[1], max(1, SLICE // len(plan))):
        spell(board, trail, plan, part.start, part.stop)
        yield len(plan) * (part.stop - part.start)
    return plan
