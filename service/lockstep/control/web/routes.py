"""The routes. A change is in the store before it is acknowledged."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import flask_smorest
from flask import Response, current_app, request
from marshmallow import Schema
from prometheus_client import generate_latest
from webargs.flaskparser import FlaskParser
from werkzeug.exceptions import NotFound, ServiceUnavailable, UnsupportedMediaType

from lockstep.api.health import HealthSchema
from lockstep.api.metrics import PROMETHEUS_TEXT
from lockstep.control.master import Master
from lockstep.control.order_book import Closures, Conflict, Entry
from lockstep.control.web import schemas
from lockstep.control.web.views import Document, Metrics, closures_view, order_views, vehicle_views
from lockstep.formats.strict_json import read_json
from lockstep.formats.text import whole_number
from lockstep.model.dispatches import SiteOrder
from lockstep.model.ids import name_of
from lockstep.schemas.base import load
from lockstep.schemas.dispatch import SiteOrderSchema
from lockstep.schemas.layout import LayoutSchema, drawing_document

_LONGEST_ROUND = 60  # seconds, after which the control is taken to hang
_USUAL_LIMIT = 1_000


class _StrictParser(FlaskParser):
    def parse(self, argmap: Schema, *, location: str, **_: Any) -> Any:  # type: ignore[override]
        limits = current_app.extensions["limits"]
        if location == "query":
            words = request.args.items()
            return load(argmap, {key: whole_number(word) or word for key, word in words}, limits)
        if not request.is_json:
            raise UnsupportedMediaType("send JSON, with the header Content-Type: application/json")
        return load(argmap, read_json(request.get_data(), limits), limits)


class _Blueprint(flask_smorest.Blueprint):  # type: ignore[misc]
    ARGUMENTS_PARSER = _StrictParser()


blueprint = _Blueprint("control", __name__, description="Orders, vehicles and closures.")


@contextmanager
def _master() -> Iterator[Master]:
    master: Master = current_app.extensions["master"]
    with master.ledger.lock:
        yield master
        master.ledger.save()


def _entry(master: Master, order_id: str) -> Entry:
    if not (entry := master.ledger.entry(order_id)):
        raise NotFound(f"there is no order {name_of(order_id)}")
    return entry


def _order_view(master: Master, order_id: str) -> Document:
    return order_views(master, [_entry(master, order_id)])[0]


@blueprint.post("/v1/orders")
@blueprint.doc(operationId="addOrder")
@blueprint.arguments(SiteOrderSchema())
@blueprint.response(201, schemas.OrderStateSchema, description="It is stored.")
@blueprint.alt_response(200, schema=schemas.OrderStateSchema, description="It was stored before.")
def add_order(order: SiteOrder) -> tuple[Document, int]:
    """Add an order. Sending it again is harmless; another order with its id is a conflict."""
    with _master() as master:
        known = master.ledger.entry(order.id)
        if not known:
            master.ledger.add(order)
        elif known.order._replace(priority=order.priority) != order:
            raise Conflict(f"another order has the id {name_of(order.id)}", "/id")
        return _order_view(master, order.id), 200 if known else 201


@blueprint.get("/v1/orders")
@blueprint.doc(operationId="listOrders")
@blueprint.arguments(schemas.OrderQuerySchema(), location="query")
@blueprint.response(200, schemas.OrderListSchema, description="The orders.")
def list_orders(query: Document) -> Document:
    """List the newest orders."""
    with _master() as master:
        entries = master.ledger.store.latest(query.get("status"), query.get("limit", _USUAL_LIMIT))
        return {"orders": order_views(master, entries)}


@blueprint.get("/v1/orders/<path:order_id>")
@blueprint.doc(operationId="getOrder")
@blueprint.response(200, schemas.OrderStateSchema, description="The order.")
def get_order(order_id: str) -> Document:
    """Look up an order."""
    with _master() as master:
        return _order_view(master, order_id)


@blueprint.patch("/v1/orders/<path:order_id>")
@blueprint.doc(operationId="changeOrder")
@blueprint.arguments(schemas.OrderChangeSchema())
@blueprint.response(200, schemas.OrderStateSchema, description="The order.")
def change_order(change: Document, order_id: str) -> Document:
    """Give an order another priority."""
    with _master() as master:
        master.ledger.reprioritise(_entry(master, order_id), change["priority"])
        return _order_view(master, order_id)


@blueprint.delete("/v1/orders/<path:order_id>")
@blueprint.doc(operationId="cancelOrder")
@blueprint.response(200, schemas.OrderStateSchema, description="The order, which stays on record.")
def cancel_order(order_id: str) -> Document:
    """Cancel an order."""
    with _master() as master:
        master.ledger.cancel(_entry(master, order_id))
        return _order_view(master, order_id)


@blueprint.patch("/v1/vehicles/<manufacturer>/<serial_number>")
@blueprint.doc(operationId="changeVehicle")
@blueprint.arguments(schemas.VehicleChangeSchema())
@blueprint.response(200, schemas.VehicleStateSchema, description="The vehicle.")
def change_vehicle(change: Document, manufacturer: str, serial_number: str) -> Document:
    """Pause or resume a vehicle, or mark it as away."""
    name = f"{manufacturer}/{serial_number}"
    with _master() as master:
        ledger = master.ledger
        if name not in ledger.fleet:
            raise NotFound(f"the settings have no vehicle {name_of(name)}")
        if "away" in change:
            ledger.set_away(ledger.fleet[name], change["away"])
        if "paused" in change:
            ledger.set_paused(ledger.fleet[name], change["paused"])
        return next(view for view in vehicle_views(master) if view["id"] == name)


@blueprint.put("/v1/closures")
@blueprint.doc(operationId="setClosures")
@blueprint.arguments(schemas.ClosuresSchema())
@blueprint.response(200, schemas.ClosuresSchema, description="What is closed now.")
def set_closures(closures: Document) -> Document:
    """Close these nodes and edges, and open all others."""
    with _master() as master:
        master.ledger.close(Closures(**closures))
        return closures_view(master.ledger.closures)


@blueprint.get("/v1/status")
@blueprint.doc(operationId="getStatus")
@blueprint.response(200, schemas.StatusSchema, description="The site as it stands.")
def get_status() -> Document:
    """See every vehicle, what is closed, and all troubles."""
    with _master() as master:
        return {
            "releasing": master.is_releasing,
            "troubles": master.troubles,
            "vehicles": vehicle_views(master),
            "closures": closures_view(master.ledger.closures),
        }


@blueprint.get("/v1/layout")
@blueprint.doc(operationId="getLayout")
@blueprint.response(200, LayoutSchema, description="Its nodes, edges and zones.")
def get_layout() -> Response:
    """Get the site, as it was read."""
    layout = current_app.extensions["master"].configuration.layout
    return current_app.json.response(drawing_document(layout))  # type: ignore[return-value]


@blueprint.get("/healthz")
@blueprint.doc(operationId="checkHealth", security=[])
@blueprint.response(200, HealthSchema, description="The control is making its rounds.")
def check_health() -> Document:
    """Is the control alive?"""
    if time.monotonic() > current_app.extensions["master"].round_ended_at + _LONGEST_ROUND:
        raise ServiceUnavailable(f"no round has ended for {_LONGEST_ROUND} seconds")
    return {"status": "ok"}


@blueprint.get("/readyz")
@blueprint.doc(operationId="checkReady", security=[])
@blueprint.response(200, HealthSchema, description="Vehicles are being released.")
def check_ready() -> Document:
    """Is the control releasing vehicles?"""
    if not current_app.extensions["master"].is_releasing:
        raise ServiceUnavailable("nothing is being released: /v1/status says why")
    return {"status": "ok"}


@blueprint.get("/metrics")
@blueprint.doc(operationId="getMetrics", security=[])
@blueprint.response(200, {"type": "string"}, content_type="text/plain", description="The metrics.")
def get_metrics() -> Response:
    """Counts of vehicles, orders and messages, in Prometheus's text format."""
    with _master() as master:
        return Response(generate_latest(Metrics(master)), content_type=PROMETHEUS_TEXT)
