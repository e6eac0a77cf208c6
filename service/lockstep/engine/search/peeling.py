"""Brings agents home one at a time, from the leaves of a spanning tree inwards, as pebbles.

Whoever is in the way is shifted into the nearest free cells, and a filled goal is sealed off with
all that lies beyond it. Each move then happens as early as the moves before it on its two cells
allow. Such plans are long, but they get a crowd through corridors in which every search jams:
nothing else finds a plan for 1,000 agents on `maze-128-128-1`.

Sealing drives a plug of agents before it, through which all others must pass. So where there is
room, all first park in some dead ends, and are brought to others; from there they go home. That
leaves the corridors free for convoys, as in a well-formed infrastructure (Čáp et al. 2015).
"""

from typing import Annotated, NamedTuple

import numpy as np

from lockstep.engine.runtime.budget import Budget, Work, slices
from lockstep.engine.runtime.kernels import kernel
from lockstep.engine.runtime.kernels.arrays import I32, I64, U8, Counter, counter, signed
from lockstep.engine.runtime.kernels.records import Rows, record, rows_of
from lockstep.engine.space.bridges import Tree, depth_first_tree
from lockstep.engine.space.components import Instance
from lockstep.engine.space.distances import depths_from
from lockstep.engine.space.grid import (
    DEGREE,
    OPPOSITE,
    Grid,
    Plan,
    can_move,
    move_between,
    neighbours_of,
    offset,
)
from lockstep.model.moves import RIGHT, UP

_OPEN, _KEEP_CLEAR, _SEALED = range(3)
_NOBODY = _ANY_HOLE = -1
_CALL_TICKS = 1_000
_TRIES = 6
_ROOMS = (1.9, 1.5, 1.1)  # cells of each set of bays for each agent; with more, fewer are buried
_BAY_SIZES = (1, 2, 3, 4, 6, 8, 12, 16, 24, 32, 48, 64)  # cells
_MOVE = record(agent=np.int32, step=np.int32, direction=np.int32)


class _Floor(NamedTuple):
    grid: Grid
    marks: U8
    standing: I32
    free_from: I32
    """Per cell, the step in which its last visitor leaves."""
    came_from: I32
    queue: I32
    way: I32
    cells: I64
    clocks: I32
    """Per agent, the step of its last move."""
    log: Annotated[Rows, rows_of(_MOVE)]
    logged: Counter


@kernel
def _find_way(floor: _Floor, source: int, target: int) -> tuple[int, int]:
    """Write a shortest way to `way`, its end first. Returns its length or zero, and the ticks."""
    floor.queue[0] = floor.came_from[source] = source
    head = 0
    tail = 1
    length = 0
    while head < tail and not length:
        cell = signed(floor.queue[head])
        head += 1
        is_hole = floor.marks[cell] == _OPEN and floor.standing[cell] == _NOBODY
        if is_hole if target == _ANY_HOLE else cell == target:
            floor.way[0] = cell
            length = 1
            while floor.way[length - 1] != source:
                floor.way[length] = floor.came_from[floor.way[length - 1]]
                length += 1
        for move in range(UP, RIGHT + 1):
            if not can_move(floor.grid, cell, move):
                continue
            near = cell + offset(floor.grid, move)
            if floor.came_from[near] == _NOBODY and floor.marks[near] != _SEALED:
                floor.came_from[near] = cell
                floor.queue[tail] = near
                tail += 1
    for place in range(tail):
        floor.came_from[floor.queue[place]] = _NOBODY
    return length, 2 * tail


@kernel
def _shift(floor: _Floor, length: int) -> None:
    """Each agent on the way moves up to where the one before it stood, and the first to the end."""
    empty = 0
    for place in range(1, length):
        agent = floor.standing[floor.way[place]]
        if agent == _NOBODY:
            continue
        for step in range(place, empty, -1):
            here = floor.way[step]
            there = floor.way[step - 1]
            time = max(floor.clocks[agent] + 1, floor.free_from[there])
            floor.clocks[agent] = floor.free_from[here] = time
            floor.standing[here] = _NOBODY
            floor.standing[there] = agent
            floor.cells[agent] = there
            entry = floor.log[floor.logged[0]]
            entry.agent = agent
            entry.step = time
            entry.direction = move_between(floor.grid, here, there)
            floor.logged[0] += 1
        empty = place


class _Peeler:
    def __init__(self, instance: Instance, starts: I64, tree: Tree, budget: Budget) -> None:
        self._tree = tree
        self._budget = budget
        cells = len(instance.grid.exits)
        standing, free_from, came_from, queue, way = budget.zeros((5, cells), np.int32)
        standing[:] = came_from[:] = _NOBODY
        standing[starts] = np.arange(len(starts))
        self._usual_marks = budget.zeros(cells, np.uint8)
        self._floor = _Floor(
            grid=instance.grid,
            marks=budget.zeros(cells, np.uint8),
            standing=standing,
            free_from=free_from,
            came_from=came_from,
            queue=queue,
            way=way,
            cells=starts.copy(),
            clocks=np.zeros(len(instance.starts), np.int32),
            log=budget.zeros(cells, _MOVE),
            logged=counter(),
        )

    @property
    def cells(self) -> I64:
        """Where each agent stands."""
        return self._floor.cells

    def park(self, bays: I32) -> Work[bool]:
        """Shift all into some cells. From now on, only those take agents that are in the way."""
        marks = self._floor.marks
        marks[:] = _KEEP_CLEAR
        marks[bays] = _OPEN
        self._usual_marks[:] = marks
        return self._clear(self.cells[marks[self.cells] == _KEEP_CLEAR].astype(np.int32))

    def bring_all_home(self, goals: I64) -> Work[bool]:
        for agent in np.argsort(-self._tree.node_of[goals]).tolist():
            if not (yield from self._bring_home(agent, int(goals[agent]))):
                return False
        return True

    def _bring_home(self, agent: int, goal: int) -> Work[bool]:
        tree = self._tree
        marks = self._floor.marks
        cells = self._floor.cells
        beyond = tree.cell_of[tree.node_of[goal] + 1 : tree.ends[tree.node_of[goal]]]
        beyond = beyond[marks[beyond] != _SEALED]
        marks[beyond] = _KEEP_CLEAR
        if not (yield from self._clear(beyond)):
            return False
        marks[beyond] = _SEALED

        length, ticks = _find_way(self._floor, int(cells[agent]), goal)
        route = self._floor.way[: length - 1].copy()
        marks[route] = _KEEP_CLEAR
        marks[cells[agent]] = _SEALED
        yield ticks + 10 * _CALL_TICKS
        while not (yield from self._clear(route)):
            route = np.append(route, np.int32(cells[agent]))
            if not (yield from self._back_off(agent)):
                return False
        way = self._floor.way[: len(route) + 1] = np.append(route, cells[agent])
        marks[way] = self._usual_marks[way]
        yield from self._shift(len(route) + 1)
        marks[goal] = _SEALED
        return True

    def _clear(self, cells: I32) -> Work[bool]:
        for cell in cells[self._floor.standing[cells] != _NOBODY].tolist():
            if not (yield from self._vacate(cell)):
                return False
        return True

    def _vacate(self, cell: int) -> Work[bool]:
        length, ticks = _find_way(self._floor, cell, _ANY_HOLE)
        yield from self._shift(length)
        yield ticks + _CALL_TICKS
        return length > 0

    def _back_off(self, agent: int) -> Work[bool]:
        """One step from its route, rootwards if it can: a side way may open for those ahead."""
        marks = self._floor.marks
        cell = int(self._floor.cells[agent])
        for near in sorted(neighbours_of(self._floor.grid, cell), key=self._tree.node_of.item):
            if marks[near] == _OPEN and (yield from self._vacate(near)):
                self._floor.way[:2] = near, cell
                yield from self._shift(2)
                marks[near] = _SEALED
                marks[cell] = _KEEP_CLEAR
                return True
        return False

    def _shift(self, length: int) -> Work[None]:
        log = self._floor.log
        if self._floor.logged[0] + length > len(log):
            log = yield from self._budget.grown(log, 2 * len(log))
            self._floor = self._floor._replace(log=log)
        _shift(self._floor, length)

    def plan(self) -> Work[Plan]:
        floor = self._floor
        plan = self._budget.zeros((len(floor.cells), int(floor.clocks.max())), np.uint8)
        for part in slices(int(floor.logged[0])):
            moves = floor.log[part]
            plan[moves["agent"], moves["step"] - 1] = moves["direction"]
            yield len(moves)
        return plan


def peel_leaves(instance: Instance, seed: int, budget: Budget) -> Work[Plan | None]:
    """None if, from each root that it tries, some agent finds no room to let others by."""
    _, cells = yield from depths_from(instance.grid, int(instance.starts[0]), budget)
    junctions = cells[DEGREE[instance.grid.exits[cells]] > 2]
    for root in np.random.default_rng(seed).permutation(junctions)[:_TRIES].tolist():
        tree = yield from depth_first_tree(instance.grid, instance.size, root, budget)
        if (plan := (yield from _by_way_of_bays(instance, tree, budget))) is not None:
            return plan
        peeler = _Peeler(instance, instance.starts, tree, budget)
        if (yield from peeler.bring_all_home(instance.goals)):
            return (yield from peeler.plan())
    return None


def _by_way_of_bays(instance: Instance, tree: Tree, budget: Budget) -> Work[Plan | None]:
    """The way from the last bays to the goals is that from the goals to those bays, reversed."""
    bays = None
    for room in _ROOMS:
        bays = bays or _two_sets_of_bays(tree, room * len(instance.starts))
        yield 10 * len(tree.ends)
    if not bays:
        return None
    out = _Peeler(instance, instance.starts, tree, budget)
    back = _Peeler(instance, instance.goals, tree, budget)
    if not ((yield from out.park(bays[0])) and (yield from back.park(bays[1]))):
        return None
    if not (yield from out.bring_all_home(back.cells)):
        return None
    first, last = (yield from out.plan()), (yield from back.plan())
    plan = budget.zeros((len(first), first.shape[1] + last.shape[1]), np.uint8)
    return np.concatenate([first, OPPOSITE.astype(np.uint8)[last[:, ::-1]]], axis=1, out=plan)


def _two_sets_of_bays(tree: Tree, least_cells: float) -> tuple[I32, I32] | None:
    """The smallest subtrees that give each set so many cells. The sets take them by turns."""
    nodes = np.arange(len(tree.ends))
    for largest in _BAY_SIZES:
        is_small = (nodes > 0) & (tree.ends - nodes <= largest)
        reach = np.maximum.accumulate(np.where(is_small, tree.ends, 0))
        is_mouth = is_small & (nodes >= np.append(0, reach[:-1]))
        is_even = is_mouth.cumsum() % 2 == 0
        one, other = tree.cell_of[is_small & is_even], tree.cell_of[is_small & ~is_even]
        if min(len(one), len(other)) >= least_cells:
            return one, other
    return None
