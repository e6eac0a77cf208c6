"""The instant actions that a vehicle needs. Each is wanted until its state shows the effect."""

from typing import NamedTuple

from lockstep.control.rules.vehicle import Tracked
from lockstep.control.rules.work import cancelling
from lockstep.control.vda.actions import Instant
from lockstep.control.vda.states import Report

_PATIENCE = 5  # seconds for a way to clear, before the order is cancelled to find another
_REST = 30  # seconds after a refusal, before a new order is tried
_PAUSE_IN_FLIGHT = 3  # seconds


class Wishes(NamedTuple):
    vehicle: Tracked
    instants: list[Instant]


def wishes_for(vehicle: Tracked, is_ready: bool, silence: float, now: float) -> Wishes:
    report = vehicle.report
    if vehicle.is_silent or not report:
        return Wishes(vehicle, ["stateRequest"])
    instants: list[Instant] = []
    if now > vehicle.heard_at + silence / 2:
        instants.append("stateRequest")
    if not vehicle.has_size or (vehicle.profile.speed is None and not vehicle.kept.factsheet):
        instants.append("factsheetRequest")
    if vehicle.kept.is_away or not report.is_automatic:
        return Wishes(vehicle, instants)
    vehicle = _with_stop_timed(vehicle, report, now)
    vehicle, for_pause = _pausing(vehicle, report, now)
    vehicle, for_charge = _charging(vehicle, report, is_ready)
    for_order: list[Instant] = ["cancelOrder"] if vehicle.kept.must_cancel else []
    return Wishes(vehicle, [*for_pause, *for_order, *for_charge, *instants])


def _with_stop_timed(vehicle: Tracked, report: Report, now: float) -> Tracked:
    """A pause stops a vehicle on the spot, where a cancelled one may roll on to the next node."""
    kept = vehicle.kept
    if vehicle.refusal and now > vehicle.refused_at + _REST:
        vehicle = cancelling(vehicle, now)
    could_drive = kept.base or report.sequences_ahead
    if not (could_drive and (vehicle.in_the_way or kept.is_astray or not kept.hold)):
        return vehicle._replace(stopped_at=None)
    if vehicle.stopped_at is None:
        return vehicle._replace(stopped_at=now)
    return cancelling(vehicle, now) if now > vehicle.stopped_at + _PATIENCE else vehicle


def _pausing(vehicle: Tracked, report: Report, now: float) -> Wishes:
    if vehicle.kept.pause or vehicle.stopped_at is not None:
        if report.is_paused:
            return Wishes(vehicle, [])
        return Wishes(vehicle._replace(paused_at=now).keeping(sent_pause=True), ["startPause"])
    if not vehicle.kept.sent_pause:
        return Wishes(vehicle, [])
    if report.is_paused:
        return Wishes(vehicle, ["stopPause"])
    may_yet_pause = vehicle.heard_at < vehicle.paused_at + _PAUSE_IN_FLIGHT
    return Wishes(vehicle.keeping(sent_pause=may_yet_pause), [])


def _charging(vehicle: Tracked, report: Report, is_ready: bool) -> Wishes:
    kept = vehicle.kept
    if not (is_ready and kept.hold):
        return Wishes(vehicle, [])
    stop = kept.stops[0] if kept.stops else None
    if stop and stop.charge and kept.hold.way == [stop.node]:
        if report.is_charging or report.is_driving or kept.base:
            return Wishes(vehicle, [])
        return Wishes(vehicle.keeping(sent_charge=True), ["startCharging"])
    if not report.is_charging:
        return Wishes(vehicle.keeping(sent_charge=False), [])
    is_wanted = kept.hold.released or kept.stops
    return Wishes(vehicle, ["stopCharging"] if kept.sent_charge or is_wanted else [])
