"""A component's cells, numbered without gaps so that joint states pack tightly."""

from typing import NamedTuple

import numpy as np

from lockstep.engine.runtime.budget import SLICE, Budget, Work, slices
from lockstep.engine.runtime.kernels import kernel
from lockstep.engine.runtime.kernels.arrays import U8, U32, U32Table
from lockstep.engine.space.components import Instance
from lockstep.engine.space.distances import depths_from
from lockstep.engine.space.grid import Grid, Plan, can_move, move_between, offset


class Graph(NamedTuple):
    options: U32Table
    """(nodes, 5): where an agent on each node can be after a step, the node itself first."""
    option_count: U8


class Embedding(NamedTuple):
    """A graph, and how it lies on the floor."""

    graph: Graph
    grid: Grid
    cell_of: U32
    node_of: U32


@kernel
def link(embedding: Embedding, first: int, end: int) -> None:
    for node in range(first, end):
        cell = embedding.cell_of[node]
        count = 0
        for move in range(5):
            if can_move(embedding.grid, cell, move):
                embedding.graph.options[node, count] = embedding.node_of[
                    cell + offset(embedding.grid, move)
                ]
                count += 1
        embedding.graph.option_count[node] = count


def embedding_of(instance: Instance, budget: Budget) -> Work[Embedding]:
    node_of, cell_of = yield from depths_from(instance.grid, int(instance.starts[0]), budget)
    for part in slices(instance.size):
        node_of[cell_of[part]] = np.arange(part.start, part.stop)
        yield part.stop - part.start
    graph = Graph(
        budget.zeros((instance.size, 5), np.uint32), budget.zeros(instance.size, np.uint8)
    )
    embedding = Embedding(graph, instance.grid, cell_of, node_of)
    for part in slices(instance.size):
        link(embedding, part.start, part.stop)
        yield 2 * (part.stop - part.start)
    return embedding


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
    depths = budget.zeros((len(goals), nodes), np.uint32)
    queue = budget.zeros(nodes, np.uint32)
    for row, goal in zip(depths, goals.tolist(), strict=True):
        row[goal] = 1
        queue[0] = goal
        head = 0
        tail = 1
        while head < tail:
            head, tail = measure(graph, row, queue, head, tail)
            yield min(nodes, SLICE)
    return depths


@kernel
def spell(embedding: Embedding, trail: U32Table, plan: Plan, first: int, end: int) -> None:
    for step in range(first, end):
        for agent in range(len(plan)):
            here = embedding.cell_of[trail[step, agent]]
            there = embedding.cell_of[trail[step + 1, agent]]
            plan[agent, step] = move_between(embedding.grid, here, there)


def plan_of(embedding: Embedding, trail: U32Table, budget: Budget) -> Work[Plan]:
    """The moves that lead through a trail of joint states."""
    plan = budget.zeros((trail.shape[1], len(trail) - 1), np.uint8)
    for part in slices(plan.shape[1], max(1, SLICE // len(plan))):
        spell(embedding, trail, plan, part.start, part.stop)
        yield len(plan) * (part.stop - part.start)
    return plan
