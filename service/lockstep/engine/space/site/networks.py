"""The lanes that one kind of robot may use, the stances that they leave it in, and its motions."""

from collections import defaultdict
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from lockstep.engine.runtime.kernels.arrays import I64
from lockstep.engine.runtime.kernels.records import Rows
from lockstep.engine.space.site.graph import MOTION
from lockstep.engine.space.site.lanes import (
    DECIMALS,
    LEFT,
    RIGHT,
    Headings,
    Lanes,
    rounded,
    turns_between,
)
from lockstep.engine.space.site.nearness import keys_of
from lockstep.engine.space.site.sweeps import Outline
from lockstep.errors import OverLimit
from lockstep.model.driving import EITHER_WAY, STEERING

MOST_MOTIONS = 4_000_000
Stances = I64
"""Each packs a node, a heading and the turns that are allowed, so that they sort by node."""
_UNKNOWN = (1 << 29) - 1  # a heading


class Kind(NamedTuple):
    """All that decides a robot's states and motions. Its radius and speeds do not."""

    type: str | None
    outline: Outline
    can_turn: bool
    turns_slowly: bool


class Network(NamedTuple):
    kind: Kind
    lanes: I64
    """Those that it may use, by start and then by end."""
    keys: I64
    """The ends of each."""
    firsts: I64
    """Per node, where its lanes begin."""
    is_free: bool
    """Whether its heading decides nothing but times."""
    has_headings: bool


def stances_of(nodes: ArrayLike, headings: Headings, turns: ArrayLike) -> Stances:
    angles = np.where(np.isnan(headings), _UNKNOWN, np.round(rounded(headings) * 10**DECIMALS))
    return np.asarray(nodes, np.int64) << 31 | angles.astype(np.int64) << 2 | np.asarray(turns)


def first_stances_on(nodes: I64) -> Stances:
    return nodes.astype(np.int64) << 31


def nodes_in(stances: Stances) -> I64:
    return stances >> 31


def headings_in(stances: Stances) -> Headings:
    angles = stances >> 2 & _UNKNOWN
    return np.where(angles == _UNKNOWN, np.nan, angles / 10**DECIMALS)


def network_of(lanes: Lanes, kind: Kind) -> Network:
    admitted = np.flatnonzero([edge.admits(kind.type) for edge in lanes.layout.lanes])[::-1]
    rows = lanes.rows[admitted]
    keys, latest = np.unique(keys_of(rows["start"], rows["end"]), return_index=True)
    rows = rows[latest]
    firsts = np.searchsorted(rows["start"], np.arange(len(lanes.points) + 1))
    has_rules = (rows["turns_before"] & rows["turns_after"] != LEFT | RIGHT).any()
    is_free = kind.can_turn and not (kind.outline or has_rules)
    is_affordable = np.diff(firsts)[rows["end"]].sum() <= MOST_MOTIONS // 2
    has_headings = not is_free or (kind.turns_slowly and is_affordable)
    return Network(kind, admitted[latest], keys, firsts, is_free, bool(has_headings))


def lanes_between(network: Network, starts: I64, ends: I64) -> I64:
    """-1 where it has none."""
    first, end = (
        np.searchsorted(network.keys, keys_of(starts, ends), side) for side in ("left", "right")
    )
    lanes = np.full(len(starts), -1)
    lanes[first < end] = network.lanes[first[first < end]]
    return lanes


def stances_after(network: Network, rows: Rows, before: Headings) -> Stances:
    """Those in which some lanes leave a robot. It keeps its heading through a lift's ride."""
    headings = np.where(np.isnan(rows["last_heading"]), before, rows["last_heading"])
    headings = np.where(np.isnan(rows["end_heading"]), headings, rows["end_heading"])
    if not network.has_headings:
        headings[:] = np.nan
    return stances_of(rows["end"], headings, rows["turns_after"])


def arrivals_of(network: Network, lanes: Lanes) -> Stances:
    """All that its lanes lead to. A free robot has one on every node, wherever it is put."""
    rows = lanes.rows[network.lanes]
    stances = stances_after(network, rows, np.full(len(rows), np.nan))
    stances = stances[~np.isnan(headings_in(stances))]
    stances = closure(network, lanes, stances)
    if not network.is_free:
        return stances
    others = np.setdiff1d(np.arange(len(lanes.points)), nodes_in(stances))
    unknown = stances_of(others, np.full(len(others), np.nan), LEFT | RIGHT)
    return np.union1d(stances, closure(network, lanes, unknown))


def closure(network: Network, lanes: Lanes, stances: Stances) -> Stances:
    """With those that lifts lead to from them, in order."""
    rows = lanes.rows[network.lanes]
    rides = defaultdict(list)
    for number in np.isnan(rows["last_heading"]).nonzero()[0].tolist():
        rides[int(rows["start"][number])].append(number)
    stances = np.unique(stances)
    line = stances[np.isin(nodes_in(stances), list(rides))].tolist()
    found = set(line)
    for stance in line:
        leaving = rows[rides.get(int(nodes_in(stance)), [])]
        before = headings_in(np.full(len(leaving), stance))
        fresh = set(stances_after(network, leaving, before).tolist()) - found
        found |= fresh
        line += fresh
        _check_count(len(line))
    return np.union1d(stances, np.array(line, np.int64))


def _check_count(motions: int) -> None:
    if motions > MOST_MOTIONS:
        detail = f"these robots have over {MOST_MOTIONS:,} ways to turn from one edge onto another"
        raise OverLimit(detail, "/robots")


def motions_from(
    network: Network, lanes: Lanes, stances: Stances, others: int
) -> tuple[Rows, Stances]:
    """With the stance that each leads to. An `origin` counts among these stances.

    Raises OverLimit if they are too many, with so many `others`.
    """
    nodes = nodes_in(stances)
    counts = np.diff(network.firsts)[nodes]
    _check_count(others + int(counts.sum()))
    origins = np.repeat(np.arange(len(stances)), counts)
    within = np.arange(len(origins)) - (counts.cumsum() - counts)[origins]
    chosen = network.lanes[network.firsts[nodes][origins] + within]
    rows = lanes.rows[chosen]
    before = headings_in(stances)[origins]
    angles = turns_between(before, rows["first_heading"])
    sides = np.where(abs(angles) > EITHER_WAY, LEFT | RIGHT, np.where(angles > 0, LEFT, RIGHT))
    may_turn = network.kind.can_turn & (sides & stances[origins] & rows["turns_before"] > 0)
    motions = np.zeros(len(origins), MOTION)
    motions["origin"] = origins
    motions["node"] = rows["end"]
    motions["lane"] = chosen
    motions["stops_to_turn"] = abs(angles) > STEERING
    motions["loads"] = np.where(may_turn | ~motions["stops_to_turn"], rows["loads"], 0)
    motions["degrees"] = abs(angles) + abs(turns_between(rows["last_heading"], rows["end_heading"]))
    return motions, stances_after(network, rows, before)
