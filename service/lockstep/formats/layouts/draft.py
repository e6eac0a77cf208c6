"""A layout while it is being read. Each part comes with its place in the file, for errors."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from lockstep.errors import InputError, InvalidFile
from lockstep.formats import yaml_tree
from lockstep.model.ids import MAX_ID_LENGTH, listed, name_of
from lockstep.model.layouts import MAX_NUMBER, Area, Edge, Layout, Node

Place = yaml_tree.Node
DECIMALS = 4  # of a metre, for what is worked out and not read


class LayoutReading(NamedTuple):
    layout: Layout
    warnings: Sequence[str] = ()


class Draft:
    def __init__(self, fleet: str | None) -> None:
        self.nodes: dict[str, Node] = {}
        self._fleet = fleet
        self._edges: dict[tuple[str, str], Edge] = {}
        self._zones: dict[tuple[str, bool], dict[str, None]] = {}
        self._warnings: defaultdict[str, dict[str, None]] = defaultdict(dict)

    def choose_fleet(self, names: Iterable[str], noun: str) -> str | None:
        """Whose lanes to take, of those that the file has."""
        choices = sorted(set(names))
        fleet = self._fleet
        self._fleet = None
        if fleet in choices or (fleet is None and len(choices) <= 1):
            return fleet or next(iter(choices), None)
        known = ", ".join(map(name_of, choices[:100])) or "none"
        if fleet is None:
            raise InvalidFile(f"the file has several {noun}s, so choose a fleet: {known}", "/fleet")
        raise InvalidFile(f"the file has no {noun} {name_of(fleet)}. It has: {known}", "/fleet")

    def add_node(self, place: Place, node: Node) -> None:
        if node.id in self.nodes:
            raise place.error(f"two nodes have the id {name_of(node.id)}")
        if not 0 < len(node.id) <= MAX_ID_LENGTH:
            raise place.error(f"a node's id must have 1 to {MAX_ID_LENGTH} characters")
        if not max(abs(node.x), abs(node.y)) <= MAX_NUMBER:
            raise place.error(f"node {name_of(node.id)} is over {MAX_NUMBER:g} m from the origin")
        self.nodes[node.id] = node

    def add_edge(self, place: Place, edge: Edge) -> None:
        self._check_known(place, edge[:2])
        if edge.two_way and self.has_edge(edge.start, edge.end):
            edge = edge._replace(start=edge.end, end=edge.start)  # the way back may be new
        if self._edges.setdefault((edge.start, edge.end), edge) != edge:
            self.warn("of two edges with the same ends, only the first is kept", way_of(edge))

    def has_edge(self, start: str, end: str) -> bool:
        return (start, end) in self._edges

    def add_to_zone(self, place: Place, name: str, nodes: Sequence[str], exclusive: bool) -> None:
        self._check_known(place, nodes)
        if nodes:
            self._zones.setdefault((name, exclusive), {}).update(dict.fromkeys(nodes))

    def _check_known(self, place: Place, names: Sequence[str]) -> None:
        for name in names:
            if name not in self.nodes:
                raise place.error(f"there is no node {name_of(name)}")

    def warn(self, what: str, *names: str) -> None:
        """Those with the same words become one warning, which lists the names."""
        self._warnings[what].update(dict.fromkeys(names))

    def finished(self) -> LayoutReading:
        if not self.nodes:
            raise InvalidFile("the file has no lanes")
        if self._fleet is not None:
            self.warn("the file has only one fleet's lanes, so `fleet` is ignored")
        zones = [
            Area(self._name_of_zone(name, exclusive), list(nodes), exclusive or None)
            for (name, exclusive), nodes in self._zones.items()
        ]
        try:
            layout = Layout(list(self.nodes.values()), list(self._edges.values()), zones)
        except InputError as error:
            raise error.in_file("/map") from None
        warnings = [
            f"{what}: {listed(names)}" if names else what for what, names in self._warnings.items()
        ]
        return LayoutReading(layout, warnings)

    def _name_of_zone(self, name: str, exclusive: bool) -> str:
        if exclusive and (name, False) in self._zones:
            self.warn("an exclusive zone that has a station's name gains `(exclusive)`", name)
            return f"{name} (exclusive)"
        return name


def way_of(edge: Edge) -> str:
    return f"{edge.start}>{edge.end}"


def speed_in(place: Place, what: str, per_metre: float = 1) -> float | None:
    """In metres a second; None if it is absent or zero."""
    if not 0 <= (speed := place.number(what, 0) / per_metre) <= MAX_NUMBER:
        raise place.error(f"{what} must be from 0 to {MAX_NUMBER:g}")
    return speed or None
