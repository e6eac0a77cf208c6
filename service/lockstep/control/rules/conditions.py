"""Whether a vehicle is under control, and if it is not, why."""

from typing import Literal, NamedTuple

from lockstep.control.rules.vehicle import Tracked
from lockstep.model.ids import listed

State = Literal[
    "ready",
    "away",
    "unknown",
    "silent",
    "unlocalised",
    "manual",
    "faulty",
    "astray",
    "obstructed",
    "paused",
    "refusing",
    "cancelling",
]


class Condition(NamedTuple):
    state: State
    detail: str | None = None


def condition_of(vehicle: Tracked) -> Condition:
    kept, report = vehicle.kept, vehicle.report
    if kept.is_away:
        return Condition("away", "an operator has marked it as away")
    if unknown := _what_is_unknown(vehicle):
        cure = "no vehicle is released until it has, or is marked as away"
        return Condition("unknown", f"it has not {unknown}; {cure}")
    if vehicle.is_silent or not report:
        return Condition("silent", "it is silent or off the network, and keeps what it holds")
    if not vehicle.is_placed:
        return Condition("unlocalised", "it does not know where on the site it is")
    if not report.is_automatic:
        return Condition("manual", f"its operating mode is {report.mode[:20]}")
    if report.is_stopped_for_safety:
        return Condition("faulty", "its emergency stop is active")
    if grave := [error for error in report.errors if error.is_grave]:
        return Condition("faulty", f"it reports {grave[0]}")
    if vehicle.in_the_way:
        return Condition("obstructed", f"it is stopped for {listed(vehicle.in_the_way)}")
    if kept.is_astray or not kept.hold:
        return Condition("astray", "it is off its way; it rejoins once it stands on a node")
    if kept.pause or report.is_paused:
        return Condition("paused", kept.pause or "it reports that it is paused")
    if vehicle.refusal:
        return Condition("refusing", f"it has refused its order with {vehicle.refusal}")
    if kept.must_cancel or kept.must_rejoin:
        return Condition("cancelling", "its order is being cancelled")
    return Condition("ready")


def _what_is_unknown(vehicle: Tracked) -> str | None:
    if not (vehicle.kept.seen or vehicle.kept.hold):
        return "said where it is" if vehicle.report else "reported"
    return None if vehicle.has_size else "sent a factsheet, and its settings give no size"
