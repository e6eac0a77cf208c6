"""What robots of each size claim on a layout.

Nodes and exclusive zones are places. For nearness, each piece has a place for each size of robot:
one that is on the piece holds that, and one that would touch it looks that it is free.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from lockstep.engine.runtime.kernels.arrays import I64Table
from lockstep.engine.space.claims import CLAIM, LOOKS, WHOLE, Claims
from lockstep.engine.space.site.lanes import Lanes
from lockstep.engine.space.site.touching import MARGIN, near_pairs


class Needs(NamedTuple):
    held: frozenset[int]
    looked_at: frozenset[int]


class SizeClaims(NamedTuple):
    needs: list[Needs]
    """Per piece."""
    claims: Claims
    bounds: I64Table
    """Per node's wait, then per link: where its left, swept and held claims begin and end."""


class SiteClaims:
    def __init__(self, lanes: Lanes, radii: Sequence[float]) -> None:
        self._lanes = lanes
        self.radii = radii
        self._zones_of = defaultdict(list)
        exclusive = [zone for zone in lanes.layout.zones if zone.exclusive]
        for number, zone in enumerate(exclusive, lanes.count):
            for node in lanes.zones[zone.id].tolist():
                self._zones_of[node].append(number)
        self._first_of_pieces = lanes.count + len(exclusive)
        self._places: dict[tuple[int, int], int] = {}
        """Of each piece and size that anyone looks at."""
        looks = self._looks()
        self.places = self._first_of_pieces + len(self._places)
        self.sizes = [self._claims_of(size, each) for size, each in enumerate(looks)]

    def _looks(self) -> list[dict[int, set[int]]]:
        """Per size and piece. A lane that is near by one of its ends is seen at that node."""
        ends = self._lanes.piece_ends
        gaps: defaultdict[int, dict[int, float]] = defaultdict(dict)
        for piece, other, gap in near_pairs(self._lanes.segments, 2 * max(self.radii)).tolist():
            if not any(node in ends[other] for node in ends[piece]):
                gaps[piece][other] = gaps[other][piece] = gap
        looks: list[dict[int, set[int]]] = [defaultdict(set) for _ in self.radii]
        for piece, near in gaps.items():
            for own, radius in zip(looks, self.radii, strict=True):
                for size, other_radius in enumerate(self.radii):
                    touched = {
                        other for other, gap in near.items() if gap < radius + other_radius - MARGIN
                    }
                    for other in touched:
                        if len(ends[other]) == 1 or touched.isdisjoint(ends[other]):
                            fresh = self._first_of_pieces + len(self._places)
                            own[piece].add(self._places.setdefault((other, size), fresh))
        return looks

    def _claims_of(self, size: int, looks: dict[int, set[int]]) -> SizeClaims:
        lanes = self._lanes
        needs = []
        for piece, ends in enumerate(lanes.piece_ends):
            held = [*ends, *(zone for node in ends for zone in self._zones_of.get(node, ()))]
            held += [
                self._places[each, size] for each in {piece, *ends} if (each, size) in self._places
            ]
            looked_at = [place for each in {piece, *ends} for place in looks.get(each, ())]
            needs.append(Needs(frozenset(held), frozenset(looked_at)))
        rows: list[tuple[int, int]] = []
        bounds = []

        def add(origin: int, before: Needs, passed: Iterable[Needs], after: Needs) -> None:
            swept = [frozenset().union(*each) for each in zip(before, *passed, strict=True)]
            marks = [len(rows)]
            for part in (
                [old - new for old, new in zip(before, after, strict=True)],
                [each - old - new for each, old, new in zip(swept, before, after, strict=True)],
                after,
            ):
                rows.extend([(place - origin, WHOLE) for place in part[0]])
                rows.extend([(place - origin, WHOLE | LOOKS) for place in part[1]])
                marks.append(len(rows))
            bounds.append(marks)

        for node in range(lanes.count):
            add(node, needs[node], (), needs[node])
        for link, start, end in zip(
            lanes.links, lanes.link_starts.tolist(), lanes.link_ends.tolist(), strict=True
        ):
            add(start, needs[start], [needs[lanes.pieces[lane]] for lane in link], needs[end])
        return SizeClaims(needs, np.array(rows, CLAIM), np.array(bounds, np.int64))
