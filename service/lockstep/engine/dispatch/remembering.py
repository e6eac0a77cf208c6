"""What each robot's next memo says."""

from collections.abc import Mapping, Sequence

import numpy as np

from lockstep.engine.dispatch.batteries import FULL
from lockstep.engine.dispatch.blame import Blame
from lockstep.engine.dispatch.goals import Goal
from lockstep.engine.dispatch.memos import NO_NOTES, Memo, Notes, written
from lockstep.engine.dispatch.permits import Asks, with_permit_notes
from lockstep.engine.dispatch.releases import Releases
from lockstep.engine.dispatch.replies import is_given
from lockstep.engine.dispatch.route_texts import texts_of
from lockstep.engine.dispatch.scene import Scene
from lockstep.engine.search.assignment import mark_of, with_mark
from lockstep.engine.search.traffic.timetable import Timetable
from lockstep.model.dispatches import Vehicle

_SHUNNING = 4  # calls that have found no route to an order, after which a robot tries another


def with_memos(
    scene: Scene,
    robots: Sequence[Vehicle],
    goals: Sequence[Goal],
    asks: Asks,
    blames: Mapping[int, Blame],
    timetable: Timetable,
    releases: Releases,
) -> list[Vehicle]:
    """`robots` have their new releases."""
    call = scene.call
    routes = texts_of(scene.site.graph, timetable, releases["count"].astype(np.int64))
    memos = []
    for number, (robot, goal, memo) in enumerate(zip(robots, goals, scene.memos, strict=True)):
        blame = blames.get(number)
        notes = memo.notes
        if call.orders or notes is not NO_NOTES:
            notes = _with_order_notes(scene, number, robot, goal, blame)
        if robot.battery or goal.parking or notes.spot is not None:
            notes = _with_spot_notes(scene, notes, robot, goal)
        if call.layout.has_permits:
            notes = with_permit_notes(scene, number, notes, asks.awaited.get(number), blame)
        is_served = not goal.has_work or (robot.stops and robot.stops[0].node == robot.end)
        sets_off = robot.released and not call.robots[number].released
        memos.append(
            Memo(
                age=0 if is_served else memo.age,
                since=0 if sets_off else memo.since,
                failures=memo.failures + 1 if blame and not robot.released else 0,
                notes=notes,
                route=routes[number],
            )
        )
    texts = written(call, robots, memos)
    return [robot._replace(memo=text) for robot, text in zip(robots, texts, strict=True)]


def _with_order_notes(
    scene: Scene, number: int, robot: Vehicle, goal: Goal, blame: Blame | None
) -> Notes:
    """Which order it heads for, which it has been kept from, and which it has passed over."""
    orders, memo = scene.call.orders, scene.memos[number]
    notes = memo.notes
    if goal.oldest is not None and (mark := mark_of(orders[goal.oldest].id)) != notes.oldest:
        notes = notes._replace(oldest=mark, passes=0)
    if goal.order is None:
        return notes._replace(order=None) if notes.order else notes
    if is_given(goal, robot):
        return notes._replace(order=None, shunned=(), passes=notes.passes + 1)
    mark = mark_of(orders[goal.order].id)
    if blame and not goal.own and (blame.cause != "waits" or memo.failures >= _SHUNNING):
        return notes._replace(order=mark, shunned=with_mark(notes.shunned, mark))
    return notes._replace(order=mark)


def _with_spot_notes(scene: Scene, notes: Notes, robot: Vehicle, goal: Goal) -> Notes:
    """Where it charges or parks, and whether charging again would get it no further."""
    stop = goal.charge or goal.parking
    is_under_way = bool(goal.own) and goal.own[0].node != robot.end
    is_full = robot.battery is not None and robot.battery.level >= FULL
    return notes._replace(
        spot=scene.call.layout.numbers[stop.node] if stop and stop.node else None,
        is_charged=is_under_way and (is_full or notes.is_charged),
    )
