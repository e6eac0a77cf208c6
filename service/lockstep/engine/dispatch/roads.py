"""The ways that are open in a call, and the distances along them, which outlast the call."""

import hashlib
import math
from collections.abc import Hashable, Iterable
from typing import NamedTuple

import numpy as np

from lockstep.engine.dispatch.holdings import Holdings
from lockstep.engine.dispatch.site import Site
from lockstep.engine.runtime.budget import Budget, Work
from lockstep.engine.runtime.kernels.arrays import I32, U8
from lockstep.engine.runtime.table_cache import BETWEEN_CALLS
from lockstep.engine.search.prioritized.reservation_table import FOREVER
from lockstep.engine.space.motions import BARRED, Motions, Surcharges
from lockstep.engine.space.site.site_motions import Kind, motions_on, without_links
from lockstep.engine.space.state_distances import FAR, fill_distances
from lockstep.model.cells import Mask
from lockstep.model.dispatches import DispatchCall

_OPEN_OR_BARRED = np.array([[0] * 8, [BARRED] * 8], np.uint8)


class Aim(NamedTuple):
    node: int
    avoided: frozenset[str]
    """Zones whose other nodes it may not enter on the way."""


class Roads:
    def __init__(
        self, call: DispatchCall, site: Site, holdings: Holdings | None, budget: Budget
    ) -> None:
        """Without `holdings`, robots that cannot move are taken not to be there."""
        self.site = site
        self._holdings = holdings
        self._budget = budget
        self._kinds: dict[Kind, tuple[Hashable, Motions]] = {}
        lanes = site.lanes
        self._is_closed = np.isin(
            lanes.ends, [lanes.layout.numbers[name] for name in call.closed_nodes]
        )
        self._is_closed[
            [lanes.by_ends[ends] for ends in call.closed_edges if ends in lanes.by_ends]
        ] = True

    def motions(self, kind: Kind) -> Motions:
        return self._keyed(kind)[1]

    def key_of(self, kind: Kind) -> Hashable:
        return self._keyed(kind)[0]

    def stepwise(self, kind: Kind) -> Kind:
        """The kind of that size for which every link takes one step."""
        return Kind(kind.size, math.inf, math.inf)

    def _keyed(self, kind: Kind) -> tuple[Hashable, Motions]:
        if kind not in self._kinds:
            site = self.site
            claims = site.claims.sizes[kind.size]
            is_shut = self._shut_links(kind.size)
            key = site.key, kind, hashlib.sha256(is_shut.nonzero()[0].tobytes()).digest()
            motions = site.motions.get(kind)
            if motions is None or is_shut.any():
                if (changed := BETWEEN_CALLS.get(key)) is None:
                    changed = without_links(
                        motions or motions_on(site.lanes, claims, kind), claims, is_shut
                    )
                    BETWEEN_CALLS.put(key, changed, changed.edges.nbytes)
                motions = changed
            self._kinds[kind] = key, motions
        return self._kinds[kind]

    def _shut_links(self, size: int) -> Mask:
        lanes = self.site.lanes
        holdings = self._holdings
        if not (holdings and holdings.frozen):
            return lanes.per_link(self._is_closed) > 0
        claims = self.site.claims.sizes[size]
        is_taken = np.zeros(self.site.claims.places, np.bool_)
        is_taken[[place for place, (_, until) in holdings.holders.items() if until == FOREVER]] = (
            True
        )
        bounds = claims.bounds[lanes.count :]
        origins = np.concatenate([np.arange(lanes.count), lanes.link_starts])
        places = claims.claims["offset"] + np.repeat(
            origins, claims.bounds[:, -1] - claims.bounds[:, 0]
        )
        taken = np.concatenate([[0], is_taken[places].cumsum()])
        is_shut = lanes.per_link(self._is_closed | (holdings.shut_lanes(size) >= 0)) > 0
        return is_shut | (taken[bounds[:, -1]] > taken[bounds[:, 0]])

    def barred(self, zones: Iterable[str], but: int | None = None) -> U8:
        """Per node."""
        barred = np.zeros(self.site.lanes.count, np.uint8)
        for zone in zones:
            barred[self.site.lanes.zones[zone]] = True
        if but is not None:
            barred[but] = False
        return barred

    def distances(self, kind: Kind, aim: Aim) -> Work[I32]:
        """Per state. They must not be written to."""
        key, motions = self._keyed(kind)
        if (table := BETWEEN_CALLS.get((key, aim))) is None:
            table = yield from self.flood(motions, [aim.node], self.barred(aim.avoided, aim.node))
            BETWEEN_CALLS.put((key, aim), table, table.nbytes)
        return table

    def flood(self, motions: Motions, nodes: Iterable[int], barred: U8) -> Work[I32]:
        table = np.empty(len(motions.masks), np.int32)
        seeds = (
            np.array(list(nodes))[:, None] << motions.shift | np.arange(1 << motions.shift)
        ).ravel()
        surcharges = Surcharges(barred.astype(np.uint16), _OPEN_OR_BARRED)
        yield from fill_distances(motions, table, seeds, self._budget, surcharges=surcharges)
        return table

    def to_rest(self, kind: Kind) -> I32:
        """Per state: FAR in a trap, and else nothing."""
        return np.repeat(self.site.is_trap * np.int32(FAR), 1 << self.motions(kind).shift)
