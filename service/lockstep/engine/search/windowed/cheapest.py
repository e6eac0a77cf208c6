"""One robot's route through the window that loses the fewest steps, and pays for whom it meets.

It is Dijkstra's method over (step, stage, state). Unlike the searches for a whole route, it ends
with the window, wherever the robot then is.
"""

from typing import Annotated, NamedTuple

import numpy as np

from lockstep.engine.runtime.budget import Budget
from lockstep.engine.runtime.heap import Heap, new_heap, pop, push
from lockstep.engine.runtime.kernels import inline, kernel
from lockstep.engine.runtime.kernels.arrays import I32, U64, signed, unsigned
from lockstep.engine.runtime.kernels.records import Row, Rows, record, rows_of
from lockstep.engine.runtime.rng import new_rng, random_below
from lockstep.engine.search.occupancy import CLOSED, NOBODY, rivals
from lockstep.engine.search.windowed.window import (
    STEPS,
    Mover,
    Progress,
    Window,
    is_dwelling,
    may_move,
    mover_in,
    own_of,
    progress_of,
    take_edge,
)
from lockstep.engine.space.motions import (
    NO_EDGE,
    claims_of,
    edge_for,
    edges_from,
    is_open,
    place_of,
)
from lockstep.model.moves import WAIT

STEP = 16
"""What a lost step costs at the end of the window. An earlier one costs more, since it is surer."""
_MOST_NODES = 2048  # a search that needs more is hemmed in
_BUCKETS = 8192
_HIGHEST_TOLL = 64 * STEP  # more than a whole window's loss
_BARRED = 1 << 40
_NODE = record(
    state=np.int32,
    stage=np.int32,
    dwelt=np.int32,
    left=np.int32,
    time=np.int16,
    move=np.int16,
    parent=np.int32,
    payee=np.int32,  # the robot that it has paid last
    cost=np.int32,
)


class Search(NamedTuple):
    nodes: Annotated[Rows, rows_of(_NODE)]
    buckets: I32
    """A hash table of nodes that forgets on a clash. A stale entry fails its check."""
    queue: Heap
    rng: U64


class Offer(NamedTuple):
    """What a robot may spend on a new route."""

    weight: int
    """Its own, against which those of the others set their tolls."""
    price: int
    """The toll for pushing aside a robot of that weight."""
    most: int
    opening: int
    closing: int
    """The first and the last step in which a move may push."""
    cuts_dwells: bool
    """Whether it may leave a stop that it has yet to serve."""


def new_search(seed: int, budget: Budget) -> Search:
    return Search(
        nodes=np.zeros(_MOST_NODES, _NODE),
        buckets=np.zeros(_BUCKETS, np.int32),
        queue=new_heap(_MOST_NODES, budget),
        rng=new_rng(seed),
    )


@inline
def _cost(loss: int, move: int, step: int, left: int) -> int:
    """A move that gains nothing costs a little more than a wait, so that idle robots keep still."""
    is_wasted = move != WAIT and (loss > 0 or left == 0)
    return loss * (STEP + STEPS - step) + (1 if is_wasted else 0)


@kernel
def price_route(window: Window, robot: int, cuts_dwells: bool) -> None:
    """Fill in the robot's cost. Where a move of its route is not legal, it waits from there on."""
    mover = mover_in(window, robot)
    progress = progress_of(mover)
    own_of(mover).cost = 0
    for step in range(STEPS):
        number = edge_for(mover.motions, progress.state, mover.moves[step])
        is_legal = number != NO_EDGE
        if is_legal and mover.moves[step] != WAIT and step >= own_of(mover).committed:
            is_legal = cuts_dwells or not is_dwelling(mover, progress)
            is_legal &= may_move(window, mover, progress, mover.motions.edges[number], step)
        if not is_legal:
            mover.moves[step:] = WAIT
            number, _ = edges_from(mover.motions, progress.state)
        left = progress.left
        progress, loss = take_edge(window, mover, progress, mover.motions.edges[number])
        if step >= own_of(mover).committed:
            own_of(mover).cost += _cost(loss, mover.moves[step], step + 1, left)


@inline
def _toll(window: Window, mover: Mover, offer: Offer, node: Row, edge: Row) -> tuple[int, int]:
    """What an edge pays to the robots that it meets, or _BARRED; and to whom it paid last."""
    step = node.time + 1
    may_push = offer.opening <= step and (step <= offer.closing or edge.move == WAIT)
    origin = place_of(mover.motions, node.state)
    payee = signed(node.payee)
    toll = 0
    for claim in claims_of(mover.motions, edge):
        for other in rivals(window.occupancy, origin + claim.offset, node.time, claim.uses):
            if other == NOBODY:
                continue
            if other == CLOSED or not may_push:
                return _BARRED, payee
            rival = window.robots[unsigned(other)]
            if max(rival.spared_until, rival.committed) >= step:
                return _BARRED, payee
            if other != payee:
                share = offer.price * rival.weight // offer.weight
                toll += 1 + min(max(share, offer.price // 4), _HIGHEST_TOLL)
                payee = other
    return toll, payee


@inline
def _put(node: Row, progress: Progress, time: int, cost: int) -> None:
    node.state = progress.state
    node.stage = progress.stage
    node.dwelt = progress.dwelt
    node.left = progress.left
    node.time = time
    node.cost = cost


@inline
def _expand(
    window: Window, search: Search, mover: Mover, offer: Offer, parent: int, size: int
) -> int:
    """Returns how many nodes there are then."""
    node = search.nodes[unsigned(parent)]
    step = node.time + 1
    before = Progress(signed(node.state), signed(node.stage), signed(node.dwelt), signed(node.left))
    must_stay = not offer.cuts_dwells and is_dwelling(mover, before)
    first, end = edges_from(mover.motions, node.state)
    for edge in mover.motions.edges[first:end]:
        if not is_open(mover.motions, node.state, edge):
            continue
        is_committed = step <= own_of(mover).committed
        if is_committed and mover.moves[unsigned(node.time)] != edge.move:
            continue
        is_choice = not is_committed and edge.move != WAIT
        if is_choice and must_stay:
            continue
        after, loss = take_edge(window, mover, before, edge)
        cost = node.cost + (0 if is_committed else _cost(loss, edge.move, step, node.left))
        if cost > offer.most:
            continue
        if is_choice and not may_move(window, mover, before, edge, node.time):
            continue
        toll, payee = _toll(window, mover, offer, node, edge)
        cost += toll
        if cost > offer.most:
            continue
        bucket = unsigned((after.state * 71 + after.stage * 997) * (STEPS + 1) + step) % _BUCKETS
        number = signed(search.buckets[bucket])
        child = search.nodes[unsigned(number)]
        is_alike = child.state == after.state and child.stage == after.stage and child.time == step
        if number >= size or not is_alike:
            number = search.buckets[bucket] = size
            child = search.nodes[unsigned(number)]
            size += 1
        elif child.cost <= cost:
            continue
        _put(child, after, step, cost)
        child.parent = parent
        child.move = edge.move
        child.payee = payee
        push(search.queue, cost << 8 | STEPS - step << 3 | random_below(search.rng, 8), number)
    return size


@kernel
def reroute(window: Window, search: Search, robot: int, offer: Offer) -> tuple[bool, int]:
    """Give a robot that holds nothing its cheapest route, if the offer covers that and its tolls.

    Returns whether it did, and the nodes that it made.
    """
    mover = mover_in(window, robot)
    nodes = search.nodes
    _put(nodes[0], progress_of(mover), 0, 0)
    nodes[0].payee = NOBODY
    size = 1
    search.queue.size[0] = 0
    push(search.queue, 0, 0)
    while search.queue.size[0] and max(size, search.queue.size[0]) + 8 < _MOST_NODES:
        key, number = pop(search.queue)
        node = nodes[unsigned(number)]
        if key >> 8 != node.cost:
            continue  # it was reached more cheaply since
        if node.time == STEPS:
            while node.time:
                mover.moves[node.time - 1] = node.move
                node = nodes[node.parent]
            return True, size
        size = _expand(window, search, mover, offer, signed(number), size)
    return False, size
