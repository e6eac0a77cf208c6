"""Which shapes lie near which, by Shapely's index of their boxes."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Annotated, NamedTuple

import numpy as np
import shapely
from numpy.typing import ArrayLike, NDArray

from lockstep.engine.runtime.kernels.arrays import I64
from lockstep.engine.runtime.kernels.records import Rows, record, rows_of
from lockstep.engine.space.site.sweeps import Shapes
from lockstep.errors import OverLimit
from lockstep.model.cells import Mask

MARGIN = 0.5e-6
"""Metres, so that robots which exactly touch may pass."""
OVERLAP = -1.0
"""The gap between shapes whose insides meet. It keeps apart even robots with no radius."""
MOST_PAIRS = 4_000_000
_MOST_CANDIDATES = 15 * MOST_PAIRS
_BATCH = 128  # shapes to a query, each of which may meet all others

PAIR = record(one=np.int32, other=np.int32, gap=np.float64)
Pairs = Annotated[Rows, rows_of(PAIR)]
Filter = Callable[[I64, I64], Mask]


class Shards(NamedTuple):
    """Shapes on the floor. One owner may have several."""

    shapes: Shapes
    owners: I64
    levels: I64

    def where(self, chosen: NDArray[np.bool_ | np.intp]) -> "Shards":
        return Shards(self.shapes[chosen], self.owners[chosen], self.levels[chosen])


def shards_of(
    shapes: Sequence[shapely.Geometry] | Shapes, owners: ArrayLike, levels: ArrayLike
) -> Shards:
    """One owner or one level may stand for all."""
    array = np.empty(len(shapes), object)
    array[:] = shapes
    return Shards(
        shapes=array,
        owners=np.broadcast_to(owners, len(array)).astype(np.int64),
        levels=np.broadcast_to(levels, len(array)).astype(np.int64),
    )


def joined(parts: Iterable[Shards]) -> Shards:
    parts = [shards_of([], 0, 0), *parts]
    return Shards(
        shapes=np.concatenate([part.shapes for part in parts]),
        owners=np.concatenate([part.owners for part in parts]),
        levels=np.concatenate([part.levels for part in parts]),
    )


def _by_level(shards: Shards) -> dict[int, Shards]:
    order = np.argsort(shards.levels, kind="stable")
    levels, firsts = np.unique(shards.levels[order], return_index=True)
    groups = np.split(order, firsts)[1:]
    return {level: shards.where(each) for level, each in zip(levels.tolist(), groups, strict=True)}


class Index:
    def __init__(self, shards: Shards) -> None:
        self.shards = shards
        self._levels = _by_level(shards)
        self._trees = {level: shapely.STRtree(each.shapes) for level, each in self._levels.items()}

    def pairs_with(self, probes: Shards, reach: float, wanted: Filter | None = None) -> Pairs:
        """The least gap from each owner of a probe to each owner here, if that is within reach.

        Raises OverLimit for too many.
        """
        found = [np.zeros(0, PAIR)]
        candidates = count = 0
        for ones, others in self._candidates(probes, reach):
            candidates += len(ones.owners)
            if wanted:
                is_wanted = wanted(ones.owners, others.owners)
                ones, others = ones.where(is_wanted), others.where(is_wanted)
            found.append(_measured(ones, others, reach))
            count += len(found[-1])
            if count > MOST_PAIRS or candidates > _MOST_CANDIDATES:
                detail = f"these robots would touch on over {MOST_PAIRS:,} pairs of nodes and edges"
                raise OverLimit(detail, "/robots")
        return least_gaps(np.concatenate(found))

    def _candidates(self, probes: Shards, reach: float) -> Iterator[tuple[Shards, Shards]]:
        for level, own in _by_level(probes).items():
            if level in self._trees:
                bounds = shapely.bounds(own.shapes) + np.array([-reach, -reach, reach, reach])
                for first in range(0, len(bounds), _BATCH):
                    boxes = shapely.box(*bounds[first : first + _BATCH].T)
                    ones, others = self._trees[level].query(boxes)
                    yield own.where(first + ones), self._levels[level].where(others)


def _measured(ones: Shards, others: Shards, reach: float) -> Pairs:
    gaps = shapely.distance(ones.shapes, others.shapes)
    (touching,) = (gaps == 0).nonzero()
    gaps[touching[_overlap(ones.shapes[touching], others.shapes[touching])]] = OVERLAP
    is_near = gaps <= reach
    pairs = np.empty(np.count_nonzero(is_near), PAIR)
    pairs["one"] = ones.owners[is_near]
    pairs["other"] = others.owners[is_near]
    pairs["gap"] = gaps[is_near]
    return least_gaps(pairs)


def _overlap(ones: Shapes, others: Shapes) -> Mask:
    """Whether one reaches inside the other. Only a shape with an area has an inside."""
    is_inside = np.zeros(len(ones), np.bool_)
    for shapes, probes in ((ones, others), (others, ones)):
        (unsure,) = (~is_inside & (shapely.get_dimensions(shapes) == 2)).nonzero()
        _, firsts, copies = np.unique(
            np.array(list(map(id, shapes[unsure])), np.int64),
            return_index=True,
            return_inverse=True,
        )
        insides = shapely.buffer(shapes[unsure[firsts]], -MARGIN, quad_segs=1)
        is_inside[unsure] = shapely.intersects(insides[copies], probes[unsure])
    return is_inside


def keys_of(ones: I64, others: I64) -> I64:
    return ones.astype(np.int64) << 32 | others


def least_gaps(pairs: Pairs) -> Pairs:
    """Each pair once, in the order of their keys."""
    keys = keys_of(pairs["one"], pairs["other"])
    order = np.lexsort((pairs["gap"], keys))
    return pairs[order[np.diff(keys[order], prepend=-1) != 0]]


def mirrored(pairs: Pairs) -> Pairs:
    other_way = pairs.copy()
    other_way["one"] = pairs["other"]
    other_way["other"] = pairs["one"]
    return other_way
