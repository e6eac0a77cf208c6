"""Proven outcomes, kept by map hash. A broken cache costs speed, never an answer."""

import logging
import time
from pathlib import Path
from typing import Protocol

from lockstep.cache.entry import decode, encode, key_of
from lockstep.cache.sqlite import SqliteStore
from lockstep.problem import Request
from lockstep.settings import MEGABYTE, Settings
from lockstep.solution import Outcome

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
        if time.monotonic() < self._rest_until:
            return None
        key = key_of(request)
        try:
            entry = self._store.get(key)
        except Exception as error:
            self._note_failure(error)
            return None
        return decode(key, entry)

    def put(self, request: Request, outcome: Outcome) -> None:
        if time.monotonic() < self._rest_until:
            return
        key = key_of(request)
        try:
            self._store.put(key, encode(key, outcome))
        except Exception as error:
            self._note_failure(error)
            return
        if self._failing:
            self._failing = False
            log.info("the cache works again")

    def _note_failure(self, error: Exception) -> None:
        self._rest_until = time.monotonic() + REST_SECONDS
        if not self._failing:
            self._failing = True
            log.warning("the cache failed; solving without it: %s: %s", type(error).__name__, error)


def open_cache(settings: Settings) -> Cache | None:
    """The cache that the settings name. It connects on first use, so it is safe to fork."""
    url = settings.cache_url
    if url == "none":
        return None
    path = Path(url.removeprefix("sqlite:///")).absolute() if url else None
    return Cache(SqliteStore(path, settings.cache_mb * MEGABYTE))
