"""The motions of one kind of robot on a layout. A step is a quarter of a second.

For a robot that takes time to turn, a state is a node and one of four sectors that it faces.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from lockstep.engine.space.motions import EDGE, Motions, motions_from
from lockstep.engine.space.site.lanes import Lanes
from lockstep.engine.space.site.site_claims import SizeClaims
from lockstep.model.cells import Mask

STEP_SECONDS = 0.25
LATENESS = 1.2
"""Plans allow for robots to be this much slower than they say, and to hear of releases late."""
LONGEST_EDGE = 2_400
"""Steps. Only the order of robots must be right, so a longer time is planned as this."""


class Kind(NamedTuple):
    size: int
    speed: float
    """Infinite for the motions in which every link takes one step."""
    turn_speed: float


def steps_of(seconds: float) -> int:
    return math.ceil(min(seconds / STEP_SECONDS, LONGEST_EDGE))


def sectors_of(headings: NDArray[np.float64]) -> NDArray[np.int64]:
    return np.round(np.nan_to_num(headings) / 90).astype(np.int64) % 4


def degrees_between(one: NDArray[np.float64], other: NDArray[np.float64]) -> NDArray[np.float64]:
    return np.nan_to_num(abs((one - other + 180) % 360 - 180))


def motions_on(lanes: Lanes, claims: SizeClaims, kind: Kind) -> Motions:
    shift = 2 if kind.turn_speed < math.inf else 0
    states = lanes.count << shift
    sizes = np.repeat(1 + np.diff(lanes.link_firsts), 1 << shift)
    origins = np.repeat(np.arange(states), sizes)
    moves = np.arange(len(origins)) - np.repeat(sizes.cumsum() - sizes, sizes)
    is_move = moves > 0
    links = (lanes.link_firsts[origins >> shift] + moves - 1)[is_move]

    arrivals = lanes.last_headings[lanes.link_lanes[lanes.lane_firsts[1:] - 1]]
    targets = lanes.link_ends << shift | (sectors_of(arrivals) if shift else 0)
    facing = 90.0 * (np.arange(states) % 4)
    facing[targets] = arrivals
    departures = lanes.first_headings[lanes.link_lanes[lanes.lane_firsts[:-1]]]
    seconds = lanes.per_link(np.minimum(lanes.seconds(kind.speed), LONGEST_EDGE))[links]
    seconds += degrees_between(facing[origins[is_move]], departures[links]) / kind.turn_speed

    edges = np.zeros(len(origins), EDGE)
    edges["move"] = moves
    edges["bit"] = edges["lingers"] = edges["duration"] = 1
    edges["change"][is_move] = targets[links] - origins[is_move]
    if kind.speed < math.inf:
        edges["duration"][is_move] = np.clip(
            np.round(LATENESS * seconds / STEP_SECONDS), 1, LONGEST_EDGE
        )
    rows = origins >> shift
    rows[is_move] = lanes.count + links
    for name, column in zip(
        ("first_left", "first_swept", "first_held", "end"), claims.bounds.T, strict=True
    ):
        edges[name] = column[rows]
    pattern_mask = (1 << states.bit_length()) - 1
    return motions_from(np.ones(states, np.uint8), shift, pattern_mask, edges, sizes, claims.claims)


def without_links(motions: Motions, claims: SizeClaims, is_shut: Mask) -> Motions:
    rows = np.searchsorted(claims.bounds[:, 0], motions.edges["first_left"])
    waits = np.zeros(len(claims.bounds) - len(is_shut), np.bool_)
    edges = motions.edges.copy()
    edges["bit"][np.concatenate([waits, is_shut])[rows]] = 0
    return motions._replace(edges=edges)
