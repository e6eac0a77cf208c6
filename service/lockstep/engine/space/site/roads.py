"""The motions that are open in a call, and the rules of the way to one stop."""

import hashlib
from collections.abc import Callable, Hashable, Sequence
from itertools import chain
from typing import NamedTuple, TypeVar

import numpy as np

from lockstep.engine.runtime.kernels.arrays import F64, I64, U8
from lockstep.engine.runtime.table_cache import BETWEEN_CALLS
from lockstep.engine.space.site.clearances import clearances_from, walls_of
from lockstep.engine.space.site.nearness import keys_of
from lockstep.engine.space.site.networks import Kind
from lockstep.engine.space.site.site import Site
from lockstep.model.layouts import Ends

_T = TypeVar("_T")
_SHUT = -1.0  # no robot is so narrow


class Nodes(NamedTuple):
    """Some nodes, and all those of some zones."""

    nodes: frozenset[int] = frozenset()
    zones: frozenset[str] = frozenset()

    @property
    def only(self) -> int | None:
        """The node, if it names just one."""
        return next(iter(self.nodes)) if len(self.nodes) == 1 and not self.zones else None


class Rules(NamedTuple):
    """All that decides which motions a robot may make on the way to one stop."""

    kind: Kind
    radius: float
    """Rounded up, as far as that shuts no more motions."""
    loads: int
    barred: Nodes
    """These may be entered only to serve the stop."""


class Roads(NamedTuple):
    site: Site
    widest: F64
    """Per motion, the radius up to which it is open."""
    limits: F64
    """The values of `widest` that the site's robots may be over, in order."""
    key: Hashable
    """Equal for those that have the same usual motions open to the same robots."""

    @property
    def full_key(self) -> Hashable:
        return self.site.full_key, self.key, self.widest[self.site.usual_motions :].tobytes()

    def rounded(self, radius: float) -> float:
        """So that robots to which the same motions are open share their tables."""
        if not len(self.limits) or radius > self.limits[-1]:
            return self.site.widest_radius
        return float(self.limits[np.searchsorted(self.limits, radius)])

    def numbers_of(self, nodes: Nodes) -> I64:
        zones = self.site.lanes.zones
        return np.concatenate([np.array(list(nodes.nodes), np.int64), *map(zones.get, nodes.zones)])

    def any_of(self, nodes: Nodes) -> int | None:
        firsts = (self.site.lanes.zones[zone].item(0) for zone in nodes.zones)
        return next(chain(nodes.nodes, firsts), None)

    def mask_of(self, nodes: Nodes) -> U8:
        """Per node. It must not be written to."""

        def make() -> U8:
            mask = np.zeros(len(self.site.lanes.points), np.uint8)
            mask[self.numbers_of(nodes)] = True
            return mask

        return kept(("mask", self.site.layout.digest, nodes), make)

    def open_to(self, rules: Rules) -> U8:
        """Per motion, whether it is open, barred nodes aside."""

        def make() -> U8:
            carries = self.site.graph.motions["loads"] & rules.loads == rules.loads
            return (carries & (self.widest >= rules.radius)).view(np.uint8)

        return kept(("open", self.full_key, rules.radius, rules.loads), make)


def kept(key: Hashable, make: Callable[[], _T]) -> _T:
    """An array or a tuple that holds some, made only if no earlier call has left it."""
    if (made := BETWEEN_CALLS.get(key)) is None:
        made = make()
        parts = made if isinstance(made, tuple) else [made]
        BETWEEN_CALLS.put(
            key, made, sum(each.nbytes for each in parts if isinstance(each, np.ndarray))
        )
    return made


def open_roads(site: Site, closed_nodes: Sequence[str], closed_edges: Sequence[Ends]) -> Roads:
    """With nothing on the floor but walls."""

    def make() -> tuple[F64, F64, Hashable]:
        walls = kept(
            ("walls", site.full_key), lambda: clearances_from(site.graph, walls_of(site)).widest
        )
        numbers = site.layout.numbers
        rows = site.lanes.rows
        ends = np.array([[numbers[name] for name in each] for each in closed_edges], np.int64)
        is_closed = np.isin(keys_of(rows["start"], rows["end"]), keys_of(*ends.reshape(-1, 2).T))
        is_closed |= np.isin(rows["end"], [numbers[name] for name in closed_nodes])
        return _described(site, np.where(is_closed[site.graph.motions["lane"]], _SHUT, walls))

    key = "roads", site.full_key, frozenset(closed_nodes), frozenset(closed_edges)
    return Roads(site, *kept(key, make))


def narrowed(roads: Roads, widest: F64, radii: F64, key: Hashable) -> Roads:
    """For robots of these radii, in order. `key` names what has made the roads narrower."""

    def make() -> tuple[F64, F64, Hashable]:
        # Rounded down to a radius, so that tables outlast a thing that moves a little.
        fitting = np.append(radii, _SHUT)[np.searchsorted(radii, widest, side="right") - 1]
        fitting[widest >= radii[-1]] = np.inf
        return _described(site, np.minimum(roads.widest, fitting))

    site = roads.site
    return Roads(site, *kept(("narrowed", roads.full_key, radii.tobytes(), key), make))


def _described(site: Site, widest: F64) -> tuple[F64, F64, Hashable]:
    (narrow,) = (widest < site.widest_radius).nonzero()
    limits = np.unique(widest[narrow])
    usual = narrow[narrow < site.usual_motions]
    digest = hashlib.sha256(usual.tobytes() + np.maximum(widest[usual], _SHUT).tobytes()).digest()
    return widest, limits[limits >= 0], (site.key, digest)
