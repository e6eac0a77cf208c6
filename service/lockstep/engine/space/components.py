"""Walls split a map into components. Their agents never meet, so each is an instance of its own."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from lockstep.engine.runtime.budget import SLICE, Budget, Work, slices
from lockstep.engine.runtime.kernels.arrays import I64, U32
from lockstep.engine.space.distances import flood
from lockstep.engine.space.grid import DEGREE, Grid
from lockstep.model.solutions import Unsolvable

_CROP_CELLS = 4096  # tables for a smaller map cost less than the crop would


@dataclass(frozen=True)
class Instance:
    """One connected component, and its agents."""

    grid: Grid
    size: int
    junctions: int
    """Cells with three ways or more. They are counted only until they well outnumber the agents."""
    agents: I64
    """Each agent's index in the whole problem."""
    starts: I64
    goals: I64

    def only(self, members: list[int]) -> "Instance":
        """The same floor, with the other agents taken away."""
        agents, starts, goals = (each[members] for each in (self.agents, self.starts, self.goals))
        return replace(self, agents=agents, starts=starts, goals=goals)


def split(grid: Grid, starts: I64, goals: I64, budget: Budget) -> Work[list[Instance]]:
    """The components that hold agents. Raises Unsolvable if walls part an agent from its goal."""
    labels, queue = (budget.zeros(len(grid.exits), np.uint32) for _ in range(2))
    pieces: list[U32] = []
    members: list[list[int]] = []
    for agent, start in enumerate(starts.tolist()):
        if not labels[start]:
            pieces.append((yield from flood(grid, start, labels, queue, len(pieces) + 1, gain=0)))
            members.append([])
            queue = queue[len(pieces[-1]) :]
        members[labels[start] - 1].append(agent)
    if len(cut_off := (labels[starts] != labels[goals]).nonzero()[0]):
        raise Unsolvable("flood_fill", "unreachable", cut_off)

    instances = []
    for cells, agents in zip(pieces, map(np.array, members), strict=True):
        junctions = yield from _count_junctions(grid, cells, len(agents) + 3)
        instance = Instance(
            grid=grid,
            size=len(cells),
            junctions=junctions,
            agents=agents,
            starts=starts[agents],
            goals=goals[agents],
        )
        if len(grid.exits) > max(4 * len(cells), _CROP_CELLS):
            instance = yield from _cropped(instance, cells, budget)
        instances.append(instance)
        yield 2_000
    return instances


def _count_junctions(grid: Grid, cells: U32, enough: int) -> Work[int]:
    count = 0
    for part in slices(len(cells)):
        count += int(np.count_nonzero(DEGREE.take(grid.exits.take(cells[part])) > 2))
        if count >= enough:
            break
        yield part.stop - part.start
    return count


def _cropped(instance: Instance, cells: U32, budget: Budget) -> Work[Instance]:
    """Cut the floor down to the component's box, so that its tables are small."""
    width = instance.grid.cols
    top = len(instance.grid.exits)
    bottom = 0
    left = width
    right = 0
    for part in slices(len(cells)):
        rows, cols = np.divmod(cells[part], width)
        top = min(top, int(rows.min()))
        bottom = max(bottom, int(rows.max()) + 1)
        left = min(left, int(cols.min()))
        right = max(right, int(cols.max()) + 1)
        yield len(rows)
    box = (bottom - top) * (right - left)
    if box > max(16 * len(cells), SLICE):
        return instance  # thin slanting components have boxes that overlap, and copies would add up

    def moved(places: NDArray[Any]) -> NDArray[Any]:
        return (places // width - top) * (right - left) + places % width - left

    exits = budget.zeros(box, np.uint8)
    for part in slices(len(cells)):  # its own cells only: others may lead out of the box
        exits[moved(cells[part])] = instance.grid.exits[cells[part]]
        yield part.stop - part.start
    starts = moved(instance.starts)
    goals = moved(instance.goals)
    return replace(instance, grid=Grid(exits, right - left), starts=starts, goals=goals)
