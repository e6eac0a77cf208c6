"""A* for contest-size problems, from walls to tidy plan in one kernel call.

These take tens of microseconds to search, and the general path would spend five times that in
Python. Whatever is not plain (a cut-off goal, a search that drags on) is left to that path.
"""

import threading
from functools import cache
from math import comb
from typing import NamedTuple

import numpy as np

from lockstep.budget import SLICE, Budget
from lockstep.ghost.floor import LETTERS, Floor, Plan, open_exits, spread
from lockstep.ghost.joint.astar import Estimates, Search, advance, new_search, seed
from lockstep.ghost.joint.graph import Board, Graph, link, measure, spell
from lockstep.ghost.joint.pairs import fill
from lockstep.ghost.joint.polish import Sheet, polish
from lockstep.ghost.joint.states import copy_ancestors, reindex
from lockstep.kernels import U8, U32, Flags, I64Table, U16Table, inline, kernel, signed
from lockstep.problem import GhostProblem
from lockstep.solution import Outcome

MAX_CELLS = 256
MAX_AGENTS = 3
_MAX_STEPS = 255
_PATIENCE = 20_000
_STATES = 1 << 14
_LETTERS = np.frombuffer(LETTERS, np.uint8)


class _Desk(NamedTuple):
    """Working space that one solve after another reuses."""

    board: Board
    search: Search
    pairs: U16Table
    halfway: U8
    queue: U32
    sheet: Sheet
    plan: Plan


_in_use = threading.Lock()  # a solve is over in a millisecond, so threads take turns at one desk


@cache
def _desk_for(agents: int) -> _Desk:
    budget = Budget(0, 1 << 30)  # a desk outlives the solve that makes it
    cell_of, node_of = np.zeros((2, MAX_CELLS), np.uint32)
    graph = Graph(np.zeros((MAX_CELLS, 5), np.uint32), np.zeros(MAX_CELLS, np.uint8))
    singles = np.zeros((agents, MAX_CELLS), np.uint32)
    trail, best = np.zeros((2, _MAX_STEPS + 1, agents), np.uint32)
    costs = np.zeros((_MAX_STEPS + 1, MAX_CELLS + 1), np.uint16)
    return _Desk(
        Board(graph, Floor(np.zeros(MAX_CELLS, np.uint8), 0), cell_of, node_of),
        new_search(np.zeros(agents, np.uint32), MAX_CELLS, budget, _STATES),
        np.zeros((comb(agents, 2), MAX_CELLS**2), np.uint16),
        np.zeros(MAX_CELLS**2, np.uint8),
        np.zeros(MAX_CELLS**2 + 1, np.uint32),
        Sheet(graph, singles, trail, best, costs),
        np.zeros((agents, _MAX_STEPS), np.uint8),
    )


@inline
def _lay_out(board: Board, walls: Flags, ends: I64Table) -> int:
    """Number the first agent's region. Returns its size, or zero if any end lies outside it."""
    board.floor.exits.fill(0)
    board.node_of.fill(0)
    open_exits(walls, board.floor.exits, 0, walls.size)
    board.node_of[ends[0, 0]], board.cell_of[0] = 1, ends[0, 0]
    _, nodes = spread(board.floor, board.node_of, board.cell_of, 0, 1, 0, MAX_CELLS)
    for agent in range(ends.shape[1]):
        if not (board.node_of[ends[0, agent]] and board.node_of[ends[1, agent]]):
            return 0
    for node in range(nodes):
        board.node_of[board.cell_of[node]] = node
    link(board, 0, nodes)
    return nodes


@kernel
def _search(desk: _Desk, estimates: Estimates, ticks: int) -> tuple[bool, int]:
    search = desk.search
    search.states.slots.fill(0)
    search.states.size[0], search.queue.size[0], search.stepper.agent[0] = 1, 0, -1
    reindex(search.states, 0, 1)
    seed(search, estimates)
    at_goal, expanded, _ = advance(desk.board.graph, search, estimates, ticks)
    return at_goal, expanded


@inline
def _fill_pairs(desk: _Desk, ends: I64Table, nodes: int) -> None:
    pair, node_of = 0, desk.board.node_of
    for agent in range(ends.shape[1]):
        for other in range(agent + 1, ends.shape[1]):
            desk.pairs[pair][: nodes * MAX_CELLS].fill(0)
            desk.halfway[: nodes * MAX_CELLS].fill(0)
            goals = signed(node_of[ends[1, agent]]), signed(node_of[ends[1, other]])
            fill(desk.board.graph, goals[0], goals[1], desk.pairs[pair], desk.halfway, desk.queue)
            pair += 1


@kernel
def _solve(desk: _Desk, walls: Flags, ends: I64Table) -> tuple[int, int]:
    """Write the plan's letters to the desk. Returns its steps, or -1; and the states expanded."""
    search, agents = desk.search, ends.shape[1]
    floor = Floor(desk.board.floor.exits, walls.shape[1])
    board = Board(desk.board.graph, floor, desk.board.cell_of, desk.board.node_of)
    nodes = _lay_out(board, walls, ends)
    if nodes == 0:
        return -1, 0
    for agent in range(agents):
        depths, goal = desk.sheet.singles[agent], board.node_of[ends[1, agent]]
        depths.fill(0)
        depths[goal], desk.queue[0] = 1, goal
        measure(board.graph, depths, desk.queue, 0, 1)
        search.states.places[0, agent] = board.node_of[ends[0, agent]]
    at_goal, expanded = _search(desk, Estimates(desk.sheet.singles, desk.pairs[:0]), _PATIENCE)
    if not at_goal and agents > 2:
        _fill_pairs(desk, ends, nodes)
        at_goal, more = _search(desk, Estimates(desk.sheet.singles, desk.pairs), SLICE)
        expanded += more
    steps = search.current[1]
    if not at_goal or steps > _MAX_STEPS:
        return -1, expanded

    copy_ancestors(search.states, search.current[0], desk.sheet.trail[: steps + 1])
    polish(desk.sheet, nodes, steps)
    spell(board, desk.sheet.trail, desk.plan, 0, steps)
    for agent in range(agents):
        for step in range(steps):
            desk.plan[agent, step] = _LETTERS[desk.plan[agent, step]]
    return steps, expanded


def solve_in_one_call(problem: GhostProblem) -> Outcome | None:
    """The optimal plan, if the problem is small and plain enough."""
    agents = len(problem.agents)
    if agents > MAX_AGENTS or problem.walls.size > MAX_CELLS:
        return None
    with _in_use:
        desk = _desk_for(agents)
        steps, expanded = _solve(desk, problem.walls, problem.ends)
        moves = [desk.plan[agent, :steps].tobytes() for agent in range(agents)]
    return Outcome("astar", expanded, steps, list(map(bytes.decode, moves))) if steps >= 0 else None
