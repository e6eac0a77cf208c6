"""Logs: one JSON object a line, on standard error."""

import logging
import os
import traceback
from contextlib import suppress
from datetime import UTC, datetime

import orjson

from lockstep.errors import EngineFault


def write_line(level: str, message: str, **fields: object) -> None:
    """One write per line, so that the lines of different workers never mix."""
    line = {"time": datetime.now(UTC), "level": level, "message": message, **fields}
    with suppress(OSError):
        os.write(2, orjson.dumps(line, option=orjson.OPT_APPEND_NEWLINE))


class JsonHandler(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        fields = {"pid": record.process}
        if hasattr(record, "request_id"):
            fields["request_id"] = record.request_id
        error = record.exc_info[1] if record.exc_info else None
        message = record.getMessage().encode("ascii", "backslashreplace").decode()
        write_line(
            record.levelname.lower(), message, **fields, **(_describe(error) if error else {})
        )


def _describe(error: BaseException) -> dict[str, object]:
    # An exception's text could quote the request. Ours is written to be safe.
    name = f"EngineFault: {error}" if isinstance(error, EngineFault) else type(error).__name__
    frames = traceback.extract_tb(error.__traceback__)
    return {"error": name, "stack": [f"{f.filename}:{f.lineno} {f.name}" for f in frames[-12:]]}


def log_as_json(*loggers: str) -> None:
    for name in loggers:
        logger = logging.getLogger(name)
        logger.handlers, logger.propagate = [JsonHandler()], False
        logger.setLevel(logging.INFO)
