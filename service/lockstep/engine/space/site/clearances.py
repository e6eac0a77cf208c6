"""How wide a robot may be on each motion, given the walls and what stands on the floor.

A robot that already stands too near a thing may make a motion that takes it no nearer.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import shapely

from lockstep.engine.runtime.kernels import inline, kernel
from lockstep.engine.runtime.kernels.arrays import F64, I32
from lockstep.engine.runtime.kernels.records import Row
from lockstep.engine.space.site.graph import Graph, stands_of
from lockstep.engine.space.site.nearness import MARGIN, PAIR, Pairs, Shards, least_gaps, shards_of
from lockstep.engine.space.site.site import Site
from lockstep.engine.space.site.sweeps import Shapes, coordinates_of
from lockstep.model.maps import Map


class Things(NamedTuple):
    """Each is a shape, grown by its radius."""

    pairs: Pairs
    """From a place, as `one`, to a thing that is near it."""
    radii: F64


class Clearances(NamedTuple):
    """Per motion."""

    widest: F64
    """The radius up to which it may be made."""
    causes: I32
    """The thing that sets that, or -1."""


def things_at(
    site: Site, shards: Shards, radii: Sequence[float], taken: Pairs | None = None
) -> Things:
    """The owner of a shard is its thing. `taken` has places that things hold outright."""
    found = site.places.pairs_with(shards, site.widest_radius + max(radii, default=0))
    pairs = found.copy()
    pairs["one"] = found["other"]
    pairs["other"] = found["one"]
    pairs = pairs if taken is None else np.concatenate([pairs, taken])
    return Things(least_gaps(pairs), np.array(radii, np.float64))


def walls_of(site: Site) -> Things:
    """All of a grid's walls are one thing."""
    if not (grid := site.layout.grid):
        return Things(np.zeros(0, PAIR), np.zeros(0))
    return things_at(site, shards_of(_wall_shapes(grid.floor), 0, 0), [0])


def _wall_shapes(floor: Map) -> Shapes:
    """A rectangle for each run of walls in a row."""
    padded = np.pad(floor.walls[::-1], ((0, 0), (1, 1)))
    rows, firsts = (padded[:, 1:] & ~padded[:, :-1]).nonzero()
    _, ends = (padded[:, :-1] & ~padded[:, 1:]).nonzero()
    corners = np.stack([firsts, ends, ends + 1j, firsts + 1j], axis=1) + 1j * rows[:, None]
    left, bottom, yaw = floor.origin
    corners = corners * floor.cell_size * np.exp(1j * yaw) + complex(left, bottom)
    return np.asarray(shapely.polygons(coordinates_of(corners)))


@inline
def _gap_before(graph: Graph, things: Things, firsts: I32, state: int, thing: int) -> float:
    gap = math.inf
    for place in stands_of(graph, state):
        for pair in things.pairs[firsts[place] : firsts[place + 1]]:
            if pair.other == thing:
                gap = min(gap, pair.gap)
    return gap


@inline
def _narrow(
    graph: Graph, things: Things, firsts: I32, motion: Row, place: int, widest: float, cause: int
) -> tuple[float, int]:
    for pair in things.pairs[firsts[place] : firsts[place + 1]]:
        radius = pair.gap - things.radii[pair.other] + MARGIN
        if radius < widest:
            before = _gap_before(graph, things, firsts, motion.origin, pair.other)
            if before <= 0 or pair.gap < before - MARGIN:
                widest = radius
                cause = pair.other
    return widest, cause


@kernel
def _fill(graph: Graph, things: Things, firsts: I32, clearances: Clearances) -> None:
    for number, motion in enumerate(graph.motions):
        widest, cause = math.inf, -1
        for state in (motion.origin, motion.target):
            for place in stands_of(graph, state):
                widest, cause = _narrow(graph, things, firsts, motion, place, widest, cause)
        for place in (motion.course, motion.turn):
            if place >= 0:
                widest, cause = _narrow(graph, things, firsts, motion, place, widest, cause)
        clearances.widest[number] = widest
        clearances.causes[number] = cause


def clearances_from(graph: Graph, things: Things) -> Clearances:
    firsts = np.searchsorted(things.pairs["one"], np.arange(len(graph.places) + 1))
    clearances = Clearances(np.empty(len(graph.motions)), np.empty(len(graph.motions), np.int32))
    _fill(graph, things, firsts.astype(np.int32), clearances)
    return clearances
