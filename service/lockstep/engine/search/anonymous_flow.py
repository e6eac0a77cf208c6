"""The fewest steps for robots that are all alike and share one zone (Yu and LaValle).

A plan is then a flow through (step, cell), with room for one robot in each place. The best plan, if
any, is cut short, and each robot that this leaves outside the zone gets an augmenting path. One
that has none proves that the steps are too few.
"""

from typing import NamedTuple

import numpy as np

from lockstep.engine.runtime.budget import SLICE, Budget, OutOfMemory, Work, slices
from lockstep.engine.runtime.heap import Heap, doubled, new_heap, pop, push
from lockstep.engine.runtime.kernels import inline, kernel
from lockstep.engine.runtime.kernels.arrays import I32, U8, signed
from lockstep.engine.search.incumbent import Incumbent
from lockstep.engine.space.fleet import Fleet
from lockstep.engine.space.grid import OPPOSITE, Grid, Plan, Route, can_move, offset
from lockstep.model.moves import WAIT

_NO_MOVE = 5
_MOST_PLACES = 1 << 30  # their numbers must fit 32 bits
_TICKS_PER_PLACE = 12
_HEAD_START = 5_000  # ticks a step, for the others: a flow that starts from a plan has fewer moves
_NARROWING = 8  # of the gap in each try: the matching's bound is seldom far off


class _Flow(NamedTuple):
    grid: Grid
    to_zone: I32
    """Per cell, a lower bound on its distance, which is 0 only in the zone."""
    steps: int
    came: U8
    """Per place, one more than the move by which a robot enters it, or 0."""
    links: U8
    """Per place that the search has reached, the move that it gives up and the one that its parent
    makes instead."""
    queue: Heap


@inline
def _ahead(flow: _Flow, move: int) -> int:
    return 0 if move == _NO_MOVE else len(flow.to_zone) + offset(flow.grid, move)


@inline
def _reach(flow: _Flow, place: int, given_up: int, made: int) -> None:
    """Late places come first: the trouble is at the end, and the rest of the plan can stay."""
    step, cell = divmod(place, len(flow.to_zone))
    if not flow.links[place] and step + flow.to_zone[cell] <= flow.steps:
        flow.links[place] = 1 + given_up * 8 + made
        push(flow.queue, flow.steps - step << 32 | flow.to_zone[cell], place)


@kernel
def _enter(flow: _Flow, cell: int, route: Route) -> bool:
    """Add the route if it is in the zone at the last step. Returns whether it is."""
    place = cell
    for move in route[: flow.steps]:
        place += _ahead(flow, move)
    if flow.to_zone[place % len(flow.to_zone)]:
        return False
    for move in route[: flow.steps]:
        cell += _ahead(flow, move)
        flow.came[cell] = 1 + move
    return True


@kernel
def _augment(flow: _Flow, start: int) -> tuple[bool, int]:
    """Go on with the search from `start`. Returns whether it is routed, and the places expanded."""
    expanded = 0
    _reach(flow, start, _NO_MOVE, _NO_MOVE)
    while (
        0 < flow.queue.size[0] < len(flow.queue.keys) - 8 and expanded < SLICE // _TICKS_PER_PLACE
    ):
        place = signed(pop(flow.queue)[1])
        expanded += 1
        step, cell = divmod(place, len(flow.to_zone))
        if step == flow.steps:
            while place != start:
                given_up, made = divmod(signed(flow.links[place]) - 1, 8)
                place += _ahead(flow, given_up)
                flow.came[place] = 0 if made == _NO_MOVE else 1 + made
                place -= _ahead(flow, made)
            return True, expanded
        for move in range(_NO_MOVE, WAIT - 1, -1):  # with no move, its robot backs out of it
            if move == _NO_MOVE or can_move(flow.grid, cell, move):
                target = place + _ahead(flow, move)
                given_up = signed(flow.came[target]) - 1 if flow.came[target] else _NO_MOVE
                _reach(flow, target - _ahead(flow, given_up), given_up, move)
    return False, expanded


@kernel
def _trace(flow: _Flow, cell: int, route: Route) -> int:
    """The route that ends on a cell, and its start. Two robots that would swap both wait."""
    place = flow.steps * len(flow.to_zone) + cell
    for step in range(flow.steps - 1, -1, -1):
        move = signed(flow.came[place]) - 1
        other = place - offset(flow.grid, move)
        if move != WAIT and flow.came[other] == 1 + OPPOSITE[move]:
            flow.came[other] = 1 + WAIT
            move = WAIT
        route[step] = move
        place -= _ahead(flow, move)
    return place


def settle_by_flow(fleet: Fleet, best: Incumbent) -> Work[None]:
    """Close the gap between the plan and the bound. There must be some plan, if not found yet."""
    head_start = _HEAD_START * len(fleet.robots) * best.bound
    while best.plan is None and head_start > 0:
        yield SLICE
        head_start -= SLICE
    while not best.settled:
        steps = best.bound + ((best.cost or 2 * best.bound) - best.bound) // _NARROWING
        if (plan := (yield from _plan_within(fleet, best.plan, steps))) is None:
            best.prove(steps + 1)
        else:
            best.offer(plan, "flow")
        yield 0


def _plan_within(fleet: Fleet, longer: Plan | None, steps: int) -> Work[Plan | None]:
    task = yield from fleet.task(0)
    budget = fleet.budget
    if (places := (steps + 1) * fleet.places) > _MOST_PLACES:
        raise OutOfMemory
    came, links = (budget.zeros(places, np.uint8) for _ in range(2))
    flow = _Flow(
        grid=Grid(task.motions.masks, fleet.cols),
        to_zone=task.left[0],
        steps=steps,
        came=came,
        links=links,
        queue=new_heap(1024, budget),
    )
    late = []
    numbers = {fleet.start_of(number): number for number in range(len(fleet.robots))}
    for start, number in numbers.items():
        if longer is None or not _enter(flow, start, np.ascontiguousarray(longer[number])):
            late.append(start)
        yield 1_000 + 4 * steps
    while late:  # the searches of one pass keep off each other's places (Pothen and Fan)
        left = []
        for start in late:
            flow, is_routed = yield from _route(flow, start, budget)
            if not is_routed:
                if start == late[0]:  # only the first has had every place to try
                    return None
                left.append(start)
        late = left
        for part in slices(places, 64 * SLICE):
            links[part] = 0
            yield (part.stop - part.start) // 64
    plan = budget.zeros((len(numbers), steps), np.uint8)
    route = np.zeros(steps, np.uint8)
    for cell in came[-fleet.places :].nonzero()[0].tolist():
        start = _trace(flow, cell, route)
        plan[numbers[start]] = route
        yield 1_000 + 4 * steps
    return plan


def _route(flow: _Flow, start: int, budget: Budget) -> Work[tuple[_Flow, bool]]:
    """The places that it has expanded stay marked."""
    while True:
        is_routed, expanded = _augment(flow, start)
        budget.count(expanded)
        yield 1_000 + _TICKS_PER_PLACE * expanded
        if is_routed or not flow.queue.size[0]:
            flow.links[flow.queue.items[: flow.queue.size[0]]] = 0
            flow.queue.size[0] = 0
            return flow, is_routed
        if flow.queue.size[0] > len(flow.queue.keys) // 2:
            flow = flow._replace(queue=(yield from doubled(flow.queue, budget)))
