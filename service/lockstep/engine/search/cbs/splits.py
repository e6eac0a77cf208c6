"""Ways to split on a conflict. Every plan keeps one of a split's two sides; the paths keep neither.

Target and corridor reasoning are those of Li and others (2021). Both sides are costed at once, so
a split says by how much the cost must rise.
"""

from collections.abc import Iterator
from typing import NamedTuple

from lockstep.engine.runtime.kernels.arrays import I32
from lockstep.engine.search.cbs.agents import Agent, Agents
from lockstep.engine.search.cbs.constraints import FOREVER, NO_ROWS, barrier
from lockstep.engine.search.cbs.mutexes import widest_barriers
from lockstep.engine.space.graph import Graph


class Conflict(NamedTuple):
    """Two agents, their paths, and when those first meet. The first arrives no later."""

    one: Agent
    other: Agent
    path: I32
    other_path: I32
    time: int


class Split(NamedTuple):
    one: Agent
    other: Agent
    rises: tuple[int, int]
    """What each side adds to its agent's cost."""
    deadline: int = FOREVER
    """On the other's side, the first agent arrives by then."""

    @property
    def strength(self) -> list[int]:
        return sorted(self.rises)


def _split(conflict: Conflict, one: Agent, other: Agent, deadline: int = FOREVER) -> Split:
    return Split(
        one, other, (one.cost - conflict.one.cost, other.cost - conflict.other.cost), deadline
    )


def strongest_split(agents: Agents, conflict: Conflict) -> Split:
    if split := on_target(agents, conflict):
        return split
    split = in_corridor(agents, conflict)
    if split and min(split.rises):
        return split
    general = by_mutexes(agents, conflict) or plainly(agents, conflict)
    return split if split and split.strength >= general.strength else general


def plainly(agents: Agents, conflict: Conflict) -> Split:
    """One agent or the other keeps off the shared place, or off the edge of the swap."""
    one, other, path, other_path, time = conflict
    node = int(path[min(time, one.cost)])
    other_node = int(other_path[time])
    if node == other_node:
        rows = other_rows = barrier([node], time, time)
    else:
        rows = barrier([node], time, time, other_node)
        other_rows = barrier([other_node], time, time, node)
    return _split(conflict, agents.constrained(one, rows), agents.constrained(other, other_rows))


def on_target(agents: Agents, conflict: Conflict) -> Split | None:
    """An agent that rests on its goal either arrives later, or keeps the other off it for good."""
    one, other, path, other_path, time = conflict
    if time < one.cost or other_path[time] != path[-1]:
        return None
    later = agents.constrained(one, NO_ROWS, rest_from=time + 1)
    return _split(
        conflict, later, agents.constrained(other, barrier(path[-1:], time, FOREVER)), time
    )


def in_corridor(agents: Agents, conflict: Conflict) -> Split | None:
    """Of two that meet head on, one comes out only after the other has, or else goes round."""
    one, other, path, other_path, time = conflict
    stops = {int(each[end]) for each in (path, other_path) for end in (0, -1)}
    back = int(other_path[time])
    ahead = int(path[time])
    if back == ahead:  # they share a node: begin with the edge by which one of them came
        if path[time - 1] in (ahead, other_path[time - 1]):
            return None
        back, ahead = (
            (int(path[time - 1]), ahead) if agents.graph.option_count[ahead] == 3 else (back, ahead)
        )
    if back == ahead:
        return None
    corridor = list(_along(agents.graph, ahead, back, stops))[::-1]
    corridor += _along(agents.graph, back, ahead, stops)
    if len(set(corridor)) < len(corridor):
        return None
    sides = ((one, path, corridor[-1], corridor[-2]), (other, other_path, corridor[0], corridor[1]))
    if not all(way_out in route for _, route, way_out, _ in sides):
        return None
    soonest = [agents.time_to(agent, way_out) for agent, _, way_out, _ in sides]
    barriers = []
    for (agent, route, way_out, inside), others_out in zip(sides, soonest[::-1], strict=True):
        last = others_out + len(corridor) - 1
        last = min(
            last, agents.time_to(agent, way_out, barrier([way_out], 0, FOREVER, inside), last) - 1
        )
        if way_out not in route[: last + 1]:
            return None
        barriers.append(barrier([way_out], 0, last))
    return _split(
        conflict, agents.constrained(one, barriers[0]), agents.constrained(other, barriers[1])
    )


def _along(graph: Graph, behind: int, node: int, stops: set[int]) -> Iterator[int]:
    """The nodes from `node` on, up to a junction or a stop."""
    origin = behind
    yield node
    while graph.option_count[node] == 3 and node not in stops and node != origin:
        behind, node = node, int(graph.options[node, 1]) + int(graph.options[node, 2]) - behind
        yield node


def by_mutexes(agents: Agents, conflict: Conflict) -> Split | None:
    one, other, path, other_path, time = conflict
    if not all(len(agents.mdd(agent).nodes) for agent in (one, other)):
        return None
    mdds = (agents.mdd(one), agents.mdd(other))
    barriers = agents.propagation.barriers
    time, size, other_size, pairs = widest_barriers(
        agents.propagation, *mdds, path, other_path, time
    )
    agents.ticks += 2_000 + pairs
    if not time:
        return None
    rows = barrier(barriers[0, :size], time, time)
    other_rows = barrier(barriers[1, :other_size], time, time)
    return _split(conflict, agents.constrained(one, rows), agents.constrained(other, other_rows))
