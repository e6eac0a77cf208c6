"""The control's rounds: hear, stop whoever must stop, dispatch, store, and only then send."""

import time
from collections.abc import Iterator

from lockstep.control.broker import Broker
from lockstep.control.configuration import Configuration
from lockstep.control.dispatchers import NoReply, dispatcher_for
from lockstep.control.hearing import Hearing
from lockstep.control.ledger import Ledger
from lockstep.control.order_file import OrderFile
from lockstep.control.rules.conditions import condition_of
from lockstep.control.rules.hazards import obstacles_in, with_hazards_marked
from lockstep.control.rules.instants import wishes_for
from lockstep.control.rules.permits import asked, permits_by_vehicle
from lockstep.control.rules.positions import Floor
from lockstep.control.rules.updates import with_update
from lockstep.control.rules.vehicle import Tracked
from lockstep.control.rules.work import Change, News, after_dwelling
from lockstep.control.store import Store
from lockstep.control.telling import Telling
from lockstep.errors import InputError
from lockstep.logs import write_line
from lockstep.model.dispatches import Dispatch, DispatchCall, Forecast
from lockstep.model.ids import name_of
from lockstep.settings import Settings

_SETTLING_SECONDS = 2  # after connecting, for vehicles to say where they have got to


def _is_ready(vehicle: Tracked) -> bool:
    return condition_of(vehicle).state == "ready"


class Master:
    """Its fields, like the ledger's, are read and changed under the ledger's lock."""

    def __init__(self, configuration: Configuration, limits: Settings) -> None:
        self.configuration = configuration
        self.ledger = Ledger(configuration, Store(configuration.store))
        self.broker = Broker(configuration)
        self._floor = Floor(configuration.layout, configuration.tolerance)
        self.hearing = Hearing(self.ledger, self._floor)
        self.telling = Telling(self.broker, configuration.layout)
        self.reply = Dispatch((), (), ())
        self.routes: dict[str, Forecast] = {}
        self.troubles: list[str] = []
        self.is_releasing = False
        self.round_ended_at = time.monotonic()
        self._dispatch = dispatcher_for(configuration, limits)
        self._order_file = configuration.orders and OrderFile(configuration.orders, limits)
        self._no_reply: str | None = None
        self._connections = 0
        self._connected_at = 0.0

    def run_round(self) -> None:
        ledger = self.ledger
        with ledger.lock:
            now = time.monotonic()
            self._take_filed_orders()
            self._hear(now)
            self._guard(now)
            call = self._call(now)
            revision = ledger.revision
        reply = self._reply_to(call) if call else None
        with ledger.lock:
            now = time.monotonic()
            if reply and revision == ledger.revision:
                self._take(reply, now)
            ledger.save()
            self.telling.tell_orders(list(filter(_is_ready, ledger.fleet.values())), now)
            if self.routes:
                self.telling.tell_zones(self.hearing.requests, now)
            self.is_releasing = reply is not None
            self._log_troubles()
            self.round_ended_at = now

    def _take_filed_orders(self) -> None:
        if not self._order_file:
            return
        for order in self._order_file.orders_if_changed():
            try:
                if not self.ledger.entry(order.id):
                    self.ledger.add(order)
            except InputError as error:
                self._order_file.faults.append(f"in the orders file, {error.detail}")

    def _hear(self, now: float) -> None:
        fleet = self.ledger.fleet
        is_reconnected = self._connections != self.broker.connections
        if is_reconnected:
            self._connections = self.broker.connections
            self._connected_at = now
            self.telling.start_afresh()
        for name, vehicle in fleet.items():
            if is_reconnected or self.broker.trouble:
                fleet[name] = vehicle._replace(is_silent=True)
        for topic, payload in self.broker.received():
            self.hearing.hear(topic, payload, now)
        for name, vehicle in fleet.items():
            if now > vehicle.heard_at + self.configuration.silence:
                fleet[name] = vehicle._replace(is_silent=True)

    def _guard(self, now: float) -> None:
        """All that needs no route."""
        ledger = self.ledger
        wanted = {}
        for name, vehicle in with_hazards_marked(ledger.fleet, self._floor).items():
            is_ready = _is_ready(vehicle)
            vehicle, news = after_dwelling(vehicle, is_ready, now)
            vehicle, wanted[name] = wishes_for(vehicle, is_ready, self.configuration.silence, now)
            ledger.apply(Change(vehicle, news))
        ledger.save()
        self.telling.tell_instants(ledger.fleet, wanted, now)

    def _call(self, now: float) -> DispatchCall | None:
        configuration, ledger = self.configuration, self.ledger
        states = {name: condition_of(vehicle).state for name, vehicle in ledger.fleet.items()}
        is_settling = "silent" in states.values() and now < self._connected_at + _SETTLING_SECONDS
        if self.broker.trouble or is_settling or "unknown" in states.values():
            return None
        permits = permits_by_vehicle(self.hearing.requests, now)
        return DispatchCall(
            layout=configuration.layout,
            robots=[
                vehicle.robot()._replace(halted=states[name] != "ready", permits=permits.get(name))
                for name, vehicle in ledger.fleet.items()
                if vehicle.kept.hold
            ],
            orders=[entry.order for entry in ledger.entries.values() if entry.status == "open"],
            **ledger.closures._asdict(),
            obstacles=obstacles_in(ledger.fleet),
            lookahead=configuration.lookahead,
            now=time.time(),
            time_limit_ms=configuration.time_limit_ms,
        )

    def _reply_to(self, call: DispatchCall) -> Dispatch | None:
        try:
            reply = self._dispatch(call)
        except NoReply as error:
            self._no_reply = f"dispatch gives no reply, so nothing new is released: {error}"
            return None
        self._no_reply = None
        return reply

    def _take(self, reply: Dispatch, now: float) -> None:
        self.reply = reply
        self.routes = {route.id: route for route in reply.routes}
        self.hearing.requests = asked(self.hearing.requests, reply.routes)
        permits = permits_by_vehicle(self.hearing.requests, now)
        for robot in reply.robots:
            before = self.ledger.fleet[robot.id]
            assert before.kept.hold
            hold = before.kept.hold._replace(released=list(robot.released))
            vehicle = before._replace(memo=robot.memo).keeping(hold=hold, stops=list(robot.stops))
            if _is_ready(vehicle):
                vehicle = with_update(
                    vehicle,
                    route=self.routes[robot.id].nodes[len(robot.released) :],
                    permits=permits.get(robot.id, ()),
                    floor=self._floor,
                    deviation=self.configuration.deviation,
                )
            is_given = vehicle.order != before.order
            news = [News(vehicle.order, "running")] if vehicle.order and is_given else []
            self.ledger.apply(Change(vehicle, news))

    def _log_troubles(self) -> None:
        troubles = dict.fromkeys(self._present_troubles())
        earlier = set(self.troubles)
        for trouble in troubles:
            if trouble not in earlier:
                write_line("warning", trouble)
        for trouble in earlier - troubles.keys():
            write_line("info", f"no longer so: {trouble}")
        self.troubles = list(troubles)

    def _present_troubles(self) -> Iterator[str]:
        if self.broker.trouble:
            yield self.broker.trouble
            return
        if self._no_reply:
            yield self._no_reply
        fleet = self.ledger.fleet
        for name, vehicle in fleet.items():
            if (detail := condition_of(vehicle).detail) and not vehicle.kept.is_away:
                yield f"vehicle {name_of(name)}: {detail}"
        yield from (each.detail for each in self.reply.stuck if _is_ready(fleet[each.id]))
        yield from (each.detail for each in self.reply.stuck_orders)
        yield from self.hearing.faults.values()
        for sentences in self.telling.ignored.values():
            yield from sentences
        if self._order_file:
            yield from self._order_file.faults
