"""The vehicles, the orders and the closures as they stand, and all that an operator may do to them.

Whoever reads or changes a ledger holds its `lock`.
"""

import threading
import time
from collections.abc import Iterable

from lockstep.control.configuration import Configuration
from lockstep.control.order_book import Closures, Conflict, Entry, check_order
from lockstep.control.restart import beginning_of
from lockstep.control.rules.vehicle import Tracked
from lockstep.control.rules.work import Change, News, cancelling, taken_away, with_order_cancelled
from lockstep.control.store import Store
from lockstep.errors import OverLimit
from lockstep.logs import write_line
from lockstep.model.dispatches import DispatchCall, SiteOrder
from lockstep.model.ids import name_of
from lockstep.model.orders import MAX_ORDERS


class Ledger:
    def __init__(self, configuration: Configuration, store: Store) -> None:
        self.lock = threading.Lock()
        self.store = store
        self.revision = 0
        """It rises when an operator changes what a call to dispatch may have relied on."""
        self._layout = configuration.layout
        self.entries = {entry.order.id: entry for entry in store.unfinished()}
        self._unsaved: dict[str, Entry] = {}
        self._saved = store.vehicles()
        self.fleet, news, self.closures = beginning_of(store, configuration)
        self._note(news)
        self.save()
        self.fleet = {name: self.fleet[name] for name in configuration.vehicles}

    def apply(self, change: Change) -> None:
        self.fleet[change.vehicle.name] = change.vehicle
        self._note(change.news, change.vehicle.name)

    def _note(self, news: Iterable[News], vehicle: str | None = None) -> None:
        for order, status, detail in news:
            if entry := self.entries.get(order):
                name = None if status == "open" else vehicle
                self._put(Entry(entry.order, status, name, detail))
                level = "warning" if status == "failed" else "info"
                write_line(level, f"order {status}", order=order, vehicle=vehicle, detail=detail)

    def _put(self, entry: Entry) -> None:
        self._unsaved[entry.order.id] = self.entries[entry.order.id] = entry
        if entry.is_over:
            del self.entries[entry.order.id]

    def save(self) -> None:
        changed = {
            name: vehicle.kept
            for name, vehicle in self.fleet.items()
            if vehicle.kept != self._saved.get(name)
        }
        if changed or self._unsaved:
            self.store.save(changed, self._unsaved.values())
            self._saved |= changed
            self._unsaved = {}

    def entry(self, order_id: str) -> Entry | None:
        known = self.entries.get(order_id) or self._unsaved.get(order_id)
        return known or self.store.entry(order_id)

    def add(self, order: SiteOrder) -> Entry:
        """It is stored by the next `save`."""
        check_order(order, self._layout)
        if len(self.entries) >= MAX_ORDERS:
            raise OverLimit(f"{MAX_ORDERS:,} orders are unfinished, which is the limit")
        self._put(entry := Entry(order))
        return entry

    def reprioritise(self, entry: Entry, priority: int) -> None:
        if entry.is_over:
            raise Conflict(f"order {name_of(entry.order.id)} is {entry.status} already")
        self._put(entry._replace(order=entry.order._replace(priority=priority)))

    def cancel(self, entry: Entry) -> None:
        if entry.status == "running" and entry.vehicle:
            self.apply(with_order_cancelled(self.fleet[entry.vehicle], time.monotonic()))
        elif entry.status == "open":
            self._note([News(entry.order.id, "cancelled")])
        elif entry.status != "cancelled":
            raise Conflict(f"order {name_of(entry.order.id)} is {entry.status} already")
        self.revision += 1

    def set_paused(self, vehicle: Tracked, is_paused: bool) -> None:
        """To resume a vehicle that has refused an order is to let it try again now."""
        if vehicle.refusal and not is_paused:
            vehicle = cancelling(vehicle, time.monotonic())
        pause = "an operator has paused it" if is_paused else None
        self.apply(Change(vehicle.keeping(pause=pause)))
        self.revision += 1

    def set_away(self, vehicle: Tracked, is_away: bool) -> None:
        if is_away and vehicle.is_placed and not vehicle.is_silent:
            raise Conflict(f"vehicle {name_of(vehicle.name)} still reports that it is on the site")
        self.apply(taken_away(vehicle) if is_away else Change(vehicle.keeping(is_away=False)))
        self.revision += 1

    def close(self, closures: Closures) -> None:
        DispatchCall(self._layout, [], **closures._asdict())
        self.store.save({}, closures=closures)
        self.closures = closures
        self.revision += 1
