"""How request bodies are read. webargs alone would misreport several faults, or fail on them."""

import re
from typing import Any

import flask_smorest
from flask import request
from gunicorn.http.errors import ParseException
from marshmallow import Schema
from webargs.flaskparser import FlaskParser
from werkzeug.exceptions import BadRequest, RequestEntityTooLarge, UnsupportedMediaType

from lockstep.api.admission import SMALL_BODY_BYTES
from lockstep.api.context import current_solver, current_ticket
from lockstep.formats.strict_json import read_json
from lockstep.schemas.base import load
from lockstep.settings import MEGABYTE

_COMPRESSION = re.compile(r"\b(gzip|deflate|br|zstd|compress)\b", re.IGNORECASE)


def read_body() -> bytes:
    """The body, whether its length was declared or it came in chunks."""
    if packing := _COMPRESSION.search(request.environ.get("HTTP_CONTENT_ENCODING", "")):
        raise UnsupportedMediaType(
            f"Content-Encoding {packing[0]} is not supported: send the body uncompressed"
        )
    most_mb = current_solver().settings.max_request_mb
    most, declared, stream = most_mb * MEGABYTE, request.content_length or 0, request.stream
    body = b""
    try:
        if declared <= most:
            body = stream.read(min(declared or most, SMALL_BODY_BYTES + 1))
        if len(body) > SMALL_BODY_BYTES:
            current_ticket().admit_large_body()
            body += stream.read((declared or most + 1) - len(body))
    except (OSError, ParseException):
        raise BadRequest("the request's body broke off, or its chunks are malformed") from None
    if max(declared, len(body)) > most:
        raise RequestEntityTooLarge(f"the request is over the limit of {most_mb:,} MB")
    if len(body) < declared:
        raise BadRequest(f"the body ended after {len(body):,} of {declared:,} bytes")
    return body


class _StrictParser(FlaskParser):
    def parse(self, argmap: Schema, **_: Any) -> Any:  # type: ignore[override]
        if request.environ.get("CONTENT_TYPE") != "application/json" and not request.is_json:
            raise UnsupportedMediaType("send JSON, with the header Content-Type: application/json")
        limits = current_solver().settings
        return load(argmap, read_json(read_body(), limits), limits)


class Blueprint(flask_smorest.Blueprint):  # type: ignore[misc]
    ARGUMENTS_PARSER = _StrictParser()
