"""A site's geometry: how a robot drives an edge, and the floor that it covers. Needs Shapely.

Turns are sampled, so a cover is never larger than the true one, and at most millimetres smaller.
"""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import pairwise, product
from typing import NamedTuple

import shapely
from shapely import affinity

from tests.reference.replay import Json

Point = tuple[float, float]

AGAINST = {"^": (1, 0), "v": (-1, 0), "<": (0, 1), ">": (0, -1)}
MARGIN = 1e-6
STEERING = 20
"""Degrees. A change of heading up to this is no turn on the spot."""
EITHER_WAY = 170
"""Degrees. A robot may make a larger turn to the left or to the right."""
SAMPLE = 1.0


class Body(NamedTuple):
    type: str | None
    outline: tuple[Point, ...]
    radius: float
    can_turn: bool


class Stance(NamedTuple):
    node: str
    heading: float | None
    turns: str = "both"
    """The `turn_after` of the edge that it came by."""


class Piece(NamedTuple):
    """A turn onto an edge and the drive along it; or, with one node twice, standing."""

    body: Body
    heading: float | None
    start: str
    end: str


def body_of(robot: Json) -> Body:
    outline = tuple((point["x"], point["y"]) for point in robot.get("footprint") or [])
    return Body(robot.get("type"), outline, robot.get("radius", 0), robot.get("turn_speed") != 0)


def turn_between(before: float | None, after: float | None) -> float:
    """The shorter way round; to the left is positive."""
    return 0 if before is None or after is None else (after - before + 180) % 360 - 180


def graph_of_grid(grid: list[str], size: float) -> tuple[list[Json], list[Json]]:
    floor = {
        (r, c): mark for r, row in enumerate(grid) for c, mark in enumerate(row) if mark not in "#@"
    }
    nodes = [
        {"id": f"{r},{c}", "x": (c + 0.5) * size, "y": (len(grid) - r - 0.5) * size}
        for r, c in floor
    ]
    edges = [
        {"start": f"{r},{c}", "end": f"{r + down},{c + right}"}
        for (r, c), (down, right) in product(floor, AGAINST.values())
        if (to := (r + down, c + right)) in floor
        and (down, right) not in (AGAINST.get(floor[r, c]), AGAINST.get(floor[to]))
    ]
    return nodes, edges


def walls_of(grid: list[str], size: float) -> shapely.STRtree:
    corners = [
        (c * size, (len(grid) - r - 1) * size)
        for r, row in enumerate(grid)
        for c, mark in enumerate(row)
        if mark in "#@"
    ]
    return shapely.STRtree([shapely.box(x, y, x + size, y + size) for x, y in corners])


def envelope_of(part: Json) -> shapely.Geometry:
    return shapely.MultiPoint(
        [(point["x"], point["y"]) for point in part.get("envelope", [])]
    ).convex_hull


def placed(outline: Sequence[Point], point: Point, heading: float) -> shapely.Geometry:
    turned = affinity.rotate(shapely.MultiPoint(outline).convex_hull, heading, origin=(0, 0))
    return affinity.translate(turned, *point)


@cache
def turn_cover(
    outline: tuple[Point, ...], before: float | None, after: float | None
) -> shapely.Geometry:
    """At the origin. With no heading known, it is the whole circle."""
    angle = turn_between(before, after)
    if before is None or abs(angle) > EITHER_WAY:
        before, angle = 0, 360
    samples = max(math.ceil(abs(angle) / SAMPLE), 1)
    return shapely.union_all(
        [placed(outline, (0, 0), before + angle * n / samples) for n in range(samples + 1)]
    )


class Layout:
    def __init__(self, fields: Json) -> None:
        if "grid" in fields:
            nodes, edges = graph_of_grid(fields["grid"], fields.get("cell_size", 1))
        else:
            nodes, edges = fields["nodes"], fields["edges"]
        self.nodes = {node["id"]: node for node in nodes}
        self._edges = []
        for edge in edges:
            self._edges.append(edge)
            if edge.get("two_way"):
                self._edges.append(
                    edge
                    | {"start": edge["end"], "end": edge["start"], "via": edge.get("via", [])[::-1]}
                )
        self.walls = walls_of(fields.get("grid", []), fields.get("cell_size", 1))
        self.zones = {zone["id"]: zone for zone in fields.get("zones", [])}
        self.members = {name: frozenset(zone["nodes"]) for name, zone in self.zones.items()}
        self._exclusive = defaultdict(list)
        for name in self.marked("exclusive"):
            for node in self.members[name]:
                self._exclusive[node].append(("zone", name))
        self.edges, self.legs, self.cover = (
            cache(self._edges_for),
            cache(self._legs),
            cache(self._cover),
        )

    def marked(self, field: str) -> list[str]:
        return [name for name, zone in self.zones.items() if zone.get(field) not in (None, False)]

    def nodes_marked(self, field: str) -> frozenset[str]:
        return frozenset().union(*(self.members[name] for name in self.marked(field)))

    def _edges_for(self, kind: str | None) -> dict[tuple[str, str], Json]:
        return {
            (edge["start"], edge["end"]): edge
            for edge in self._edges
            if kind in (edge.get("types") or [kind])
        }

    def _point(self, node: str) -> Point:
        return self.nodes[node]["x"], self.nodes[node]["y"]

    def _legs(self, kind: str | None, start: str, end: str) -> list[tuple[Point, Point, float]]:
        """The straight parts of an edge, each with the robot's heading. A lift's ride has none."""
        edge = self.edges(kind)[start, end]
        if "seconds" in edge and self.nodes[start].get("level") != self.nodes[end].get("level"):
            return []
        course = [
            self._point(start),
            *((point["x"], point["y"]) for point in edge.get("via", [])),
            self._point(end),
        ]
        legs = []
        for a, b in pairwise(course):
            along = math.degrees(math.atan2(b[1] - a[1], b[0] - a[0]))
            legs += [(a, b, edge.get("heading", along + edge.get("orientation", 0)))] * (a != b)
        return legs

    def stance_of(self, robot: Json) -> Stance:
        if (robot.get("came_from"), robot["at"]) in self.edges(robot.get("type")):
            return self.after(
                robot.get("type"), Stance(robot["came_from"], robot.get("heading")), robot["at"]
            )
        return Stance(robot["at"], robot.get("heading"))

    def after(self, kind: str | None, stance: Stance, end: str) -> Stance:
        edge, legs = self.edges(kind)[stance.node, end], self.legs(kind, stance.node, end)
        heading = edge.get("end_heading", legs[-1][2] if legs else stance.heading)
        return Stance(end, heading, edge.get("turn_after", "both"))

    def first_turn(self, kind: str | None, stance: Stance, end: str) -> float:
        legs = self.legs(kind, stance.node, end)
        return turn_between(stance.heading, legs[0][2]) if legs else 0

    def may_drive(self, body: Body, stance: Stance, end: str, loaded: bool) -> bool:
        edge = self.edges(body.type).get((stance.node, end))
        if edge is None or edge.get("loaded", loaded) != loaded:
            return False
        angle = self.first_turn(body.type, stance, end)
        allowed = [
            {"left", "right"} if word == "both" else {word}
            for word in (stance.turns, edge.get("turn_before", "both"))
        ]
        sides = {"left", "right"} if abs(angle) > EITHER_WAY else {"left" if angle > 0 else "right"}
        return abs(angle) <= STEERING or (body.can_turn and bool(sides.intersection(*allowed)))

    def speed(self, robot: Json, start: str, end: str) -> float:
        return min(
            robot.get("speed", 1),
            self.edges(robot.get("type"))[start, end].get("max_speed", math.inf),
        )

    def seconds(self, robot: Json, stance: Stance, end: str) -> float:
        """To turn onto an edge and drive it at full speed."""
        kind = robot.get("type")
        edge, legs = self.edges(kind)[stance.node, end], self.legs(kind, stance.node, end)
        if "seconds" in edge or not legs:
            return edge.get("seconds", 0)
        angle = abs(self.first_turn(kind, stance, end)) + abs(
            turn_between(legs[-1][2], edge.get("end_heading"))
        )
        length = edge.get("length", sum(math.dist(a, b) for a, b, _ in legs))
        return angle / (robot.get("turn_speed") or math.inf) + length / self.speed(
            robot, stance.node, end
        )

    def piece(self, body: Body, stance: Stance, end: str) -> Piece:
        return Piece(body, stance.heading if body.outline else None, stance.node, end)

    def held_by(self, robot: Json) -> list[Piece]:
        body, stance = body_of(robot), self.stance_of(robot)
        pieces = [self.piece(body, stance, stance.node)]
        for end in robot.get("released", []):
            pieces.append(self.piece(body, stance, end))
            stance = self.after(body.type, stance, end)
        return pieces

    def _cover(self, piece: Piece) -> dict[str | None, shapely.Geometry]:
        """For each level, and not yet grown by the radius."""
        (kind, outline, *_), heading, start, end = piece
        outline = outline or ((0.0, 0.0),)
        legs = self.legs(kind, start, end) if start != end else []
        last = self.after(kind, Stance(start, heading), end).heading if start != end else heading

        def turn(point: Point, before: float | None, after: float | None) -> shapely.Geometry:
            return (
                affinity.translate(turn_cover(outline, before, after), *point)
                if piece.body.outline
                else shapely.Point(point)
            )

        parts = defaultdict(list)
        first_level, last_level = (self.nodes[node].get("level") for node in (start, end))
        parts[first_level] += [
            turn(self._point(start), heading, heading),
            envelope_of(self.nodes[start]),
        ]
        on_the_way = [envelope_of(self.edges(kind)[start, end])] if start != end else []
        for a, b, along in legs:
            drive = shapely.union(placed(outline, a, along), placed(outline, b, along)).convex_hull
            on_the_way += [turn(a, heading, along), drive]
            heading = along
        parts[last_level] += [turn(self._point(end), heading, last), envelope_of(self.nodes[end])]
        for level in {first_level, last_level}:
            parts[level] += on_the_way
        return {level: shapely.union_all(each) for level, each in parts.items()}

    def gap(self, piece: Piece, other: dict[str | None, shapely.Geometry]) -> float:
        """From a piece's cover to another cover, radii aside."""
        return min(
            (
                cover.distance(other[level])
                for level, cover in self.cover(piece).items()
                if level in other
            ),
            default=math.inf,
        )

    def gap_to_walls(self, piece: Piece) -> float:
        gaps = [
            self.walls.query_nearest(cover, return_distance=True)[1]
            for cover in self.cover(piece).values()
        ]
        return min((each.min() for each in gaps if each.size), default=math.inf)

    def marks(self, piece: Piece) -> set[object]:
        """What no two robots may share, however small they are."""
        return {piece.start, piece.end, *self._exclusive[piece.start], *self._exclusive[piece.end]}


class Neighbours:
    """Finds which of some pieces another one touches."""

    def __init__(self, layout: Layout, pieces: Sequence[Piece]) -> None:
        self._layout, self._pieces = layout, pieces
        self._by_mark = defaultdict(list)
        self._covers = []
        for number, piece in enumerate(pieces):
            for mark in layout.marks(piece):
                self._by_mark[mark].append(number)
            self._covers += [(number, level, cover) for level, cover in layout.cover(piece).items()]
        self._tree = shapely.STRtree([cover for *_, cover in self._covers])
        self._widest = max(piece.body.radius for piece in pieces)

    def touched_by(self, piece: Piece) -> Iterator[int]:
        for mark in self._layout.marks(piece):
            yield from self._by_mark[mark]
        for level, cover in self._layout.cover(piece).items():
            for found in self._tree.query(cover, "dwithin", piece.body.radius + self._widest):
                number, other_level, other = self._covers[found]
                clearance = piece.body.radius + self._pieces[number].body.radius - MARGIN
                if level != other_level:
                    continue
                if cover.distance(other) < clearance or (
                    clearance < 0 and cover.intersection(other).area > MARGIN
                ):
                    yield number
