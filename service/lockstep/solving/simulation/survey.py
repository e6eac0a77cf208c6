"""Where on a site robots can work and stand, and what will hurt them there."""

import random
from collections import defaultdict
from collections.abc import Iterator

from lockstep.engine.dispatch import site_for
from lockstep.engine.space.site.touching import MARGIN, near_pairs
from lockstep.errors import InputError, counted
from lockstep.model.dispatches import SiteStop, Vehicle
from lockstep.model.ids import listed
from lockstep.model.layouts import Layout

_PLACINGS = 20  # random orders of the nodes, before a site is called full
_SEEDS = 50  # nodes from which the largest part is looked for


class Survey:
    def __init__(self, layout: Layout, model: Vehicle) -> None:
        """All robots are like the `model`."""
        self._layout = layout
        self._model = model
        prepared = site_for(layout, [model], None)
        assert prepared
        self._site = prepared[0]
        self._onward = defaultdict(list)
        self._back = defaultdict(list)
        for start, end in layout.lanes:
            self._onward[start].append(end)
            self._back[end].append(start)
        self._main = self._largest_part()
        self._stands = [n.id for n in layout.nodes if n.id in self._main and not n.pass_through]

    def _largest_part(self) -> set[str]:
        """Of nodes that can all reach each other."""
        left = list(self._layout.numbers)
        rng = random.Random(0)
        largest: set[str] = set()
        for _ in range(_SEEDS):
            if len(left) > len(largest):
                seed = rng.choice(left)
                part = _flood(self._onward, seed) & _flood(self._back, seed)
                left = [name for name in left if name not in part]
                largest = max(largest, part, key=len)
        return largest

    def stations(self, dwell: float) -> list[SiteStop]:
        """The zones that are not exclusive; or, with fewer than two, all nodes."""
        stations = self._zones(dwell)
        if len(stations) < 2:
            stations = [SiteStop(node, dwell=dwell) for node in self._stands]
        if len(stations) < 2:
            raise InputError("no two nodes of the layout can be driven between, there and back")
        return stations

    def _zones(self, dwell: float) -> list[SiteStop]:
        stands = set(self._stands)
        stops = []
        for zone in self._layout.zones:
            nodes = [name for name in zone.nodes if name in stands]
            if nodes and not zone.exclusive:
                is_whole = len(nodes) == len(zone.nodes) > 1
                stops.append(
                    SiteStop(zone=zone.id, dwell=dwell)
                    if is_whole
                    else SiteStop(nodes[0], dwell=dwell)
                )
        return list({stop[:2]: stop for stop in stops}.values())

    def placed(self, count: int, seed: int) -> list[Vehicle]:
        """As many as fit, up to `count`."""
        rng = random.Random(seed)
        most: list[str] = []
        for _ in range(_PLACINGS):
            if len(most) < count:
                most = max(most, self._spots(count, rng), key=len)
        return [
            self._model._replace(id=str(n), at=node, released=(), stops=())
            for n, node in enumerate(most, 1)
        ]

    def _spots(self, count: int, rng: random.Random) -> list[str]:
        needs = self._site.claims.sizes[0].needs
        held: set[int] = set()
        spots: list[str] = []
        for name in rng.sample(self._stands, len(self._stands)):
            own = needs[self._layout.numbers[name]]
            if len(spots) < count and held.isdisjoint(own.held | own.looked_at):
                held |= own.held
                spots.append(name)
        return spots

    def warnings(self, has_stations: bool) -> Iterator[str]:
        seed = min(self._main)
        names = list(self._layout.numbers)
        for ways, cause in ((self._onward, "be reached"), (self._back, "be left")):
            found = _flood(ways, seed)
            if others := [name for name in names if name not in found]:
                yield f"{counted(len(others), 'node')} cannot {cause}: {listed(others)}"
        if not has_stations and len(self._zones(0)) < 2:
            yield "the site has under two stations that robots can use, so every node is one"
        if pairs := self._too_close():
            radius = f"a radius of {self._model.radius:g} m"
            yield f"lanes are too close for {radius}, so robots will take turns at: {listed(pairs)}"

    def _too_close(self) -> list[str]:
        """Each node that is too near a lane which does not end there."""
        lanes = self._site.lanes
        clearance = 2 * self._model.radius
        nodes = {
            min(piece, other)
            for piece, other, gap in near_pairs(lanes.segments, clearance).tolist()
            if gap < clearance - MARGIN
            and min(piece, other) < lanes.count
            and min(piece, other) not in lanes.piece_ends[max(piece, other)]
        }
        return [lanes.names[node] for node in sorted(nodes)]


def _flood(ways: dict[str, list[str]], seed: str) -> set[str]:
    line = [seed]
    found = {seed}
    for node in line:
        fresh = [near for near in ways[node] if near not in found]
        found.update(fresh)
        line += fresh
    return found
