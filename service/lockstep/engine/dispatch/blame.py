"""Why robots have no route: who or what stands in the way."""

from collections.abc import Mapping, Sequence
from typing import Literal, NamedTuple

import numpy as np

from lockstep.engine.dispatch.itineraries import Itineraries
from lockstep.engine.dispatch.memos import Memo
from lockstep.engine.dispatch.releases import Releases
from lockstep.engine.dispatch.routing import Routing
from lockstep.engine.dispatch.scene import Scene
from lockstep.engine.runtime.budget import Budget, Work
from lockstep.engine.runtime.kernels import inline, kernel
from lockstep.engine.runtime.kernels.arrays import I64, signed
from lockstep.engine.runtime.kernels.records import Row
from lockstep.engine.search.prioritized.reservation_table import (
    FOREVER,
    NOBODY,
    ReservationTable,
    visits_of,
)
from lockstep.engine.search.traffic.fleet import Fleet
from lockstep.engine.search.traffic.timetable import is_in_the_way
from lockstep.engine.space.site.distances import Way, motions_along
from lockstep.engine.space.site.graph import count_entered, entered
from lockstep.engine.space.site.regions import Regions
from lockstep.engine.space.site.roads import Nodes
from lockstep.model.dispatches import Ask

_GIVING_UP = 20  # calls in a row, after which a robot is called blocked with no proof
_GIVING_UP_IN_TRAFFIC = 600  # the same, while those in its way are still moving
_MOST_NAMED = 100


class Blame(NamedTuple):
    cause: Literal["waits", "blocked", "no way", "permit", "doorway"]
    by: Sequence[str] = ()
    """The ids of robots or obstacles."""
    ask: Ask | None = None
    """For the permit that has not come."""


def _behind(names: Sequence[str], is_for_good: bool) -> Blame:
    return Blame("blocked" if is_for_good else "waits", names[:_MOST_NAMED])


def blames_of(
    scene: Scene, plans: Itineraries, routing: Routing, budget: Budget
) -> dict[int, Blame]:
    """For each robot that is known to have no route."""
    robots, memos = scene.call.robots, scene.memos
    failed = [each for each in routing.failed if not routing.timetable.routes["stage"][each]]
    failed.sort(key=lambda each: -memos[each].failures)
    blames = {each: _behind((), memos[each].failures >= _GIVING_UP_IN_TRAFFIC) for each in failed}

    def look() -> Work[None]:
        for number in sorted(routing.cut_off):
            blames[number] = yield from _why_cut_off(scene, plans, number)
        for number in failed:
            others = yield from _resting_on_the_way(scene, plans, routing, number)
            has_given_up = _has_given_up(plans, routing, memos[number], others)
            names = [robots[each].id for each in others]
            blames[number] = _behind(names, has_given_up or number in routing.hopeless)

    budget.try_to_run(look())
    for number in scene.standstills.giving_way:
        names = [robots[each].id for each in sorted(scene.standstills.too_near[number])]
        blames[number] = _behind(names, memos[number].failures >= _GIVING_UP)
    return blames


def with_long_doorways(blames: Mapping[int, Blame], releases: Releases) -> dict[int, Blame]:
    (numbers,) = releases["is_too_long"].nonzero()
    return {**blames, **dict.fromkeys(numbers.tolist(), Blame("doorway"))}


def _has_given_up(plans: Itineraries, routing: Routing, memo: Memo, others: list[int]) -> bool:
    among = others or slice(None)
    is_moving = (
        routing.timetable.routes["count"][among].any() or plans.fleet.robots["ready"][among].any()
    )
    return memo.failures >= (_GIVING_UP_IN_TRAFFIC if is_moving else _GIVING_UP)


def _why_cut_off(scene: Scene, plans: Itineraries, number: int) -> Work[Blame]:
    """By the layout and what is closed, by what stands on the floor, or for want of a permit."""
    call, standstills = scene.call, scene.standstills
    roads = standstills.open_roads
    robot = call.robots[number]
    stop = plans.stops[number][plans.reached[number]]
    rules = plans.ways_of(number)[0].rules
    avoided = Nodes(rules.barred.nodes, frozenset([*robot.avoid, *(stop.avoid or ())]))
    rules = rules._replace(radius=roads.rounded(robot.radius), barred=avoided)
    way = Way(rules, scene.atlas.targets_of(stop))
    start = scene.start_of(number)
    if not (yield from Regions(roads).count_served(start, [way])):
        return Blame("no way")
    motions = yield from motions_along(roads, way, scene.atlas.pace_of(number), start)
    shut = motions[standstills.roads.widest[motions] < robot.radius]
    if standstills.clutter and len(shut):
        owners = list(dict.fromkeys(standstills.clutter.owners[shut].tolist()))
        names = [*(each.id for each in call.robots), *(each.id for each in call.obstacles)]
        is_brief = not standstills.giving_way.isdisjoint(owners)
        is_for_good = not is_brief or scene.memos[number].failures >= _GIVING_UP
        return _behind([names[each] for each in owners], is_for_good)
    denied = [call.layout.zones[zone] for zone in scene.memos[number].notes.denied]
    for node in scene.site.lanes.names[scene.site.graph.motions["node"][motions]]:
        for zone in denied:
            if node in call.layout.members[zone.id]:
                return Blame("permit", ask=Ask(zone.id, node))
    return Blame("blocked")


@inline
def _resting_on(fleet: Fleet, table: ReservationTable, number: int, near: Row) -> int:
    first, end = visits_of(table, near.place)
    if end > first and table.rows[end - 1].end == FOREVER:
        visit = table.rows[end - 1]
        return signed(visit.owner) if is_in_the_way(fleet, number, visit, near.gap) else NOBODY
    return NOBODY


@kernel
def _list_resting(
    fleet: Fleet, table: ReservationTable, number: int, motions: I64, found: I64
) -> int:
    """The robots whose routes end in the way of some motions, with repeats. Returns how many."""
    graph = fleet.graph
    count = 0
    for each in motions:
        motion = graph.motions[each]
        for index in range(count_entered(graph, motion)):
            place = entered(graph, motion, index)
            if place < 0:
                continue
            for near in graph.near[graph.places[place].first_near : graph.places[place].end_near]:
                other = _resting_on(fleet, table, number, near)
                is_new = other != NOBODY and not (count and found[count - 1] == other)
                if is_new and count < len(found):
                    found[count] = other
                    count += 1
    return count


def _resting_on_the_way(
    scene: Scene, plans: Itineraries, routing: Routing, number: int
) -> Work[list[int]]:
    atlas = scene.atlas
    way = plans.ways_of(number)[0]
    motions = yield from motions_along(
        atlas.roads, way, atlas.pace_of(number), scene.start_of(number)
    )
    found = np.empty(_MOST_NAMED, np.int64)
    count = _list_resting(plans.fleet, routing.timetable.table, number, motions, found)
    return list(dict.fromkeys(found[:count].tolist()))
