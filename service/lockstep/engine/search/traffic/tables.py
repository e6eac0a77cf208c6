"""The tables of distances that guide a fleet's searches."""

from collections import defaultdict
from collections.abc import Sequence

from lockstep.engine.runtime.budget import Work
from lockstep.engine.runtime.kernels.addresses import address_of
from lockstep.engine.runtime.kernels.arrays import I32, I64, U8, Bools
from lockstep.engine.runtime.kernels.records import Row
from lockstep.engine.search.traffic.fleet import IN_A_ZONE, Fleet, Legs
from lockstep.engine.space.site.distances import Pace, Way, distances_along, known_distances
from lockstep.engine.space.site.landmarks import landmark_table, marks_of
from lockstep.engine.space.site.networks import Kind
from lockstep.engine.space.site.roads import Nodes, Roads


class Tables:
    """Owns the arrays that a fleet's legs name by address, and makes distances on demand."""

    def __init__(
        self, roads: Roads, ways: Sequence[Way], paces: Sequence[Pace], is_vast: bool
    ) -> None:
        """There is a way for each leg, and a pace for each robot. If the site `is_vast`, a stop has
        its own table only where landmarks will not do."""
        self.is_vast = is_vast
        self.roads = roads
        self.ways = ways
        self.paces = paces
        self._masks: dict[Nodes, tuple[U8, int]] = {}
        self._distances: list[I32] = []

    def address_of_mask(self, nodes: Nodes) -> int:
        if nodes not in self._masks:
            mask = self.roads.mask_of(nodes)
            self._masks[nodes] = mask, address_of(mask)
        return self._masks[nodes][1]

    def supply(self, fleet: Fleet, number: int, count: int, is_exact: bool = False) -> Work[None]:
        """For so many of a robot's legs."""
        first = fleet.robots["first_leg"].item(number)
        pace = self.paces[number]
        for index in range(first, first + count):
            leg, way = fleet.legs[index], self.ways[index]
            if leg["distances"] and not leg["has_landmarks"]:
                continue
            table = known_distances(self.roads, way, pace)
            if table is None and not is_exact and self._landmarks_will_do(leg):
                if not leg["distances"]:
                    yield from self._supply_landmarks(fleet, [index], way.rules.kind, pace)
                continue
            if table is None:
                table = yield from distances_along(self.roads, way, pace)
            leg["has_landmarks"] = False
            leg["distances"] = self._address_of(table)

    def supply_known(self, fleet: Fleet, number: int, count: int) -> bool:
        """The same, but it gives up after making one table. Returns whether it had to make none."""
        return next(self.supply(fleet, number, count), None) is None

    def supply_first_legs(self, fleet: Fleet, numbers: I64) -> Work[None]:
        """Of many robots at once, where that needs no table of their own to be made."""
        indexes = fleet.robots["first_leg"][numbers]
        by_landmarks = self._landmarks_will_do(fleet.legs[indexes]).tolist()
        groups = defaultdict(list)
        for number, index, is_rough in zip(
            numbers.tolist(), indexes.tolist(), by_landmarks, strict=True
        ):
            way, pace = self.ways[index], self.paces[number]
            if is_rough:
                groups[way.rules.kind, pace].append(index)
            elif (table := known_distances(self.roads, way, pace)) is not None:
                fleet.legs["distances"][index] = self._address_of(table)
        for (kind, pace), group in groups.items():
            yield from self._supply_landmarks(fleet, group, kind, pace)

    def _landmarks_will_do(self, legs: Legs | Row) -> Bools:
        return self.is_vast & ~legs["is_busy"] & (legs["node"] != IN_A_ZONE)

    def _supply_landmarks(
        self, fleet: Fleet, indexes: list[int], kind: Kind, pace: Pace
    ) -> Work[None]:
        site = self.roads.site
        table = yield from landmark_table(site, kind, pace)
        fleet.legs["marks"][indexes] = marks_of(site, kind, table, fleet.legs["node"][indexes])
        fleet.legs["has_landmarks"][indexes] = True
        fleet.legs["distances"][indexes] = self._address_of(table)

    def _address_of(self, table: I32) -> int:
        self._distances.append(table)
        return address_of(table)
