"""Which robots move alike."""

import math
from collections import defaultdict
from collections.abc import Sequence

from lockstep.engine.space.site.distances import Pace
from lockstep.engine.space.site.graph import LONGEST_MOTION, steps_in
from lockstep.engine.space.site.keeping import site_for
from lockstep.engine.space.site.networks import Kind
from lockstep.engine.space.site.site import Site
from lockstep.engine.space.site.sweeps import outline_of
from lockstep.errors import OverLimit
from lockstep.model.dispatches import Vehicle
from lockstep.model.layouts import Layout

Members = dict[Kind, list[int]]
"""The numbers of each kind's robots."""
MOST_KINDS = 64
_MOST_PACES = 12  # with more, robots of nearly one speed share their tables of distances


def kinds_of(layout: Layout, robots: Sequence[Vehicle]) -> list[Kind]:
    """Raises OverLimit for too many."""
    traits = [
        (
            robot.type,
            robot.footprint and tuple(robot.footprint),
            robot.turn_speed,
            robot.acceleration,
        )
        for robot in robots
    ]
    kinds = {
        trait: _kind_of(layout, robot)
        for trait, robot in dict(zip(traits, robots, strict=True)).items()
    }
    if (count := len(set(kinds.values()))) > MOST_KINDS:
        detail = (
            f"{count:,} kinds of robot, by type and footprint, are over the limit of {MOST_KINDS}"
        )
        raise OverLimit(detail, "/robots")
    return [kinds[trait] for trait in traits]


def members_of(kinds: Sequence[Kind]) -> Members:
    members = defaultdict(list)
    for number, kind in enumerate(kinds):
        members[kind].append(number)
    return members


def _kind_of(layout: Layout, robot: Vehicle) -> Kind:
    return Kind(
        type=robot.type if robot.type in layout.types else None,
        outline=outline_of(tuple(robot.footprint)) if robot.footprint else (),
        can_turn=robot.turn_speed != 0,
        turns_slowly=bool(robot.turn_speed or robot.acceleration),
    )


def site_for_robots(
    layout: Layout, robots: Sequence[Vehicle], seconds: float | None
) -> Site | None:
    """None if it is not ready after so many seconds. It is then being made for a later call."""
    widest = max(robot.radius for robot in robots)
    return site_for(layout, set(kinds_of(layout, robots)), widest, seconds)


def braking_seconds(robot: Vehicle) -> float:
    """That its braking distance would take at full speed. Starting loses as many."""
    return robot.speed / robot.acceleration / 2 if robot.acceleration else 0


def paces_of(robots: Sequence[Vehicle]) -> list[Pace]:
    traits = [(robot.speed, robot.turn_speed, robot.acceleration) for robot in robots]
    paces = {
        trait: Pace(
            speed=robot.speed,
            turn_speed=robot.turn_speed or math.inf,
            stop_steps=min(steps_in(2 * braking_seconds(robot)), LONGEST_MOTION),
        )
        for trait, robot in dict(zip(traits, robots, strict=True)).items()
    }
    return [paces[trait] for trait in traits]


def grouped(paces: Sequence[Pace]) -> list[Pace]:
    """Each is rounded to a quicker one, if they are too many."""
    rounded = {pace: pace for pace in set(paces)}
    ratio = 1.1
    while len(set(rounded.values())) > _MOST_PACES:
        rounded = {
            pace: Pace(_above(pace.speed, ratio), _above(pace.turn_speed, ratio), stop_steps=0)
            for pace in rounded
        }
        ratio *= ratio
    return [rounded[pace] for pace in paces]


def _above(speed: float, ratio: float) -> float:
    return speed if speed == math.inf else ratio ** math.ceil(math.log(speed, ratio))
