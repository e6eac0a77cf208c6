"""Where a vehicle is on the site, by its own word."""

import math
from collections.abc import Sequence
from itertools import pairwise

import shapely
from shapely.ops import substring

from lockstep.control.rules.vehicle import Hold, Pose
from lockstep.control.vda.orders import map_of
from lockstep.control.vda.states import Report
from lockstep.model.dispatches import Vehicle
from lockstep.model.driving import (
    STEERING,
    Stance,
    stance_after,
    stance_of,
    stretches_of,
    turn_between,
)
from lockstep.model.layouts import Edge, Ends, Layout, Point

_SAME_HEADING = 5  # degrees


class Floor:
    """A layout, and how far from its lanes a vehicle may be and still be on them."""

    def __init__(self, layout: Layout, tolerance: float) -> None:
        self.layout = layout
        self.tolerance = tolerance
        self._nodes = shapely.STRtree(shapely.points([node.point for node in layout.nodes]))
        self._levels_of_maps: dict[str, dict[str | None, None]] = {}
        for node in layout.nodes:
            self._levels_of_maps.setdefault(map_of(node), {})[node.level] = None

    def pose_in(self, report: Report) -> Pose | None:
        layout = self.layout
        last = layout.node(report.last_node) if report.last_node in layout.numbers else None
        if not (position := report.position):
            is_off = report.metres_since_node > self.tolerance and report.is_idle
            is_trusted = report.is_localised and report.is_automatic and not is_off
            return Pose(last.x, last.y, last.level) if last and is_trusted else None
        levels = list(self._levels_of_maps.get(position.map_id, ()))
        if not levels and len(self._levels_of_maps) == 1:
            levels = list(layout.levels)
        if not levels:
            return None
        level = last.level if last and last.level in levels else levels[0]
        return Pose(position.x, position.y, level, position.heading)

    def is_at(self, pose: Pose, name: str) -> bool:
        node = self.layout.node(name)
        return node.level == pose.level and math.dist(node.point, pose[:2]) <= self.tolerance

    def is_on(self, pose: Pose, lane: Edge) -> bool:
        if pose.level not in (self.layout.node(name).level for name in lane.ends):
            return False
        course = shapely.linestrings(self.layout.course(lane))
        return bool(shapely.distance(course, shapely.points(pose.x, pose.y)) <= self.tolerance)

    def lane_under(self, pose: Pose, robot: Vehicle) -> Ends | None:
        """Of those that it holds."""
        lanes = self.layout.lanes_for(robot.type)
        ways = pairwise([robot.at, *robot.released])
        return next((ends for ends in ways if self.is_on(pose, lanes[ends])), None)

    def is_on_its_way(self, pose: Pose, robot: Vehicle) -> bool:
        return self.is_at(pose, robot.at) or self.lane_under(pose, robot) is not None

    def stands_as_held(self, pose: Pose, robot: Vehicle) -> bool:
        heading = stance_of(self.layout, robot).heading
        is_turned = robot.footprint and abs(turn_between(heading, pose.heading)) > STEERING
        return self.is_at(pose, robot.at) and not is_turned

    def hold_on_node(self, pose: Pose, robot: Vehicle, named: str) -> Hold | None:
        """Where nodes lie together, the one that the vehicle has `named` is taken."""
        layout = self.layout
        lanes = layout.lanes_for(robot.type)
        near = self._nodes.query(shapely.Point(pose.x, pose.y), "dwithin", self.tolerance)
        nodes = sorted(
            (layout.nodes[number] for number in near),
            key=lambda node: (node.id != named, math.dist(node.point, pose[:2])),
        )
        for node in (node for node in nodes if node.level == pose.level):
            arrivals = [lane for ends, lane in lanes.items() if ends[1] == node.id]
            if arrivals or any(start == node.id for start, _ in lanes):
                came_from = self._likely_origin(pose, arrivals)
                return Hold(node.id, came_from=came_from, heading=pose.heading)
        return None

    def _likely_origin(self, pose: Pose, arrivals: Sequence[Edge]) -> str | None:
        """An edge that leaves it standing so. In a bay, that tells that it may not turn."""
        if pose.heading is None:
            return None
        stances: dict[str, Stance] = {
            lane.start: stance_after(self.layout, lane, pose.heading) for lane in arrivals
        }
        alike = [
            start
            for start, stance in stances.items()
            if abs(turn_between(stance.heading, pose.heading)) <= _SAME_HEADING
        ]
        return min(alike, key=lambda start: stances[start].turns != "both", default=None)

    def hold_on_lane(self, pose: Pose, robot: Vehicle, ends: Sequence[str]) -> Hold | None:
        lane = self.layout.lanes_for(robot.type).get((ends[0], ends[1]))
        stretches = stretches_of(self.layout, lane) if lane else []
        if not (lane and stretches and self.is_on(pose, lane)):
            return None
        point = shapely.Point(pose.x, pose.y)
        stretch = min(
            stretches, key=lambda each: shapely.LineString([each.start, each.end]).distance(point)
        )
        if robot.footprint and abs(turn_between(stretch.heading, pose.heading)) > STEERING:
            return None
        return Hold(lane.start, [lane.end], heading=stretches[0].heading)

    def rest_of(self, pose: Pose, lane: Edge) -> list[Point]:
        """Its course from where the vehicle stands."""
        course = shapely.LineString(self.layout.course(lane))
        rest = substring(course, course.project(shapely.Point(pose.x, pose.y)), course.length)
        points = [Point(x, y) for x, y in rest.coords]
        return [Point(pose.x, pose.y), *(points[1:] or points)]

    def passed(self, robot: Vehicle, count: int) -> Hold:
        """What it holds once it has driven so many of its edges."""
        lanes = self.layout.lanes_for(robot.type)
        way = [robot.at, *robot.released]
        heading = stance_of(self.layout, robot).heading
        for ends in pairwise(way[: count + 1]):
            heading = stance_after(self.layout, lanes[ends], heading).heading
        return Hold(way[count], way[count + 1 :], came_from=way[count - 1], heading=heading)
