"""What one `state` message tells: how far the vehicle has come, and what became of its order."""

from collections.abc import Callable
from typing import NamedTuple

from lockstep.control.rules.positions import Floor
from lockstep.control.rules.vehicle import Base, Pose, Tracked
from lockstep.control.rules.work import Change, News, cancelling, served, without_work
from lockstep.control.vda.states import Error, Report
from lockstep.model.ids import name_of

_IN_FLIGHT_SECONDS = 2  # after which an update that the vehicle has not named is taken as lost


class _Hearing(NamedTuple):
    floor: Floor
    report: Report
    pose: Pose | None
    now: float
    was_silent: bool

    def is_about(self, base: Base) -> bool:
        return bool(self.report.order_id == base.message["orderId"])


def heard(vehicle: Tracked, report: Report, floor: Floor, now: float) -> Change:
    if vehicle.report and not vehicle.is_silent and report.is_behind(vehicle.report):
        return Change(vehicle)
    pose = floor.pose_in(report)
    hearing = _Hearing(floor, report, pose, now, vehicle.is_silent)
    vehicle = vehicle._replace(report=report, heard_at=now, is_silent=False, is_placed=bool(pose))
    if pose:
        vehicle = vehicle.keeping(seen=pose, is_away=False)
    news: list[News] = []
    for step in _STEPS_OF_AN_ORDER:
        if base := vehicle.kept.base:
            vehicle, more = step(vehicle, base, hearing)
            news += more
    return Change(_placed(vehicle, hearing), news)


def _accepted(vehicle: Tracked, base: Base, hearing: _Hearing) -> Change:
    if hearing.is_about(base) and hearing.report.update_id == base.message["orderUpdateId"]:
        vehicle = vehicle._replace(refusal=None).keeping(base=base._replace(is_accepted=True))
    return Change(vehicle)


def _advanced(vehicle: Tracked, base: Base, hearing: _Hearing) -> Change:
    """The last node may still be one of the order before, so all that is said must agree."""
    report = hearing.report
    robot = vehicle.robot()
    count = (report.last_sequence - base.sequence) // 2
    if not (hearing.is_about(base) and 0 < count <= base.count):
        return Change(vehicle)
    is_listed = any(sequence <= report.last_sequence for sequence in report.sequences_ahead)
    if is_listed or robot.released[count - 1] != report.last_node:
        return Change(vehicle)
    base = base._replace(sequence=report.last_sequence, count=base.count - count)
    return Change(vehicle.keeping(hold=hearing.floor.passed(robot, count), base=base))


def _worked(vehicle: Tracked, base: Base, hearing: _Hearing) -> Change:
    report = hearing.report
    states = [report.actions.get(name) for name in base.actions]
    if states and all(state and state.status == "FINISHED" for state in states):
        return served(vehicle)
    failed = [state for state in states if state and state.status == "FAILED"]
    was_cut_short = not report.is_automatic or report.has_cancelled or vehicle.kept.must_cancel
    if failed and not base.count and not was_cut_short:
        what = f"the action {name_of(failed[0].type)}" if failed[0].type else "an action"
        why = failed[0].result or next(map(str, report.errors), "it gives no cause")
        return without_work(vehicle, "failed", f"{_the(vehicle)} failed at {what}: {why}")
    return Change(vehicle)


def _refused(vehicle: Tracked, base: Base, hearing: _Hearing) -> Change:
    if base.is_accepted or vehicle.refusal or not hearing.report.is_automatic:
        return Change(vehicle)
    errors = [each for each in hearing.report.errors if _refuses(each, base, vehicle)]
    if not errors:
        return Change(vehicle)
    vehicle = vehicle._replace(refusal=str(errors[0]), refused_at=hearing.now)
    if not base.actions:
        return Change(vehicle)
    # Handed to the next vehicle, an action that none can do would stop them all in turn.
    return without_work(vehicle, "failed", f"{_the(vehicle)} refused the order with {errors[0]}")


def _refuses(error: Error, base: Base, vehicle: Tracked) -> bool:
    if error in vehicle.old_errors:
        return False
    if "orderId" not in error.references:
        return error.is_refusal
    update_id = str(base.message["orderUpdateId"])
    if error.references["orderId"] != base.message["orderId"]:
        return False
    is_named = error.references.get("orderUpdateId") == update_id
    return is_named or ("orderUpdateId" not in error.references and error.is_refusal)


def _ended(vehicle: Tracked, base: Base, hearing: _Hearing) -> Change:
    if not hearing.report.is_idle:
        return Change(vehicle)
    if _is_lost(vehicle, base, hearing):
        return _lost(vehicle, base, hearing)
    if base.is_accepted and not base.actions:
        return Change(vehicle.keeping(base=None))
    return Change(vehicle)


def _is_lost(vehicle: Tracked, base: Base, hearing: _Hearing) -> bool:
    """For a vehicle that is idle: whether it has dropped its order, or will not take it."""
    if not hearing.report.is_automatic:
        return True
    if vehicle.kept.must_cancel:
        return base.is_accepted or hearing.now > vehicle.cancelled_at + _IN_FLIGHT_SECONDS
    if base.is_accepted:
        is_left = base.count or base.actions or base.has_horizon
        return bool(is_left) or not hearing.is_about(base)
    if base.message["orderUpdateId"] == 0:
        return False
    is_short_of_the_update = base.sequence < base.message["nodes"][0]["sequenceId"]
    return is_short_of_the_update or not hearing.is_about(base)


def _lost(vehicle: Tracked, base: Base, hearing: _Hearing) -> Change:
    if _may_have_worked(vehicle, base, hearing):
        cause = f"{_the(vehicle)} lost its order, and cannot say how much of its work was done"
        vehicle, news = without_work(vehicle, "failed", cause)
    elif vehicle.kept.has_begun:
        news = ()
    else:
        vehicle, news = without_work(vehicle, "open")
    vehicle = vehicle._replace(refusal=None, arrived_at=None)
    return Change(vehicle.keeping(base=None, stops=vehicle.work, must_rejoin=True), news)


def _may_have_worked(vehicle: Tracked, base: Base, hearing: _Hearing) -> bool:
    """A second pick, or a second drop, could do harm."""
    states = [hearing.report.actions.get(name) for name in base.actions]
    if all(states):
        return any(state and state.status == "FINISHED" for state in states)
    if not (base.is_accepted or hearing.was_silent):
        return False
    robot, pose = vehicle.robot(), hearing.pose
    if not base.count or (pose and hearing.floor.is_at(pose, robot.end)):
        return True
    return hearing.was_silent and not (pose and hearing.floor.is_on_its_way(pose, robot))


_STEPS_OF_AN_ORDER: list[Callable[[Tracked, Base, _Hearing], Change]] = [
    _accepted,
    _advanced,
    _worked,
    _refused,
    _ended,
]


def _placed(vehicle: Tracked, hearing: _Hearing) -> Tracked:
    """It keeps what it holds until it is known to have left that, with no order to drive back."""
    floor, report, pose = hearing.floor, hearing.report, hearing.pose
    kept, robot = vehicle.kept, vehicle.robot()
    has_strange_order = bool(report.sequences_ahead) and not (
        kept.base and hearing.is_about(kept.base)
    )
    if has_strange_order:
        vehicle = cancelling(vehicle, hearing.now)
    elif not kept.base:
        vehicle = vehicle.keeping(must_cancel=False)
    if not (pose and kept.hold):
        return vehicle
    if kept.base or has_strange_order:
        sent = robot._replace(released=robot.released[: kept.base.count if kept.base else 0])
        return vehicle.keeping(is_astray=not floor.is_on_its_way(pose, sent))
    if not report.is_automatic:
        vehicle = vehicle.keeping(must_rejoin=True)
        stays = floor.is_on_its_way(pose, robot)
    elif kept.lane:
        stays = not kept.must_rejoin and bool(floor.hold_on_lane(pose, robot, kept.lane))
    else:
        stays = not kept.must_rejoin and floor.stands_as_held(pose, robot)
    if stays:
        return vehicle.keeping(is_astray=False)
    return off_the_lanes(vehicle, floor)


def off_the_lanes(vehicle: Tracked, floor: Floor) -> Tracked:
    """For one with no order. It is an obstacle until it has rejoined."""
    pose = vehicle.kept.seen
    return vehicle._replace(memo="", arrived_at=None).keeping(
        hold=None,
        lane=floor.lane_under(pose, vehicle.robot()) if pose else None,
        stops=vehicle.work,
        is_astray=False,
        must_rejoin=False,
    )


def _the(vehicle: Tracked) -> str:
    return f"vehicle {name_of(vehicle.name)}"
