"""The rules of a release. Robots that keep to them never collide, however late they run."""

from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from itertools import pairwise

from lockstep.model.dispatches import Dispatch, DispatchCall, SiteStop, Vehicle, is_at
from lockstep.model.driving import may_turn_onto, stance_after, stance_of
from lockstep.model.layouts import Edge, Layout
from lockstep.verifier.site.covers import Piece, covers_of, pieces_of
from lockstep.verifier.site.floor import Floor, cover_of_obstacle
from lockstep.verifier.site.neighbours import near_anything

_NO_STOP = SiteStop()


def fault_in(call: DispatchCall, reply: Dispatch) -> str | None:
    """The first rule that a reply breaks, if any."""
    return next(_faults(call, reply), None)


def _faults(call: DispatchCall, reply: Dispatch) -> Iterator[str]:
    closed: set[Hashable] = {*call.closed_nodes, *call.closed_edges}
    for before, after in zip(call.robots, reply.robots, strict=True):
        if after.released != before.released or after.at != before.at:
            for fault in _faults_of_way(call.layout, closed, before, after):
                yield f"robot {before.id}: {fault}"
    yield from _faults_of_asks(call.layout, reply)
    numbers = near_anything(call, reply.robots)
    befores, afters = ([robots[each] for each in numbers] for robots in (call.robots, reply.robots))
    yield from _faults_of_ground(call, befores, afters)


def _faults_of_way(
    layout: Layout, closed: set[Hashable], before: Vehicle, after: Vehicle
) -> Iterator[str]:
    kept = len(before.released)
    if after.at != before.at or list(after.released[:kept]) != list(before.released):
        yield "a release is taken back"
    if len(after.released) == kept:
        return
    if before.halted:
        yield "it is halted"
    if layout.node(after.end).pass_through:
        yield "it would wait where none may"
    stop = after.stops[0] if after.stops else _NO_STOP
    lanes = layout.lanes_for(before.type)
    minds_turns = before.turn_speed == 0 or layout.has_turn_rules
    stance = stance_of(layout, before) if minds_turns else None
    for place, (start, end) in enumerate(pairwise([after.at, *after.released])):
        if (lane := lanes.get((start, end))) is None:
            yield "the way is no edge of its type"
            return
        if place >= kept:
            if end in closed or (start, end) in closed:
                yield "the way is closed"
            if stance and not may_turn_onto(layout, before, stance, lane):
                yield "it may not turn so"
            yield from _faults_of_lane(layout, before, stop, lane)
        stance = stance and stance_after(layout, lane, stance.heading)


def _faults_of_lane(layout: Layout, robot: Vehicle, stop: SiteStop, lane: Edge) -> Iterator[str]:
    if not admits_load(lane, bool(stop.loaded)):
        yield "the way is not for its load"
    if is_at(layout, lane.start, stop):
        yield "the release goes past its next stop"
    if must_avoid(layout, robot, stop, lane.end):
        yield "it enters a zone that it must avoid"
    for zone in layout.guards.get(lane.end, ()):
        enters = lane.start not in layout.members[zone.id]
        if enters and zone.permit_seconds is not None and zone.id not in (robot.permits or ()):
            yield "it enters a zone without a permit"


def admits_load(lane: Edge, is_loaded: bool) -> bool:
    return lane.loaded in (None, is_loaded)


def must_avoid(layout: Layout, robot: Vehicle, stop: SiteStop, node: str) -> bool:
    """On the way to that stop."""
    zones = *robot.avoid, *(stop.avoid or ())
    return any(node in layout.members[zone] for zone in zones) and not is_at(layout, node, stop)


def _faults_of_asks(layout: Layout, reply: Dispatch) -> Iterator[str]:
    gates = {zone.id: zone for zone in layout.zones if zone.permit_seconds is not None}
    if not gates:
        return
    askers = defaultdict(set)
    inside = defaultdict(set)
    for robot, route in zip(reply.robots, reply.routes, strict=True):
        for ask in route.asks or ():
            askers[ask.zone].add(robot.id)
        for node in (robot.at, *robot.released):
            for zone in layout.guards.get(node, ()):
                inside[zone.id].add(robot.id)
    for name, zone in gates.items():
        if not inside[name] <= askers[name]:
            yield f"the permit for {name} is given up while it is in use"
        if zone.exclusive and len(askers[name]) > max(len(inside[name]), 1):
            yield f"two robots ask for the exclusive zone {name}"


def _faults_of_ground(
    call: DispatchCall, befores: Sequence[Vehicle], robots: Sequence[Vehicle]
) -> Iterator[str]:
    """What is newly released, against all that others hold, the obstacles and the walls."""
    layout = call.layout
    held: list[Piece] = []
    holders: list[int] = []
    new: list[Piece] = []
    drivers: list[int] = []
    for number, (before, after) in enumerate(zip(befores, robots, strict=True)):
        is_extended = len(after.released) > len(before.released)
        own = pieces_of(layout, before, after.released if is_extended else before.released)
        held += own
        holders += [number] * len(own)
        if is_extended:
            new += own[1 + len(before.released) :]
            drivers += [number] * (len(new) - len(drivers))
    if not new:
        return
    yield from _shared_marks(layout, robots, new)
    names = [robot.id for robot in befores] + [obstacle.id for obstacle in call.obstacles]
    sizes = [robot.radius for robot in befores] + [each.radius for each in call.obstacles]
    holders += range(len(befores), len(names))
    covers = covers_of(layout, held) + list(map(cover_of_obstacle, call.obstacles))
    floor = Floor(layout, covers, [sizes[holder] for holder in holders])
    radii = [sizes[driver] for driver in drivers]
    for piece, thing in floor.near(new, radii):
        if holders[thing] != drivers[piece] and not floor.is_clear(new[piece], radii[piece], thing):
            yield f"{names[drivers[piece]]} would touch {names[holders[thing]]}"
    for piece in floor.near_walls(new, radii):
        yield f"{names[drivers[piece]]} would come too near a wall"


def marks_of(layout: Layout, node: str) -> list[Hashable]:
    """What no two robots may share, however small they are."""
    if node not in layout.guards:
        return [node]
    return [node, *(("zone", zone.id) for zone in layout.guards[node] if zone.exclusive)]


def _shared_marks(layout: Layout, robots: Sequence[Vehicle], new: Sequence[Piece]) -> Iterator[str]:
    nodes = {node for piece in new for node in (piece.start, piece.end)}
    wanted = {mark for node in nodes for mark in marks_of(layout, node)}
    holders: dict[Hashable, str] = {}
    for robot in robots:
        for node in (robot.at, *robot.released):
            for mark in marks_of(layout, node) if node in wanted or node in layout.guards else ():
                if holders.setdefault(mark, robot.id) != robot.id and mark in wanted:
                    yield f"{holders[mark]} and {robot.id} hold {node}, or its exclusive zone"
