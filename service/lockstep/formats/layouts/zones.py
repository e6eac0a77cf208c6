"""The zones of a layout while it is being read."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from typing import Any, Literal

from lockstep.model.layouts import Area, Edge, Ends, Json

Role = Literal["station", "exclusive", "door", "lift", "parking", "charging"]
DOOR_SECONDS, LIFT_SECONDS, RIDE_SECONDS = 5, 10, 15
"""No format says how long a door takes to open, a lift to come, or a ride."""
CHARGERS, PARKING = "chargers", "parking"
"""The zones for such places as have no name of their own."""
_RULES: dict[Role, dict[str, Any]] = {
    "station": {},
    "exclusive": {"exclusive": True},
    "door": {"permit_seconds": DOOR_SECONDS},
    "lift": {"exclusive": True, "permit_seconds": LIFT_SECONDS},
    "parking": {"parking": True},
    "charging": {"charging": True},
}


class Zones:
    def __init__(self) -> None:
        self._nodes: dict[tuple[str, Role], dict[str, None]] = {}
        self._extras: dict[tuple[str, Role], Json | None] = {}
        self._doors: defaultdict[str, dict[Ends, None]] = defaultdict(dict)

    def add(self, name: str, role: Role, nodes: Iterable[str], lif: Json | None = None) -> None:
        if members := dict.fromkeys(nodes):
            self._nodes.setdefault((name, role), {}).update(members)
            self._extras[name, role] = lif

    def add_door(self, name: str, ends: Ends) -> None:
        """Across an edge."""
        self._doors[name][ends] = None

    def finished(self, edges: Sequence[Edge], warn: Callable[[str, str], None]) -> list[Area]:
        self._place_doors(edges)
        zones: dict[str, Area] = {}
        stations = {name for name, role in self._nodes if role == "station"}
        for (name, role), nodes in self._nodes.items():
            zone = Area(name, list(nodes), lif=self._extras[name, role], **_RULES[role])
            if name in zones or (name in stations and role != "station"):
                warn("a zone whose name is taken gains its kind in brackets", name)
                zone = zone._replace(id=f"{name} ({role})")
            zones[zone.id] = zone
        return list(zones.values())

    def _place_doors(self, edges: Sequence[Edge]) -> None:
        """One end of each edge is enough, since a robot keeps its permit until it has left that
        node. It should be an end that few robots pass otherwise, and none stays on."""
        links = {frozenset(edge.ends) for edge in edges}
        degrees = Counter(name for link in links for name in link)
        stays = {
            name
            for (_, role), nodes in self._nodes.items()
            for name in nodes
            if role != "exclusive"
        }
        for door, crossings in self._doors.items():
            own = Counter(name for link in set(map(frozenset, crossings)) for name in link)
            costs = {name: (name in stays, degrees[name] - own[name], -own[name]) for name in own}
            chosen: list[str] = []
            for ends in crossings:
                if not set(ends) & set(chosen):
                    chosen.append(min(reversed(ends), key=costs.__getitem__))
            self.add(door, "door", chosen)


def groups_of(links: Iterable[Ends]) -> list[list[str]]:
    """The nodes that some edges join, each group in the order of the edges."""
    neighbours = defaultdict(list)
    for start, end in links:
        neighbours[start].append(end)
        neighbours[end].append(start)
    groups = []
    seen = set()
    for first in neighbours:
        if first not in seen:
            seen.add(first)
            groups.append(group := [first])
            for name in group:
                fresh = [each for each in dict.fromkeys(neighbours[name]) if each not in seen]
                seen.update(fresh)
                group += fresh
    return groups
