"""What makes a fleet problem valid. Whatever else makes a plan impossible is for the engine."""

import re
from collections.abc import Iterator, Sequence, Sized
from typing import Literal, NamedTuple, NoReturn, get_args

import numpy as np

from lockstep.errors import InputError, InvalidField, OverLimit, ordinal, quoted
from lockstep.model import robots as limits
from lockstep.model.cells import Cell, Mask, why_not_floor
from lockstep.model.ids import check_ids, listed, name_of
from lockstep.model.moves import LETTERS
from lockstep.model.robots import Closure, Drive, Heading, Robot, Stop, Zone

OnFault = Literal["refuse", "isolate"]
_CHOICES = {
    "heading": get_args(Heading),
    "goal_heading": (*get_args(Heading), None),
    "drive": get_args(Drive),
}


class RobotFault(NamedTuple):
    robot: int
    error: InputError
    sound_stops: int | None = None
    """If only its work is at fault, the stops that it can serve before."""
    rival: int | None = None
    """Another robot that it overlaps."""


def check_fleet(
    walls: Mask, robots: Sequence[Robot], zones: Sequence[Zone], closures: Sequence[Closure]
) -> list[RobotFault]:
    """Returns the faults of single robots. Raises InputError for any other, and past a limit."""
    if not robots:
        raise InputError("there is no robot: list one at least", "/robots")
    check_ids((robot.id for robot in robots), "robot")
    _check_zones(walls, zones)
    _check_closures(walls, closures)
    zone_ids = {zone.id for zone in zones}
    ending: dict[Cell, Robot] = {}
    faults = []
    sound_bodies = set()
    for index, robot in enumerate(robots):
        sound_stops = None
        try:
            body = (
                tuple(robot.shape),
                robot.heading,
                robot.goal_heading,
                robot.drive,
                robot.committed,
            )
            if body not in sound_bodies:
                _check_body(robot)
                sound_bodies.add(body)
            sound_stops = 0
            for _ in checked_stops(walls, robot.stops, "robot", robot.id):
                sound_stops += 1
            _check_goal(walls, robot, zone_ids, ending)
        except (OverLimit, InvalidField) as error:
            raise error.within(f"/robots/{index}") from None
        except InputError as error:
            faults.append(RobotFault(index, error.within(f"/robots/{index}"), sound_stops))
    _check_areas(robots)
    shapeless = {fault.robot for fault in faults if fault.sound_stops is None}
    bodies = [Robot(r.id, r.start) if n in shapeless else r for n, r in enumerate(robots)]
    return [*faults, *_faults_of_starts(walls, bodies)]


def _of(robot: Robot) -> str:
    return f"robot {name_of(robot.id)}"


def check_count(items: Sized, most: int, what: str, pointer: str) -> None:
    if len(items) > most:
        raise OverLimit(f"{len(items):,} {what} are over the limit of {most:,}", pointer)


def _check_floor(walls: Mask, cell: Cell, what: str, pointer: str) -> None:
    if fault := why_not_floor(walls, cell):
        raise InputError(f"{what} ({cell}) is {fault}", pointer)


def _check_zones(walls: Mask, zones: Sequence[Zone]) -> None:
    check_count(zones, limits.MAX_ZONES, "zones", "/zones")
    check_ids((zone.id for zone in zones), "zone")
    for index, (name, cells) in enumerate(zones):
        if not cells:
            raise InputError(f"zone {name_of(name)} has no cell", f"/zones/{index}/cells")
        for place, cell in enumerate(cells):
            if why_not_floor(walls, cell):
                _check_floor(
                    walls,
                    cell,
                    f"the {ordinal(place)} cell of zone {name_of(name)}",
                    f"/zones/{index}/cells/{place}",
                )


def _check_closures(walls: Mask, closures: Sequence[Closure]) -> None:
    check_count(closures, limits.MAX_CLOSURES, "closures", "/closures")
    for index, (cell, first, last) in enumerate(closures):
        if why_not_floor(walls, cell) or not 1 <= first <= last <= limits.MAX_STEP:
            _refuse_closure(walls, closures[index], index)


def _refuse_closure(walls: Mask, closure: Closure, index: int) -> NoReturn:
    cell, first, last = closure
    name, pointer = f"the {ordinal(index)} closure", f"/closures/{index}"
    _check_floor(walls, cell, name, f"{pointer}/cell")
    if not 1 <= first <= last:
        detail = f"{name} runs from step {first:,} to {last:,}: steps count up from 1"
        raise InputError(detail, f"{pointer}/last_step")
    detail = f"{name} ends after the limit of step {limits.MAX_STEP:,}"
    raise OverLimit(detail, f"{pointer}/last_step")


def _check_body(robot: Robot) -> None:
    for name, choices in _CHOICES.items():
        if getattr(robot, name) not in choices:
            detail = (
                f"the {name} of {_of(robot)} must be one of: {', '.join(filter(None, choices))}"
            )
            raise InvalidField(detail, f"/{name}")
    if robot.area > limits.MAX_SHAPE_SIDE**2:
        raise OverLimit(
            f"the shape of {_of(robot)} is over the limit of {limits.MAX_SHAPE_SIDE} cells a side",
            "/shape",
        )
    marks = "".join(robot.shape)
    if stranger := re.search("[^xX. ]", marks):
        detail = (
            f"the shape of {_of(robot)} has {quoted(stranger[0])}: use x, X for the pivot, and ."
        )
        raise InputError(detail, "/shape")
    if marks.count("X") > 1 or "x" not in marks.lower():
        fault = "two pivots: mark one cell with X" if "X" in marks else "no cell: add an x"
        raise InputError(f"the shape of {_of(robot)} has {fault}", "/shape")
    check_count(
        robot.committed, limits.MAX_COMMITTED, f"committed moves of {_of(robot)}", "/committed"
    )
    if stranger := re.search(f"[^{LETTERS}]", robot.committed):
        detail = f"committed move {stranger.end():,} of {_of(robot)} is {quoted(stranger[0])}"
        raise InputError(f"{detail}: use U, D, L, R, W, C or A", "/committed")


def _check_areas(robots: Sequence[Robot]) -> None:
    """What takes time before any search can look at the clock."""
    samples = {tuple(robot.shape): robot for robot in robots}
    shapes = {shape: robot.area for shape, robot in samples.items()}
    areas = [shapes[tuple(robot.shape)] for robot in robots]
    check_count(shapes, limits.MAX_SHAPES, "different shapes", "/robots")
    committed = sum(len(robot.committed) * area for robot, area in zip(robots, areas, strict=True))
    for what, area, most in (
        ("the robots", sum(areas), limits.MAX_AREA),
        ("the different shapes", sum(shapes.values()), limits.MAX_SHAPES_AREA),
        ("the committed moves", committed, limits.MAX_COMMITTED_AREA),
    ):
        if area > most:
            raise OverLimit(
                f"{what} have an area of {area:,} cells, over the limit of {most:,}:"
                " each counts the square of its shape's longer side",
                "/robots",
            )


def _faults_of_starts(walls: Mask, robots: Sequence[Robot]) -> Iterator[RobotFault]:
    footprints = [robot.footprint(robot.heading) for robot in robots]
    owners = np.repeat(np.arange(len(robots)), list(map(len, footprints)))
    pivots = np.array([robot.start for robot in robots], np.float64)  # any integer fits
    cells = np.concatenate(footprints) + pivots[owners]
    is_on_map = ((cells >= 0) & (cells < walls.shape)).all(axis=1)
    places = np.where(is_on_map, cells @ (walls.shape[1], 1), 0).astype(np.int64)
    _, firsts, groups = np.unique(places, return_index=True, return_inverse=True)
    first_owners = owners[firsts[groups]]
    is_wrong = ~is_on_map | walls.reshape(-1)[places] | (first_owners != owners)
    (wrongs,) = is_wrong.nonzero()
    for wrong in wrongs[np.unique(owners[wrongs], return_index=True)[1]].tolist():
        index = int(owners[wrong])
        robot = robots[index]
        cell = Cell(*map(int, cells[wrong]))
        rival = None
        if fault := why_not_floor(walls, cell):
            part = "" if cell == robot.start else "a cell of "
            detail = f"{part}{_of(robot)} starts {fault} ({cell})"
        else:
            rival = int(first_owners[wrong])
            detail = f"robots {listed([robots[rival].id, robot.id])} both start on {cell}"
        yield RobotFault(index, InputError(detail, f"/robots/{index}/start"), rival=rival)


def checked_stops(walls: Mask, stops: Sequence[Stop], noun: str, name: str) -> Iterator[int]:
    """Yields for each that is sound. The noun and the name are those of their owner."""
    rows, cols = walls.shape
    if len(stops) > limits.MAX_STOPS:
        check_count(stops, limits.MAX_STOPS, f"stops of {noun} {name_of(name)}", "/stops")
    total = 0
    for index, (cell, dwell) in enumerate(stops):
        row, col = cell
        total += dwell
        is_floor = 0 <= row < rows and 0 <= col < cols and not walls.item(row, col)
        if not is_floor or dwell < 0 or total > limits.MAX_DWELL:
            owner = f"{noun} {name_of(name)}"
            stop = f"the {ordinal(index)} stop of {owner}"
            _check_floor(walls, cell, stop, f"/stops/{index}/cell")
            if dwell < 0:
                raise InvalidField(f"the dwell of {stop} is below 0", f"/stops/{index}/dwell")
            detail = f"the dwells of {owner} add up to over the limit of {limits.MAX_DWELL:,}"
            raise OverLimit(detail, f"/stops/{index}/dwell")
        yield index


def _check_goal(walls: Mask, robot: Robot, zone_ids: set[str], ending: dict[Cell, Robot]) -> None:
    if robot.goal_zone is not None:
        if robot.goal:
            raise InputError(f"{_of(robot)} has a goal and a goal_zone: give one", "/goal_zone")
        if robot.goal_zone not in zone_ids:
            detail = f"the goal_zone of {_of(robot)}, {name_of(robot.goal_zone)}, is not in zones"
            raise InputError(detail, "/goal_zone")
    if robot.goal:
        _check_floor(walls, robot.goal, f"the goal of {_of(robot)}", "/goal")
        if (other := ending.setdefault(robot.goal, robot)) is not robot:
            raise InputError(
                f"robots {listed([other.id, robot.id])} share a goal ({robot.goal})", "/goal"
            )
