"""What each order would cost each robot, in steps. The lower, the better the match."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from lockstep.engine.dispatch.batteries import Energies
from lockstep.engine.dispatch.goals import Goal, dwell_of
from lockstep.engine.dispatch.ruler import Ruler
from lockstep.engine.dispatch.scene import Scene
from lockstep.engine.dispatch.teams import Team
from lockstep.engine.runtime.kernels.arrays import F64
from lockstep.engine.search.assignment import LENGTH_SHARE, mark_of
from lockstep.engine.space.site.graph import LATENESS, STEP_SECONDS
from lockstep.model.dispatches import SiteOrder, SiteStop

_LOYALTY = 30  # steps by which another order must be better than the one that it heads for
_CHANGE_OVER = 60  # steps, for one robot to leave a stop and the next to come
_QUEUE_SHARE = 0.6  # of the work that is bound for an order's stops, so that no station idles
_STOPS_AHEAD = 4
_URGING = 50  # steps, times the square of how often the oldest order has been passed over
_SLACK_SHARE = 0.3  # of the time that an order has to spare, so that the most pressing go first
_LONGEST_SLACK = 3_000  # steps; an order that has no due time, or must be late, counts as this

Queues = Mapping[str | None, int]


class Bidder(NamedTuple):
    """When and where a robot will be free."""

    free_from: int
    state: int
    pick: int | None
    """The order that it has been heading for."""


class Bids(NamedTuple):
    """Of one robot."""

    costs: dict[int, float]
    """By order."""
    oldest: int | None
    lacks_charge: bool
    """For some order."""


class _Times(NamedTuple):
    begins: F64
    """Per order and robot: the step in which it would reach the first stop."""
    lengths: F64
    """Per order, as a column: from there until it is finished."""


def queues_of(scene: Scene, goals: Sequence[Goal], picks: Mapping[int, int]) -> Queues:
    """For each node, the steps of the work that is bound for it."""
    work = [goal.own for goal in goals]
    work += [scene.call.orders[index].stops for index in picks.values()]
    queues: defaultdict[str | None, int] = defaultdict(int)
    for stops in work:
        for stop in stops[:_STOPS_AHEAD]:
            queues[stop.node] += _turn_at(stop)
    return queues


def _turn_at(stop: SiteStop) -> int:
    return 0 if stop.node is None else dwell_of(stop) + _CHANGE_OVER


def bids_of(
    scene: Scene,
    ruler: Ruler,
    team: Team,
    choice: Sequence[int],
    bidders: Mapping[int, Bidder],
    queues: Queues,
    energies: Energies,
) -> dict[int, Bids]:
    """By robot of the team, which can do all the orders of `choice`."""
    call = scene.call
    orders = [call.orders[index] for index in choice]
    times = _times_of(scene, ruler, team, orders, [bidders[each] for each in team.robots])
    ends = times.begins + times.lengths
    queued = [[sum(queues.get(stop.node, 0) for stop in order.stops)] for order in orders]
    costs = times.begins + LENGTH_SHARE * times.lengths + _QUEUE_SHARE * np.array(queued)
    costs += _SLACK_SHARE * _slacks_of(orders, call.now, ends)
    are_named = any(order.robots is not None for order in orders)
    ways_home: dict[frozenset[int], F64] = {}
    bids = {}
    for column, number in enumerate(team.robots):
        is_open = np.ones(len(choice), np.bool_)
        if are_named:
            is_open[:] = [order.is_for(call.robots[number]) for order in orders]
        count = is_open.sum()
        if energy := energies.get(number):
            if energy.chargers not in ways_home:
                ways_home[energy.chargers] = _homeward(scene, ruler, team, orders, energy.chargers)
            is_allowed = ends[:, column] + ways_home[energy.chargers] <= energy.allowance
            is_open &= is_allowed | np.array([index == bidders[number].pick for index in choice])
        indexes = np.array(choice)[is_open].tolist()
        own = dict(zip(indexes, costs[is_open, column].tolist(), strict=True))
        bids[number] = _with_history(scene, number, own, bidders[number].pick, len(own) < count)
    return bids


def _times_of(
    scene: Scene, ruler: Ruler, team: Team, orders: Sequence[SiteOrder], bidders: Sequence[Bidder]
) -> _Times:
    atlas = scene.atlas
    states = np.array([bidder.state for bidder in bidders])
    drives = {}
    begins = np.empty((len(orders), len(bidders)))
    lengths = np.empty((len(orders), 1))
    for row, order in enumerate(orders):
        ways = atlas.ways_of(team.profile, order)
        first = ways[0].before(ways[1]) if len(ways) > 1 else ways[0]
        if first not in drives:
            drives[first] = ruler.steps_from(states, team.profile, first)
        begins[row] = drives[first]
        driving = sum(ruler.steps_between(team.profile, *leg) for leg in pairwise(ways))
        lengths[row] = driving + sum(map(dwell_of, order.stops))
    return _Times(begins + [bidder.free_from for bidder in bidders], lengths)


def _homeward(
    scene: Scene, ruler: Ruler, team: Team, orders: Sequence[SiteOrder], chargers: frozenset[int]
) -> F64:
    """From each order's last stop to a charger."""
    atlas = scene.atlas
    home = atlas.way_to_any(team.profile, chargers)
    steps = np.empty(len(orders))
    for row, order in enumerate(orders):
        last = atlas.way(team.profile, order.stops[-1])
        steps[row] = ruler.steps_between(team.profile, last, home)
    return steps


def _slacks_of(orders: Sequence[SiteOrder], now: float | None, ends: F64) -> F64:
    """One late order is better than many, so one that cannot be on time waits (Moore 1968)."""
    dues = (np.array([[order.due] for order in orders], np.float64) - (now or 0)) / STEP_SECONDS
    can_be_on_time = ends / LATENESS <= dues
    return np.where(can_be_on_time, (dues - ends).clip(0, _LONGEST_SLACK), _LONGEST_SLACK)


def _with_history(
    scene: Scene, number: int, costs: dict[int, float], pick: int | None, lacks_charge: bool
) -> Bids:
    """A robot does not change its mind for little, and does not pass an order over for ever."""
    orders = scene.call.orders
    if pick is not None and pick in costs:
        own_turns = sum(map(_turn_at, orders[pick].stops[:_STOPS_AHEAD]))
        costs[pick] -= _LOYALTY + _QUEUE_SHARE * own_turns
    oldest = min(costs, key=lambda index: (-orders[index].priority, index), default=None)
    notes = scene.memos[number].notes
    if oldest is not None and notes.oldest == mark_of(orders[oldest].id):
        costs[oldest] -= _URGING * notes.passes**2
    return Bids(costs, oldest, lacks_charge)
