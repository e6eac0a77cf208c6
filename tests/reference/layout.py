"""The rules of /v1/dispatch, written plainly, with no code from the service."""

import math
from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from itertools import pairwise, product

from tests.reference.replay import Json, require

Point = tuple[float, float]
Piece = tuple[str, str]
"""An edge's start and end, or one node twice."""

AGAINST = {"^": (1, 0), "v": (-1, 0), "<": (0, 1), ">": (0, -1)}
MARGIN = 1e-6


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


def to_segment(point: Point, a: Point, b: Point) -> float:
    across, along = (b[0] - a[0], b[1] - a[1]), (point[0] - a[0], point[1] - a[1])
    share = (across[0] * along[0] + across[1] * along[1]) / (math.hypot(*across) ** 2 or 1)
    share = min(max(share, 0), 1)
    return math.dist(along, (share * across[0], share * across[1]))


def between_segments(a: Point, b: Point, c: Point, d: Point) -> float:
    def side(p: Point, q: Point, r: Point) -> float:
        return (q[0] - p[0]) * (r[1] - p[1]) - (q[1] - p[1]) * (r[0] - p[0])

    if side(a, b, c) * side(a, b, d) < 0 and side(c, d, a) * side(c, d, b) < 0:
        return 0
    return min(to_segment(a, c, d), to_segment(b, c, d), to_segment(c, a, b), to_segment(d, a, b))


class Layout:
    def __init__(self, fields: Json, largest_radius: float) -> None:
        if "grid" in fields:
            nodes, edges = graph_of_grid(fields["grid"], fields.get("cell_size", 1))
        else:
            nodes, edges = fields["nodes"], fields["edges"]
        self.nodes = {node["id"]: node for node in nodes}
        self.edges = {(edge["start"], edge["end"]): edge for edge in edges}
        for edge in edges:
            if edge.get("two_way"):
                self.edges[edge["end"], edge["start"]] = edge | {"via": edge.get("via", [])[::-1]}
        self.zones = {zone["id"]: set(zone["nodes"]) for zone in fields.get("zones", [])}
        self.exclusive = [zone["id"] for zone in fields.get("zones", []) if zone.get("exclusive")]
        self.reach = 2 * largest_radius
        self.near, self.course = cache(self._near), cache(self._course)
        self._by_mark = defaultdict(set)
        for piece in [*self.edges, *zip(self.nodes, self.nodes)]:
            for mark in self._marks(piece):
                self._by_mark[mark].add(piece)

    def _course(self, piece: Piece) -> list[Point]:
        places = [
            self.nodes[piece[0]],
            *self.edges.get(piece, {}).get("via", []),
            self.nodes[piece[1]],
        ]
        return [(place["x"], place["y"]) for place in places]

    def _segments(self, piece: Piece) -> list[tuple[str | None, Point, Point]]:
        """An edge between levels, such as a lift's, covers only its ends."""
        course, (first, last) = (
            self.course(piece),
            (self.nodes[node].get("level") for node in piece),
        )
        if first != last:
            return [(first, course[0], course[0]), (last, course[-1], course[-1])]
        return [(first, a, b) for a, b in pairwise(course)]

    def _marks(self, piece: Piece) -> Iterator[object]:
        """Pieces that can touch have a mark in common: a zone, or a square metre of floor."""
        yield from (zone for zone in self.exclusive if self.zones[zone] & set(piece))
        for level, a, b in self._segments(piece):
            spans = [
                range(
                    math.floor(min(ends) - self.reach / 2),
                    math.floor(max(ends) + self.reach / 2) + 1,
                )
                for ends in zip(a, b)
            ]
            yield from product([level], *spans)

    def gap(self, one: Piece, other: Piece) -> float:
        """In metres; negative where no two robots may be, however small."""
        zones = (self.zones[zone] for zone in self.exclusive)
        if set(one) & set(other) or any(nodes & set(one) and nodes & set(other) for nodes in zones):
            return -1
        pairs = product(self._segments(one), self._segments(other))
        return min(
            (between_segments(*a[1:], *b[1:]) for a, b in pairs if a[0] == b[0]), default=math.inf
        )

    def _near(self, piece: Piece) -> dict[Piece, float]:
        """The pieces on which the two largest robots would touch, and the gap to each."""
        others = set().union(*(self._by_mark[mark] for mark in self._marks(piece)))
        return {
            other: gap
            for other in sorted(others)
            if (gap := self.gap(piece, other)) < self.reach - MARGIN
        }

    def drive(self, robot: Json, heading: float | None, piece: Piece) -> tuple[float, float | None]:
        """The seconds to turn onto an edge and drive it, and the heading in which that ends."""
        edge, legs = (
            self.edges[piece],
            [leg for leg in pairwise(self.course(piece)) if leg[0] != leg[1]],
        )
        if "seconds" in edge or not legs:
            return edge.get("seconds", 0), heading
        first, last = (
            math.degrees(math.atan2(b[1] - a[1], b[0] - a[0])) for a, b in (legs[0], legs[-1])
        )
        angle = 0 if heading is None else abs((first - heading + 180) % 360 - 180)
        speed = min(robot.get("speed", 1), edge.get("max_speed", math.inf))
        return angle / robot.get("turn_speed", math.inf) + sum(
            math.dist(*leg) for leg in legs
        ) / speed, last


def held_by(robot: Json) -> list[Piece]:
    return [(robot["at"], robot["at"]), *pairwise([robot["at"], *robot.get("released", [])])]


def check_orders(layout: Layout, request: Json, reply: Json) -> None:
    """A robot keeps its stops, or has none and takes an order's. No order is lost or given twice."""
    waiting = {order["id"]: order for order in request.get("orders", [])}
    for before, after in zip(request["robots"], reply["robots"]):
        stops, given = before.get("stops", []), after.get("stops", [])
        end = held_by(after)[-1][1]
        if given and not stops:
            order = waiting.pop(given[0].get("order"), None)
            require(
                order is not None and after["id"] in order.get("robots", [after["id"]]),
                "an order that is not this robot's",
            )
            require(given[0].get("node") == end, "an order given before the way to it is released")
            stops = order["stops"]
        require(len(stops) == len(given), "stops lost or added")
        for stop, kept in zip(stops, given):
            if "node" in kept:
                require(
                    kept["node"]
                    in ([stop["node"]] if "node" in stop else layout.zones[stop["zone"]]),
                    "a stop moved",
                )
        if given and "node" not in given[0]:
            require(
                end not in layout.zones[given[0]["zone"]], "a zone reached, and its node not named"
            )
    require(
        list(waiting) == [order["id"] for order in reply.get("orders", [])], "orders lost or added"
    )


def check(layout: Layout, request: Json, reply: Json) -> None:
    """Raises BrokenRule unless the reply is safe, however late any robot runs."""
    require(
        [robot["id"] for robot in request["robots"]] == [robot["id"] for robot in reply["robots"]],
        "other robots",
    )
    check_orders(layout, request, reply)
    closed_edges = {(edge["start"], edge["end"]) for edge in request.get("closed_edges", [])}
    holders = defaultdict(list)
    for robot in reply["robots"]:
        for piece in held_by(robot):
            holders[piece].append(robot)
    for before, after in zip(request["robots"], reply["robots"]):
        old, held = held_by(before), held_by(after)
        require(held[: len(old)] == old, "a release taken back")
        stop = (after.get("stops") or [{}])[0]
        targets = {stop["node"]} if "node" in stop else layout.zones.get(stop.get("zone"), set())
        avoided = [layout.zones[zone] for zone in before.get("avoid", []) + stop.get("avoid", [])]
        for start, end in held[len(old) :]:
            require((start, end) in layout.edges, "no such edge")
            require(not before.get("halted"), "a halted robot sent on")
            require(start not in targets, "a release past the next stop")
            require(
                end not in request.get("closed_nodes", []) and (start, end) not in closed_edges,
                "a closed way",
            )
            require(end in targets or all(end not in nodes for nodes in avoided), "a zone to avoid")
            for piece, gap in layout.near((start, end)).items():
                for other in holders.get(piece, []):
                    clearance = before.get("radius", 0) + other.get("radius", 0) - MARGIN
                    require(
                        other is after or gap >= clearance,
                        f"{after['id']} released too near {other['id']}",
                    )
        require(
            held == old or not layout.nodes[held[-1][1]].get("pass_through"),
            "a wait where none may wait",
        )
