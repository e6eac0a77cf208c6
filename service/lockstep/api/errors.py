"""Every failure leaves as application/problem+json."""

import logging
from typing import Any

import orjson
from flask import Flask, Response, request
from werkzeug.exceptions import HTTPException

from lockstep.errors import InputError, quoted
from lockstep.schemas.error import report, report_of

MEDIA_TYPE = "application/problem+json"
CODES = {
    400: "bad_request",
    404: "not_found",
    405: "method_not_allowed",
    413: "request_too_large",
    415: "unsupported_media_type",
}

log = logging.getLogger("lockstep")


def register_error_handlers(app: Flask) -> None:
    app.register_error_handler(InputError, lambda error: _reply(report_of(error)))
    app.register_error_handler(HTTPException, _refused)
    app.register_error_handler(Exception, _failed)


def _reply(body: dict[str, Any]) -> Response:
    text = orjson.dumps(body, option=orjson.OPT_APPEND_NEWLINE)
    return Response(text, body["status"], content_type=MEDIA_TYPE)


def _refused(error: HTTPException) -> Response:
    status = error.code or 500
    headers = {name: value for name, value in error.get_headers() if name != "Content-Type"}
    detail = error.description or error.name
    if status == 404:
        detail = f"there is nothing at {quoted(request.path)}: /docs lists the routes"
    elif status == 405:
        detail = f"this route takes {headers['Allow']}, not {quoted(request.method)}"
    response = _reply(report(status, CODES.get(status, "http_error"), detail))
    response.headers.update(headers)
    return response


def _failed(error: Exception) -> Response:
    log.error("a request failed", exc_info=error)
    return _reply(
        report(500, "internal_error", "Lockstep failed; the fault is ours, and is logged")
    )
