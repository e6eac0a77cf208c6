"""The cache over any store. A broken cache costs speed, never an answer."""

import logging
import time
from collections.abc import Callable
from pathlib import Path
from typing import Protocol

import orjson

from lockstep.model.requests import Request
from lockstep.model.solutions import Outcome
from lockstep.settings import MEGABYTE, Settings
from lockstep.solving.cache.entry import decode, encode, key_of
from lockstep.solving.cache.redis import RedisStore
from lockstep.solving.cache.sqlite import SqliteStore

log = logging.getLogger("lockstep")

REST_SECONDS = 2.0
"""How long a store is left alone after it fails, so that requests do not queue up behind it."""


class Store(Protocol):
    def get(self, key: str) -> bytes | None: ...

    def put(self, key: str, entry: bytes) -> None: ...


class Cache:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._failing = False
        self._rest_until = 0.0

    def get(self, request: Request) -> Outcome | None:
        data = self._read(key_of(request.question))
        return Outcome(**orjson.loads(data)) if data else None

    def put(self, request: Request, outcome: Outcome) -> None:
        self._attempt(self._write, key_of(request.question), orjson.dumps(outcome._asdict()))

    def get_layout(self, digest: str) -> bytes | None:
        return self._read(key_of(f"layout:{digest}"))

    def put_layout(self, digest: str, packed: bytes) -> None:
        self._attempt(self._write, key_of(f"layout:{digest}"), packed)

    def _read(self, key: str) -> bytes | None:
        return decode(key, self._attempt(self._store.get, key))

    def _write(self, key: str, data: bytes) -> None:
        self._store.put(key, encode(key, data))
        if self._failing:  # only a write shows it: a full or read-only store still reads
            self._failing = False
            log.info("the cache works again")

    def _attempt(self, action: Callable[..., object], *arguments: object) -> object:
        if self._rest_until:
            if time.monotonic() < self._rest_until:
                return None
            self._rest_until = time.monotonic() + REST_SECONDS  # one request tries for all
        try:
            result = action(*arguments)
        except Exception as error:
            self._rest_until = time.monotonic() + REST_SECONDS
            if not self._failing:
                self._failing = True
                log.warning(
                    "the cache failed; solving without it: %s: %s", type(error).__name__, error
                )
            return None
        self._rest_until = 0
        return result


def open_cache(settings: Settings) -> Cache | None:
    """The cache that the settings name. It connects on first use, so it is safe to fork."""
    url, capacity = settings.cache_url, settings.cache_mb * MEGABYTE
    if url == "none":
        return None
    if url and url.startswith("redis"):
        return Cache(RedisStore(url))
    return Cache(
        SqliteStore(Path(url.removeprefix("sqlite:///")).absolute() if url else None, capacity)
    )
