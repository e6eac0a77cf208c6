"""The OpenAPI contract, generated from the schemas and the routes."""

import inspect
import json
import re
from typing import Any

from flask import Flask
from flask_smorest import Api
from marshmallow import Schema

from lockstep.api.errors import MEDIA_TYPE
from lockstep.api.examples import EXAMPLES
from lockstep.schemas.base import Items
from lockstep.schemas.error import ErrorReportSchema
from lockstep.schemas.stream import StreamLineSchema
from lockstep.settings import Settings
from lockstep.version import __version__

_DESCRIPTION = """\
Lockstep moves robots and other things across a floor without collisions, and says whether its
answer is proven. It plans for agents on a grid, and controls traffic on real sites.

A cell is `{"row": 0, "col": 0}`, zero-based from the top left. A field that does not apply is left
out of a reply; in a request, null means absent. Unknown fields are refused in a request, but
replies may gain fields."""

KEY_SCHEME = {
    "type": "http",
    "scheme": "bearer",
    "description": "Needed only where the operator has set `LOCKSTEP_API_KEYS`.",
}

_ERRORS = {
    400: ("BadRequest", "The JSON, or the HTTP around it, is broken."),
    401: ("Unauthorized", "The server wants an API key, and got none that it knows."),
    404: ("NotFound", "There is no such mode."),
    409: ("UnknownLayout", "No layout has that hash. Send the layout again."),
    413: ("TooLarge", "The request has too many bytes."),
    415: ("WrongContentType", "The content type is not JSON, or the body is compressed."),
    422: ("InvalidInput", "The input is wrong, or over a limit."),
    500: ("InternalError", "Lockstep failed."),
    503: ("Busy", "The server is full or stopping. Try again after `Retry-After` seconds."),
}


def operation(name: str, *statuses: int) -> dict[str, Any]:
    """The documentation of a route: its operation id, and the errors that it can give."""
    responses = {status: _ERRORS[status][0] for status in statuses}
    security: list[object] = [{"apiKey": []}, {}] if 401 in statuses else []
    return {"operationId": name, "responses": responses, "security": security}


def json_operation(name: str, *statuses: int) -> dict[str, Any]:
    return operation(name, *sorted([400, 401, 413, 415, 422, 500, 503, *statuses]))


class Contract(Api):  # type: ignore[misc]
    DEFAULT_ERROR_RESPONSE_NAME = None

    def __init__(self, app: Flask, settings: Settings) -> None:
        self._settings = settings
        app.config.update(
            API_TITLE="Lockstep",
            API_VERSION=__version__,
            OPENAPI_VERSION="3.0.3",
            ETAG_DISABLED=True,
        )
        super().__init__(
            app, spec_kwargs={"info": {"description": _DESCRIPTION}, "servers": [{"url": "/"}]}
        )
        self.spec.components.security_scheme("apiKey", KEY_SCHEME)
        self.ma_plugin.converter.attribute_functions.append(self._limits_of)
        describe_schemas(self)
        self._register_errors()
        self.spec.components.schema("StreamLine", schema=StreamLineSchema)

    def _register_responses(self) -> None:
        """flask-smorest would describe its own form of error here."""

    def _register_errors(self) -> None:
        content = {MEDIA_TYPE: {"schema": ErrorReportSchema}}
        for status, (name, description) in _ERRORS.items():
            body: dict[str, Any] = {"description": description, "content": content}
            if status == 503:
                wait = {"description": "Seconds to wait.", "schema": {"type": "integer"}}
                body["headers"] = {"Retry-After": wait}
            self.spec.components.response(name, body, lazy=True)

    def _limits_of(self, field: Any, **_: Any) -> dict[str, int]:
        if isinstance(field, Items) and (most := field.most(self._settings)):
            return {"maxItems": most}
        return {"maximum": self._settings.max_time_ms} if field.name == "time_limit_ms" else {}

    def text(self) -> str:
        document = json.loads(json.dumps(self.spec.to_dict()))
        schemas = document["components"]["schemas"]
        del schemas["PaginationMetadata"]  # flask-smorest adds it to every contract
        posts = [route for route in document["paths"].values() if "post" in route]
        sent = _reached_from([route["post"]["requestBody"] for route in posts], schemas)
        sent_back = {"Solution", "AgentPath", "Stats"}
        for name in (schemas.keys() - sent) | sent_back:
            del schemas[name]["additionalProperties"]  # replies may gain fields
        for field in (field for name in sent for field in schemas[name]["properties"].values()):
            if "anyOf" in field:  # "this or null": as apispec has it, any object would pass
                field["anyOf"][1]["enum"] = [None]
        for route in posts:
            _add_examples(route["post"])
        return json.dumps(document, indent=2) + "\n"


def _reached_from(part: object, schemas: dict[str, Any]) -> set[str]:
    """The names of the schemas that a part of the contract refers to, however indirectly."""
    names = set(re.findall(r"#/components/schemas/(\w+)", json.dumps(part)))
    return names.union(*(_reached_from(schemas[name], schemas) for name in names))


def _add_examples(operation: dict[str, Any]) -> None:
    (request,) = operation["requestBody"]["content"].values()
    (reply,) = operation["responses"]["200"]["content"].values()
    for name, example in EXAMPLES[operation["operationId"]].items():
        request.setdefault("examples", {})[name] = {"value": example.request}
        if example.reply is not None:
            reply.setdefault("examples", {})[name] = {"value": example.reply}


def describe_schemas(api: Api) -> None:
    """Each by its docstring."""
    converter = api.ma_plugin.converter
    plain = converter.schema2jsonschema

    def described(schema: Schema) -> dict[str, Any]:
        return {"description": inspect.getdoc(schema), **plain(schema)}

    converter.schema2jsonschema = described
