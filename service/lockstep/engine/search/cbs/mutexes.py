"""Mutex propagation (Zhang and others): places that two agents cannot both reach in peace.

An MDD holds, for each time, the nodes on an agent's cheapest paths. Any path that comes to such a
place has stayed inside the MDD. So if every pair from two sets of places is mutex, one agent or the
other keeps out of its whole set in every plan. That breaks a rectangle's symmetry in one split.
"""

from typing import NamedTuple

import numpy as np

from lockstep.engine.runtime.budget import Budget
from lockstep.engine.runtime.kernels import inline, kernel
from lockstep.engine.runtime.kernels.arrays import I32, U8, U32, I32Table, U8Table, signed
from lockstep.engine.search.cbs.constraints import Constraints, free_from, link, unlink
from lockstep.engine.space.graph import Graph

MOST_PLACES = 1 << 17  # about a slice of work
_MOST_WIDTH = 512
_MOST_PAIRS = 3_000_000  # a rectangle of some 200 × 200


class Mdd(NamedTuple):
    nodes: I32
    ends: I32
    """The nodes of time t are those from `ends[t]` up to `ends[t + 1]`."""


class Propagation(NamedTuple):
    graph: Graph
    marks: I32
    """Per node; zero between calls."""
    before: I32Table
    """(2 × width, 5): for each place of the two agents, the places that lead to it."""
    before_counts: I32
    compatible: U8Table
    """(2, width²): for the last even and odd time, whether each pair can be reached."""
    barriers: I32Table
    """The best two sets, and room to try two more."""


def new_propagation(graph: Graph, budget: Budget) -> Propagation:
    return Propagation(
        graph=graph,
        marks=budget.zeros(len(graph.options), np.int32),
        before=budget.zeros((2 * _MOST_WIDTH, 5), np.int32),
        before_counts=budget.zeros(2 * _MOST_WIDTH, np.int32),
        compatible=budget.zeros((2, _MOST_WIDTH**2), np.uint8),
        barriers=budget.zeros((4, _MOST_WIDTH), np.int32),
    )


@kernel
def build_mdd(
    graph: Graph, marks: I32, constraints: Constraints, depths: U32, start: int, mdd: Mdd
) -> bool:
    """Returns whether it fits. Constraints on edges are ignored, which can only add places."""
    nodes, ends = mdd
    cost = len(ends) - 2
    size = 1
    nodes[0] = start
    ends[0] = 0
    ends[1] = 1
    link(constraints)
    for time in range(1, cost + 1):
        for place in range(ends[time - 1], ends[time]):
            for option in range(graph.option_count[nodes[place]]):
                near = signed(graph.options[nodes[place], option])
                is_wanted = (
                    marks[near] != time and time + depths[near] <= cost + 1 and size < len(nodes)
                )
                if is_wanted and free_from(constraints, near, near, time) == time:
                    nodes[size] = near
                    marks[near] = time
                    size += 1
        ends[time + 1] = size
    unlink(constraints)
    for place in range(size):
        marks[nodes[place]] = 0
    if size == len(nodes):
        return False
    kept = later = size
    for time in range(cost, -1, -1):  # keep what leads to the goal, packed towards the end
        first = ends[time]
        end = ends[time + 1]
        ends[time + 1] = kept
        for place in range(kept, later):
            marks[nodes[place]] = 1
        for place in range(end - 1, first - 1, -1):
            leads_on = time == cost
            for option in range(graph.option_count[nodes[place]]):
                leads_on |= marks[graph.options[nodes[place], option]] == 1
            if leads_on:
                nodes[kept - 1] = nodes[place]
                kept -= 1
        for place in range(ends[time + 1], later):
            marks[nodes[place]] = 0
        later = ends[time + 1]
    ends[0] = kept
    return True


@inline
def _link_level(space: Propagation, earlier: I32, level: I32, row: int) -> None:
    for place in range(len(earlier)):
        space.marks[earlier[place]] = place + 1
    for place in range(len(level)):
        count = 0
        for option in range(space.graph.option_count[level[place]]):
            mark = space.marks[space.graph.options[level[place], option]]
            if mark:
                space.before[row + place, count] = mark - 1
                count += 1
        space.before_counts[row + place] = count
    for place in range(len(earlier)):
        space.marks[earlier[place]] = 0


@inline
def _touch(marks: I32, earlier: I32, level: I32, other: I32) -> bool:
    touch = False
    for node in other:
        marks[node] = 1
    for nodes in (earlier, level):
        for node in nodes:
            touch |= marks[node] == 1
    for node in other:
        marks[node] = 0
    return touch


@inline
def _index(level: I32, node: int) -> int:
    place = 0
    while level[place] != node:
        place += 1
    return place


class _Levels(NamedTuple):
    """The nodes of an MDD at one time, and at the time before."""

    was: I32
    now: I32


@inline
def _levels(mdd: Mdd, time: int) -> _Levels:
    was = mdd.nodes[mdd.ends[time - 1] : mdd.ends[time]]
    return _Levels(was, mdd.nodes[mdd.ends[time] : mdd.ends[time + 1]])


@inline
def _is_reached(
    space: Propagation, one: _Levels, other: _Levels, a: int, b: int, old: U8, is_first: bool
) -> bool:
    """Whether some compatible pair leads to places `a` and `b` with no swap."""
    if one.now[a] == other.now[b]:
        return False
    for way in range(space.before_counts[a]):
        i = space.before[a, way]
        for other_way in range(space.before_counts[_MOST_WIDTH + b]):
            j = space.before[_MOST_WIDTH + b, other_way]
            swaps = one.was[i] == other.now[b] and other.was[j] == one.now[a]
            if not swaps and (is_first or old[i * len(other.was) + j]):
                return True
    return False


@inline
def _mutex_sets(
    compatible: U8, now: I32, other_now: I32, own: int, sets: I32Table
) -> tuple[int, int]:
    """Fill in the other's places that are mutex with `own`, and all of the first agent's that are
    mutex with each of those. Returns their sizes."""
    width = len(other_now)
    size = other_size = 0
    for a in range(len(now)):
        is_mutex = True
        for b in range(width):
            is_mutex &= compatible[a * width + b] <= compatible[own * width + b]
        if is_mutex:
            sets[0, size] = now[a]
            size += 1
    for b in range(width):
        if not compatible[own * width + b]:
            sets[1, other_size] = other_now[b]
            other_size += 1
    return size, other_size


@kernel
def widest_barriers(
    space: Propagation, mdd: Mdd, other_mdd: Mdd, path: I32, other_path: I32, conflict: int
) -> tuple[int, int, int, int]:
    """Two sets of places that are mutex, hold the two paths, and cover most of both MDDs.

    Returns their time (zero if there are none), their sizes, and the pairs that were looked at.
    """
    best_time = best_size = best_other_size = pairs = 0
    best_share = 0.0
    for time in range(1, min(len(path), len(other_path))):
        one = _levels(mdd, time)
        other = _levels(other_mdd, time)
        is_first = pairs == 0  # until the MDDs touch, every pair is compatible
        if is_first and not _touch(space.marks, one.was, one.now, other.now):
            continue
        width = len(other.now)
        if max(len(one.now), width) > _MOST_WIDTH or pairs > _MOST_PAIRS:
            break
        _link_level(space, one.was, one.now, 0)
        _link_level(space, other.was, other.now, _MOST_WIDTH)
        old = space.compatible[~time & 1]
        new = space.compatible[time & 1]
        pairs += len(one.now) * width
        for a in range(len(one.now)):
            for b in range(width):
                new[a * width + b] = _is_reached(space, one, other, a, b, old, is_first)
        if time < conflict:
            continue
        own = _index(one.now, path[time])
        if new[own * width + _index(other.now, other_path[time])]:
            break
        size, other_size = _mutex_sets(new, one.now, other.now, own, space.barriers[2:])
        share = size / len(one.now) + other_size / width
        if share > best_share:
            best_share = share
            best_time = time
            best_size, best_other_size = _mutex_sets(new, one.now, other.now, own, space.barriers)
        if best_share == 2:
            break
    return best_time, best_size, best_other_size, pairs
