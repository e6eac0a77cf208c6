"""How each robot of a call stands on its node, as a state of the site."""

from collections.abc import Sequence

import numpy as np

from lockstep.engine.dispatch.kinds import Members
from lockstep.engine.runtime.kernels.arrays import I64
from lockstep.engine.space.site.keeping import site_with
from lockstep.engine.space.site.lanes import LEFT, RIGHT, turns_between
from lockstep.engine.space.site.networks import (
    Stances,
    headings_in,
    lanes_between,
    nodes_in,
    stances_after,
    stances_of,
)
from lockstep.engine.space.site.places import NONE
from lockstep.engine.space.site.site import KindOnSite, Site, spans
from lockstep.model.dispatches import Vehicle


def states_of(site: Site, robots: Sequence[Vehicle], members: Members) -> tuple[Site, I64]:
    """With the site, to which their stances have been added if it lacked any."""
    stances = {
        kind: _stances_of(site, site.kinds[kind], [robots[number] for number in numbers])
        for kind, numbers in members.items()
    }
    if any((site.kinds[kind].states_of(each) == NONE).any() for kind, each in stances.items()):
        site = site_with(site, stances)
    states = np.empty(len(robots), np.int64)
    for kind, numbers in members.items():
        states[numbers] = site.kinds[kind].states_of(stances[kind])
    return site, states


def _stances_of(site: Site, kind: KindOnSite, robots: Sequence[Vehicle]) -> Stances:
    numbers = site.layout.numbers
    nodes = np.array([numbers[robot.at] for robot in robots])
    if not kind.network.has_headings:
        return kind.usual[nodes]
    headings = np.array([robot.heading for robot in robots], np.float64)
    stances = stances_of(nodes, headings, LEFT | RIGHT)
    origins = np.array([numbers.get(robot.came_from or "", NONE) for robot in robots])
    lanes = lanes_between(kind.network, origins, nodes)
    has_lane = lanes != NONE
    rows = site.lanes.rows[lanes[has_lane]]
    stances[has_lane] = stances_after(kind.network, rows, headings[has_lane])
    return _nearest_usual(kind, stances) if kind.network.is_free else stances


def _nearest_usual(kind: KindOnSite, stances: Stances) -> Stances:
    """For a robot whose heading decides only how long it turns."""
    firsts, ends = kind.rows_on(nodes_in(stances))
    counts = ends - firsts
    candidates = kind.usual[spans(firsts, ends)]
    angles = abs(turns_between(np.repeat(headings_in(stances), counts), headings_in(candidates)))
    order = np.lexsort((angles, np.repeat(np.arange(len(stances)), counts)))
    return candidates[order[counts.cumsum() - counts]]
