"""Guidance for a crowded floor, from the traffic that its map would carry.

Trips between all cells are routed again and again, each time for costs that grow with the oncoming
flow and with the load of a cell (after Chen et al. 2024). Ways that begin a little busier in one
direction end up nearly one-way, and together they form loops.
"""

from typing import NamedTuple

import numpy as np

from lockstep.engine.runtime.budget import Budget, Work
from lockstep.engine.runtime.heap import Heap, new_heap, pop, push
from lockstep.engine.runtime.kernels import inline, kernel
from lockstep.engine.runtime.kernels.arrays import I32, I64, I64Table, U8Table, signed, unsigned
from lockstep.engine.space.grid import OPPOSITE
from lockstep.engine.space.motions import Motions, edges_into, place_of, states_on
from lockstep.model.moves import CLOCKWISE, RIGHT, UP

ROUNDS = 24
_AIMS_PER_ROUND = 24
_UNIT = 64  # a step, in the costs that trips are routed by
_MEMORY = 0.8  # of the flows, from one round to the next
_ONCOMING = 5.0  # steps, for a move that only oncoming traffic makes
_LOAD = 1.5  # steps, for a cell of the mean load
_NEVER = 1 << 60


class Flows(NamedTuple):
    rounds: int
    entering: np.typing.NDArray[np.float64]
    """(places, moves): the trips that enter each place by each move."""


class _Tree(NamedTuple):
    costs: I64
    edges: I32
    """Per state, that into its successor."""
    order: I32
    trips: I64
    queue: Heap


@inline
def _grow(motions: Motions, tolls: I64Table, tree: _Tree, aim: int) -> int:
    """Dijkstra's method, back from an aim. Returns how many states it has put in order."""
    tree.costs[:] = _NEVER
    first, end = states_on(motions, aim)
    for state in range(first, end):
        tree.costs[state] = 0
        push(tree.queue, 0, state)
    count = 0
    while tree.queue.size[0]:
        cost, state = pop(tree.queue)
        if cost > tree.costs[unsigned(state)]:
            continue
        tree.order[count] = state
        count += 1
        first, end = edges_into(motions, state)
        for number in range(first, end):
            edge = motions.edges[unsigned(number)]
            other = unsigned(state + edge.change)
            if other < len(motions.masks) and motions.masks[other] & edge.bit:
                total = cost + _UNIT + tolls[place_of(motions, state), edge.move]
                if total < tree.costs[other]:
                    tree.costs[other] = total
                    tree.edges[other] = number
                    push(tree.queue, total, signed(other))
    return count


@kernel
def _route_trips(motions: Motions, tolls: I64Table, tree: _Tree, aim: int, flows: I64Table) -> None:
    """Add a trip from every state to the aim."""
    count = _grow(motions, tolls, tree, aim)
    tree.trips[:] = 1
    for state in tree.order[:count][::-1]:
        if tree.costs[state]:
            edge = motions.edges[tree.edges[state]]
            onward = state - edge.change
            tree.trips[onward] += tree.trips[state]
            flows[place_of(motions, onward), edge.move] += tree.trips[state]


def no_flows(places: int) -> Flows:
    return Flows(0, np.zeros((places, 8)))


def one_more_round(flows: Flows, motions: Motions, cols: int, budget: Budget) -> Work[Flows]:
    states = len(motions.masks)
    tree = _Tree(
        costs=budget.zeros(states, np.int64),
        edges=budget.zeros(states, np.int32),
        order=budget.zeros(states, np.int32),
        trips=budget.zeros(states, np.int64),
        queue=new_heap(len(motions.edges) * states // (2 << motions.shift) + 8, budget),
    )
    rng = np.random.default_rng(flows.rounds)
    tolls = (_UNIT * extra_steps(flows, cols)).astype(np.int64) + rng.integers(
        4, size=flows.entering.shape
    )
    fresh = np.zeros(tolls.shape, np.int64)
    floor = motions.masks.nonzero()[0] >> motions.shift
    for aim in rng.choice(floor, _AIMS_PER_ROUND).tolist():
        _route_trips(motions, tolls, tree, aim, fresh)
        yield 8 * states
    return Flows(flows.rounds + 1, _MEMORY * flows.entering + fresh)


def extra_steps(flows: Flows, cols: int) -> np.typing.NDArray[np.float64]:
    """Per place and move into it."""
    entering = flows.entering
    loads = entering[:, UP : RIGHT + 1].sum(axis=1)
    mean = loads.sum() / max(1, np.count_nonzero(loads)) or 1
    extras = np.zeros(entering.shape)
    for move, stride in zip(range(UP, CLOCKWISE), (-cols, cols, -1, 1), strict=True):
        oncoming = np.roll(entering[:, OPPOSITE[move]], stride)
        share = oncoming / (oncoming + entering[:, move] + mean / 50)
        extras[:, move] = _ONCOMING * share**2 + _LOAD * loads / mean
    return extras


def extras_of(flows: Flows, cols: int) -> U8Table:
    return np.minimum(extra_steps(flows, cols), 100).astype(np.uint8)
