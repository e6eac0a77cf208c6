"""The next `order` message for a vehicle: its release is the base, and its route the horizon."""

from collections.abc import Collection, Sequence
from typing import Any
from uuid import uuid4

from lockstep.control.rules.positions import Floor
from lockstep.control.rules.vehicle import Base, Hold, Tracked
from lockstep.control.vda.actions import actions_of, has_actions
from lockstep.control.vda.orders import OrderWriter, map_of
from lockstep.model.layouts import Layout, Point

_HORIZON = 8  # nodes


def with_update(
    vehicle: Tracked, route: Sequence[str], permits: Collection[str], floor: Floor, deviation: float
) -> Tracked:
    """For one that is ready. `route` has the nodes after its release."""
    kept, report = vehicle.kept, vehicle.report
    hold, base = kept.hold, kept.base
    assert hold
    assert report
    assert vehicle.address
    sent = base.count if base else 0
    way = hold.way[sent:]
    is_fresh = len(way) > 1
    stop = kept.stops[0] if kept.stops and kept.stops[0].node == way[-1] else None
    is_work_due = bool(stop and has_actions(stop) and not (base and base.actions))
    if base:
        # Actions cannot be added to a node of the base. A new order carries them once this one is
        # over, and it is over only when it has no horizon.
        is_due = base.is_accepted and (is_fresh or (base.has_horizon and (stop or not route)))
    else:
        is_due = (is_fresh or is_work_due) and not report.is_charging
    if not is_due or _lacks_permit(floor.layout, way, permits):
        return vehicle

    writer = OrderWriter(
        layout=floor.layout,
        vehicle_type=vehicle.profile.type,
        version=vehicle.address.version,
        order_id=base.message["orderId"] if base else str(uuid4()),
        deviation=deviation,
    )
    whole = [*way, *(route[:_HORIZON] if is_fresh and not stop else ())]
    if base:
        number = base.message["orderUpdateId"] + 1
        message = writer.message(number, base.last_node, whole, len(way) - 1)
    else:
        message = _first_message(vehicle, hold, whole, writer, floor)
    actions = actions_of(stop) if stop and is_work_due and (is_fresh or not base) else []
    last = message["nodes"][len(way) - 1]
    last["actions"] = [*last["actions"], *actions]
    update = Base(
        message=message,
        sequence=base.sequence if base else 0,
        count=len(hold.released),
        actions=[each["actionId"] for each in actions] or (base.actions if base else ()),
    )
    return vehicle._replace(old_errors=report.errors).keeping(base=update, lane=None)


def _lacks_permit(layout: Layout, way: Sequence[str], permits: Collection[str]) -> bool:
    """A permit may have lapsed since the release, if that could not be sent at once."""
    zones = (zone for node in way[1:] for zone in layout.guards.get(node, ()))
    return any(
        zone.id not in permits and way[0] not in layout.members[zone.id]
        for zone in zones
        if zone.permit_seconds is not None
    )


def _first_message(
    vehicle: Tracked, hold: Hold, way: Sequence[str], writer: OrderWriter, floor: Floor
) -> dict[str, Any]:
    """An order begins where the vehicle stands. Between two nodes, that is a node of its own."""
    kept = vehicle.kept
    reach = max(floor.tolerance, writer.deviation)
    if not (kept.lane and kept.seen):
        return writer.message(0, writer.first_node(hold.at, reach), way, len(hold.released))
    lane = floor.layout.lanes_for(vehicle.profile.type)[way[0], way[1]]
    node = floor.layout.node(hold.at)
    start = writer.start_at(Point(kept.seen.x, kept.seen.y), map_of(node), reach)
    return writer.message(0, start, way, len(hold.released), floor.rest_of(kept.seen, lane))
