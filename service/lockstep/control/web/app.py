"""Puts the control's API together. The worker adds the master, once it has been forked."""

import json
import logging

from flask import Flask, Response, request
from flask_smorest import Api
from werkzeug.exceptions import HTTPException

from lockstep.api.app import QuickJson
from lockstep.api.contract import KEY_SCHEME, describe_schemas
from lockstep.api.errors import CODES, MEDIA_TYPE, OUR_FAULT, problem_response
from lockstep.api.guards import guard
from lockstep.api.pages import pages_with
from lockstep.control.order_book import Conflict
from lockstep.control.web import routes
from lockstep.errors import InputError
from lockstep.schemas.error import ErrorReportSchema, report, report_of
from lockstep.settings import MEGABYTE, Settings
from lockstep.version import __version__

_REQUEST_MB = 4
_DESCRIPTION = "Gives orders to a site's VDA 5050 vehicles, and shows what they are doing."


class _Contract(Api):  # type: ignore[misc]
    DEFAULT_ERROR_RESPONSE_NAME = "Error"

    def __init__(self, app: Flask) -> None:
        app.config.update(
            API_TITLE="Lockstep control",
            API_VERSION=__version__,
            OPENAPI_VERSION="3.0.3",
            ETAG_DISABLED=True,
        )
        options = {"info": {"description": _DESCRIPTION}, "security": [{"apiKey": []}, {}]}
        super().__init__(app, spec_kwargs=options | {"servers": [{"url": "/"}]})
        self.spec.components.security_scheme("apiKey", KEY_SCHEME)
        describe_schemas(self)

    def _register_responses(self) -> None:
        content = {MEDIA_TYPE: {"schema": ErrorReportSchema}}
        for name in ("Error", "UNPROCESSABLE_ENTITY", "UNPROCESSABLE_CONTENT"):
            body = {"description": "The request has failed.", "content": content}
            self.spec.components.response(name, body, lazy=True)

    def text(self) -> str:
        document = json.loads(json.dumps(self.spec.to_dict()))
        del document["components"]["schemas"]["PaginationMetadata"]
        for schema in document["components"]["schemas"].values():
            schema.pop("additionalProperties", None)  # replies may gain fields
        return json.dumps(document, indent=2) + "\n"


def create_app(limits: Settings, bind: str = "") -> Flask:
    app = Flask(__name__, static_folder=None)
    app.json = QuickJson(app)
    app.config.update(REQUEST_MB=_REQUEST_MB, MAX_CONTENT_LENGTH=_REQUEST_MB * MEGABYTE)
    if not limits.api_keys:
        # Else any web page could reach it, through a name that resolves to loopback.
        app.config["TRUSTED_HOSTS"] = ["localhost", "127.0.0.1", bind.rpartition(":")[0]]
    app.url_map.merge_slashes = False
    app.extensions["limits"] = limits
    contract = app.extensions["contract"] = _Contract(app)
    contract.register_blueprint(routes.blueprint)
    app.register_blueprint(pages_with("control.html"))
    app.register_error_handler(HTTPException, _reply)
    app.register_error_handler(Exception, _reply)
    guard(app, limits)
    return app


def _reply(error: Exception) -> Response:
    if isinstance(error, Conflict):
        body = report(409, error.code, error.detail, error.faults)
    elif isinstance(error, InputError):
        body = report_of(error)
    elif isinstance(error, HTTPException):
        status = error.code or 500
        body = report(status, CODES.get(status, "http_error"), error.description or error.name)
    else:
        logging.getLogger("lockstep").error("%s failed", request.endpoint, exc_info=error)
        body = report(500, "internal_error", OUR_FAULT)
    return problem_response(body, error)
