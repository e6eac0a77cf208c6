"""All that is worked out once for a layout and its kinds of robot.

It has the usual stances, in which lanes leave a robot. One that has been put down in another stance
gets a copy of the site with that added, in which all else keeps its number.
"""

from collections.abc import Hashable, Mapping
from typing import NamedTuple

import numpy as np

from lockstep.engine.runtime.kernels.arrays import I32, I64
from lockstep.engine.space.site.graph import Graph
from lockstep.engine.space.site.lanes import Lanes
from lockstep.engine.space.site.networks import Kind, Network, Stances, first_stances_on
from lockstep.engine.space.site.places import NONE, Places
from lockstep.model.layouts import Layout

_BYTES_PER_SHAPE = 600


class KindOnSite(NamedTuple):
    network: Network
    usual: Stances
    """In order. Their states follow each other from `first_state`."""
    first_state: int
    added: Mapping[int, int]
    """The state of each other stance."""
    courses: I64
    """Per lane of the layout, its place."""

    def states_of(self, stances: Stances) -> I64:
        """NONE for one that the site lacks."""
        first, end = (np.searchsorted(self.usual, stances, side) for side in ("left", "right"))
        states = self.first_state + first
        states[first == end] = [
            self.added.get(each, NONE) for each in stances[first == end].tolist()
        ]
        return states

    def rows_on(self, nodes: I64) -> tuple[I64, I64]:
        """Where the usual states on each node begin and end, counted from its first."""
        firsts, ends = (
            np.searchsorted(self.usual, first_stances_on(each)) for each in (nodes, nodes + 1)
        )
        return firsts, ends

    def usual_states_on(self, nodes: I64) -> I64:
        return self.first_state + spans(*self.rows_on(nodes))


class Incoming(NamedTuple):
    """The motions that lead from one usual state to another, by their targets."""

    firsts: I32
    motions: I32


class Site(NamedTuple):
    key: Hashable
    """The same with and without added stances."""
    lanes: Lanes
    widest_radius: float
    kinds: Mapping[Kind, KindOnSite]
    places: Places
    graph: Graph
    incoming: Incoming

    @property
    def layout(self) -> Layout:
        return self.lanes.layout

    @property
    def full_key(self) -> Hashable:
        return self.key, tuple(tuple(each.added.items()) for each in self.kinds.values())

    @property
    def usual_states(self) -> int:
        return len(self.incoming.firsts) - 1

    @property
    def usual_motions(self) -> int:
        return len(self.incoming.motions)

    @property
    def nbytes(self) -> int:
        shapes = sum(len(index.shards.shapes) for index in self.places.indexes)
        arrays = *self.graph, self.lanes.rows, *self.incoming, self.places.pairs
        return sum(array.nbytes for array in arrays) + _BYTES_PER_SHAPE * shapes


def spans(firsts: I64, ends: I64) -> I64:
    """The ranges from each first to its end, joined."""
    counts = ends - firsts
    return np.arange(counts.sum()) + np.repeat(firsts - counts.cumsum() + counts, counts)
