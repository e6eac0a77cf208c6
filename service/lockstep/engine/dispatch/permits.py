"""Doors and lifts: which permits each robot asks for, and how far it may go without them.

The order of passing already says whose turn it is in a lift, so only that robot asks.
"""

import random
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from lockstep.engine.dispatch.blame import Blame
from lockstep.engine.dispatch.itineraries import Itineraries
from lockstep.engine.dispatch.memos import Notes
from lockstep.engine.dispatch.releases import Gate, Gates, Releases
from lockstep.engine.dispatch.scene import Scene
from lockstep.engine.runtime.kernels.arrays import U8
from lockstep.engine.search.traffic.timetable import HOLD, Timetable, stands_in_the_way
from lockstep.engine.space.site.building import place_of_zone
from lockstep.engine.space.site.graph import LATENESS, steps_in
from lockstep.engine.space.site.roads import Nodes
from lockstep.model.dispatches import Ask, Vehicle
from lockstep.model.layouts import Area, Layout

_PATIENCE = 10  # times the usual wait, after which a robot gives up
_LEAST_WAIT = 1  # seconds, that is taken as usual
_SLOW = 1.5  # times the usual wait, that a robot allows for when it asks
_HEARING = 1.5  # seconds, for the client to hear an ask, and Lockstep its answer
_KEEPING_ITS_TURN = 10  # times the weight, for a robot whose lift is overdue
_SHUNNING = 3_000  # steps, after which a zone that a robot has gone round is tried again


class Asks(NamedTuple):
    by_robot: dict[int, list[Ask]]
    awaited: dict[int, int]
    """For each robot that asks for zones which it has not entered, the next."""


def _usual_steps(zone: Area) -> int:
    return steps_in(max(zone.permit_seconds or 0, _LEAST_WAIT))


def _has_permit(robot: Vehicle, zone: Area) -> bool:
    return zone.id in (robot.permits or ())


def asks_inside(layout: Layout, robot: Vehicle) -> list[Ask]:
    """For the zones that a robot holds."""
    entries: dict[str, str] = {}
    for node in (robot.at, *robot.released):
        for zone in layout.guards.get(node, ()):
            if zone.permit_seconds is not None:
                entries.setdefault(zone.id, node)
    return [Ask(zone, node) for zone, node in entries.items()]


def _holders(layout: Layout, robots: Sequence[Vehicle]) -> dict[str, list[int]]:
    holders = defaultdict(list)
    for number, robot in enumerate(robots):
        for ask in asks_inside(layout, robot):
            holders[ask.zone].append(number)
    return holders


def with_permit_waits(scene: Scene, plans: Itineraries) -> Itineraries:
    """A robot that stands at a gate sets off when its permit should come. A lift that is called
    counts as just used, since it would have to be called anew for any other robot. A slow one
    would be as slow for them, so its caller keeps its turn: else it would never come at all."""
    layout = scene.call.layout
    if not layout.has_permits:
        return plans
    robots = plans.fleet.robots.copy()
    holders = _holders(layout, scene.call.robots)
    callers = {}
    for number, (robot, memo) in enumerate(zip(scene.call.robots, scene.memos, strict=True)):
        if memo.notes.awaited is None or memo.notes.awaited in memo.notes.denied:
            continue
        zone = layout.zones[memo.notes.awaited]
        if zone.exclusive and zone.id not in holders and number not in scene.standstills.fixed:
            callers[place_of_zone(layout, zone)] = number
        if not (robot.released or _has_permit(robot, zone)):
            waited = memo.notes.permit_wait
            wait = _usual_steps(zone) - waited
            if not zone.exclusive:
                wait = max(wait, waited // 2)
            elif wait < 0:
                robots["weight"][number] *= _KEEPING_ITS_TURN
            robots["ready"][number] = max(robots["ready"][number], wait)
    calls = np.zeros(len(callers), HOLD)
    calls["place"] = list(callers)
    calls["robot"] = list(callers.values())
    fleet = plans.fleet._replace(robots=robots)
    return plans._replace(fleet=fleet, holds=np.concatenate([calls, plans.holds]))


def gates_of(scene: Scene, plans: Itineraries, timetable: Timetable) -> Gates:
    """Where the routes enter zones that need a permit."""
    layout = scene.call.layout
    if not layout.has_permits:
        return Gates({}, {})
    entries = defaultdict(list)
    for number, gate in _entries(scene, timetable):
        entries[number].append(gate)
    holders = _holders(layout, scene.call.robots)
    barriers = {}
    for number, gates in entries.items():
        robot = scene.call.robots[number]
        shut = (gate for gate in gates if not _has_permit(robot, layout.zones[gate.zone]))
        if first := next(shut, None):
            zone = layout.zones[first.zone]
            inside = [] if zone.exclusive else holders.get(zone.id, [])
            barriers[number] = _barrier_before(plans, timetable, number, first, inside)
    return Gates(dict(entries), barriers)


def _mask_of_gates(scene: Scene) -> U8:
    zones = (zone.id for zone in scene.call.layout.zones if zone.permit_seconds is not None)
    return scene.atlas.roads.mask_of(Nodes(zones=frozenset(zones)))


def _entries(scene: Scene, timetable: Timetable) -> Iterator[tuple[int, Gate]]:
    layout, graph, names = scene.call.layout, scene.site.graph, scene.site.lanes.names
    moves = timetable.moves_in_use()
    counts = timetable.routes["count"]
    firsts = (counts.cumsum() - counts).tolist()
    (indexes,) = _mask_of_gates(scene)[graph.motions["node"][moves["motion"]]].nonzero()
    moves = moves[indexes]
    lanes = scene.site.lanes.rows[graph.motions["lane"][moves["motion"]]]
    columns = indexes, moves["robot"], moves["begin"], names[lanes["start"]], names[lanes["end"]]
    for index, number, begin, start, end in zip(*(each.tolist() for each in columns), strict=True):
        for zone in layout.guards[end]:
            if zone.permit_seconds is not None and start not in layout.members[zone.id]:
                gate = Gate(layout.zone_numbers[zone.id], end, index - firsts[number], begin)
                yield number, gate


def _barrier_before(
    plans: Itineraries, timetable: Timetable, number: int, gate: Gate, inside: Collection[int]
) -> int:
    """How many moves a robot may make. It does not wait where those inside want to come out."""
    count = gate.move
    first = timetable.routes["first"].item(number)
    others = np.array([other for other in inside if other != number], np.int64)
    while count and len(others):
        if not stands_in_the_way(plans.fleet, timetable, first + count - 1, others):
            break
        count -= 1
    return count


def asks_of(
    scene: Scene,
    robots: Sequence[Vehicle],
    gates: Gates,
    releases: Releases,
    blames: Mapping[int, Blame],
) -> Asks:
    """`robots` have their new releases."""
    layout = scene.call.layout
    if not layout.has_permits:
        return Asks({}, {})
    asks = {number: asks_inside(layout, robot) for number, robot in enumerate(robots)}
    taken = {ask.zone for own in asks.values() for ask in own}
    awaited: dict[int, int] = {}
    for number, gate, is_soon in (*_in_turn(scene, gates, releases), *_pleas(scene, blames)):
        zone = layout.zones[gate.zone]
        is_another_s = zone.exclusive and zone.id in taken
        if is_soon and not is_another_s and all(ask.zone != zone.id for ask in asks[number]):
            asks[number].append(Ask(zone.id, gate.node))
            awaited.setdefault(number, gate.zone)
        taken.add(zone.id)
    return Asks(asks, awaited)


def _in_turn(scene: Scene, gates: Gates, releases: Releases) -> list[tuple[int, Gate, bool]]:
    """The gates that are still ahead, the earliest first, each with whether it is time to ask."""
    call = scene.call
    turns = []
    for number, own in gates.entries.items():
        release = releases[number]
        has_stopped = release["is_at_barrier"]
        notice = int(release["wanted"]) + steps_in(LATENESS * _HEARING)
        for gate in own:
            if gate.move >= release["count"]:
                zone = call.layout.zones[gate.zone]
                horizon = notice + LATENESS * _SLOW * _usual_steps(zone)
                has_asked = scene.memos[number].notes.awaited == gate.zone
                is_soon = has_stopped or gate.begin <= (2 if has_asked else 1) * horizon
                turns.append((number, gate, bool(is_soon)))
                has_stopped &= _has_permit(call.robots[number], zone)
    return sorted(turns, key=lambda turn: turn[1].begin)


def _pleas(scene: Scene, blames: Mapping[int, Blame]) -> list[tuple[int, Gate, bool]]:
    """A robot with no way round goes on asking, when no other robot does. They take turns."""
    layout = scene.call.layout
    pleas = [
        (number, Gate(layout.zone_numbers[blame.ask.zone], blame.ask.node, 0, 0), True)
        for number, blame in blames.items()
        if blame.ask
    ]
    random.Random(scene.seed).shuffle(pleas)
    return sorted(pleas, key=lambda plea: scene.memos[plea[0]].notes.awaited != plea[1].zone)


def with_permit_notes(
    scene: Scene, number: int, notes: Notes, awaited: int | None, blame: Blame | None
) -> Notes:
    """How long a robot has waited for its next permit, and which it has given up on."""
    layout, robot = scene.call.layout, scene.call.robots[number]
    elapsed = scene.memos[number].elapsed
    denied, wait = notes.denied, 0
    denied_for = _SHUNNING if blame and blame.ask else max(notes.denied_for - elapsed, 0)
    if awaited is not None and awaited == notes.awaited:
        zone = layout.zones[awaited]
        wait = 0 if _has_permit(robot, zone) else notes.permit_wait + elapsed
        if wait >= _PATIENCE * _usual_steps(zone):
            denied, denied_for = tuple(dict.fromkeys([*denied, awaited])), _SHUNNING
            awaited, wait = None, 0
    return notes._replace(
        awaited=awaited,
        permit_wait=wait,
        denied=denied if denied_for else (),
        denied_for=denied_for if denied else 0,
    )
