"""How one robot drives one edge: which way it faces, how it may turn, and how long it takes."""

import math
from itertools import pairwise
from typing import NamedTuple

from lockstep.model.dispatches import Vehicle
from lockstep.model.layouts import Edge, Layout, Point, Turns

STEERING = 20
"""Degrees. A change of heading up to this is no turn on the spot."""
EITHER_WAY = 170
"""Degrees. A larger turn may be made to the left or to the right."""
_ROUNDING = 1e-5  # degrees


class Stance(NamedTuple):
    """How a robot stands."""

    node: str
    heading: float | None = None
    turns: Turns = "both"
    """Those that the edge which it came by allows here."""


class Stretch(NamedTuple):
    """A straight part of an edge."""

    start: Point
    end: Point
    heading: float
    """The robot's."""


def driving_seconds(
    metres: float, max_speed: float, fixed: float, degrees: float, speed: float, turn_speed: float
) -> float:
    """To turn onto an edge and drive it. `fixed` is its own time, or negative if it has none.

    The planner compiles this function, so it takes only numbers.
    """
    if fixed >= 0:
        return fixed
    return degrees / turn_speed + metres / min(speed, max_speed)


def turn_between(before: float | None, after: float | None) -> float:
    """The shorter way round; to the left is positive."""
    if before is None or after is None:
        return 0
    return (after - before + 180) % 360 - 180


def stretches_of(layout: Layout, lane: Edge) -> list[Stretch]:
    """A lift's ride has none."""
    stretches = []
    for start, end in () if layout.is_ride(lane) else pairwise(layout.course(lane)):
        if start != end:
            along = math.degrees(math.atan2(end.y - start.y, end.x - start.x))
            heading = along + (lane.orientation or 0) if lane.heading is None else lane.heading
            stretches.append(Stretch(start, end, heading))
    return stretches


def stance_of(layout: Layout, robot: Vehicle) -> Stance:
    if robot.came_from and (lane := layout.lanes_for(robot.type).get((robot.came_from, robot.at))):
        return stance_after(layout, lane, robot.heading)
    return Stance(robot.at, robot.heading)


def stance_after(layout: Layout, lane: Edge, heading: float | None) -> Stance:
    """`heading` is how the robot stood before. It keeps that through a lift's ride."""
    if lane.end_heading is not None:
        heading = lane.end_heading
    elif stretches := stretches_of(layout, lane):
        heading = stretches[-1].heading
    return Stance(lane.end, heading, lane.turn_after or "both")


def first_turn(layout: Layout, stance: Stance, lane: Edge) -> float:
    stretches = stretches_of(layout, lane)
    return turn_between(stance.heading, stretches[0].heading) if stretches else 0


def may_turn_onto(layout: Layout, robot: Vehicle, stance: Stance, lane: Edge) -> bool:
    rules = {stance.turns, lane.turn_before or "both"} - {"both"}
    if not rules and robot.turn_speed != 0:
        return True
    angle = first_turn(layout, stance, lane)
    if abs(angle) <= STEERING + _ROUNDING:
        return True
    sides = ["left", "right"]
    if abs(angle) <= EITHER_WAY - _ROUNDING:
        sides = ["left" if angle > 0 else "right"]
    return robot.turn_speed != 0 and any(rules <= {side} for side in sides)


def seconds_to_drive(layout: Layout, robot: Vehicle, stance: Stance, lane: Edge) -> float:
    """At full speed, with its turns."""
    stretches = stretches_of(layout, lane)
    metres = degrees = 0.0
    if stretches:
        drawn = sum(math.dist(stretch.start, stretch.end) for stretch in stretches)
        metres = drawn if lane.length is None else lane.length
        degrees = abs(turn_between(stance.heading, stretches[0].heading))
        degrees += abs(turn_between(stretches[-1].heading, lane.end_heading))
    return driving_seconds(
        metres=metres,
        max_speed=lane.max_speed or math.inf,
        fixed=-1 if lane.seconds is None else lane.seconds,
        degrees=degrees,
        speed=robot.speed,
        turn_speed=robot.turn_speed or math.inf,
    )
