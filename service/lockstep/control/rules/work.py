"""What becomes of a vehicle's order: a stop is served, or the order ends, or it goes back."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

from lockstep.control.rules.vehicle import Kept, Tracked
from lockstep.control.vda.actions import has_actions
from lockstep.model.ids import name_of

Status = Literal["open", "running", "finished", "failed", "cancelled"]


class News(NamedTuple):
    """Of an order."""

    order: str
    status: Status
    detail: str | None = None


class Change(NamedTuple):
    vehicle: Tracked
    news: Sequence[News] = ()


def served(vehicle: Tracked) -> Change:
    order = vehicle.order
    base = vehicle.kept.base
    stops = vehicle.work[1:]
    vehicle = vehicle._replace(arrived_at=None).keeping(
        stops=stops, has_begun=bool(stops), base=base and base._replace(actions=())
    )
    return Change(vehicle, [News(order, "finished")] if order and not stops else [])


def without_work(vehicle: Tracked, status: Status, detail: str | None = None) -> Change:
    """A vehicle that is left with a load would take it to the next pick, so it waits for help."""
    if not (order := vehicle.order):
        return Change(vehicle)
    if vehicle.kept.has_begun and vehicle.work[0].loaded:
        vehicle = vehicle.keeping(pause=f"it may still carry the load of order {name_of(order)}")
    base = vehicle.kept.base
    vehicle = vehicle._replace(arrived_at=None).keeping(
        stops=(), has_begun=False, base=base and base._replace(actions=())
    )
    return Change(vehicle, [News(order, status, detail)])


def cancelling(vehicle: Tracked, now: float) -> Tracked:
    if vehicle.kept.must_cancel:
        return vehicle
    return vehicle._replace(cancelled_at=now).keeping(must_cancel=True)


def with_order_cancelled(vehicle: Tracked, now: float) -> Change:
    vehicle, news = without_work(vehicle, "cancelled")
    return Change(cancelling(vehicle, now) if vehicle.kept.base else vehicle, news)


def taken_away(vehicle: Tracked) -> Change:
    """It holds nothing. Its order goes to another only if none of that can have been done."""
    base = vehicle.kept.base
    if vehicle.kept.has_begun or (base and base.actions):
        cause = f"vehicle {name_of(vehicle.name)} was taken away with the order under way"
        vehicle, news = without_work(vehicle, "failed", cause)
    else:
        vehicle, news = without_work(vehicle, "open")
    kept = Kept(
        factsheet=vehicle.kept.factsheet,
        pause=vehicle.kept.pause,
        sent_pause=vehicle.kept.sent_pause,
        is_away=True,
    )
    return Change(vehicle._replace(kept=kept, memo="", refusal=None, in_the_way=()), news)


def after_dwelling(vehicle: Tracked, is_ready: bool, now: float) -> Change:
    """A stop with no actions is served by standing there for its `dwell`."""
    kept, report = vehicle.kept, vehicle.report
    stop = kept.stops[0] if kept.stops else None
    if not (is_ready and stop and kept.hold and report) or stop.charge or has_actions(stop):
        return Change(vehicle)
    is_busy = report.is_driving or report.is_working or (kept.base and kept.base.actions)
    if kept.hold.way != [stop.node] or is_busy:
        return Change(vehicle._replace(arrived_at=None))
    arrived_at = now if vehicle.arrived_at is None else vehicle.arrived_at
    if now < arrived_at + (stop.dwell or 0):
        return Change(vehicle._replace(arrived_at=arrived_at))
    return served(vehicle)
