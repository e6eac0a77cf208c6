"""Routes for whatever runs the service."""

from lockstep.api.contract import operation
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
@blueprint.doc(**operation("checkReady"))
@blueprint.response(200, HealthSchema, description="The service can solve.")
def check_ready() -> dict[str, str]:
    """Is the service able to solve?"""
    return {"status": "ok"}
