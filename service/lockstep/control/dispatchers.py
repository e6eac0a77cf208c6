"""Dispatch, in this process or over HTTP."""

import urllib.request
from collections.abc import Callable
from functools import partial
from http import HTTPStatus
from http.client import HTTPException
from typing import Any
from urllib.error import HTTPError

import orjson

from lockstep.control.configuration import Configuration
from lockstep.errors import EngineFault, InputError
from lockstep.model.advances import Stuck
from lockstep.model.dispatches import Ask, Dispatch, DispatchCall, Forecast
from lockstep.model.orders import StuckOrder
from lockstep.schemas.base import all_given, load
from lockstep.schemas.dispatch import DispatchRequestSchema, order_documents, vehicle_documents
from lockstep.schemas.layout import layout_document
from lockstep.settings import Settings
from lockstep.solving.dispatching import dispatch
from lockstep.verifier.site import fault_in

Dispatcher = Callable[[DispatchCall], Dispatch]
_SPARE_SECONDS = 2  # beyond a call's limit; vehicles are not heard meanwhile
_LAYOUT_SECONDS = 30  # for a call that carries the layout


class NoReply(Exception):
    """It costs only time: vehicles stop at the end of what they have been released."""


def dispatcher_for(configuration: Configuration, limits: Settings) -> Dispatcher:
    if configuration.lockstep:
        return _Service(configuration.lockstep, configuration.service_key, limits)
    return partial(_in_process, limits)


def _in_process(limits: Settings, call: DispatchCall) -> Dispatch:
    try:
        return dispatch(call, limits)
    except (InputError, EngineFault) as error:
        raise NoReply(str(error)) from None


class _Service:
    def __init__(self, address: str, key: str | None, limits: Settings) -> None:
        self._url = f"{address.rstrip('/')}/v1/dispatch"
        self._key = key
        self._limits = limits
        self._layout_hash: str | None = None

    def __call__(self, call: DispatchCall) -> Dispatch:
        try:
            reply = self._reply_in(self._post(call), call)
        except HTTPError as error:
            if error.code == HTTPStatus.CONFLICT and self._layout_hash:
                self._layout_hash = None
                return self(call)
            raise NoReply(
                f"status {error.code}: {error.read(300).decode(errors='replace')}"
            ) from None
        except (OSError, HTTPException) as error:
            raise NoReply(str(error)) from None
        except (ValueError, LookupError, TypeError):
            raise NoReply("the reply is not one of /v1/dispatch") from None
        if fault := fault_in(call, reply):
            raise NoReply(f"the reply is unsafe: {fault}")
        self._layout_hash = reply.layout_hash
        return reply

    def _post(self, call: DispatchCall) -> Any:
        body = {
            "robots": vehicle_documents(call.robots),
            "orders": order_documents(call.orders),
            "closed_nodes": call.closed_nodes,
            "closed_edges": [{"start": start, "end": end} for start, end in call.closed_edges],
            "obstacles": all_given(call.obstacles),
            "lookahead": call.lookahead,
            "now": call.now,
            "time_limit_ms": call.time_limit_ms,
            "layout_hash": self._layout_hash,
            "layout": None if self._layout_hash else layout_document(call.layout),
        }
        headers = {"Content-Type": "application/json"}
        request = urllib.request.Request(self._url, orjson.dumps(body), headers)
        if self._key:
            request.add_unredirected_header("Authorization", f"Bearer {self._key}")
        spare = _SPARE_SECONDS if self._layout_hash else _LAYOUT_SECONDS
        timeout = (call.time_limit_ms or 0) / 1000 + spare
        with urllib.request.urlopen(request, timeout=timeout) as response:
            return orjson.loads(response.read())

    def _reply_in(self, document: Any, call: DispatchCall) -> Dispatch:
        """Its robots and orders are those of the next request."""
        parts = {key: document[key] for key in ("robots", "orders")}
        request = parts | {"layout": call.layout, "now": call.now}
        following = load(DispatchRequestSchema(), request, self._limits)
        if [each.id for each in following.robots] != [each.id for each in call.robots]:
            raise NoReply("the reply has other robots than the call")
        routes = [_known(Forecast, route) for route in document["routes"]]
        return Dispatch(
            robots=tuple(following.robots),
            orders=tuple(following.orders),
            routes=tuple(
                route._replace(asks=[_known(Ask, ask) for ask in route.asks or ()])
                for route in routes
            ),
            stuck=tuple(
                Stuck(each["id"], each["reason"], each["detail"]) for each in document["stuck"]
            ),
            stuck_orders=tuple(_known(StuckOrder, each) for each in document["stuck_orders"]),
            layout_hash=document["layout_hash"],
        )


def _known(model: Any, document: dict[str, Any]) -> Any:
    """Replies may gain fields."""
    return model(**{name: document[name] for name in model._fields if name in document})
