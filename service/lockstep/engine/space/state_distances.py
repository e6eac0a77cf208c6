"""The least steps between the states of one kind of robot, by Dijkstra's method.

Most edges take one step, so they go through a plain queue as in breadth-first search. Only longer
edges and later seeds go through a heap.
"""

from collections.abc import Iterator
from typing import Annotated, NamedTuple

import numpy as np

from lockstep.engine.runtime.budget import SLICE, Budget, Work
from lockstep.engine.runtime.heap import Heap, doubled, new_heap, pop, push
from lockstep.engine.runtime.kernels import inline, kernel
from lockstep.engine.runtime.kernels.arrays import I32, I64, U8, U32, signed, unsigned
from lockstep.engine.runtime.kernels.records import Row, Rows, one_row, record, rows_of
from lockstep.engine.space.motions import (
    BARRED,
    MOST_EDGES,
    NO_SURCHARGES,
    Motions,
    Surcharges,
    edges_from,
    edges_into,
    place_of,
    surcharge,
)

FAR = 1 << 29
"""The distance of a state that is cut off."""
NOWHERE = -1

_MARGIN = 24  # steps; a search seldom strays farther behind where it began
_PROGRESS = record(
    head=np.int64,
    tail=np.int64,
    limit=np.int64,  # the distance at which it may end
    ellipse=np.int64,  # the longest way to the wanted cell that it follows
)


class Focus(NamedTuple):
    """Lets a flood end a little past one place. What it leaves out gets a lower bound."""

    wanted: int = NOWHERE
    cols: int = 0
    """Given for a grid, a flood from one cell first keeps near the straight way there."""


_EVERYWHERE = Focus()


class _Flood(NamedTuple):
    table: I32
    queue: U32
    """Its own, since other floods run while it pauses."""
    later: Heap
    backwards: bool
    surcharges: Surcharges
    is_plain: bool
    """Whether it goes backwards, and every edge counts one step."""
    focus: Focus
    progress: Annotated[Rows, rows_of(_PROGRESS)]


@inline
def _relax(flood: _Flood, other: int, is_open: bool, depth: int, tail: int) -> int:
    """For an edge of one step. Whether a state is fresh is a coin toss, so this has no branch,
    which makes it twice as quick."""
    known = flood.table[other]
    is_fresh = is_open & (known == FAR)
    flood.table[other] = known - (FAR - depth - 1) * is_fresh
    flood.queue[unsigned(tail)] = other
    return tail + is_fresh


@inline
def _expand_plainly(motions: Motions, flood: _Flood, state: int, depth: int, tail: int) -> int:
    """The usual case, a third quicker for the tests that it lacks."""
    first, end = edges_into(motions, state)
    for number in range(unsigned(first), unsigned(end)):
        edge = motions.edges[number]
        other = unsigned(state + edge.change)
        if other < len(motions.masks):
            tail = _relax(flood, other, motions.masks[other] & edge.bit != 0, depth, tail)
    return tail


@inline
def _expand(motions: Motions, flood: _Flood, state: int, depth: int, tail: int) -> int:
    backwards = flood.backwards
    masks = motions.masks
    first, end = edges_into(motions, state) if backwards else edges_from(motions, state)
    for number in range(unsigned(first), unsigned(end)):
        edge = motions.edges[number]
        other = unsigned(state + edge.change)
        if other >= len(masks):
            continue
        is_open = masks[other if backwards else unsigned(state)] & edge.bit != 0
        extra = surcharge(flood.surcharges, place_of(motions, state), edge)
        if extra == BARRED:
            continue
        steps = edge.duration + extra
        if steps == 1:
            tail = _relax(flood, other, is_open, depth, tail)
        elif is_open and flood.table[other] == FAR and depth + steps < FAR:
            push(flood.later, depth + steps, signed(other))
    return tail


@kernel
def _spread(motions: Motions, flood: _Flood, room: int) -> int:
    """Flood a slice. Returns the distance that it has come to, or FAR once nothing is left."""
    progress = flood.progress[0]
    later = flood.later
    focus = flood.focus
    head = progress.head
    tail = progress.tail
    limit = progress.limit
    ellipse = progress.ellipse
    depth = 0
    wanted_row, wanted_col = divmod(focus.wanted, max(focus.cols, 1))
    for _ in range(SLICE):
        state = 0
        depth = FAR
        if head < tail:
            state = signed(flood.queue[unsigned(head)])
            depth = signed(flood.table[unsigned(state)])
        if later.size[0] + room >= len(later.keys):
            depth = 0
            break
        if later.size[0] and later.keys[0] <= depth:
            depth, item = pop(later)
            state = signed(item)
            if flood.table[state] <= depth:
                continue
            flood.table[state] = depth
        elif head < tail:
            head += 1
        if depth >= limit:
            break
        place = place_of(motions, state)
        if place == focus.wanted:
            limit = min(limit, depth + _MARGIN)
        if ellipse < FAR:
            row, col = divmod(unsigned(place), unsigned(focus.cols))
            if depth + abs(row - wanted_row) + abs(col - wanted_col) > ellipse:
                continue
        if flood.is_plain:
            tail = _expand_plainly(motions, flood, state, depth, tail)
        else:
            tail = _expand(motions, flood, state, depth, tail)
    progress.head = head
    progress.tail = tail
    progress.limit = limit
    return depth


def fill_distances(
    motions: Motions,
    table: I32,
    seeds: I64,
    budget: Budget,
    *,
    values: I64 | None = None,
    focus: Focus = _EVERYWHERE,
    backwards: bool = True,
    surcharges: Surcharges = NO_SURCHARGES,
) -> Work[None]:
    """Fill in each state's least steps to a seed plus its value; or from one, if not `backwards`.

    Surcharges count only backwards.
    """
    values = np.zeros_like(seeds) if values is None else values
    seeds = seeds[values < FAR]
    values = values[values < FAR]
    least = int(values.min(initial=FAR))
    places = seeds >> motions.shift
    ellipse = FAR
    if focus.cols and least < FAR // 2 and (places == places[0]).all():
        straight = np.subtract(divmod(places[0], focus.cols), divmod(focus.wanted, focus.cols))
        ellipse = least + int(abs(straight).sum()) + _MARGIN

    firsts = seeds[values == least]
    rest = np.flatnonzero(values > least)
    table.fill(FAR)
    table[firsts] = least
    queue = budget.recycled((len(table) + 1,), np.uint32)
    queue[: len(firsts)] = firsts
    room = min(len(motions.edges), MOST_EDGES)  # in the heap, for the edges of one state
    later = new_heap(len(rest) + 2 * room, budget)
    rest = rest[np.argsort(values[rest], kind="stable")]  # what is sorted is a heap
    later.keys[: len(rest)] = values[rest]
    later.items[: len(rest)] = seeds[rest]
    later.size[0] = len(rest)
    progress = one_row(_PROGRESS, tail=len(firsts), limit=FAR, ellipse=ellipse)
    flood = _Flood(
        table=table,
        queue=queue,
        later=later,
        backwards=backwards,
        surcharges=surcharges,
        is_plain=backwards and not len(surcharges.kinds) and motions.longest == 1,
        focus=focus,
        progress=progress,
    )

    depth = 0
    state = progress[0]
    while depth < state["limit"]:
        if flood.later.size[0] + room >= len(flood.later.keys):
            flood = flood._replace(later=(yield from doubled(flood.later, budget)))
        head = int(state["head"])
        depth = _spread(motions, flood, room)
        yield 2_000 + len(table) // 32 + int(state["head"]) - head

    if ellipse == FAR:
        np.minimum(table, depth, out=table)
    elif state["limit"] < FAR:
        _bound_outside(table, motions.shift, focus, places[0], least, min(ellipse, depth))
    else:  # the way is longer than it looks
        wide = Focus(focus.wanted)
        yield from fill_distances(
            motions, table, seeds, budget, values=values, focus=wide, surcharges=surcharges
        )


@kernel
def _bound_outside(
    table: I32, shift: int, focus: Focus, seed: int, value: int, ellipse: int
) -> None:
    """Only states on a way to the wanted cell of up to `ellipse` are exact. Bound the others."""
    wanted_row, wanted_col = divmod(focus.wanted, focus.cols)
    seed_row, seed_col = divmod(seed, focus.cols)
    width = focus.cols << shift
    for row in range(len(table) // width):
        line = table[row * width : (row + 1) * width]
        most_in_row = ellipse - abs(row - wanted_row)
        least_in_row = value + abs(row - seed_row)
        for state in range(len(line)):
            col = state >> shift
            most = most_in_row - abs(col - wanted_col)
            least = least_in_row + abs(col - seed_col)
            bound = np.int32(max(most, least, 1))
            line[state] = line[state] if line[state] <= np.int32(most) else bound


def descent(motions: Motions, table: I32, barred: U8, place: int) -> Iterator[tuple[int, Row]]:
    """The states and edges of a shortest way from a place, if any. No surcharge may count."""
    state = place << motions.shift
    while 0 < table[state] < FAR:
        pattern = state & motions.pattern_mask
        edges = motions.edges[motions.firsts[pattern] + 1 : motions.firsts[pattern + 1]]
        edges = edges[edges["bit"] & motions.masks[state] != 0]
        targets = state + edges["change"]
        is_next = (table[targets] + edges["duration"] == table[state]) & (
            barred[targets >> motions.shift] == 0
        )
        edge = edges[is_next][0]
        yield state, edge
        state += int(edge["change"])
