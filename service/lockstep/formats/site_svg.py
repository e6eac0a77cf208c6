"""A simulated day as an animated SVG with no script. A unit is a metre. Levels lie in a row."""

import math
from collections.abc import Iterator, Sequence
from itertools import accumulate

from lockstep.formats.palette import BAD, FLOOR, MOVERS, WALL
from lockstep.formats.svg import as_text
from lockstep.model.dispatches import Vehicle
from lockstep.model.layouts import Layout, Point
from lockstep.model.workdays import Trip, Workday

_WIDTH = 900  # pixels
_MARGIN = 0.06  # of the site's longer side
_SHOWN_SECONDS, _SPEED = 300, 8
_MOST_NAMES = 40


def draw_workday(layout: Layout, day: Workday) -> str:
    return _Picture(layout).drawn(day)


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

    def drawn(self, day: Workday) -> str:
        title = (
            f"{len(day.robots)} robots serve {day.stops_per_hour:,.0f} stops an hour,"
            f" and wait {day.waiting_share:.0%} of the time, most where it is red"
        )
        size = f'width="{self._width / self._pixel:.0f}" height="{self._height / self._pixel:.0f}"'
        shown = min(day.seconds, _SHOWN_SECONDS)
        parts = [
            f'<svg xmlns="http://www.w3.org/2000/svg" {size} role="img"'
            f' viewBox="0 0 {self._width:.2f} {self._height:.2f}"><title>{title}</title>',
            f'<rect width="100%" height="100%" fill="{FLOOR}"/>',
            *self._waits(day),
            *self._lanes(),
            *self._names(),
            *(self._robot(n, each, day.trips[n], shown) for n, each in enumerate(day.robots)),
            "</svg>",
        ]
        return "\n".join(parts)

    def _waits(self, day: Workday) -> Iterator[str]:
        longest = max(day.waits.values(), default=0)
        for name, seconds in day.waits.items():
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
        for zone in self._layout.zones[:_MOST_NAMES]:
            labels.append((zone.id, spot := self._node(zone.nodes[0])))
            corner = f'x="{spot.x - side / 2:.2f}" y="{spot.y - side / 2:.2f}"'
            yield f'<rect {corner} width="{side:.2f}" height="{side:.2f}" fill="{WALL}"/>'
        for name, spot in labels:
            # Browsers lay out tiny fonts badly, so the text is scaled down instead.
            place = f"translate({spot.x:.2f} {spot.y:.2f}) scale({self._pixel:.4f})"
            yield (
                f'<text transform="{place}" y="-16" font-family="sans-serif" font-size="12"'
                f' text-anchor="middle" fill="{WALL}">{as_text(name)}</text>'
            )

    def _robot(self, number: int, robot: Vehicle, trips: Sequence[Trip], shown: float) -> str:
        frames = [(0.0, self._node(robot.at))]
        for trip in trips:
            if trip.ends <= shown:
                frames += self._frames_of(trip)
        frames.append((shown, frames[-1][1]))
        times = ";".join(f"{time / shown:.4f}" for time, _ in frames)
        places = ";".join(f"{spot.x} {spot.y}" for _, spot in frames)
        start = frames[0][1]
        radius = max(robot.radius, 4 * self._pixel)
        return (
            f'<circle r="{radius:.2f}" fill="{MOVERS[number % len(MOVERS)]}"'
            f' transform="translate({start.x} {start.y})">'
            f'<animateTransform attributeName="transform" type="translate" dur="{shown / _SPEED}s"'
            f' repeatCount="indefinite" keyTimes="{times}" values="{places}"/></circle>'
        )

    def _frames_of(self, trip: Trip) -> list[tuple[float, Point]]:
        course = self._course(trip.start, trip.end)
        if self._layout.node(trip.start).level != self._layout.node(trip.end).level:
            return [(trip.ends, course[0]), (trip.ends, course[-1])]
        lengths = [0, *accumulate(map(math.dist, course, course[1:]))]
        pace = (trip.ends - trip.begins) / (lengths[-1] or 1)
        return [(trip.begins + pace * far, spot) for far, spot in zip(lengths, course, strict=True)]


def _line(points: Sequence[Point]) -> str:
    return "M" + "L".join(f"{point.x} {point.y}" for point in points)
