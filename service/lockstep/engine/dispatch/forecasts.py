"""What the reply says of each robot's route, and why one with work stands still."""

from collections.abc import Mapping, Sequence

from lockstep.engine.dispatch.blame import Blame
from lockstep.engine.dispatch.courses import Courses
from lockstep.engine.dispatch.goals import Goal
from lockstep.engine.dispatch.permits import Asks
from lockstep.engine.dispatch.releases import Releases
from lockstep.engine.dispatch.replies import is_given
from lockstep.engine.dispatch.scene import Scene
from lockstep.engine.search.prioritized.reservation_table import NOBODY
from lockstep.model.dispatches import Forecast, Vehicle, Waiting


def forecasts_of(
    scene: Scene,
    robots: Sequence[Vehicle],
    goals: Sequence[Goal],
    courses: Courses,
    asks: Asks,
    blames: Mapping[int, Blame],
    releases: Releases,
) -> list[Forecast]:
    """`robots` have their new releases."""
    forecasts = []
    others = releases["waits_for"].tolist()
    for number, (robot, goal) in enumerate(zip(robots, goals, strict=True)):
        blame = blames.get(number)
        waits_for: Sequence[str] | None = None
        if others[number] != NOBODY:
            waits_for = [robots[others[number]].id]
        waiting = None
        if not robot.released and not (robot.stops and robot.stops[0].node == robot.at):
            if blame and blame.cause == "waits" and goal.has_work:
                waits_for = waits_for or blame.by or None
            is_at_gate = bool(releases["is_at_barrier"][number])
            waiting = _why_waiting(scene, number, goal, blame, bool(waits_for), is_at_gate)
        is_heading = goal.order is not None and not is_given(goal, robot)
        is_held_up = blame or number in scene.standstills.fixed
        forecasts.append(
            Forecast(
                id=robot.id,
                nodes=courses.nodes[number],
                seconds=courses.seconds[number],
                waits_for=waits_for,
                waiting=waiting,
                asks=asks.by_robot.get(number) or None,
                order=scene.call.orders[goal.order or 0].id if is_heading else None,
                done_in=None if is_held_up else courses.done_in[number],
            )
        )
    return forecasts


def _why_waiting(
    scene: Scene, number: int, goal: Goal, blame: Blame | None, is_behind: bool, is_at_gate: bool
) -> Waiting | None:
    """None if it has no work, or is told that it is stuck."""
    if not goal.has_work:
        return "charger" if goal.needs_charge else None
    if blame.cause != "waits" if blame else number in scene.standstills.fixed:
        return None
    if goal.charge and _is_taken(scene, goal.charge.node):
        return "charger"
    if blame or is_behind:
        return "robot"
    return "permit" if is_at_gate else "time"


def _is_taken(scene: Scene, charger: str | None) -> bool:
    return any(robot.end == charger for robot in scene.call.robots)
