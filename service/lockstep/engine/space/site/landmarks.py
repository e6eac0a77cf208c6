"""Lower bounds on all distances from a few tables, by the triangle inequality (ALT: Goldberg and
Harrelson 2005). A large fleet on a large site has no time and no memory for a table per stop.

For each landmark a state has its distance to it, and its distance from it negated. In each
column, a state's number less its target's is no more than the distance between them.
"""

import numpy as np

from lockstep.engine.runtime.budget import Work
from lockstep.engine.runtime.kernels.arrays import I32, I64
from lockstep.engine.runtime.table_cache import BETWEEN_CALLS
from lockstep.engine.space.site.distances import FAR, Pace, distances_around
from lockstep.engine.space.site.networks import Kind
from lockstep.engine.space.site.site import Site, spans

_DIRECTIONS = 1 + 1j, 1 - 1j, -1 + 1j, -1 - 1j  # on a lattice, its corners give exact bounds
COLUMNS = 2 * len(_DIRECTIONS)


def has_landmarks(site: Site, kind: Kind, pace: Pace) -> bool:
    return BETWEEN_CALLS.get(("landmarks", site.key, kind, pace)) is not None


def landmark_table(site: Site, kind: Kind, pace: Pace) -> Work[I32]:
    """A row per usual state. Nothing is taken as closed, so it serves all calls."""
    key = "landmarks", site.key, kind, pace
    if (table := BETWEEN_CALLS.get(key)) is not None:
        return table
    own = site.kinds[kind]
    states = site.graph.states[own.first_state :][: len(own.usual)]
    is_central = (states["world"] == states["world"].max()) & ~states["is_transient"]
    points = site.lanes.points[states["node"]]
    columns = []
    for direction in _DIRECTIONS:
        reach = np.where(is_central, (points / direction).real, -np.inf)
        landmark = own.first_state + int(reach.argmax())
        columns.append((yield from distances_around(site, kind, pace, landmark, inwards=True)))
        columns.append(-(yield from distances_around(site, kind, pace, landmark, inwards=False)))
    table = np.stack(columns, axis=1)
    BETWEEN_CALLS.put(key, table, table.nbytes)
    return table


def marks_of(site: Site, kind: Kind, table: I32, nodes: I64) -> I32:
    """A row for each node as a target, in whichever state it is reached."""
    firsts, ends = site.kinds[kind].rows_on(nodes)
    marks = np.full((len(nodes), COLUMNS), -FAR, np.int32)
    owners = np.repeat(np.arange(len(nodes)), ends - firsts)
    np.maximum.at(marks, owners, table[spans(firsts, ends)])
    return marks
