"""Whether there is a plan at all: pebble motion with rotations (Yu and Rus; Kornhauser and others).

Agents can change their order only at a hub: a junction, or a cell on a cycle. A corridor joins its
two hubs if there are holes (free cells) enough to cross it. Agents that can reach the same set of
joined hubs can be put in any order, and one that can reach none keeps its place in its corridor.
So there is a plan exactly if each agent has the same such orbit at its start and at its goal,
except that a ring with no free side cell can only turn.
"""

from typing import NamedTuple

import numpy as np

from lockstep.engine.runtime.budget import Budget, Work, slices
from lockstep.engine.runtime.kernels.arrays import I32, I64
from lockstep.engine.space.bridges import Tree, depth_first_tree
from lockstep.engine.space.components import Instance
from lockstep.engine.space.distances import depths_from
from lockstep.engine.space.grid import DEGREE
from lockstep.model.cells import Mask
from lockstep.model.solutions import Unsolvable


class _Corridors(NamedTuple):
    """Each leads down the tree from a hub, through consecutive nodes, to a hub or a dead end."""

    firsts: I64
    lasts: I64
    up: I64
    """The holes that an agent needs beyond the upper hub to get past others there."""
    down: I64


def check_solvable(instance: Instance, budget: Budget) -> Work[None]:
    """Raise Unsolvable, with agents that cannot be sorted out, unless there is a plan."""
    # No corridor is then so long that the holes could not clear it.
    if len(instance.agents) < 2 or instance.junctions > len(instance.agents) + 2:
        return
    _, cells = yield from depths_from(instance.grid, int(instance.starts[0]), budget)
    degrees = DEGREE[instance.grid.exits[cells]]
    root = int(cells[degrees.argmax() if instance.junctions else degrees.argmin()])
    yield len(cells)
    del _, cells, degrees
    tree = yield from depth_first_tree(instance.grid, instance.size, root, budget)
    starts, goals = (tree.node_of[ends].astype(int) for ends in (instance.starts, instance.goals))
    if instance.junctions:
        culprits = yield from _misplaced(instance, tree, starts, goals, budget)
    else:
        culprits = _out_of_order(starts, goals, is_ring=not len(tree.bridges()))
    if len(culprits):
        algorithm = "pebble_motion" if instance.junctions else "corridor_order"
        raise Unsolvable(algorithm, "blocked", instance.agents[culprits])


def _out_of_order(starts: I64, goals: I64, is_ring: bool) -> I64:
    """Two agents in a line, or three on a ring, that would have to pass each other; or none."""
    in_line = np.argsort(starts)
    goals = goals[in_line]
    if is_ring:  # it can turn, so count from the first agent's goal
        goals = (goals - goals[0]) % (goals.max() + 1)
    places = np.flatnonzero(np.diff(goals) < 0)[:1]
    return in_line[np.concatenate([places * 0] * is_ring + [places, places + 1])]


def _misplaced(
    instance: Instance, tree: Tree, starts: I64, goals: I64, budget: Budget
) -> Work[I64]:
    holes = instance.size - len(starts)
    bridges = tree.bridges()
    degrees = DEGREE[instance.grid.exits[tree.cell_of]]
    cycle_degrees = degrees.copy()
    for part in slices(len(bridges)):
        cycle_degrees[bridges[part]] -= 1
        np.subtract.at(cycle_degrees, tree.parents[bridges[part]], np.uint8(1))
        yield 2 * (part.stop - part.start)
    on_cycle = cycle_degrees > 0
    is_hub = on_cycle | (degrees > 2)

    firsts = bridges[is_hub[tree.parents[bridges]]]
    stops = np.flatnonzero(is_hub | (degrees == 1))
    lasts = stops[np.searchsorted(stops, firsts)]
    # At a bare junction one must step aside into a hole; a cycle turns without one.
    up, down = ((~on_cycle[hubs]).astype(int) for hubs in (tree.parents[firsts], lasts))
    corridors = _Corridors(firsts, lasts, up, np.where(is_hub[lasts], down, holes + 1))
    yield instance.size

    regions = budget.zeros(instance.size + 1, np.int32)
    is_cut = is_hub[lasts] & (lasts - firsts + 1 + up + down > holes)
    for top in lasts[is_cut].tolist():
        regions[top : tree.ends[top]] = top
        yield 100 + (tree.ends[top] - top).item() // 8
    before, after = (
        _orbits(tree, corridors, regions, on_cycle[nodes], nodes, holes)
        for nodes in (starts, goals)
    )
    culprits = np.flatnonzero(before != after)
    if holes or len(culprits):
        return culprits
    rings = np.setdiff1d(regions[starts[on_cycle[starts]]], regions[cycle_degrees > 2])
    return (yield from _on_full_rings(rings, before, starts, goals))


def _orbits(
    tree: Tree, corridors: _Corridors, regions: I32, on_cycle: Mask, nodes: I64, holes: int
) -> I64:
    """Per agent, its region of joined hubs, or a negative number for its place in a corridor."""
    firsts, lasts, up, down = corridors
    if not len(firsts):
        return regions[nodes].astype(int)
    taken = np.sort(nodes)

    def holes_under(tops: I64) -> I64:
        ends = tree.ends[tops]
        return ends - tops - np.searchsorted(taken, ends) + np.searchsorted(taken, tops)

    # An agent on a junction is in a corridor too, if all the holes lie that way.
    below = holes_under(nodes)
    own = np.searchsorted(firsts, nodes, side="right") - 1
    is_inside = (own >= 0) & ((nodes < lasts[own]) | ((nodes == lasts[own]) & (below == 0)))
    depth = nodes - firsts[own] + 1
    by_node = np.argsort(nodes)
    with_all = np.flatnonzero(holes_under(firsts) == holes)
    with_all = with_all[np.isin(tree.parents[firsts[with_all]], nodes)]
    above = by_node[np.searchsorted(taken, tree.parents[firsts[with_all]])]
    own[above] = with_all
    depth[above] = 0
    is_inside[above] = True

    top = tree.parents[firsts[own]]
    bottom = lasts[own]
    return np.select(
        [
            on_cycle | ~is_inside,
            holes - below >= depth + up[own],
            below >= bottom - firsts[own] + 1 - depth + down[own],
        ],
        [regions[nodes], regions[top], regions[bottom]],
        -1 - own - len(firsts) * (depth + below),
    )


def _on_full_rings(rings: I64, orbits: I64, starts: I64, goals: I64) -> Work[I64]:
    for ring in rings.tolist():
        members = np.flatnonzero(orbits == ring)
        if len(culprits := _out_of_order(starts[members], goals[members], is_ring=True)):
            return members[culprits]
        yield 2_000
    return rings[:0]
