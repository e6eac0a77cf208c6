"""One agent under constraints: its least cost, by SIPP, and such a path with few conflicts.

Its safe intervals come from one agent's few constraints, so it needs no reservation table.
"""

from typing import Annotated, NamedTuple

import numpy as np

from lockstep.engine.runtime.budget import Budget
from lockstep.engine.runtime.heap import Heap, new_heap, pop, push
from lockstep.engine.runtime.kernels import inline, kernel
from lockstep.engine.runtime.kernels.arrays import I32, U8, U32, I32Table, signed
from lockstep.engine.runtime.kernels.records import Rows, record, rows_of
from lockstep.engine.search.cbs.constraints import (
    FOREVER,
    NONE,
    Bans,
    Constraints,
    free_from,
    link,
    next_block,
    unlink,
)
from lockstep.engine.space.graph import Graph

MOST_ROWS = 1 << 14
_STATE = record(
    place=np.int32,  # a node; or past the nodes, the row that ends a safe interval
    time=np.int32,
    parent=np.int32,
    conflicts=np.int32,
)
_States = Annotated[Rows, rows_of(_STATE)]
_SCRAMBLE = 0x2545F4914F6CDD1D
_AVOIDANCE_BYTES = 1 << 20  # a clash of hashes only spoils a tie-break
_STATES_PER_NODE = 8  # past this, the path from SIPP will do
_MOST_STATES = 1 << 16
_BACKTRACK = 400  # steps to give up for one conflict less, shared among the steps of slack


class LowLevel(NamedTuple):
    graph: Graph
    states: _States
    seen: I32
    """A state number per safe interval, or per hash of (node, time). A stale one fails a check."""
    queue: Heap
    users: U8
    """The conflict avoidance table: per hash of a place or an edge and a time, who uses it."""
    rests: I32
    """Per node, the time from which an agent rests there, or zero."""


def new_low_level(graph: Graph, budget: Budget) -> LowLevel:
    nodes = len(graph.options)
    room = 1 << (4 * (nodes + MOST_ROWS) + _MOST_STATES).bit_length()
    states = budget.zeros(room, _STATE)
    seen = budget.zeros(room, np.int32)
    users = budget.zeros(_AVOIDANCE_BYTES, np.uint8)
    rests = budget.zeros(nodes, np.int32)
    return LowLevel(
        graph=graph,
        states=states,
        seen=seen,
        queue=new_heap(room, budget),
        users=users,
        rests=rests,
    )


@inline
def _hashed(node: int, other: int, time: int, size: int) -> int:
    return ((time << 20) + node + other + ((node ^ other) << 42)) * _SCRAMBLE >> 36 & size - 1


@kernel
def count_path(users: U8, rests: I32, path: I32, change: int) -> None:
    """Add a path to the conflict avoidance table, or with a change of -1 take it out."""
    for time in range(1, len(path)):
        before = signed(path[time - 1])
        node = signed(path[time])
        users[_hashed(node, node, time, len(users))] += change
        if before != node:
            users[_hashed(before, node, time, len(users))] += change
    rests[path[-1]] = len(path) if change > 0 else 0


@inline
def _trace(states: _States, state: int, path: I32, nodes: int, rows: Bans) -> None:
    for time in range(len(path) - 1, -1, -1):
        state = states[state].parent if states[state].time > time else state
        place = states[state].place
        path[time] = place if place < nodes else rows[place - nodes].node


@kernel
def earliest(
    search: LowLevel,
    constraints: Constraints,
    depths: U32,
    start: int,
    rest_from: int,
    most: int,
    path: I32,
) -> tuple[int, int]:
    """The first time at which the agent can be on the goal of `depths`, and the states expanded.

    With a `rest_from` of zero or more it must come then or later, and stay. The time is FOREVER if
    it would be over `most`. A `path` of the right length is filled in.
    """
    graph = search.graph
    states = search.states
    seen = search.seen
    queue = search.queue
    nodes = len(depths)
    size = 1
    expanded = 0
    found = FOREVER
    link(constraints)
    row, _ = next_block(constraints, start, 0)
    states[0].place = start if row == NONE else nodes + row
    states[0].time = 0
    seen[states[0].place] = queue.size[0] = 0
    if free_from(constraints, start, start, 0) == 0:
        push(queue, 0, 0)
    while queue.size[0]:
        _, state = pop(queue)
        place = signed(states[state].place)
        time = states[state].time
        expanded += 1
        node = place if place < nodes else signed(constraints.rows[place - nodes].node)
        if depths[node] == 1 and (rest_from < 0 or (place == node and time >= rest_from)):
            found = time
            _trace(states, state, path, nodes, constraints.rows)
            break
        if seen[place] != state:
            continue  # the same interval was reached sooner since
        _, leave_by = next_block(constraints, node, time)
        for option in range(1, graph.option_count[node]):
            near = signed(graph.options[node, option])
            arrive = time + 1
            left = signed(depths[near]) - 1
            while size < len(states):
                arrive = free_from(constraints, node, near, arrive)
                if arrive > leave_by or arrive + left > most:
                    break
                row, barred = next_block(constraints, near, arrive)
                interval = near if row == NONE else nodes + row
                rival = seen[interval]
                is_first = (
                    rival >= size or states[rival].place != interval or states[rival].time > arrive
                )
                is_last = left == 0 and row == NONE and rest_from >= 0
                if is_first or (is_last and arrive >= rest_from):
                    seen[interval] = size if is_first else rival
                    states[size].place = interval
                    states[size].time = arrive
                    states[size].parent = state
                    push(queue, max(arrive + left, rest_from) << 32 | left, size)
                    size += 1
                arrive = rest_from if is_last and arrive < rest_from else barred
    unlink(constraints)
    return (NONE if size == len(states) else found), expanded


@kernel
def least_conflicted(
    search: LowLevel, constraints: Constraints, depths: U32, start: int, path: I32
) -> tuple[bool, int]:
    """Fill in a path that arrives just at its end, unless that takes long. Counts its states."""
    graph = search.graph
    states = search.states
    seen = search.seen
    queue = search.queue
    users = search.users
    cost = len(path) - 1
    size = 1
    found = False
    weight = 8 + _BACKTRACK // (cost - signed(depths[start]) + 2)
    most = min(_MOST_STATES, _STATES_PER_NODE * len(depths) + 4 * cost)
    link(constraints)
    states[0].place = start
    states[0].time = 0
    states[0].conflicts = 0
    queue.size[0] = 0
    push(queue, 0, 0)
    while queue.size[0] and size < most and not found:
        _, state = pop(queue)
        node = signed(states[state].place)
        time = states[state].time + 1
        if time > cost:
            found = True
            _trace(states, state, path, len(depths), constraints.rows)
        first_option = 1 if time == cost else 0  # it must not be there already
        for option in range(first_option, graph.option_count[node]):
            near = signed(graph.options[node, option])
            left = signed(depths[near]) - 1
            if time + left > cost or free_from(constraints, node, near, time) != time:
                continue
            slot = _hashed(near, near, time, 4 * _MOST_STATES)
            conflicts = states[state].conflicts + users[_hashed(near, near, time, len(users))]
            if 0 < search.rests[near] <= time:
                conflicts += 1
            if near != node:
                conflicts += users[_hashed(node, near, time, len(users))]
            rival = seen[slot]
            is_known = rival < size and states[rival].place == near and states[rival].time == time
            if not is_known or states[rival].conflicts > conflicts:
                states[size].place = near
                states[size].time = time
                states[size].parent = state
                states[size].conflicts = conflicts
                seen[slot] = size
                push(queue, (conflicts * weight - time << 20) + left, size)
                size += 1
    unlink(constraints)
    return found, size


@kernel
def first_conflicts(paths: I32Table, lengths: I32, agent: int, others: I32, times: I32) -> None:
    """For each of the others, the first time at which it meets the agent, or zero."""
    own = paths[agent]
    last = lengths[agent] - 1
    for index in range(len(others)):
        theirs = paths[others[index]]
        their_last = lengths[others[index]] - 1
        times[index] = 0
        here = own[0]
        there = theirs[0]
        for time in range(1, max(last, their_last) + 1 if others[index] != agent else 0):
            node = own[min(time, last)]
            other = theirs[min(time, their_last)]
            if node == other or (node == there and other == here):
                times[index] = time
                break
            here = node
            there = other
