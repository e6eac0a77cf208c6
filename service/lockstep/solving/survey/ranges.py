"""A type's range: the largest part of a site in which it can drive there and back."""

from collections.abc import Sequence

import numpy as np

from lockstep.engine.dispatch.kinds import kinds_of, site_for_robots
from lockstep.engine.runtime.kernels.arrays import I64
from lockstep.engine.space.site.components import components_of
from lockstep.engine.space.site.regions import reached_from
from lockstep.engine.space.site.roads import open_roads
from lockstep.engine.space.site.site import KindOnSite, Site
from lockstep.errors import InputError, ordinal
from lockstep.model.cells import Mask
from lockstep.model.dispatches import SiteStop
from lockstep.model.ids import name_of
from lockstep.model.layouts import Area, Layout
from lockstep.model.scenarios import VehicleType


class Range:
    def __init__(
        self, site: Site, kind: KindOnSite, vehicle: VehicleType, minds_turns: bool = True
    ) -> None:
        self.site = site
        self.kind = kind
        self.vehicle = vehicle
        graph = site.graph
        is_open = open_roads(site, (), ()).widest >= vehicle.radius
        if minds_turns:
            is_open &= graph.motions["loads"] > 0
        marks = components_of(graph, is_open.view(np.uint8))
        is_own = np.zeros(len(marks), np.bool_)
        is_own[kind.first_state :][: len(kind.usual)] = True
        sizes = marks["size"][is_own]
        seeds = kind.first_state + np.argsort(-sizes, kind="stable")[:1]
        self.is_inside = np.isin(marks["component"], marks["component"][seeds])
        self.is_reached = self.is_inside | (reached_from(graph, is_open.view(np.uint8), seeds) > 0)
        self.can_return = is_own & (marks["world"] == sizes.max(initial=0))
        """These three are per state."""
        (self.stands,) = (self.is_inside & ~graph.states["is_doorway"]).nonzero()
        self.stand_names = self.names_of(self.stands)
        self._trap_names = self.names_of(self.is_reached & ~self.is_inside)

    def names_of(self, states: I64 | Mask) -> dict[str, None]:
        """Of their nodes, in the layout's order."""
        nodes = np.unique(self.site.graph.states["node"][states])
        return dict.fromkeys(self.site.lanes.names[nodes].tolist())

    def about(self, words: str) -> str:
        return words if self.vehicle.type is None else f"for {name_of(self.vehicle.type)}, {words}"

    def stop_at(self, zone: Area, dwell: float | None) -> SiteStop | None:
        """None if it cannot drive there and back."""
        nodes = [name for name in zone.nodes if name in self.stand_names]
        if len(nodes) > 1 and self._trap_names.keys().isdisjoint(zone.nodes):
            return SiteStop(zone=zone.id, dwell=dwell)
        return SiteStop(nodes[0], dwell=dwell) if nodes else None

    def named_stations(self, dwell: float | None) -> list[SiteStop]:
        stops = (self.stop_at(zone, dwell) for zone in self.site.layout.zones if zone.is_station)
        return list({(stop.node, stop.zone): stop for stop in stops if stop}.values())

    def stations(self, dwell: float | None) -> list[SiteStop]:
        """The zones that are stations; or, with fewer than two, its nodes. Raises InputError."""
        if len(stations := self.named_stations(dwell)) > 1:
            return stations
        layout = self.site.layout
        special = layout.chargers | layout.parking | layout.guards.keys()
        for nodes in ([name for name in self.stand_names if name not in special], self.stand_names):
            if len(nodes) > 1:
                return [SiteStop(node, dwell=dwell) for node in nodes]
        raise InputError(
            self.about("no two nodes of the layout can be driven between, there and back")
        )


def ranges_of(layout: Layout, vehicles: Sequence[VehicleType]) -> list[Range]:
    """Raises InputError."""
    for number, vehicle in enumerate(vehicles):
        owner = f"the {ordinal(number)} vehicle"
        layout.check_type(vehicle.type, owner, f"/vehicles/{number}/type")
    models = [vehicle.robot("", "") for vehicle in vehicles]
    site = site_for_robots(layout, models, None)
    assert site
    kinds = kinds_of(layout, models)
    return [Range(site, site.kinds[kind], each) for kind, each in zip(kinds, vehicles, strict=True)]


def stations_of(ranges: Sequence[Range]) -> tuple[list[list[SiteStop]], list[str]]:
    """Those of each type, and words for the types that have none. Raises InputError if all do."""
    stations, errors = [], []
    for own in ranges:
        try:
            stations.append(own.stations(dwell=None))
        except InputError as error:
            stations.append([])
            errors.append(error)
    if not any(stations):
        raise errors[0]
    return stations, [error.detail for error in errors]
