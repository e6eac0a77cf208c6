"""The HTTP service."""

from typing import Any

import orjson
from flask import Flask, Response
from flask.json.provider import DefaultJSONProvider

from lockstep.api import health, pages, solving, tools
from lockstep.api.contract import Contract
from lockstep.api.errors import register_error_handlers
from lockstep.cache import open_cache
from lockstep.settings import Settings
from lockstep.solver import Solver


class _QuickJson(DefaultJSONProvider):
    def response(self, *args: Any, **kwargs: Any) -> Response:
        text = orjson.dumps(args[0], option=orjson.OPT_APPEND_NEWLINE)
        return Response(text, content_type="application/json")


def create_app(settings: Settings | None = None) -> Flask:
    settings = settings or Settings.from_environment()
    app = Flask(__name__, static_folder=None)
    app.json = _QuickJson(app)
    app.url_map.merge_slashes = False
    app.extensions["solver"] = Solver(settings, open_cache(settings))
    contract = app.extensions["contract"] = Contract(app, settings)
    for topic in (solving, tools, health):
        contract.register_blueprint(topic.blueprint)
    app.register_blueprint(pages.blueprint)
    register_error_handlers(app)
    return app
