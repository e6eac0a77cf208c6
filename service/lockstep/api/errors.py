"""Every failure leaves as application/problem+json."""

import logging
from typing import Any

import orjson
from flask import Flask, Response, request
from werkzeug.exceptions import HTTPException

from lockstep.api.admission import shutting_down
from lockstep.api.context import current_ticket
from lockstep.engine.runtime.budget import Abandoned
from lockstep.errors import InputError, NotProven, quoted
from lockstep.schemas.error import report, report_of

MEDIA_TYPE = "application/problem+json"
OUR_FAULT = "Lockstep failed; the fault is ours, and is logged"
CODES = {
    400: "bad_request",
    401: "unauthorized",
    404: "not_found",
    405: "method_not_allowed",
    413: "request_too_large",
    415: "unsupported_media_type",
    414: "uri_too_long",
    431: "headers_too_large",
    503: "busy",
}

log = logging.getLogger("lockstep")


def register_error_handlers(app: Flask) -> None:
    app.register_error_handler(Abandoned, lambda _: Response(status="499 Client Closed Request"))
    app.register_error_handler(HTTPException, _reply)  # in place of flask-smorest's own
    app.register_error_handler(Exception, _reply)


def _reply(error: Exception) -> Response:
    if isinstance(error, NotProven) and current_ticket().was_cut_short:
        error = shutting_down()
    return problem_response(report_for(error), error)


def problem_response(body: dict[str, Any], error: Exception) -> Response:
    text = orjson.dumps(body, option=orjson.OPT_APPEND_NEWLINE)
    return Response(text, body["status"], _headers_of(error), content_type=MEDIA_TYPE)


def report_for(error: Exception) -> dict[str, Any]:
    """What to tell the client. It is noted for the request's log line too."""
    if isinstance(error, InputError):
        body = report_of(error)
    elif isinstance(error, HTTPException):
        status = error.code or 500
        body = report(status, CODES.get(status, "http_error"), _detail_of(error))
    else:
        log.error("a request failed", exc_info=error, extra={"request_id": current_ticket().id})
        body = report(500, "internal_error", OUR_FAULT)
    current_ticket().error_code = body["code"]
    return body


def _headers_of(error: Exception) -> dict[str, str]:
    return dict(error.get_headers()) if isinstance(error, HTTPException) else {}


def _detail_of(error: HTTPException) -> str:
    if error.code == 404:
        return f"there is nothing at {quoted(request.path)}: /docs lists the routes"
    if error.code == 405:
        return f"this route takes {_headers_of(error)['Allow']}, not {quoted(request.method)}"
    return error.description or error.name
