"""Applies what vehicles and doors have said to the ledger."""

from collections import Counter

from lockstep.control.broker import Topic
from lockstep.control.ledger import Ledger
from lockstep.control.rules.permits import Requests, granted
from lockstep.control.rules.positions import Floor
from lockstep.control.rules.tracking import heard
from lockstep.control.rules.vehicle import Tracked
from lockstep.control.rules.work import Change
from lockstep.control.vda.envelopes import Address, version_named
from lockstep.control.vda.factsheets import read_factsheet
from lockstep.control.vda.parts import Fields
from lockstep.control.vda.states import read_state, says_online
from lockstep.errors import InputError
from lockstep.model.ids import name_of


class Hearing:
    def __init__(self, ledger: Ledger, floor: Floor) -> None:
        self.requests: Requests = {}
        self.faults: dict[Topic, str] = {}
        """For the topics whose last message could not be read."""
        self.counts: Counter[str] = Counter()
        self._ledger = ledger
        self._floor = floor

    def hear(self, topic: Topic, payload: bytes, now: float) -> None:
        self.faults.pop(topic, None)
        try:
            if topic.kind == "grant":
                ids = Fields.of(payload).texts("grants")
                self.requests = granted(self.requests, topic.sender, ids, now)
            else:
                vehicle = self._ledger.fleet[topic.sender]
                self._ledger.apply(self._from_vehicle(vehicle, topic, payload, now))
            self.counts[topic.kind] += 1
        except InputError as error:
            what = f"a {topic.kind} message from {name_of(topic.sender)}"
            self.faults[topic] = f"{what} is ignored: {error.detail}"
            self.counts["unreadable"] += 1

    def _from_vehicle(self, vehicle: Tracked, topic: Topic, payload: bytes, now: float) -> Change:
        if topic.kind == "factsheet":
            return Change(vehicle.keeping(factsheet=read_factsheet(payload)))
        if topic.kind == "connection":
            is_in_use = vehicle.address and vehicle.address.prefix == topic.prefix
            is_gone = not says_online(payload) and is_in_use
            return Change(vehicle._replace(is_silent=True) if is_gone else vehicle)
        report = read_state(payload)
        version = vehicle.profile.version or version_named(report.version)
        if not version:
            raise InputError("its `version` is not 2.0, 2.1 or 3.0, and the settings give none")
        vehicle = vehicle._replace(address=Address(topic.prefix, version))
        return heard(vehicle, report, self._floor, now)
