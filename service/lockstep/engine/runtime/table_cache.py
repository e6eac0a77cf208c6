"""Tables that are kept so that they need not be made again.

A table is never written once it is here. The cache only lets go of the least recently used, so one
that a search still holds stays whole, whatever other searches and threads add.
"""

import threading
from collections import OrderedDict
from collections.abc import Hashable
from typing import Any

_ENTRY_BYTES = 1_000  # Python's share of each


class TableCache:
    def __init__(self, capacity: int) -> None:
        self.capacity = capacity
        self._entries: OrderedDict[Hashable, tuple[Any, int]] = OrderedDict()
        self._size = 0
        self._lock = threading.Lock()

    def get(self, key: Hashable) -> Any:
        """The table, or None."""
        with self._lock:
            if (entry := self._entries.get(key)) is None:
                return None
            self._entries.move_to_end(key)
            return entry[0]

    def take(self, key: Hashable) -> Any:
        """The table, or None. It is then the taker's own, who may change it and put it back."""
        with self._lock:
            table, size = self._entries.pop(key, (None, 0))
            self._size -= size
            return table

    def put(self, key: Hashable, table: object, size: int) -> None:
        """The newest table is kept however large it is."""
        self.make_room(size)
        with self._lock:
            self._size -= self._entries.pop(key, (None, 0))[1]
            self._entries[key] = table, size + _ENTRY_BYTES
            self._size += size + _ENTRY_BYTES

    def make_room(self, size: int) -> None:
        with self._lock:
            while self._entries and self._size + size > self.capacity:
                self._size -= self._entries.popitem(last=False)[1][1]


BETWEEN_CALLS = TableCache(192 << 20)
"""The one that all calls of this process share."""
