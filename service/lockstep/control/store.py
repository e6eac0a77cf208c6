"""The control's SQLite file: orders, what each vehicle holds, and what is closed."""

import fcntl
import sqlite3
import time
from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

import orjson

from lockstep.control.order_book import Closures, Entry
from lockstep.control.rules.vehicle import Base, Hold, Kept, Pose
from lockstep.errors import SettingError, quoted
from lockstep.model.dispatches import SiteOrder, SiteStop
from lockstep.model.layouts import Point
from lockstep.model.scenarios import VehicleType

_VERSION = 1
_LOCK_SECONDS = 3  # for one that has just been stopped to be gone
_TABLES = f"""
CREATE TABLE IF NOT EXISTS orders (
    number INTEGER PRIMARY KEY, id TEXT UNIQUE NOT NULL, status TEXT NOT NULL, entry BLOB NOT NULL
);
CREATE INDEX IF NOT EXISTS orders_by_status ON orders (status);
CREATE TABLE IF NOT EXISTS vehicles (name TEXT PRIMARY KEY, kept BLOB NOT NULL);
CREATE TABLE IF NOT EXISTS site (name TEXT PRIMARY KEY, value BLOB NOT NULL);
PRAGMA user_version = {_VERSION};
"""
_PUT_ORDER = """
INSERT INTO orders (id, status, entry) VALUES (?, ?, ?)
ON CONFLICT (id) DO UPDATE SET status = excluded.status, entry = excluded.entry
"""


class Store:
    """Only one process has it open at a time. A write is on the disk when it returns."""

    def __init__(self, path: Path) -> None:
        name = quoted(str(path), 200)
        try:
            self._lock = Path(f"{path.resolve()}.lock").open("a")  # noqa: SIM115
            if not self._take_lock():
                raise SettingError(f"another `lockstep control` is running on the store {name}")
            self._database = sqlite3.connect(path, check_same_thread=False)
            if self._database.execute("PRAGMA user_version").fetchone()[0] > _VERSION:
                raise SettingError(f"the store {name} was written by a later Lockstep")
            self._database.executescript("PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL;")
            self._database.executescript(_TABLES)
        except (OSError, sqlite3.Error) as error:
            raise SettingError(f"the store {name} cannot be opened: {error}") from None

    def _take_lock(self) -> bool:
        """The system lets go of it when the process ends, however that happens."""
        deadline = time.monotonic() + _LOCK_SECONDS
        while time.monotonic() < deadline:
            with suppress(BlockingIOError):
                fcntl.flock(self._lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
                return True
            time.sleep(0.05)
        return False

    def close(self) -> None:
        self._database.close()
        self._lock.close()

    @property
    def is_new(self) -> bool:
        count = "SELECT (SELECT count(*) FROM vehicles) + (SELECT count(*) FROM orders)"
        return not self._database.execute(count).fetchone()[0]

    def save(
        self,
        vehicles: Mapping[str, Kept],
        entries: Iterable[Entry] = (),
        closures: Closures | None = None,
    ) -> None:
        """All or nothing."""
        with self._database as database:
            rows = [(name, _packed(kept)) for name, kept in vehicles.items()]
            database.executemany("REPLACE INTO vehicles VALUES (?, ?)", rows)
            orders = [(each.order.id, each.status, _packed(each)) for each in entries]
            database.executemany(_PUT_ORDER, orders)
            if closures is not None:
                database.execute("REPLACE INTO site VALUES ('closures', ?)", [_packed(closures)])

    def vehicles(self) -> dict[str, Kept]:
        rows = self._database.execute("SELECT name, kept FROM vehicles")
        return {name: _kept(orjson.loads(kept)) for name, kept in rows}

    def closures(self) -> Closures:
        row = self._database.execute("SELECT value FROM site WHERE name = 'closures'").fetchone()
        if not row:
            return Closures()
        stored = orjson.loads(row[0])
        return Closures(stored["closed_nodes"], list(map(tuple, stored["closed_edges"])))

    def entry(self, order_id: str) -> Entry | None:
        return next(iter(self._entries("WHERE id = ?", order_id)), None)

    def unfinished(self) -> list[Entry]:
        return self._entries("WHERE status IN ('open', 'running') ORDER BY number")

    def latest(self, status: str | None, limit: int) -> list[Entry]:
        if status is None:
            return self._entries("ORDER BY number DESC LIMIT ?", limit)
        return self._entries("WHERE status = ? ORDER BY number DESC LIMIT ?", status, limit)

    def counts(self) -> dict[str, int]:
        return dict(self._database.execute("SELECT status, count(*) FROM orders GROUP BY status"))

    def _entries(self, clause: str, *values: object) -> list[Entry]:
        rows = self._database.execute(f"SELECT entry FROM orders {clause}", values)
        return [_entry(orjson.loads(entry)) for (entry,) in rows]


def _packed(record: object) -> bytes:
    return orjson.dumps(record, default=lambda part: part._asdict())


def _stops(stored: list[dict[str, Any]]) -> list[SiteStop]:
    return [SiteStop(**stop) for stop in stored]


def _entry(stored: dict[str, Any]) -> Entry:
    order = SiteOrder(**stored["order"])
    return Entry(**stored)._replace(order=order._replace(stops=_stops(stored["order"]["stops"])))


def _factsheet(stored: dict[str, Any]) -> VehicleType:
    return VehicleType(**stored)._replace(footprint=[Point(**each) for each in stored["footprint"]])


def _kept(stored: dict[str, Any]) -> Kept:
    return Kept(**stored)._replace(
        hold=stored["hold"] and Hold(**stored["hold"]),
        stops=_stops(stored["stops"]),
        base=stored["base"] and Base(**stored["base"]),
        seen=stored["seen"] and Pose(**stored["seen"]),
        factsheet=stored["factsheet"] and _factsheet(stored["factsheet"]),
    )
