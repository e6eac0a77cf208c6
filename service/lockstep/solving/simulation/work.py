"""What simulated robots are given to do: random stops of their own, or orders that flow in."""

import random
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from lockstep.errors import InputError
from lockstep.model.dispatches import SiteOrder, SiteStop, Vehicle, is_at
from lockstep.model.ids import listed, name_of
from lockstep.model.layouts import Area, Layout
from lockstep.model.scenarios import Flow
from lockstep.model.workdays import Fate
from lockstep.solving.survey import Range

Sources = Sequence[Sequence[SiteStop]]
"""A job has one stop from each."""
_STOPS_AHEAD = 2


class Stream(NamedTuple):
    """A flow, with its stations as stops."""

    flow: Flow
    types: Sequence[str]
    sources: Sources


class Work(NamedTuple):
    errands: Mapping[str | None, Sources]
    """By type, from what its robots are dealt stops without end."""
    streams: Sequence[Stream] = ()


def streams_of(flows: Sequence[Flow], ranges: Sequence[Range]) -> list[Stream]:
    """Raises InputError."""
    streams = []
    for index, flow in enumerate(flows):
        able = [own for own in ranges if flow.types is None or own.vehicle.type in flow.types]
        place = f"/flows/{index}"
        pick_ups, first = _stops_at(flow.pick_up, flow, able, f"{place}/pick_up")
        drop_offs, last = _stops_at(flow.drop_off, flow, able, f"{place}/drop_off")
        for start_types, start in first.items():
            for end_types, end in last.items():
                if start_types.isdisjoint(end_types):
                    ends = f"both {name_of(start)} and {name_of(end)}"
                    raise InputError(f"no vehicle of flows[{index}] can reach {ends}", place)
        types = [own.vehicle.type or "" for own in able]
        streams.append(
            Stream(flow, types, [pick_ups, [each._replace(loaded=True) for each in drop_offs]])
        )
    return streams


def _stops_at(
    names: Sequence[str], flow: Flow, able: Sequence[Range], pointer: str
) -> tuple[list[SiteStop], dict[frozenset[str | None], str]]:
    """With each set of types that can reach one of them, and the name of such a one."""
    layout = able[0].site.layout
    stops = []
    reached = {}
    _, _, index, key = pointer.split("/")
    for number, name in enumerate(names):
        station = f"{name_of(name)}, in flows[{index}].{key},"
        if name in layout.members:
            zone = layout.zones[layout.zone_numbers[name]]
        elif name in layout.numbers:
            zone = Area(name, [name])
        else:
            raise InputError(f"{station} is no station and no node", f"{pointer}/{number}")
        found = {own.vehicle.type: stop for own in able if (stop := own.stop_at(zone, flow.dwell))}
        if not found:
            types = listed(own.vehicle.type or "" for own in able)
            detail = f"{station} cannot be reached and left again by: {types}"
            raise InputError(detail, f"{pointer}/{number}")
        is_alike = len(set(found.values())) == 1
        stops.append(
            next(iter(found.values())) if is_alike else SiteStop(zone=name, dwell=flow.dwell)
        )
        reached[frozenset(found)] = name
    return stops, reached


def job_from(
    sources: Sources, last: SiteStop, layout: Layout, rng: random.Random
) -> list[SiteStop]:
    """No stop is where the one before it is, if that can be helped."""
    stops = []
    for source in sources:
        picks = rng.sample(source, min(2, len(source)))
        last = next((each for each in picks if not _is_same_place(layout, last, each)), picks[0])
        stops.append(last)
    return stops


def _is_same_place(layout: Layout, last: SiteStop, stop: SiteStop) -> bool:
    return (
        last.zone == stop.zone
        if last.node is None and stop.node is None
        else is_at(layout, last.node or "", stop)
    )


def dealt(robot: Vehicle, sources: Sources, layout: Layout, rng: random.Random) -> Vehicle:
    stops = list(robot.stops)
    while sum(not stop.charge for stop in stops) < _STOPS_AHEAD:
        stops += job_from(sources, stops[-1] if stops else SiteStop(robot.at), layout, rng)
    return robot._replace(stops=stops)


class Demand:
    """Each stream has dice of its own, so every fleet meets the same orders."""

    def __init__(self, streams: Sequence[Stream], layout: Layout, seed: int) -> None:
        self.fates: dict[str, Fate] = {}
        self._streams = streams
        self._layout = layout
        self._dice = [random.Random(f"{seed} {number}") for number in range(len(streams))]
        self._next_at = [self._gap(number) for number in range(len(streams))]

    def _gap(self, number: int) -> float:
        return self._dice[number].expovariate(self._streams[number].flow.per_hour / 3600)

    def orders_until(self, now: float) -> list[SiteOrder]:
        """Those that are new."""
        orders = []
        for number, stream in enumerate(self._streams):
            flow = stream.flow
            while (made := self._next_at[number]) <= now:
                self._next_at[number] += self._gap(number)
                name = str(len(self.fates) + 1)
                due = None if flow.due_in is None else made + flow.due_in
                stops = job_from(stream.sources, SiteStop(), self._layout, self._dice[number])
                orders.append(
                    SiteOrder(name, stops, priority=flow.priority, types=flow.types, due=due)
                )
                self.fates[name] = Fate(stream.types, made, due)
        return orders
