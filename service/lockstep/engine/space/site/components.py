"""Which states can all reach each other, by Tarjan's method (Tarjan 1972)."""

from typing import Annotated

import numpy as np

from lockstep.engine.runtime.kernels import inline, kernel
from lockstep.engine.runtime.kernels.arrays import I32, U8
from lockstep.engine.runtime.kernels.records import Rows, record, rows_of
from lockstep.engine.space.site.graph import Graph

_MARK = record(
    order=np.int32,  # in which it was first met, from 1
    lowest=np.int32,
    parent=np.int32,
    next_motion=np.int32,
    component=np.int32,  # named for one of its states; -1 while it is on the stack
    size=np.int32,
    world=np.int32,  # the size of the largest component that it can reach
)
Marks = Annotated[Rows, rows_of(_MARK)]


@inline
def _close(marks: Marks, stack: I32, height: int, root: int) -> int:
    """Take a component off the stack, and return the height that is left."""
    bottom = height - 1
    while stack[bottom] != root:
        bottom -= 1
    world = height - bottom
    for state in stack[bottom:height]:
        world = max(world, marks[state].world)
    for state in stack[bottom:height]:
        marks[state].component = root
        marks[state].size = height - bottom
        marks[state].world = world
    return bottom


@kernel
def _mark(graph: Graph, is_open: U8, marks: Marks, stack: I32) -> None:
    count = height = 0
    for first in range(len(marks)):
        state = first if marks[first].order == 0 else -1
        parent = -1
        while state >= 0:
            mark = marks[state]
            if mark.order == 0:
                count += 1
                mark.order = mark.lowest = count
                mark.parent = parent
                mark.next_motion = graph.states[state].first_motion
                mark.component = -1
                stack[height] = state
                height += 1
            if mark.next_motion == graph.states[state].end_motion:
                if mark.lowest == mark.order:
                    height = _close(marks, stack, height, state)
                state = mark.parent
                continue
            target = graph.motions[mark.next_motion].target
            if is_open[mark.next_motion]:
                if marks[target].order == 0:  # this motion is looked at again on the way back
                    parent = state
                    state = target
                    continue
                if marks[target].component < 0:
                    mark.lowest = min(mark.lowest, marks[target].lowest)
                else:
                    mark.world = max(mark.world, marks[target].world)
            mark.next_motion += 1


def components_of(graph: Graph, is_open: U8) -> Marks:
    """Per state, its `component`, the `size` of that, and its `world`."""
    marks = np.zeros(len(graph.states), _MARK)
    _mark(graph, is_open, marks, np.empty(len(marks), np.int32))
    return marks
