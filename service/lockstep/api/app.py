"""Puts the service together."""

from collections.abc import Callable
from typing import Any

import orjson
from flask import Flask, Response
from flask.json.provider import DefaultJSONProvider

from lockstep.api import health, pages, pictures, solving, streaming, tools
from lockstep.api.admission import Admission
from lockstep.api.contract import Contract
from lockstep.api.errors import register_error_handlers
from lockstep.api.guards import guard
from lockstep.api.layout_shelf import LayoutShelf
from lockstep.api.metrics import Metrics
from lockstep.api.reception import Reception
from lockstep.settings import Settings
from lockstep.solving.cache import open_cache
from lockstep.solving.solver import Solver


class QuickJson(DefaultJSONProvider):
    def response(self, *args: Any, **kwargs: Any) -> Response:
        text = orjson.dumps(args[0], option=orjson.OPT_APPEND_NEWLINE)
        return Response(text, content_type="application/json")


class _App(Flask):
    json_provider_class = QuickJson

    def ensure_sync(self, func: Callable[..., Any]) -> Callable[..., Any]:
        return func  # no route is async, and each decorator would check again on every request


def create_app(settings: Settings | None = None, slots: int = 1) -> Flask:
    """The service. Workers that are forked from it share its `slots` for long work."""
    settings = settings or Settings.from_environment()
    app = _App(__name__, static_folder=None)
    app.config["REQUEST_MB"] = settings.max_request_mb
    app.url_map.merge_slashes = False
    cache = open_cache(settings)
    app.extensions["solver"] = Solver(settings, cache)
    app.extensions["layouts"] = LayoutShelf(settings, cache)
    contract = app.extensions["contract"] = Contract(app, settings)
    for topic in (solving, streaming, tools, pictures, health):
        contract.register_blueprint(topic.blueprint)
    app.register_blueprint(pages.pages_with("index.html"))
    register_error_handlers(app)
    guard(app, settings)
    admission = app.extensions["admission"] = Admission(slots)
    metrics = app.extensions["metrics"] = Metrics(admission)
    app.wsgi_app = Reception(app, admission, metrics)  # type: ignore[method-assign]
    return app
