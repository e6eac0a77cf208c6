"""A simulated day as an animated SVG with no script. A unit is a metre. Levels lie in a row."""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

import shapely

from lockstep.formats.palette import BAD, FLOOR, MOVERS, WALL
from lockstep.formats.svg import as_text
from lockstep.model.dispatches import Vehicle
from lockstep.model.driving import stance_of, stretches_of, turn_between
from lockstep.model.layouts import Area, Layout, Point
from lockstep.model.workdays import Trip, Workday

_WIDTH = 900  # pixels
_MARGIN = 0.06  # of the site's longer side
_SHOWN_SECONDS, _SPEED = 300, 8
_MOST_NAMES = 40


class _Frame(NamedTuple):
    time: float
    spot: Point
    heading: float
    """It runs on past a full circle, so that no turn is drawn the long way round."""


def draw_workday(layout: Layout, day: Workday) -> str:
    picture = _Picture(layout)
    title = (
        f"{len(day.robots)} robots serve {day.stops_per_hour:,.0f} stops an hour,"
        f" and wait {day.waiting_share:.0%} of the time, most where it is red"
    )
    shown = min(day.seconds, _SHOWN_SECONDS)
    types = list(dict.fromkeys(robot.type for robot in day.robots))
    robots = (
        picture.robot(robot, trips, types.index(robot.type) if len(types) > 1 else number, shown)
        for number, (robot, trips) in enumerate(zip(day.robots, day.trips, strict=True))
    )
    return picture.drawn(title, day.waits, robots)


def draw_waiting(layout: Layout, waits: Mapping[str, float]) -> str:
    return _Picture(layout).drawn("The site, red where robots wait", waits, ())


class _Picture:
    def __init__(self, layout: Layout) -> None:
        self._layout = layout
        self._lanes_by_ends = {lane.ends: lane for lane in layout.lanes}
        points = [*layout.nodes, *(point for edge in layout.edges for point in edge.via or ())]
        xs, ys = ([getattr(point, axis) for point in points] for axis in "xy")
        margin = _MARGIN * max(max(xs) - min(xs), max(ys) - min(ys), 10)
        self._left = min(xs) - margin
        self._top = max(ys) + margin
        self._level_width = max(xs) + margin - self._left
        self._height = self._top - min(ys) + margin
        levels = dict.fromkeys(node.level for node in layout.nodes)
        self._levels = {level: number for number, level in enumerate(levels)}
        self._width = self._level_width * len(levels)
        self._pixel = max(self._width, self._height) / _WIDTH

    def _spot(self, point: Point, level: str | None) -> Point:
        x = point.x - self._left + self._levels[level] * self._level_width
        return Point(round(x, 2), round(self._top - point.y, 2))

    def _node(self, name: str) -> Point:
        node = self._layout.node(name)
        return self._spot(Point(node.x, node.y), node.level)

    def _course(self, start: str, end: str) -> list[Point]:
        level = self._layout.node(start).level
        bends = [self._spot(point, level) for point in self._lanes_by_ends[start, end].via or ()]
        return [self._node(start), *bends, self._node(end)]

    def drawn(self, title: str, waits: Mapping[str, float], robots: Iterable[str]) -> str:
        size = f'width="{self._width / self._pixel:.0f}" height="{self._height / self._pixel:.0f}"'
        parts = [
            f'<svg xmlns="http://www.w3.org/2000/svg" {size} role="img"'
            f' viewBox="0 0 {self._width:.2f} {self._height:.2f}"><title>{title}</title>',
            f'<rect width="100%" height="100%" fill="{FLOOR}"/>',
            *self._waits(waits),
            *self._lanes(),
            *self._names(),
            *robots,
            "</svg>",
        ]
        return "\n".join(parts)

    def _waits(self, waits: Mapping[str, float]) -> Iterator[str]:
        longest = max(waits.values(), default=0)
        for name, seconds in waits.items():
            if seconds > longest / 50:
                x, y = self._node(name)
                radius = 30 * self._pixel * math.sqrt(seconds / longest)
                yield (
                    f'<circle cx="{x}" cy="{y}" r="{radius:.2f}" fill="{BAD}" opacity=".22">'
                    f"<title>{as_text(name)}: {seconds:,.0f} s of waiting</title></circle>"
                )

    def _lanes(self) -> Iterator[str]:
        layout = self._layout
        lines = []
        for start, end in self._lanes_by_ends:
            is_one_way = (end, start) not in self._lanes_by_ends
            if layout.node(start).level == layout.node(end).level and (is_one_way or start < end):
                course = self._course(start, end)
                lines.append(_line(course))
                if is_one_way:
                    lines.append(_line(self._arrow(course)))
        width = f'stroke-width="{1.5 * self._pixel:.3f}"'
        yield f'<path d="{"".join(lines)}" fill="none" stroke="{WALL}" opacity=".55" {width}/>'

    def _arrow(self, course: list[Point]) -> list[Point]:
        start, end = (complex(*point) for point in course[len(course) // 2 - 1 :][:2])
        ahead = (end - start) / (abs(end - start) or 1) * 4 * self._pixel
        tip = (start + end + ahead) / 2
        corners = tip - ahead * (1 + 0.8j), tip, tip - ahead * (1 - 0.8j)
        return [Point(round(each.real, 2), round(each.imag, 2)) for each in corners]

    def _names(self) -> Iterator[str]:
        side = 8 * self._pixel
        labels = [
            (level, self._spot(Point(self._left, self._top), level)._replace(y=3.5 * side))
            for level in self._levels
            if level and len(self._levels) > 1
        ]
        labels = [
            (level, spot._replace(x=spot.x + self._level_width / 2)) for level, spot in labels
        ]
        zones = self._layout.zones
        for zone in zones:
            if len(zones) <= _MOST_NAMES and not zone.parking:
                labels.append((zone.id, self._node(zone.nodes[0])))
            for spot in map(self._node, zone.nodes[:1] if zone.is_station else zone.nodes):
                corner = f'x="{spot.x - side / 2:.2f}" y="{spot.y - side / 2:.2f}"'
                square = (
                    f'{corner} width="{side:.2f}" height="{side:.2f}" fill="{_colour_of(zone)}"'
                )
                yield f"<rect {square}><title>{as_text(zone.id)}</title></rect>"
        for name, spot in labels:
            # Browsers lay out tiny fonts badly, so the text is scaled down instead.
            place = f"translate({spot.x:.2f} {spot.y:.2f}) scale({self._pixel:.4f})"
            yield (
                f'<text transform="{place}" y="-10" font-family="sans-serif" font-size="10"'
                f' text-anchor="middle" fill="{WALL}">{as_text(name)}</text>'
            )

    def robot(self, robot: Vehicle, trips: Sequence[Trip], colour: int, shown: float) -> str:
        frames = [_Frame(0, self._node(robot.at), stance_of(self._layout, robot).heading or 0)]
        for trip in trips:
            if trip.ends <= shown:
                frames += self._frames_of(robot, trip, frames[-1].heading)
        frames.append(frames[-1]._replace(time=shown))
        times = ";".join(f"{frame.time / shown:.4f}" for frame in frames)
        timing = f'dur="{shown / _SPEED}s" repeatCount="indefinite" keyTimes="{times}"'

        def moving(kind: str, values: list[str], inside: str) -> str:
            change = f'attributeName="transform" type="{kind}" {timing} values="{";".join(values)}"'
            return f'<g transform="{kind}({values[0]})"><animateTransform {change}/>{inside}</g>'

        body = self._body(robot, MOVERS[colour % len(MOVERS)])
        if robot.footprint:
            body = moving("rotate", [f"{-frame.heading:.0f}" for frame in frames], body)
        return moving("translate", [f"{frame.spot.x} {frame.spot.y}" for frame in frames], body)

    def _body(self, robot: Vehicle, colour: str) -> str:
        """A white dot marks the front of a footprint."""
        if not robot.footprint:
            return f'<circle r="{max(robot.radius, 4 * self._pixel):.2f}" fill="{colour}"/>'
        hull = shapely.MultiPoint(robot.footprint).convex_hull
        corners = [Point(x, -y) for x, y in shapely.get_coordinates(hull).round(3).tolist()]
        grown = f'stroke="{colour}" stroke-width="{2 * robot.radius}" stroke-linejoin="round"'
        back, right, front, left = hull.bounds
        dot = min(left - right, front - back) / 5
        nose = f'cx="{front - 1.5 * dot:.2f}" cy="{-(left + right) / 2:.2f}" r="{dot:.2f}"'
        return f'<path d="{_line(corners)}Z" fill="{colour}" {grown}/><circle {nose} fill="#fff"/>'

    def _frames_of(self, robot: Vehicle, trip: Trip, heading: float) -> list[_Frame]:
        """It turns on the spot, drives, and turns again, each for its share of the trip's time."""
        lane = self._layout.lanes_for(robot.type)[trip.start, trip.end]
        level = self._layout.node(trip.start).level
        pace = 1 / (robot.turn_speed or math.inf)
        frames = [_Frame(0, self._node(trip.start), heading)]

        def turn_to(new: float | None, seconds_a_degree: float) -> None:
            time, spot, old = frames[-1]
            if angle := turn_between(old, new):
                frames.append(_Frame(time + abs(angle) * seconds_a_degree, spot, old + angle))

        for number, stretch in enumerate(stretches_of(self._layout, lane)):
            turn_to(stretch.heading, 0 if number else pace)
            seconds = math.dist(stretch.start, stretch.end) / min(
                robot.speed, lane.max_speed or math.inf
            )
            frames.append(
                _Frame(
                    frames[-1].time + seconds, self._spot(stretch.end, level), frames[-1].heading
                )
            )
        turn_to(lane.end_heading, pace)
        total = frames[-1].time or 1
        if (end := self._node(trip.end)) != frames[-1].spot:  # it is on another level
            frames += [frames[-1]._replace(time=total), _Frame(total, end, frames[-1].heading)]
        scale = (trip.ends - trip.begins) / total
        return [frame._replace(time=trip.begins + scale * frame.time) for frame in frames]


def _colour_of(zone: Area) -> str:
    if zone.charging or zone.parking:
        return MOVERS[2] if zone.charging else "#c4cad4"
    return WALL if zone.permit_seconds is None else MOVERS[1]


def _line(points: Sequence[Point]) -> str:
    return "M" + "L".join(f"{point.x} {point.y}" for point in points)
