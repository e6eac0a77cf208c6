"""Sends vehicles and doors what they still lack."""

from collections import Counter
from collections.abc import Hashable, Mapping, Sequence
from typing import NamedTuple

from lockstep.control.broker import Broker
from lockstep.control.outbox import Outbox
from lockstep.control.rules.permits import Requests
from lockstep.control.rules.vehicle import Tracked
from lockstep.control.vda.actions import Instant, instant_message
from lockstep.control.vda.envelopes import Address
from lockstep.model.ids import name_of
from lockstep.model.layouts import Json, Layout

_ASKING_SECONDS = 2


class _Wish(NamedTuple):
    name: str
    instant: Instant


class Telling:
    def __init__(self, broker: Broker, layout: Layout) -> None:
        self.counts: Counter[str] = Counter()
        self.ignored: dict[str, list[str]] = {"instants": [], "orders": []}
        """Sentences on what vehicles have long failed to do."""
        self._broker = broker
        self._layout = layout
        self._instants = Outbox()
        self._orders = Outbox()
        self._asks = Outbox(_ASKING_SECONDS)

    def start_afresh(self) -> None:
        """For a new connection, since what was sent before may have gone nowhere."""
        for outbox in (self._instants, self._orders, self._asks):
            outbox.forget_all_but([])

    def tell_instants(
        self, fleet: Mapping[str, Tracked], wanted: Mapping[str, Sequence[Instant]], now: float
    ) -> None:
        wishes = [_Wish(name, each) for name, instants in wanted.items() for each in instants]
        self._instants.forget_all_but(wishes)
        for wish in wishes:
            if self._instants.takes(wish, now):
                for address in self._addresses_of(fleet[wish.name]):
                    message = instant_message(wish.instant, address.version)
                    self._tell(wish.name, address, "instantActions", message)
        self.ignored["instants"] = [
            f"vehicle {name_of(wish.name)} does not carry out {wish.instant}"
            for wish in wishes
            if self._instants.is_overdue(wish, now) and not wish.instant.endswith("Request")
        ]

    def _addresses_of(self, vehicle: Tracked) -> list[Address]:
        """One that has not been heard is asked for its state wherever it might be listening."""
        if vehicle.address:
            return [vehicle.address]
        return [
            Address(prefix, vehicle.profile.version or ("3.0" if prefix.endswith("3") else "2.0"))
            for prefix in self._broker.prefixes_of(vehicle.name)
        ]

    def tell_orders(self, ready: Sequence[Tracked], now: float) -> None:
        pending: dict[Hashable, tuple[str, Address, Json]] = {
            (base.message["orderId"], base.message["orderUpdateId"]): (
                vehicle.name,
                vehicle.address,
                base.message,
            )
            for vehicle in ready
            if (base := vehicle.kept.base) and not base.is_accepted and vehicle.address
        }
        self._orders.forget_all_but(pending)
        self.ignored["orders"] = []
        for key, (name, address, message) in pending.items():
            if self._orders.takes(key, now):
                self._tell(name, address, "order", message)
            if self._orders.is_overdue(key, now):
                self.ignored["orders"].append(f"vehicle {name_of(name)} does not accept its order")

    def _tell(self, name: str, address: Address, kind: str, message: Json) -> None:
        self._broker.tell_vehicle(name, address, kind, message)
        self.counts[kind] += 1

    def tell_zones(self, requests: Requests, now: float) -> None:
        layout = self._layout
        asks: dict[str, list[Json]] = {
            zone.id: [] for zone in layout.zones if zone.permit_seconds is not None
        }
        for each in requests.values():
            level = layout.node(each.node).level
            ask = {"id": each.id, "vehicle": each.vehicle, "node": each.node, "level": level}
            asks[each.zone].append(ask)
        keys = {zone: (zone, *(each["id"] for each in own)) for zone, own in asks.items()}
        self._asks.forget_all_but(keys.values())
        for zone, own in asks.items():
            if self._asks.takes(keys[zone], now):
                self._broker.tell_zone(zone, {"zone": zone, "asks": own})
                self.counts["ask"] += 1
