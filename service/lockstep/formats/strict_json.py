"""JSON with no surprises: no repeated key, no NaN, and no document that is costly to hold."""

import json
import re
from collections import Counter
from typing import Any

import orjson

from lockstep.errors import InvalidJson, OverLimit, quoted
from lockstep.formats.text import File, unfenced
from lockstep.settings import MEGABYTE, Settings

_STRING = re.compile(rb'"[^"\\]*+(?:\\.[^"\\]*+)*+"?', re.DOTALL)
_EXCERPT = 30  # characters before a fault
_BYTES_PER_CONTAINER = 17  # no valid request is denser than a list of {"row":0,"col":0}


def read_json(data: bytes, limits: Settings) -> Any:
    data = _as_utf8(data).rstrip(b"\x1a \t\r\n")
    _check_containers(data, limits.max_request_mb * MEGABYTE // _BYTES_PER_CONTAINER)
    try:
        document = orjson.loads(data)
        rewritten = orjson.dumps(document)
    except orjson.JSONDecodeError as error:
        raise InvalidJson(
            _what_is_broken(error) if data else "broken JSON: there is no text"
        ) from None
    except orjson.JSONEncodeError:
        raise InvalidJson("the JSON is nested too deeply") from None
    # A repeated key loses a colon on the way through. Only then is the slow parser worth its time.
    if rewritten.count(b":") != data.count(b":") or b"\\u003a" in data or b"\\u003A" in data:
        json.loads(data, object_pairs_hook=_refuse_repeats, parse_int=len)
    return document


def read_json_file(file: File, limits: Settings) -> Any:
    """A file, unlike a request, may have been pasted with its Markdown fence."""
    text = file.text.lstrip("\ufeff")
    inside = unfenced(text)
    return read_json(file.data if inside is text else inside.encode(errors="replace"), limits)


def _what_is_broken(error: orjson.JSONDecodeError) -> str:
    """It quotes the place, since a column says little of a request that is one long line."""
    place = f"line {error.lineno}, column {error.colno}"
    excerpt = error.doc[max(error.pos - _EXCERPT, 0) : error.pos + _EXCERPT // 3]
    near = f", near {quoted(excerpt, 2 * _EXCERPT)}" if excerpt else ""
    return f"broken JSON at {place}: {error.msg}{near}"


def _as_utf8(data: bytes) -> bytes:
    encoding = json.detect_encoding(data)
    try:
        return data if encoding == "utf-8" else data.decode(encoding).encode()
    except UnicodeError:
        raise InvalidJson(f"the JSON is cut short, or is not valid {encoding}") from None


def _check_containers(data: bytes, most: int) -> None:
    def containers(text: bytes) -> int:
        return text.count(b"{") + text.count(b"[")

    if len(data) <= most or containers(data) <= most:
        return
    has_few_strings = data.count(b'"') < most  # else there is no time to leave them out
    if not has_few_strings or containers(_STRING.sub(b"", data)) > most:
        raise OverLimit(f"the JSON is over the limit of {most:,} objects and lists")


def _refuse_repeats(pairs: list[tuple[str, Any]]) -> None:
    if len(dict(pairs)) < len(pairs):
        key = Counter(key for key, _ in pairs).most_common(1)[0][0]
        raise InvalidJson(f"the key {quoted(key)} is repeated in one object")
