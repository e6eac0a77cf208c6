"""The rules of a release. Safety rests on this file alone: it shares no code with the planner."""

import math
from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from itertools import pairwise, product
from typing import NamedTuple

from lockstep.model.dispatches import DispatchCall, Vehicle
from lockstep.model.layouts import Layout, Point

_MARGIN = 0.75e-6  # metres, so that robots which exactly touch may pass


class _Stretch(NamedTuple):
    """A straight part of what a robot holds."""

    robot: int
    is_new: bool
    level: str | None
    start: Point
    end: Point


def fault_in(call: DispatchCall, robots: Sequence[Vehicle]) -> str | None:
    """The first rule that the robots of a reply break, if any."""
    closed = set(call.closed_nodes), set(call.closed_edges)
    for before, after in zip(call.robots, robots, strict=True):
        if fault := _fault_of_one(call, before, after, *closed):
            return f"robot {after.id}: {fault}"
    return _shared_ground(call, robots) or _too_near(call, robots)


def _fault_of_one(
    call: DispatchCall,
    before: Vehicle,
    after: Vehicle,
    closed_nodes: set[str],
    closed_edges: set[tuple[str, str]],
) -> str | None:
    kept = len(before.released)
    if after.at != before.at or list(after.released[:kept]) != list(before.released):
        return "a release is taken back"
    if len(after.released) == kept:
        return None
    if before.halted or call.layout.node(after.end).pass_through:
        return "it is halted, or would wait where none may"
    stop = before.stops[0] if before.stops else after.stops[0] if after.stops else None
    targets = call.nodes_of(stop) if stop else frozenset()
    avoided = [*before.avoid, *((stop and stop.avoid) or ())]
    for start, end in pairwise([before.end, *after.released[kept:]]):
        if (
            (start, end) not in call.layout.lanes
            or (start, end) in closed_edges
            or end in closed_nodes
        ):
            return "the way is closed, or is no edge"
        if start in targets:
            return "the release goes past its next stop"
        if end not in targets and any(end in call.layout.members[zone] for zone in avoided):
            return "it enters a zone that it must avoid"
    return None


def _shared_ground(call: DispatchCall, robots: Sequence[Vehicle]) -> str | None:
    holders = defaultdict(set)
    for number, robot in enumerate(robots):
        for node in (robot.at, *robot.released):
            holders[node].add(number)
    new = {
        node
        for before, after in zip(call.robots, robots, strict=True)
        if len(after.released) > len(before.released)
        for node in (before.end, *after.released[len(before.released) :])
    }
    grounds = [{node} for node in new]
    grounds += [
        holders.keys() & members
        for zone in call.layout.zones
        if zone.exclusive and not new.isdisjoint(members := call.layout.members[zone.id])
    ]
    for nodes in grounds:
        if len(set().union(*(holders[node] for node in nodes))) > 1:
            return f"two robots hold {min(nodes)}, or its exclusive zone"
    return None


def _stretches(layout: Layout, number: int, kept: int, robot: Vehicle) -> Iterator[_Stretch]:
    for index, (start, end) in enumerate(pairwise([robot.at, *(robot.released or [robot.at])])):
        is_new = kept <= index < len(robot.released)
        course = layout.course(start, end)
        level, end_level = layout.node(start).level, layout.node(end).level
        if level == end_level:
            yield from (_Stretch(number, is_new, level, *leg) for leg in pairwise(course))
        else:
            yield _Stretch(number, is_new, level, course[0], course[0])
            yield _Stretch(number, is_new, end_level, course[-1], course[-1])


def _too_near(call: DispatchCall, robots: Sequence[Vehicle]) -> str | None:
    radii = [robot.radius for robot in call.robots]
    if not any(radii):
        return None
    stretches = [
        stretch
        for number, (before, after) in enumerate(zip(call.robots, robots, strict=True))
        for stretch in _stretches(call.layout, number, len(before.released), after)
    ]
    side = max(8 * max(radii), max(math.dist(each.start, each.end) for each in stretches) / 8)
    squares: defaultdict[Hashable, list[_Stretch]] = defaultdict(list)
    for each in stretches:
        reach = radii[each.robot]
        spans = (
            range(
                math.floor((min(ends) - reach) / side), math.floor((max(ends) + reach) / side) + 1
            )
            for ends in zip(each.start, each.end, strict=True)
        )
        for square in product([each.level], *spans):
            for other in squares[square]:
                if other.robot != each.robot and (each.is_new or other.is_new):
                    clearance = reach + radii[other.robot] - _MARGIN
                    if _is_within(each, other, clearance):
                        return f"{robots[each.robot].id} would touch {robots[other.robot].id}"
            squares[square].append(each)
    return None


def _is_within(one: _Stretch, other: _Stretch, clearance: float) -> bool:
    a, b, c, d = one.start, one.end, other.start, other.end
    for axis in (0, 1):  # most are plainly apart
        if min(a[axis], b[axis]) - max(c[axis], d[axis]) >= clearance:
            return False
        if min(c[axis], d[axis]) - max(a[axis], b[axis]) >= clearance:
            return False
    if _side(a, b, c) * _side(a, b, d) < 0 and _side(c, d, a) * _side(c, d, b) < 0:
        return clearance > 0
    return min(_away(a, c, d), _away(b, c, d), _away(c, a, b), _away(d, a, b)) < clearance


def _side(start: Point, end: Point, point: Point) -> float:
    return (end.x - start.x) * (point.y - start.y) - (end.y - start.y) * (point.x - start.x)


def _away(point: Point, start: Point, end: Point) -> float:
    along = complex(end.x - start.x, end.y - start.y)
    offset = complex(point.x - start.x, point.y - start.y)
    share = (offset / along).real if along else 0
    return abs(offset - min(max(share, 0), 1) * along)
