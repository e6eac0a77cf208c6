"""Makes a site: numbers its states, motions and places, and finds which places lie near which."""

from collections.abc import Mapping, Sequence

import numpy as np

from lockstep.engine.runtime.kernels.arrays import I64
from lockstep.engine.runtime.kernels.records import Rows
from lockstep.engine.space.site import networks
from lockstep.engine.space.site.components import components_of
from lockstep.engine.space.site.graph import (
    MOTION,
    NEAR,
    OF_THE_LANE,
    PLACE,
    STATE,
    Graph,
    steps_in,
)
from lockstep.engine.space.site.lanes import Lanes, lanes_of, turns_between
from lockstep.engine.space.site.networks import Kind, Network, Stances, headings_in, nodes_in
from lockstep.engine.space.site.places import NO_PLACES, NONE, NewPlaces, Places
from lockstep.engine.space.site.site import Incoming, KindOnSite, Site, spans
from lockstep.model.layouts import Area, Layout


def site_of(layout: Layout, kinds: Sequence[Kind], widest_radius: float) -> Site:
    """Raises OverLimit if it would be too large."""
    lanes = lanes_of(layout)
    builder = _Builder(lanes, NO_PLACES, None)
    builder.places.add_nodes()
    builder.places.add_zones(len(_exclusive_zones(layout)))
    ways = [networks.network_of(lanes, kind) for kind in kinds]
    bare_courses = builder.add_bare_courses([each for each in ways if not each.kind.outline])
    on_site = {}
    for network in ways:
        stances = networks.arrivals_of(network, lanes)
        kind = KindOnSite(network, stances, builder.state_count, {}, bare_courses)
        stands = builder.add_stands(network.kind, stances)
        if network.kind.outline:
            kind = kind._replace(courses=builder.add_courses(kind, stands))
        builder.add_states(kind, stances, stands)
        on_site[network.kind] = kind
    places, graph = builder.finished(widest_radius)
    key = layout.digest, tuple(kinds), widest_radius
    return Site(key, lanes, widest_radius, on_site, places, graph, _incoming(graph))


def with_stances(site: Site, wanted: Mapping[Kind, Stances]) -> Site:
    builder = _Builder(site.lanes, site.places, site.graph)
    on_site = dict(site.kinds)
    for name, stances in wanted.items():
        kind = on_site[name]
        stances = networks.closure(kind.network, site.lanes, stances)
        stances = stances[kind.states_of(stances) == NONE]
        added = {each: state for state, each in enumerate(stances.tolist(), builder.state_count)}
        on_site[name] = kind = kind._replace(added={**kind.added, **added})
        builder.add_states(kind, stances, builder.add_stands(name, stances))
    places, graph = builder.finished(site.widest_radius)
    return site._replace(kinds=on_site, places=places, graph=graph)


def place_of_zone(layout: Layout, zone: Area) -> int:
    """Of an exclusive one."""
    return len(layout.nodes) + [each.id for each in _exclusive_zones(layout)].index(zone.id)


def _exclusive_zones(layout: Layout) -> list[Area]:
    return [zone for zone in layout.zones if zone.exclusive]


def _incoming(graph: Graph) -> Incoming:
    order = np.argsort(graph.motions["target"], kind="stable")
    firsts = np.searchsorted(graph.motions["target"][order], np.arange(len(graph.states) + 1))
    return Incoming(firsts.astype(np.int32), order.astype(np.int32))


class _Builder:
    def __init__(self, lanes: Lanes, places: Places, graph: Graph | None) -> None:
        """It adds to those that there are."""
        self.places = NewPlaces(places, lanes)
        self._lanes = lanes
        self._states = [graph.states if graph else np.zeros(0, STATE)]
        self._motions = [graph.motions if graph else np.zeros(0, MOTION)]
        self._stands = [graph.stands if graph else np.zeros(0, np.int32)]

    @property
    def state_count(self) -> int:
        return sum(map(len, self._states))

    def add_bare_courses(self, ways: Sequence[Network]) -> I64:
        """Per lane, for discs. Lanes that are drawn alike share a place, whichever way they run."""
        rows = self._lanes.rows
        used = np.unique(np.concatenate([np.zeros(0, np.int64), *(each.lanes for each in ways)]))
        drawings: dict[object, int] = {}
        firsts = []
        for lane, edge in zip(
            used.tolist(), map(self._lanes.layout.lanes.__getitem__, used), strict=True
        ):
            way = edge.start, *(edge.via or ()), edge.end
            drawing = way if edge.start < edge.end else way[::-1]
            if edge.envelope or edge.seconds is not None:
                drawing = drawing, tuple(edge.envelope or ()), rows["is_ride"][lane]
            firsts.append(drawings.setdefault(drawing, lane))
        drawn, copies = np.unique(np.array(firsts, np.int64), return_inverse=True)
        courses = np.full(len(rows), NONE)
        courses[used] = self.places.add_courses((), drawn, rows["end"][drawn])[copies]
        return courses

    def add_courses(self, kind: KindOnSite, stands: I64) -> I64:
        """Per lane, for a footprint. `stands` has the place of each usual stance."""
        network = kind.network
        rows = self._lanes.rows[network.lanes]
        arrivals = kind.states_of(networks.stances_after(network, rows, np.full(len(rows), np.nan)))
        is_sure = ~np.isnan(rows["last_heading"])
        last_stands = np.full(len(rows), NONE)
        last_stands[is_sure] = stands[arrivals[is_sure] - kind.first_state]
        courses = np.full(len(self._lanes.rows), NONE)
        courses[network.lanes] = self.places.add_courses(
            network.kind.outline, network.lanes, last_stands
        )
        return courses

    def add_stands(self, kind: Kind, stances: Stances) -> I64:
        """The floor under each stance. A disc's is its node."""
        if not kind.outline:
            return nodes_in(stances)
        headings = headings_in(stances)
        return self.places.add_turns(kind.outline, nodes_in(stances), headings, headings)

    def add_states(self, kind: KindOnSite, stances: Stances, stands: I64) -> None:
        first_motion = sum(map(len, self._motions))
        motions, targets = networks.motions_from(kind.network, self._lanes, stances, first_motion)
        numbers = np.arange(len(stances))
        states = np.zeros(len(stances), STATE)
        states["node"] = nodes = nodes_in(stances)
        states["first_motion"] = first_motion + np.searchsorted(motions["origin"], numbers)
        states["end_motion"] = first_motion + np.searchsorted(motions["origin"], numbers + 1)
        states["is_doorway"] = self._lanes.is_doorway[nodes]
        alike = np.searchsorted(nodes, nodes) if kind.network.is_free else numbers
        states["alike"] = self.state_count + alike
        self._list_stands(states, stands)
        for name in OF_THE_LANE:
            motions[name] = self._lanes.rows[name][motions["lane"]]
        motions["course"] = kind.courses[motions["lane"]]
        motions["turn"] = self._add_turns(kind.network.kind, motions, stances, stands)
        motions["target"] = kind.states_of(targets)
        motions["origin"] += self.state_count
        self._states.append(states)
        self._motions.append(motions)

    def _list_stands(self, states: Rows, stands: I64) -> None:
        lanes = self._lanes
        nodes = np.arange(len(lanes.points))
        members = [nodes, *(lanes.zones[zone.id] for zone in _exclusive_zones(lanes.layout))]
        zones = len(nodes) + np.repeat(np.arange(len(members) - 1), list(map(len, members[1:])))
        holders = np.concatenate(members)
        order = np.argsort(holders, kind="stable")
        marks = np.concatenate([nodes, zones])[order]
        first, end = (np.searchsorted(holders[order], states["node"] + more) for more in (0, 1))
        has_own = stands != states["node"]
        ends = (end - first).cumsum()
        listed = np.insert(marks[spans(first, end)], ends[has_own], stands[has_own])
        counts = end - first + has_own
        states["end_stand"] = sum(map(len, self._stands)) + counts.cumsum()
        states["first_stand"] = states["end_stand"] - counts
        self._stands.append(listed.astype(np.int32))

    def _add_turns(self, kind: Kind, motions: Rows, stances: Stances, stands: I64) -> I64:
        """Per motion. That after a lift's ride is on its last node."""
        turns = np.full(len(motions), NONE)
        if not kind.outline:
            return turns
        rows = self._lanes.rows[motions["lane"]]
        is_first = ~np.isnan(rows["first_heading"])
        before = headings_in(stances)[motions["origin"]]
        after = np.where(is_first, rows["first_heading"], rows["end_heading"])
        (turning,) = (
            (turns_between(before, after) != 0) | (np.isnan(before) & ~np.isnan(after))
        ).nonzero()
        nodes = np.where(is_first, rows["start"], rows["end"])[turning]
        held = np.where(is_first, stands[motions["origin"]], NONE)[turning]
        turns[turning] = self.places.add_turns(
            kind.outline, nodes, before[turning], after[turning], held
        )
        levels = self._lanes.levels[rows["end"][turning]]
        is_ramp = levels != self._lanes.levels[nodes]
        self.places.copy_to_levels(turns[turning][is_ramp], levels[is_ramp])
        return turns

    def finished(self, widest_radius: float) -> tuple[Places, Graph]:
        places = self.places.finished(2 * widest_radius)
        rows, near = self._near_lists(places)
        states: Rows = np.concatenate(self._states)
        motions: Rows = np.concatenate(self._motions)
        stands = np.concatenate(self._stands)
        has_neighbours = rows["end_near"] - rows["first_near"] > 1
        is_near_any = np.append(has_neighbours, False)  # the last is for NONE
        motions["is_swept"] = is_near_any[motions["course"]] | is_near_any[motions["turn"]]
        graph = Graph(states, motions, stands, rows, near)
        marks = components_of(graph, np.ascontiguousarray(motions["loads"]))
        states["component"] = marks["component"]
        states["world"] = marks["world"]
        states["is_transient"] = marks["size"] == 1
        return places, graph

    def _near_lists(self, places: Places) -> tuple[Rows, Rows]:
        numbers = np.arange(len(places.anchors))
        owners = np.concatenate([numbers, places.pairs["one"]])
        order = np.argsort(owners, kind="stable")
        near = np.zeros(len(owners), NEAR)
        near["place"] = np.concatenate([numbers, places.pairs["other"]])[order]
        near["gap"] = np.concatenate([np.full(len(numbers), -np.inf), places.pairs["gap"]])[order]
        rows = np.zeros(len(numbers), PLACE)
        rows["first_near"] = np.searchsorted(owners[order], numbers)
        rows["end_near"] = np.searchsorted(owners[order], numbers + 1)
        zones = _exclusive_zones(self._lanes.layout)
        notices = [steps_in(zone.permit_seconds or 0) for zone in zones]
        rows["notice"][len(self._lanes.points) :][: len(zones)] = notices
        return rows, near
