"""What would spoil a run on a site, type by type."""

from collections.abc import Iterator, Sequence

import numpy as np

from lockstep.engine.space.site.nearness import MARGIN
from lockstep.errors import OverLimit, counted
from lockstep.model.ids import listed
from lockstep.model.layouts import Layout
from lockstep.model.scenarios import VehicleType
from lockstep.solving.survey.ranges import Range, ranges_of

_CRAWLING = 0.02  # metres a second


def warnings_for_layout(layout: Layout, vehicles: Sequence[VehicleType]) -> list[str]:
    """For these vehicles, and for a point of each other type that its edges name."""
    if layout.grid:
        return []
    types: list[str | None] = [*sorted(layout.types)] or [None]
    known = [vehicle for vehicle in vehicles if vehicle.type in types]
    others = [name for name in types if all(vehicle.type != name for vehicle in known)]
    try:
        return list(
            dict.fromkeys(warnings_of(ranges_of(layout, [*known, *map(VehicleType, others)])))
        )
    except OverLimit as error:
        return [f"the layout is too large to be checked: {error.detail}"]


def warnings_of(ranges: Sequence[Range]) -> list[str]:
    return [
        own.about(warning)
        for own in ranges
        for warning in (*_cut_off_stations(own), *_needed_turns(own), *_slow_lanes(own))
    ]


def warnings_for_random_stops(ranges: Sequence[Range], has_stops: bool) -> list[str]:
    """What a user who only tries a site should know besides."""
    warnings: list[str] = []
    for own in ranges:
        found = [*_cut_off_nodes(own), *_close_lanes(own)]
        if not has_stops and len(own.named_stations(0)) < 2:
            found.append(
                "the site has under two stations that robots can use, so every node is one"
            )
        warnings += map(own.about, found)
    return warnings


def _nodes_for(own: Range) -> set[str]:
    """Those that are meant for the type."""
    layout = own.site.layout
    if not layout.types:
        return set(layout.numbers)
    return {name for ends in layout.lanes_for(own.vehicle.type) for name in ends}


def _cut_off_stations(own: Range) -> Iterator[str]:
    meant = _nodes_for(own)
    reached = own.names_of(own.is_reached).keys()
    faults: dict[str, list[str]] = {"be reached": [], "be left": []}
    for zone in own.site.layout.zones:
        is_a_goal = zone.is_station or zone.charging or zone.parking
        if is_a_goal and not meant.isdisjoint(zone.nodes):
            if reached.isdisjoint(zone.nodes):
                faults["be reached"].append(zone.id)
            elif own.stand_names.keys().isdisjoint(zone.nodes):
                faults["be left"].append(zone.id)
    for cause, names in faults.items():
        if names:
            yield f"{counted(len(names), 'station')} cannot {cause}: {listed(names)}"


def _needed_turns(own: Range) -> Iterator[str]:
    """Those that are forbidden, and would lead to more nodes or out of a trap."""
    site = own.site
    motions = site.graph.motions
    forbidden = motions[(motions["loads"] == 0) & own.is_reached[motions["origin"]]]
    if not len(forbidden):
        return
    lenient = Range(site, own.kind, own.vehicle, minds_turns=False)
    gained = [
        site.layout.numbers[name] for name in lenient.stand_names.keys() - own.stand_names.keys()
    ]
    is_gained = np.isin(site.graph.states["node"], gained)
    origins, targets = forbidden["origin"], forbidden["target"]
    leads_in = is_gained[targets] & ~own.is_reached[targets]
    leads_out = is_gained[origins] & own.can_return[targets] & ~own.can_return[origins]
    if names := own.names_of(origins[leads_in | leads_out]):
        yield f"a turn is needed but forbidden at: {listed(names)}"


def _slow_lanes(own: Range) -> Iterator[str]:
    lanes = own.site.layout.lanes_for(own.vehicle.type).values()
    if slow := [f"{lane.start}>{lane.end}" for lane in lanes if (lane.max_speed or 1) < _CRAWLING]:
        yield f"lanes allow under {_CRAWLING} m/s, so a robot would hardly move: {listed(slow)}"


def _cut_off_nodes(own: Range) -> Iterator[str]:
    meant = _nodes_for(own)
    for states, cause in ((own.is_reached, "be reached"), (own.can_return, "be left")):
        others = meant - own.names_of(states).keys()
        if names := [name for name in own.site.layout.numbers if name in others]:
            yield f"{counted(len(names), 'node')} cannot {cause}: {listed(names)}"


def _close_lanes(own: Range) -> Iterator[str]:
    """For a disc: each node that is too near another, or a lane which does not end there."""
    if own.vehicle.footprint:
        return
    names, pairs, radius = own.site.lanes.names, own.site.places.pairs, own.vehicle.radius
    is_bare = (pairs["other"] < len(names)) | np.isin(pairs["other"], own.kind.courses)
    is_close = (pairs["one"] < len(names)) & is_bare & (pairs["gap"] < 2 * radius - MARGIN)
    meant = _nodes_for(own)
    if nodes := [name for name in names[np.unique(pairs["one"][is_close])] if name in meant]:
        cause = f"lanes are too close for a radius of {radius:g} m"
        yield f"{cause}, so robots will take turns at: {listed(nodes)}"
