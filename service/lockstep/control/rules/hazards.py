"""Vehicles that are out of control, and those whose way leads into one.

The control works this out by itself, so it can stop a vehicle while dispatch cannot be reached.
"""

import math
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import shapely

from lockstep.control.rules.positions import Floor
from lockstep.control.rules.tracking import off_the_lanes
from lockstep.control.rules.vehicle import Hold, Tracked
from lockstep.model.dispatches import Obstacle, Vehicle
from lockstep.model.layouts import Layout
from lockstep.verifier.site.covers import Cover, covers_of, gap_between, pieces_of

Fleet = Mapping[str, Tracked]

_ON_THE_MOVE = 0.5  # metres that a vehicle may be from its last report
_ROUNDING = 1e-3  # metres


class _Body(NamedTuple):
    name: str
    radius: float
    covers: Sequence[Cover]
    """Where it stands, and then each edge that it holds."""


def obstacle_of(vehicle: Tracked) -> Obstacle | None:
    """The circle in which a person could turn it, unless what it holds is sure to cover it."""
    kept, report = vehicle.kept, vehicle.report
    is_steered = report and not (report.is_automatic and vehicle.is_placed)
    is_loose = not kept.hold or kept.is_astray or is_steered
    if not (kept.seen and is_loose):
        return None
    robot = vehicle.robot()
    reach = max((math.hypot(*corner) for corner in robot.footprint or ()), default=0)
    margin = _ON_THE_MOVE if report and report.is_driving and not vehicle.is_silent else 0
    x, y, level, _ = kept.seen
    return Obstacle(vehicle.name, x, y, reach + robot.radius + margin, level)


def obstacles_in(fleet: Fleet) -> list[Obstacle]:
    return list(filter(None, map(obstacle_of, fleet.values())))


def with_hazards_marked(fleet: Fleet, floor: Floor) -> dict[str, Tracked]:
    """Vehicles that stand on the lanes again rejoin, and all learn who is in their way."""
    fleet = dict(fleet)
    for name, vehicle in fleet.items():
        if not vehicle.kept.hold:
            fleet[name] = _rejoined(vehicle, fleet, floor)
    things = list(map(_body_of_obstacle, obstacles_in(fleet)))
    for name, vehicle in fleet.items():
        if vehicle.kept.hold and (things or vehicle.in_the_way):
            ahead = _in_the_way(_body_of(vehicle.robot(), floor.layout), things)
            fleet[name] = vehicle._replace(in_the_way=ahead)
            if ahead and not (vehicle.kept.base or vehicle.is_silent) and _can_rejoin(vehicle):
                fleet[name] = off_the_lanes(fleet[name], floor)
    return fleet


def _can_rejoin(vehicle: Tracked) -> bool:
    report = vehicle.report
    if vehicle.is_silent or not (report and vehicle.is_placed and vehicle.has_size):
        return False
    return report.is_automatic and report.is_idle and not report.is_driving


def _rejoined(vehicle: Tracked, fleet: Fleet, floor: Floor) -> Tracked:
    hold = _hold_for(vehicle, floor) if _can_rejoin(vehicle) else None
    if not hold:
        return vehicle._replace(in_the_way=())
    layout = floor.layout
    robot = vehicle.robot(hold)
    others = [each.robot() for each in fleet.values() if each.kept.hold]
    bodies = [_body_of(each, layout) for each in others]
    bodies += map(_body_of_obstacle, obstacles_in(fleet))
    zones = set(_exclusive_zones_of(robot, layout))
    blockers = _in_the_way(_body_of(robot, layout), bodies)
    blockers += [
        each.id for each in others if zones.intersection(_exclusive_zones_of(each, layout))
    ]
    if blockers:
        return vehicle._replace(in_the_way=sorted(set(blockers)))
    lane = vehicle.kept.lane if hold.released else None
    return vehicle._replace(in_the_way=()).keeping(hold=hold, lane=lane, must_rejoin=False)


def _hold_for(vehicle: Tracked, floor: Floor) -> Hold | None:
    kept, robot = vehicle.kept, vehicle.robot()
    assert kept.seen
    assert vehicle.report
    hold = floor.hold_on_node(kept.seen, robot, vehicle.report.last_node)
    return hold or (floor.hold_on_lane(kept.seen, robot, kept.lane) if kept.lane else None)


def _exclusive_zones_of(robot: Vehicle, layout: Layout) -> Iterator[str]:
    for node in (robot.at, *robot.released):
        yield from (zone.id for zone in layout.guards.get(node, ()) if zone.exclusive)


def _body_of(robot: Vehicle, layout: Layout) -> _Body:
    covers = covers_of(layout, pieces_of(layout, robot, robot.released))
    return _Body(robot.id, robot.radius, covers)


def _body_of_obstacle(obstacle: Obstacle) -> _Body:
    cover: Cover = {obstacle.level: shapely.Point(obstacle.x, obstacle.y)}
    return _Body(obstacle.id, obstacle.radius, [cover])


def _in_the_way(body: _Body, others: Sequence[_Body]) -> list[str]:
    return [other.name for other in others if other.name != body.name and _clash(body, other)]


def _clash(one: _Body, other: _Body) -> bool:
    """Two that already stand too near each other may drive apart."""
    if len(one.covers) == len(other.covers) == 1:
        return False
    least = min(gap_between(mine, theirs) for mine in one.covers for theirs in other.covers)
    if least >= one.radius + other.radius - _ROUNDING:
        return False
    return least == 0 or least < gap_between(one.covers[0], other.covers[0]) - _ROUNDING
