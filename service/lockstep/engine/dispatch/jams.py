"""For robots that negotiation has found no route: a way out."""

import numpy as np

from lockstep.engine.dispatch.itineraries import Itineraries
from lockstep.engine.dispatch.routing import SMALL_FLEET, Routing, movers_of
from lockstep.engine.dispatch.scene import Scene
from lockstep.engine.runtime.budget import Budget, Work
from lockstep.engine.runtime.scheduler import at_most
from lockstep.engine.search.traffic.timetable import Moves, Timetable, timetable_of
from lockstep.engine.search.traffic.way_out import (
    TRAPS_ANY,
    TRAPS_NONE,
    TRAPS_THE_IDLE,
    WayOut,
    way_out,
)

_FIRST_GROUP = 128  # robots that may be moved for one leader; it doubles as the leader fails
_FIRST_TICKS = 200_000  # for one leader; these double too
_RESORTING = 12  # calls that have found no way out; from then on, every other tries traps too
_WHOLE_TICKS = 2_000_000  # for all stops of a small fleet


def unjammed(
    scene: Scene, plans: Itineraries, before: Timetable, routing: Routing, budget: Budget
) -> Routing:
    """`before` is the timetable that the call began with."""
    if _must_plan_together(plans, routing):
        together = at_most(_WHOLE_TICKS, _together(scene, plans, before, budget))
        if whole := budget.try_to_run(together):
            return routing._replace(timetable=whole, failed=frozenset())
    for leader in np.random.default_rng(scene.seed).permutation(sorted(routing.failed)).tolist():
        if budget.is_spent:
            break
        failures = scene.memos[leader].failures
        freeing = _freed(plans, routing, leader, failures, scene.seed, budget)
        if freed := budget.try_to_run(at_most(_FIRST_TICKS << min(failures, 20), freeing)):
            routing = freed
    return routing


def _must_plan_together(plans: Itineraries, routing: Routing) -> bool:
    """Where a move cannot be undone, serving one stop can put another out of reach."""
    robots = plans.fleet.robots
    movers = movers_of(plans)
    if len(movers) > SMALL_FLEET or plans.tables.roads.site.layout.is_reversible:
        return False
    (unfinished,) = (routing.timetable.routes["stage"] < robots["leg_count"]).nonzero()
    return not set(unfinished.tolist()).intersection(movers.tolist()) <= routing.cut_off


def _together(
    scene: Scene, plans: Itineraries, timetable: Timetable, budget: Budget
) -> Work[Timetable | None]:
    """With every stop that each robot could serve alone."""
    goals = {}
    for number in movers_of(plans).tolist():
        start = scene.start_of(number)
        goals[number] = yield from scene.atlas.regions.count_served(start, plans.ways_of(number))
        yield from plans.tables.supply(plans.fleet, number, goals[number])
    stages = timetable.routes["stage"]
    if all(stages[number] >= goal for number, goal in goals.items()):
        return None
    goals = dict(sorted(goals.items(), key=lambda item: stages[item[0]] >= item[1]))
    found = yield from _search(plans, timetable, goals, TRAPS_NONE, scene.seed, budget)
    return None if found.moves is None else _with_moves(plans, timetable, found.moves, budget)


def _freed(
    plans: Itineraries, routing: Routing, leader: int, failures: int, seed: int, budget: Budget
) -> Work[Routing]:
    timetable = routing.timetable
    if not timetable.routes["stage"][leader]:
        group = _nearest(plans, timetable, leader)
        goals = dict.fromkeys(group[: _FIRST_GROUP << min(failures // 4, 8)], 0) | {leader: 1}
        yield from plans.tables.supply(plans.fleet, leader, 1, is_exact=True)
        trapping = TRAPS_THE_IDLE if failures >= _RESORTING and failures % 2 else TRAPS_NONE
        found = yield from _search(plans, timetable, goals, trapping, seed, budget)
        if found.moves is None:
            is_at_rest = not (
                timetable.routes["count"].any() or plans.fleet.robots["ready"][group].any()
            )
            is_hopeless = found.is_hopeless and is_at_rest and len(goals) == len(group)
            return (
                routing._replace(hopeless=routing.hopeless | {leader}) if is_hopeless else routing
            )
        timetable = _with_moves(plans, timetable, found.moves, budget)
    if not timetable.routes["stage"][leader]:
        return routing
    return routing._replace(timetable=timetable, failed=routing.failed - {leader})


def _nearest(plans: Itineraries, timetable: Timetable, leader: int) -> list[int]:
    """All that can move, by how near the leader their routes end. It comes first."""
    points = plans.tables.roads.site.lanes.points[
        plans.fleet.graph.states["node"][timetable.routes["state"]]
    ]
    movers = movers_of(plans)
    distances = np.where(movers == leader, -1, abs(points[movers] - points[leader]))
    return movers[np.argsort(distances, kind="stable")].tolist()


def _search(
    plans: Itineraries,
    timetable: Timetable,
    goals: dict[int, int],
    least_trapping: int,
    seed: int,
    budget: Budget,
) -> Work[WayOut]:
    """Only if nothing else will do is a robot left in a trap."""
    for trapping in range(least_trapping, TRAPS_ANY + 1):
        found = yield from way_out(plans.fleet, timetable.routes, goals, trapping, seed, budget)
        if not found.is_hopeless or plans.tables.roads.site.layout.is_reversible:
            break
    return found


def _with_moves(
    plans: Itineraries, timetable: Timetable, later: Moves, budget: Budget
) -> Timetable:
    moves = np.concatenate([timetable.moves_in_use(), later])
    moves = moves[np.argsort(moves["robot"], kind="stable")]
    return timetable_of(plans.fleet, plans.holds, moves, budget)
