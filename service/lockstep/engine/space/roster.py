"""Many robots, packed so that one kernel can look at them all."""

from collections.abc import Sequence
from typing import Annotated, NamedTuple

import numpy as np

from lockstep.engine.runtime.kernels import inline, view
from lockstep.engine.runtime.kernels.addresses import address_of, array_at
from lockstep.engine.runtime.kernels.arrays import unsigned
from lockstep.engine.runtime.kernels.records import Rows, record, rows_of
from lockstep.engine.space.motions import Motions
from lockstep.engine.space.tasks import STOP, Stops

_ARRAYS = ("masks", "firsts", "edges", "claims")
_KIND = record(
    shift=np.int64,
    pattern_mask=np.int64,
    most_claims=np.int64,
    longest=np.int64,
    **dict.fromkeys(_ARRAYS, np.int64),  # their addresses
    **dict.fromkeys([f"{name}_length" for name in _ARRAYS], np.int64),
)
_MEMBER = record(kind=np.int64, start=np.int64, first_stop=np.int64, end_stop=np.int64)


class Roster(NamedTuple):
    members: Annotated[Rows, rows_of(_MEMBER)]
    kinds: Annotated[Rows, rows_of(_KIND)]
    stops: Stops
    sample: Motions
    """Tells the compiler the types of the arrays that `kinds` point to."""


def new_roster(
    starts: Sequence[int], stops: Sequence[Sequence[tuple[int, int]]], motions: Sequence[Motions]
) -> Roster:
    """Each has an item per member. The caller must hold the motions while it uses the roster."""
    kinds = {id(each): each for each in motions}
    indices = {key: index for index, key in enumerate(kinds)}
    counts = list(map(len, stops))
    members = np.zeros(len(starts), _MEMBER)
    members["kind"] = [indices[id(each)] for each in motions]
    members["start"] = starts
    members["end_stop"] = np.cumsum(counts)
    members["first_stop"] = members["end_stop"] - counts
    rows = np.array(list(map(_row_of, kinds.values())), _KIND)
    return Roster(
        members, rows, np.array([stop for each in stops for stop in each], STOP), motions[0]
    )


def _row_of(motions: Motions) -> tuple[int, ...]:
    arrays = [getattr(motions, name) for name in _ARRAYS]
    numbers = motions.shift, motions.pattern_mask, motions.most_claims, motions.longest
    return *numbers, *map(address_of, arrays), *map(len, arrays)


@inline
def motions_in(roster: Roster, member: int) -> Motions:
    kind = roster.kinds[unsigned(roster.members[unsigned(member)].kind)]
    sample = roster.sample
    return Motions(
        masks=array_at(kind.masks, kind.masks_length, sample.masks),
        shift=kind.shift,
        pattern_mask=kind.pattern_mask,
        firsts=array_at(kind.firsts, kind.firsts_length, sample.firsts),
        edges=array_at(kind.edges, kind.edges_length, sample.edges),
        claims=array_at(kind.claims, kind.claims_length, sample.claims),
        most_claims=kind.most_claims,
        longest=kind.longest,
    )


@view
def stops_in(roster: Roster, member: int) -> Stops:
    row = roster.members[unsigned(member)]
    return roster.stops[row.first_stop : row.end_stop]
