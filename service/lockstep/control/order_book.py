"""Transport orders, from when they are acknowledged until they are over."""

from collections.abc import Sequence
from typing import NamedTuple

from lockstep.control.rules.work import Status
from lockstep.errors import InputError, InvalidField
from lockstep.model.dispatches import DispatchCall, SiteOrder, SiteStop, nodes_of
from lockstep.model.ids import name_of
from lockstep.model.layouts import Layout

_BLOCKING_TYPES = "NONE", "SOFT", "SINGLE", "HARD"


class Conflict(InputError):
    """A request that the present state of an order or a vehicle does not allow."""

    code = "conflict"


class Entry(NamedTuple):
    order: SiteOrder
    status: Status = "open"
    vehicle: str | None = None
    detail: str | None = None

    @property
    def is_over(self) -> bool:
        return self.status not in ("open", "running")


class Closures(NamedTuple):
    closed_nodes: Sequence[str] = ()
    closed_edges: Sequence[tuple[str, str]] = ()


def check_order(order: SiteOrder, layout: Layout) -> None:
    """One bad order must not reach dispatch, where it would spoil every call."""
    try:
        DispatchCall(layout, [], [order], now=0)
    except InputError as error:
        pointer = error.faults[0].pointer.removeprefix("/orders/0")
        raise InputError(error.detail, pointer) from None
    for index, stop in enumerate(order.stops):
        if not nodes_of(layout, stop):
            detail = f"order {name_of(order.id)} has a stop at {stop.place}, which the site lacks"
            raise InputError(detail, f"/stops/{index}")
        _check_actions(stop, index)


def _check_actions(stop: SiteStop, index: int) -> None:
    def refuse(place: str, cause: str) -> InvalidField:
        dotted = f"stops[{index}].data.actions{place}"
        pointer = "/" + dotted.replace("]", "").replace("[", "/").replace(".", "/")
        return InvalidField(f"{dotted} {cause}", pointer)

    actions = (stop.data or {}).get("actions")
    if not isinstance(actions, list | None):
        raise refuse("", "must be a list")
    for number, action in enumerate(actions or ()):
        if not (isinstance(action, dict) and isinstance(action.get("actionType"), str)):
            raise refuse(f"[{number}]", "must be an object with an actionType")
        if action.get("blockingType", "HARD") not in _BLOCKING_TYPES:
            cause = f"must be one of: {', '.join(_BLOCKING_TYPES)}"
            raise refuse(f"[{number}].blockingType", cause)
        parameters = action.get("actionParameters", [])
        if not (isinstance(parameters, list) and all(map(_is_parameter, parameters))):
            raise refuse(f"[{number}].actionParameters", "must be a list of keys with values")


def _is_parameter(given: object) -> bool:
    return isinstance(given, dict) and isinstance(given.get("key"), str) and "value" in given
