"""What people open in a browser. Nothing here comes from the internet."""

from importlib.resources import files
from pathlib import Path

from flask import Blueprint, Response, current_app, send_from_directory

from lockstep.formats.palette import STYLE_SHEET

_STATIC = Path(__file__).with_name("static")
_SWAGGER_UI = str(files("flask_swagger_ui") / "dist")
_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:;"
    " connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
)


def pages_with(front_page: str) -> Blueprint:
    blueprint = Blueprint("pages", __name__)
    blueprint.after_request(_lock_down)
    blueprint.add_url_rule("/", "front", _static_file, defaults={"name": front_page})
    blueprint.add_url_rule("/docs", "docs", _static_file, defaults={"name": "docs.html"})
    blueprint.get("/openapi.json")(_contract)
    blueprint.get("/static/palette.css")(_palette)
    blueprint.get("/static/<path:name>")(_static_file)
    swagger_ui = "/static/swagger-ui/<any('swagger-ui-bundle.js', 'swagger-ui.css'):name>"
    blueprint.get(swagger_ui)(_swagger_ui_file)
    return blueprint


def _lock_down(response: Response) -> Response:
    response.headers["Content-Security-Policy"] = _POLICY
    response.headers["X-Content-Type-Options"] = "nosniff"
    return response


def _contract() -> Response:
    return Response(current_app.extensions["contract"].text(), content_type="application/json")


def _palette() -> Response:
    return Response(STYLE_SHEET, mimetype="text/css")


def _static_file(name: str) -> Response:
    return send_from_directory(_STATIC, name)


def _swagger_ui_file(name: str) -> Response:
    return send_from_directory(_SWAGGER_UI, name)
