"""The optional guards: API keys, and the origins that browsers may call from."""

import hashlib
import hmac
import re

from flask import Flask, request
from flask_cors import CORS
from werkzeug.datastructures import WWWAuthenticate
from werkzeug.exceptions import Unauthorized

from lockstep.settings import Settings


def guard(app: Flask, settings: Settings) -> None:
    if settings.api_keys:
        _require_keys(app, settings.api_keys)
    if settings.cors_origins:
        # flask-cors would read an origin with brackets as a pattern.
        exact = [
            re.compile(re.escape(each) + r"\Z", re.IGNORECASE) for each in settings.cors_origins
        ]
        CORS(
            app,
            origins="*" if "*" in settings.cors_origins else exact,
            methods=["GET", "POST"],
            allow_headers=["Authorization", "Content-Type", "X-Request-ID"],
            expose_headers=["Retry-After", "X-Request-ID"],
            always_send=False,
            max_age=3600,
        )


def _digest(key: str) -> bytes:
    """Digests have one length, so comparing them does not give a key's length away."""
    return hashlib.sha256(key.encode("utf-8", "replace")).digest()


def _require_keys(app: Flask, keys: tuple[str, ...]) -> None:
    digests = list(map(_digest, keys))

    @app.before_request
    def check_key() -> None:
        if not request.path.startswith("/v1/") or request.method == "OPTIONS":
            return
        scheme, _, key = request.headers.get("Authorization", "").partition(" ")
        given = _digest(key.strip())
        matches = sum(hmac.compare_digest(given, digest) for digest in digests)
        if not (matches and scheme.lower() == "bearer"):
            detail = "this server needs a valid API key, in the header Authorization: Bearer KEY"
            raise Unauthorized(detail, www_authenticate=WWWAuthenticate("bearer"))
