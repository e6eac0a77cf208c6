"""The steps from every state to a stop, for a robot that has the site to itself."""

from typing import Annotated, NamedTuple

import numpy as np

from lockstep.engine.runtime.budget import Work
from lockstep.engine.runtime.heap import Heap, pop, push
from lockstep.engine.runtime.kernels import kernel
from lockstep.engine.runtime.kernels.arrays import F64, I32, I64, U8, counter, unsigned
from lockstep.engine.runtime.kernels.records import Rows, one_row, record, rows_of
from lockstep.engine.runtime.table_cache import BETWEEN_CALLS
from lockstep.engine.space.site.graph import HORIZON, PACE, Graph, penalty_for, steps_for
from lockstep.engine.space.site.networks import Kind
from lockstep.engine.space.site.roads import Nodes, Roads, Rules, open_roads
from lockstep.engine.space.site.site import Incoming, Site

FAR = 1 << 30
"""The distance from where there is no way."""
_TICKS_PER_MOTION = 2
_TRAVELLER = record(
    **PACE, radius=np.float64, loads=np.uint8, first_state=np.int64, is_inwards=np.bool_
)


class Pace(NamedTuple):
    speed: float
    turn_speed: float
    stop_steps: int


class Way(NamedTuple):
    """To one stop."""

    rules: Rules
    targets: Nodes
    onward: "Way | None" = None
    """To the stop after it, if that should decide where in a zone the robot goes."""

    def before(self, later: "Way") -> "Way":
        is_a_choice = self.targets.zones and (later.targets.nodes or later.targets.zones)
        return self._replace(onward=later) if is_a_choice else self


@kernel
def _flood(
    graph: Graph,
    incoming: Incoming,
    widest: F64,
    barred: U8,
    travellers: Annotated[Rows, rows_of(_TRAVELLER)],
    seeds: I64,
    table: I32,
    queue: Heap,
) -> None:
    """Dijkstra's method, to the seeds or from them. The table begins with their distances."""
    traveller = travellers[0]
    first = traveller.first_state
    for seed in seeds:
        push(queue, table[seed - first], seed)
    while queue.size[0]:
        steps, state = pop(queue)
        # A barred seed may be nearer to another, but a robot that enters it must stop there.
        if steps > table[unsigned(state - first)] and not barred[graph.states[state].node]:
            continue
        begin, end = incoming.firsts[state], incoming.firsts[state + 1]
        if not traveller.is_inwards:
            begin, end = graph.states[state].first_motion, graph.states[state].end_motion
        for index in range(begin, end):
            number = unsigned(incoming.motions[index] if traveller.is_inwards else index)
            motion = graph.motions[number]
            other = motion.origin if traveller.is_inwards else motion.target
            row = unsigned(other - first)
            if steps >= table[row] or widest[number] < traveller.radius:
                continue
            if motion.loads & traveller.loads == traveller.loads:
                cost = steps_for(motion, traveller) + penalty_for(motion)
                total = min(steps + cost, HORIZON)
                if total < table[row]:
                    table[row] = total
                    if not barred[graph.states[unsigned(other)].node]:
                        push(queue, total, other)


def _flooded(
    roads: Roads, rules: Rules, pace: Pace, seeds: I64, costs: I32, inwards: bool
) -> tuple[I32, int]:
    """With the ticks that it took."""
    site = roads.site
    kind = site.kinds[rules.kind]
    table = np.full(len(kind.usual), FAR, np.int32)
    table[seeds - kind.first_state] = costs
    traveller = one_row(
        _TRAVELLER,
        **pace._asdict(),
        radius=rules.radius,
        loads=rules.loads,
        first_state=kind.first_state,
        is_inwards=inwards,
    )
    firsts = site.incoming.firsts
    motions = int(firsts[kind.first_state + len(table)] - firsts[kind.first_state])
    room = motions + len(seeds) + 1  # each motion is tried once at most
    queue = Heap(np.empty(room, np.int64), np.empty(room, np.int32), counter())
    barred = roads.mask_of(rules.barred)
    _flood(site.graph, site.incoming, roads.widest, barred, traveller, seeds, table, queue)
    return table, 1_000 + _TICKS_PER_MOTION * motions


def distances_around(site: Site, kind: Kind, pace: Pace, state: int, inwards: bool) -> Work[I32]:
    """To one state or from it, for a point that may use all the kind's lanes."""
    key = "around", site.key, kind, pace, state, inwards
    if (table := BETWEEN_CALLS.get(key)) is None:
        rules = Rules(kind, radius=0, loads=0, barred=Nodes())
        seeds, costs = np.array([state]), np.zeros(1, np.int32)
        table, ticks = _flooded(open_roads(site, (), ()), rules, pace, seeds, costs, inwards)
        BETWEEN_CALLS.put(key, table, table.nbytes)
        yield ticks
    return table


def known_distances(roads: Roads, way: Way, pace: Pace) -> I32 | None:
    return BETWEEN_CALLS.get(("distances", roads.key, way, pace))


def distances_along(roads: Roads, way: Way, pace: Pace) -> Work[I32]:
    """Per usual state of the robot's kind. They outlast the call, and must not be written to."""
    if (table := known_distances(roads, way, pace)) is not None:
        return table
    site = roads.site
    kind = site.kinds[way.rules.kind]
    nodes = roads.numbers_of(way.targets)
    seeds = kind.usual_states_on(nodes[~site.lanes.is_doorway[nodes]])
    costs = np.zeros(len(seeds), np.int32)
    if way.onward:
        onward = (yield from distances_along(roads, way.onward, pace))[seeds - kind.first_state]
        if (onward < FAR).any():
            seeds = seeds[onward < FAR]
            costs = onward[onward < FAR] - onward.min()
    table, ticks = _flooded(roads, way.rules, pace, seeds, costs, inwards=True)
    BETWEEN_CALLS.put(("distances", roads.key, way, pace), table, table.nbytes)
    yield ticks
    return table


@kernel
def _descend(
    graph: Graph, is_open: U8, barred: U8, table: I32, first: int, state: int, way: I64
) -> int:
    """Returns how many motions it has written."""
    nearest = FAR
    for count in range(len(way)):
        way[count] = -1
        for number in range(graph.states[state].first_motion, graph.states[state].end_motion):
            motion = graph.motions[number]
            left = (
                table[motion.target - first] if motion.target - first < len(table) else nearest - 1
            )
            if is_open[number] and left < nearest and not (left and barred[motion.node]):
                nearest = left
                way[count] = number
        if way[count] < 0:
            return count
        state = graph.motions[way[count]].target
    return len(way)


def motions_along(roads: Roads, way: Way, pace: Pace, state: int) -> Work[I64]:
    """Those of a short way from a state to the stop."""
    table = yield from distances_along(roads, way._replace(onward=None), pace)
    rules = way.rules
    first = roads.site.kinds[rules.kind].first_state
    motions = np.empty(len(table) + 1, np.int64)
    is_open = roads.open_to(rules)
    count = _descend(
        roads.site.graph, is_open, roads.mask_of(rules.barred), table, first, state, motions
    )
    yield 2_000 + 10 * count
    return motions[:count]
