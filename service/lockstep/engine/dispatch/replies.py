"""The robots of the reply, with their new nodes and the stops that those reach."""

from collections.abc import Sequence

from lockstep.engine.dispatch.courses import Courses
from lockstep.engine.dispatch.goals import Goal
from lockstep.engine.dispatch.releases import Releases
from lockstep.engine.dispatch.scene import Scene
from lockstep.model.dispatches import DispatchCall, SiteStop, Vehicle, is_at


def released_robots(
    scene: Scene, goals: Sequence[Goal], courses: Courses, releases: Releases
) -> list[Vehicle]:
    """Their memos are still the old ones."""
    names = scene.site.lanes.names
    robots = []
    for robot, goal, nodes, count, has_entered, aim in zip(
        scene.call.robots,
        goals,
        courses.nodes,
        releases["count"].tolist(),
        releases["has_entered"].tolist(),
        releases["aim"].tolist(),
        strict=True,
    ):
        released = nodes[: len(robot.released) + count]
        end = released[-1] if released else robot.at
        stops = _stops_after(scene.call, goal, end, names[aim] if has_entered else None)
        is_as_before = not count and stops == robot.stops
        robots.append(robot if is_as_before else robot._replace(released=released, stops=stops))
    return robots


def _stops_after(call: DispatchCall, goal: Goal, end: str, aim: str | None) -> Sequence[SiteStop]:
    """`aim` is where it will serve the first stop of its goal, if its release has entered that."""
    layout = call.layout
    stops = goal.own
    if goal.charge:
        return [SiteStop(end, charge=True), *stops] if goal.charge.node == end else stops
    if not stops and goal.order is not None:
        order = call.orders[goal.order]
        if aim in (None, end) and is_at(layout, end, order.stops[0]):
            stops = [stop._replace(order=order.id) for stop in order.stops]
    if stops and stops[0].node is None and (aim or is_at(layout, end, stops[0])):
        return [stops[0]._replace(node=aim or end, zone=None), *stops[1:]]
    return stops


def is_given(goal: Goal, robot: Vehicle) -> bool:
    """Whether a robot of the reply has the order that it was heading for."""
    return goal.order is not None and not goal.own and bool(robot.stops)
