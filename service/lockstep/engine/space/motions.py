"""How one kind of robot can move: a state's edges, and each edge's end, duration and claims.

This is all that the fleet's searches know of the floor. A state lies on a place, such as a cell.
States whose edges are alike share a pattern, which lists those edges relative to the state. A grid
has a pattern for each heading, and a mask for each state says which of its edges walls leave open.
A graph of any other form has a pattern for each state.
"""

from collections.abc import Sequence
from typing import Annotated, NamedTuple

import numpy as np

from lockstep.engine.runtime.kernels import inline, view
from lockstep.engine.runtime.kernels.arrays import I32, I64, U8, U16, U8Table, signed, unsigned
from lockstep.engine.runtime.kernels.records import Row, Rows, record, rows_of
from lockstep.engine.space.claims import LATE, Claimed, Claims
from lockstep.model.moves import WAIT

EDGE = record(
    change=np.int32,  # what it adds to a state
    duration=np.int32,  # in steps
    move=np.uint8,  # its name in a route, where waits follow it for the rest of its duration
    bit=np.uint8,  # its bit in a state's mask
    lingers=np.bool_,  # whether it holds what it leaves to the end of its last step
    first_left=np.int32,  # where the three parts of its claims begin
    first_swept=np.int32,
    first_held=np.int32,
    end=np.int32,
)
Edges = Annotated[Rows, rows_of(EDGE)]
NO_EDGE = -1
TRAP = 1 << 7
"""On a grid, a bit of a mask that no move has: the robot could not get back from that state."""
MOST_EDGES = 256
"""Of one state."""


class Motions(NamedTuple):
    masks: U8
    """Per state, the bits of its open edges. Zero where the robot does not fit."""
    shift: int
    """A state shifted down by this is its place."""
    pattern_mask: int
    """A state masked by this is its pattern."""
    firsts: I32
    """Where the edges out of each pattern begin, the wait first; then those into each, reversed."""
    edges: Edges
    claims: Claims
    most_claims: int
    """Of one edge."""
    longest: int
    """The most steps that an edge takes."""


class Surcharges(NamedTuple):
    """Steps that moves count beyond their duration."""

    kinds: U16
    """Per place. Empty if there are no surcharges."""
    extras: U8Table
    """Per kind of place and move that ends on it; or BARRED."""


BARRED = 255
NO_SURCHARGES = Surcharges(np.zeros(0, np.uint16), np.zeros((0, 8), np.uint8))


@inline
def surcharge(surcharges: Surcharges, place: int, edge: Row) -> int:
    if not len(surcharges.kinds):
        return 0
    return signed(surcharges.extras[surcharges.kinds[unsigned(place)], min(edge.move, 7)])


class Way(NamedTuple):
    """An edge, as `new_motions` takes it."""

    move: int
    change: int
    claimed: Claimed
    duration: int = 1


def new_motions(
    masks: U8, shift: int, pattern_mask: int, patterns: Sequence[Sequence[Way]]
) -> Motions:
    """Each pattern begins with its wait. Moves past the eighth share the last bit of a mask."""
    rows = []
    parts: list[Claims] = []
    count = 0
    for way in (way for pattern in patterns for way in pattern):
        bounds = count + np.cumsum([0, *map(len, way.claimed)])
        lingers = (way.claimed.left["uses"] & LATE).all()
        rows.append((way.change, way.duration, way.move, 1 << min(way.move, 7), lingers, *bounds))
        parts += way.claimed
        count = bounds[-1]
    outward = np.array(rows, EDGE)
    sizes = np.array(list(map(len, patterns)))
    return motions_from(masks, shift, pattern_mask, outward, sizes, np.concatenate(parts))


def motions_from(
    masks: U8, shift: int, pattern_mask: int, outward: Edges, sizes: I64, claims: Claims
) -> Motions:
    """`sizes` has how many of the edges each pattern has."""
    is_move = outward["move"] != WAIT
    origins = np.repeat(np.arange(len(sizes)), sizes)[is_move]
    targets = (origins + outward["change"][is_move]) & pattern_mask
    inward = outward[is_move][np.argsort(targets, kind="stable")]
    inward["change"] *= -1
    counts = [np.zeros(1, np.int64), sizes, np.bincount(targets, minlength=len(sizes))]
    firsts = np.concatenate(counts).cumsum(dtype=np.int32)
    edges = np.concatenate([outward, inward])
    return Motions(
        masks=masks,
        shift=shift,
        pattern_mask=pattern_mask,
        firsts=firsts,
        edges=edges,
        claims=claims,
        most_claims=int((edges["end"] - edges["first_left"]).max()),
        longest=int(edges["duration"].max()),
    )


@inline
def place_of(motions: Motions, state: int) -> int:
    return signed(state) >> motions.shift


@inline
def states_on(motions: Motions, place: int) -> tuple[int, int]:
    """A range."""
    return place << motions.shift, place + 1 << motions.shift


def places_of(motions: Motions, states: I64) -> I64:
    return states >> motions.shift


@inline
def edges_from(motions: Motions, state: int) -> tuple[int, int]:
    """A range of `edges`. The first is the wait."""
    pattern = unsigned(state & motions.pattern_mask)
    return signed(motions.firsts[pattern]), signed(motions.firsts[pattern + 1])


@inline
def edges_into(motions: Motions, state: int) -> tuple[int, int]:
    """A range of `edges`, whose changes lead back to where they begin. The wait is not there."""
    pattern = unsigned((state & motions.pattern_mask) + (len(motions.firsts) >> 1))
    return signed(motions.firsts[pattern]), signed(motions.firsts[pattern + 1])


@inline
def is_open(motions: Motions, state: int, edge: Row) -> bool:
    return motions.masks[unsigned(state)] & edge.bit != 0


@inline
def edge_for(motions: Motions, state: int, move: int) -> int:
    """The open edge that a move names, or NO_EDGE."""
    first, end = edges_from(motions, state)
    for number in range(first, end):
        edge = motions.edges[unsigned(number)]
        if edge.move == move:
            return number if is_open(motions, state, edge) else NO_EDGE
    return NO_EDGE


@view
def claims_of(motions: Motions, edge: Row) -> Claims:
    return motions.claims[edge.first_left : edge.end]


@view
def footprint(motions: Motions, state: int) -> Claims:
    """What a robot claims while it waits in a state."""
    wait = motions.edges[unsigned(edges_from(motions, state)[0])]
    return motions.claims[wait.first_left : wait.end]
