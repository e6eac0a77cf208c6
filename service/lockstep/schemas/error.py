"""An error as JSON, after RFC 9457."""

from http import HTTPStatus
from typing import Any

from marshmallow import fields

from lockstep.errors import Fault, InputError, InvalidJson, UnknownLayout
from lockstep.schemas.base import Strict, about

_STATUSES: dict[type[InputError], int] = {InvalidJson: 400, UnknownLayout: 409}


class FaultSchema(Strict):
    """One thing that is wrong with the request."""

    pointer = fields.String(**about("A JSON pointer into the request; empty for all of it."))
    detail = fields.String(**about("What is wrong there."))


class ErrorReportSchema(Strict):
    """Why a request failed."""

    title = fields.String(**about("The name of the HTTP status."))
    status = fields.Integer(**about("The HTTP status."))
    detail = fields.String(**about("The place and the cause, as a sentence."))
    code = fields.String(**about("A stable name for the kind of error. New codes may come."))
    errors = fields.List(fields.Nested(FaultSchema), **about("The faults found, 20 at the most."))


def report(
    status: int, code: str, detail: str, faults: list[Fault] | None = None
) -> dict[str, Any]:
    errors = [fault._asdict() for fault in faults or []]
    title = HTTPStatus(status).phrase
    return {"title": title, "status": status, "detail": detail, "code": code, "errors": errors}


def report_of(error: InputError) -> dict[str, Any]:
    status = _STATUSES.get(type(error), 422)
    return report(status, error.code, error.detail, error.faults)
