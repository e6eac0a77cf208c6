"""Asks for doors and lifts, and the grants that answer them."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple
from uuid import uuid4

from lockstep.model.dispatches import Forecast

GRANT_SECONDS = 10
"""A grant that is not repeated lapses, since a door's controller may have died."""


class Request(NamedTuple):
    id: str
    """It is new each time that a vehicle begins to ask, so no old grant can answer it."""
    zone: str
    vehicle: str
    node: str
    granted_at: float | None = None


Requests = Mapping[tuple[str, str], Request]
"""By vehicle and zone."""


def asked(requests: Requests, routes: Sequence[Forecast]) -> Requests:
    fresh = {}
    for route in routes:
        for ask in route.asks or ():
            key = route.id, ask.zone
            request = requests.get(key) or Request(str(uuid4()), ask.zone, route.id, ask.node)
            fresh[key] = request._replace(node=ask.node)
    return fresh


def granted(requests: Requests, zone: str, ids: Sequence[str], now: float) -> Requests:
    """`ids` are all that the zone grants now."""
    return {
        key: request._replace(granted_at=now if request.id in ids else None)
        if request.zone == zone
        else request
        for key, request in requests.items()
    }


def permits_by_vehicle(requests: Requests, now: float) -> dict[str, list[str]]:
    permits: dict[str, list[str]] = {}
    for request in requests.values():
        if request.granted_at is not None and now < request.granted_at + GRANT_SECONDS:
            permits.setdefault(request.vehicle, []).append(request.zone)
    return permits
