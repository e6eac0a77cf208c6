"""Routes for whatever runs the service."""

from flask import Response, current_app

from lockstep.api.admission import shutting_down
from lockstep.api.context import current_ticket
from lockstep.api.contract import operation
from lockstep.api.metrics import PROMETHEUS_TEXT
from lockstep.api.reading import Blueprint
from lockstep.schemas.base import Strict, Text, about

blueprint = Blueprint("operations", __name__, description="Probes for whatever runs the service.")


class HealthSchema(Strict):
    """A probe's answer."""

    status = Text(**about("Always `ok`."))


@blueprint.get("/healthz")
@blueprint.doc(**operation("checkHealth"))
@blueprint.response(200, HealthSchema, description="The process is alive.")
def check_health() -> dict[str, str]:
    """Is the service alive?"""
    return {"status": "ok"}


@blueprint.get("/readyz")
@blueprint.doc(**operation("checkReady", 503))
@blueprint.response(200, HealthSchema, description="The service can solve.")
def check_ready() -> dict[str, str]:
    """Is the service able to solve? A busy one is; one that is stopping is not."""
    if current_ticket().admission.is_draining:
        raise shutting_down()
    return {"status": "ok"}


@blueprint.get("/metrics")
@blueprint.doc(**operation("getMetrics"))
@blueprint.response(200, {"type": "string"}, content_type="text/plain", description="The metrics.")
def get_metrics() -> Response:
    """Counts and timings of all workers, in Prometheus's text format."""
    return Response(current_app.extensions["metrics"].text(), content_type=PROMETHEUS_TEXT)
