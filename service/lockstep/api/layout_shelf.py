"""Layouts by their hashes, so that a client need send each only once."""

import time
import zlib
from typing import NamedTuple

import orjson

from lockstep.engine.runtime.table_cache import TableCache
from lockstep.model.layouts import Layout
from lockstep.schemas.base import load
from lockstep.schemas.layout import LayoutSchema, layout_document, size_of
from lockstep.settings import Settings
from lockstep.solving.cache import Cache

_CAPACITY = 256 << 20
_SHARING_SECONDS = 10  # between two writes of one layout, which the cache may have dropped


class _Entry(NamedTuple):
    layout: Layout
    packed: bytes
    shared_at: float


class LayoutShelf:
    """Each worker has its own. They share their layouts through the cache, if there is one."""

    def __init__(self, settings: Settings, cache: Cache | None) -> None:
        self._settings = settings
        self._cache = cache
        self._entries = TableCache(_CAPACITY)

    def keep(self, layout: Layout) -> None:
        entry: _Entry | None = self._entries.get(layout.digest)
        if entry and time.monotonic() < entry.shared_at + _SHARING_SECONDS:
            return
        packed = b""
        if self._cache:
            packed = (
                entry.packed if entry else zlib.compress(orjson.dumps(layout_document(layout)), 1)
            )
            self._cache.put_layout(layout.digest, packed)
        self._remember(layout, packed)

    def find(self, digest: str) -> Layout | None:
        entry: _Entry | None = self._entries.get(digest)
        if entry:
            return entry.layout
        if not (packed := self._cache and self._cache.get_layout(digest)):
            return None
        layout: Layout = load(LayoutSchema(), orjson.loads(zlib.decompress(packed)), self._settings)
        self._remember(layout, packed)
        return layout

    def _remember(self, layout: Layout, packed: bytes) -> None:
        entry = _Entry(layout, packed, time.monotonic())
        self._entries.put(layout.digest, entry, size_of(layout) + len(packed))
