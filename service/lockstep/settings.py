"""Every setting, its default, and how it is read from the environment."""

import os
import re
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, fields, replace
from difflib import get_close_matches
from pathlib import Path
from typing import Any, Self
from urllib.parse import urlsplit

from lockstep.errors import OverLimit, SettingError, quoted

PREFIX = "LOCKSTEP_"
MEGABYTE = 1 << 20
DEFAULT_TIME_LIMIT_MS = 10_000
_DAY_MS = 86_400_000


def _count(default: int | None, most: int) -> Any:
    def read(text: str) -> int:
        if not (text.isascii() and text.isdigit() and len(text) < 20 and 1 <= int(text) <= most):
            raise ValueError(f"must be a whole number from 1 to {most}, not {quoted(text)}")
        return int(text)

    return _setting(default, read)


def _setting(default: object, read: Callable[[str], object], secret: bool = False) -> Any:
    return field(default=default, metadata={"read": read}, repr=not secret)


def _cache_url(text: str) -> str:
    scheme, colon, rest = text.partition(":")
    text = scheme.lower() + colon + rest
    if text == "none" or (text.startswith("sqlite:///") and text.removeprefix("sqlite:///")):
        return text
    with suppress(ValueError):
        url = urlsplit(text)
        if url.scheme in ("redis", "rediss") and url.hostname and url.port != 0:
            return text
    raise ValueError("must be none, sqlite:///PATH, redis://HOST[:PORT] or rediss://HOST[:PORT]")


def _listed(pattern: str, what: str) -> Callable[[str], tuple[str, ...]]:
    def read(text: str) -> tuple[str, ...]:
        items = tuple(item for item in map(str.strip, text.split(",")) if item)
        if not items or not all(re.fullmatch(pattern, item) for item in items):
            raise ValueError(f"must be {what}, with commas between them")
        return items

    return read


_keys = _listed(r"[!-~]+", "keys of visible ASCII characters")
_origins = _listed(r"\*|https?://[A-Za-z0-9.:\[\]_-]+", "* or origins such as https://example.com")


@dataclass(frozen=True)
class Settings:
    """Each field is read from the variable of its name, in capitals, after `LOCKSTEP_`."""

    cache_url: str | None = _setting(None, _cache_url, secret=True)
    cache_mb: int = _count(256, most=1 << 20)
    max_request_mb: int = _count(32, most=2047)
    max_cells: int = _count(4096 * 4096, most=1 << 28)  # kernels number cells in 32 bits
    max_agents: int = _count(10_000, most=1_000_000)
    max_batch: int = _count(1_000, most=1_000_000)
    max_time_ms: int = _count(60_000, most=_DAY_MS)
    solve_memory_mb: int = _count(1_024, most=1 << 15)  # and search states in 31
    cores: int | None = _count(None, most=1 << 10)
    api_keys: tuple[str, ...] = _setting((), _keys, secret=True)
    cors_origins: tuple[str, ...] = _setting((), _origins)

    @classmethod
    def from_environment(cls, environment: Mapping[str, str] = os.environ) -> Self:
        values = {}
        for setting in fields(cls):
            name = PREFIX + setting.name.upper()
            if text := environment.get(name, "").strip():
                try:
                    values[setting.name] = setting.metadata["read"](text)
                except ValueError as error:
                    raise SettingError(f"{name} {error}") from None
        _refuse_misspellings(environment, [setting.name.upper() for setting in fields(cls)])
        return cls(**values)

    @classmethod
    def for_own_work(cls, cores: int | None = None) -> Self:
        """For the command and the library: the default cap on time is there to guard a server."""
        settings = cls.from_environment({f"{PREFIX}MAX_TIME_MS": str(_DAY_MS), **os.environ})
        return replace(settings, cores=cores) if cores else settings

    def time_limit(self, asked_ms: int | None) -> int:
        """The milliseconds that a solve gets."""
        if asked_ms is None:
            return min(DEFAULT_TIME_LIMIT_MS, self.max_time_ms)
        if asked_ms > self.max_time_ms:
            detail = f"a time limit of {asked_ms:,} ms is above the cap of {self.max_time_ms:,} ms"
            raise OverLimit(detail, "/time_limit_ms")
        return asked_ms

    def check_map_size(self, rows: int, cols: int) -> None:
        if rows * cols > self.max_cells:
            detail = f"a map of {rows:,} × {cols:,} is over the limit of {self.max_cells:,} cells"
            raise OverLimit(detail, "/grid")

    def check_agent_count(self, count: int, field: str = "agents") -> None:
        if count > self.max_agents:
            detail = f"{count:,} {field} are over the limit of {self.max_agents:,}"
            raise OverLimit(detail, f"/{field}")


def _refuse_misspellings(environment: Mapping[str, str], known: list[str]) -> None:
    # Only near misses: Kubernetes sets LOCKSTEP_PORT and the like for a service of our name.
    for name in environment:
        rest = name.removeprefix(PREFIX)
        if rest != name and rest not in known:
            for meant in get_close_matches(rest, known, n=1, cutoff=0.8):
                raise SettingError(f"{name} is not a setting: did you mean {PREFIX}{meant}?")


def user_cache_folder() -> Path:
    home = os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")  # noqa: PTH111
    return Path(home) / "lockstep"
