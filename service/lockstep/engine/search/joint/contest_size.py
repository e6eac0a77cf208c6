"""A* for contest-size problems, from walls to tidy plan in one kernel call.

These take tens of microseconds to search, and the general path would spend five times that in
Python. Whatever is not plain (a cut-off goal, a search that drags on) is left to that path.
"""

from collections import deque
from math import comb
from typing import NamedTuple

import numpy as np

from lockstep.engine.runtime.budget import SLICE, Budget
from lockstep.engine.runtime.kernels import inline, kernel
from lockstep.engine.runtime.kernels.arrays import U8, U32, Flags, I64Table, U16Table, signed
from lockstep.engine.search.joint.astar import NO_CEILING, Search, advance, new_search, seed
from lockstep.engine.search.joint.contest_tidy import Tables, tidy_trail
from lockstep.engine.search.joint.estimates import Estimates
from lockstep.engine.search.joint.pair_distances import fill
from lockstep.engine.search.states import copy_ancestors, reindex
from lockstep.engine.space.distances import spread
from lockstep.engine.space.graph import Embedding, Graph, link, measure, spell
from lockstep.engine.space.grid import Grid, Plan, open_exits
from lockstep.model.moves import SPELLING
from lockstep.model.problems import GhostProblem

MAX_CELLS, MAX_AGENTS = 256, 3  # UVa 1601's limits
_MAX_STEPS = 255  # longer plans are rare, and would need a larger table to tidy
_PATIENCE = 20_000  # ticks: about what the pair tables cost
_STATES = 1 << 14  # as many as a slice can make
_WORKSPACE_BYTES = 2 << 20


class _Workspace(NamedTuple):
    """Working space that one solve after another reuses."""

    embedding: Embedding
    search: Search
    pairs: U16Table
    halfway: U8
    queue: U32
    tables: Tables
    plan: Plan


_spares: list[deque[_Workspace]] = [deque(maxlen=4) for _ in range(MAX_AGENTS + 1)]
"""By count of agents. Making a workspace would take longer than the search."""


def _new_workspace(agents: int) -> _Workspace:
    budget = Budget(0, 2 * _WORKSPACE_BYTES)  # it outlives the solve that makes it
    cell_of, node_of = np.zeros((2, MAX_CELLS), np.uint32)
    graph = Graph(np.zeros((MAX_CELLS, 5), np.uint32), np.zeros(MAX_CELLS, np.uint8))
    singles = np.zeros((agents, MAX_CELLS), np.uint32)
    trail, best = np.zeros((2, _MAX_STEPS + 1, agents), np.uint32)
    costs = np.zeros((_MAX_STEPS + 1, MAX_CELLS + 1), np.uint16)
    return _Workspace(
        embedding=Embedding(graph, Grid(np.zeros(MAX_CELLS, np.uint8), 0), cell_of, node_of),
        search=new_search(np.zeros(agents, np.uint32), MAX_CELLS, budget, _STATES),
        pairs=np.zeros((comb(agents, 2), MAX_CELLS**2), np.uint16),
        halfway=np.zeros(MAX_CELLS**2, np.uint8),
        queue=np.zeros(MAX_CELLS**2 + 1, np.uint32),
        tables=Tables(graph=graph, singles=singles, trail=trail, best=best, costs=costs),
        plan=np.zeros((agents, _MAX_STEPS), np.uint8),
    )


@inline
def _lay_out(embedding: Embedding, walls: Flags, ends: I64Table) -> int:
    """Number the first agent's component. Returns its size, or zero if any end lies outside it."""
    embedding.grid.exits.fill(0)
    embedding.node_of.fill(0)
    open_exits(walls, embedding.grid.exits, 0, walls.size)
    embedding.node_of[ends[0, 0]] = 1
    embedding.cell_of[0] = ends[0, 0]
    _, nodes = spread(embedding.grid, embedding.node_of, embedding.cell_of, 0, 1, 0, MAX_CELLS)
    for agent in range(ends.shape[1]):
        if not (embedding.node_of[ends[0, agent]] and embedding.node_of[ends[1, agent]]):
            return 0
    for node in range(nodes):
        embedding.node_of[embedding.cell_of[node]] = node
    link(embedding, 0, nodes)
    return nodes


@kernel
def _search(space: _Workspace, estimates: Estimates, ticks: int) -> tuple[bool, int]:
    search = space.search
    search.states.slots.fill(0)
    search.states.size[0] = 1
    search.queue.size[0] = 0
    search.decomposition.agent[0] = -1
    reindex(search.states, 0, 1)
    seed(search, estimates)
    at_goal, expanded, _ = advance(space.embedding.graph, search, estimates, NO_CEILING, ticks)
    return at_goal, expanded


@inline
def _fill_pairs(space: _Workspace, ends: I64Table, nodes: int) -> None:
    pair = 0
    node_of = space.embedding.node_of
    for agent in range(ends.shape[1]):
        for other in range(agent):
            space.pairs[pair][: nodes * MAX_CELLS].fill(0)
            space.halfway[: nodes * MAX_CELLS].fill(0)
            goals = signed(node_of[ends[1, agent]]), signed(node_of[ends[1, other]])
            fill(
                space.embedding.graph,
                goals[0],
                goals[1],
                space.pairs[pair],
                space.halfway,
                space.queue,
            )
            pair += 1


@kernel
def _solve(space: _Workspace, walls: Flags, ends: I64Table) -> tuple[int, int]:
    """Write the plan to the workspace. Returns its steps, or -1; and the states expanded."""
    search = space.search
    agents = ends.shape[1]
    grid = Grid(space.embedding.grid.exits, walls.shape[1])
    embedding = Embedding(
        space.embedding.graph, grid, space.embedding.cell_of, space.embedding.node_of
    )
    nodes = _lay_out(embedding, walls, ends)
    if nodes == 0:
        return -1, 0
    for agent in range(agents):
        depths = space.tables.singles[agent]
        goal = embedding.node_of[ends[1, agent]]
        depths.fill(0)
        depths[goal] = 1
        space.queue[0] = goal
        measure(embedding.graph, depths, space.queue, 0, 1)
        search.states.places[0, agent] = embedding.node_of[ends[0, agent]]
    at_goal, expanded = _search(space, Estimates(space.tables.singles, space.pairs[:0]), _PATIENCE)
    if not at_goal and agents > 2:
        _fill_pairs(space, ends, nodes)
        at_goal, more = _search(space, Estimates(space.tables.singles, space.pairs), SLICE)
        expanded += more
    steps = search.current[0].cost
    if not at_goal or steps > _MAX_STEPS:
        return -1, expanded

    copy_ancestors(search.states, search.current[0].number, space.tables.trail[: steps + 1])
    tidy_trail(space.tables, nodes, steps)
    spell(embedding, space.tables.trail, space.plan, 0, steps)
    return steps, expanded


def solve_contest_size(problem: GhostProblem, budget: Budget) -> list[str] | None:
    """The moves of a shortest plan, if the problem is small and plain enough: a slice of work."""
    agents = len(problem.agents)
    if (
        agents > MAX_AGENTS
        or problem.walls.size > MAX_CELLS
        or budget.spare_bytes < _WORKSPACE_BYTES
    ):
        return None
    try:
        space = _spares[agents].pop()
    except IndexError:
        space = _new_workspace(agents)
    steps, expanded = _solve(space, problem.walls, problem.ends)
    budget.count(expanded)
    routes = [space.plan[agent, :steps].tobytes() for agent in range(agents)]
    _spares[agents].append(space)
    return [route.translate(SPELLING).decode() for route in routes] if steps >= 0 else None
