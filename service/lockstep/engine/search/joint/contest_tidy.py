"""Takes dawdling and spare moves out of a small plan, with a table of (time, node) per agent."""

from typing import NamedTuple

from lockstep.engine.runtime.kernels import inline, kernel
from lockstep.engine.runtime.kernels.arrays import U16Table, U32Table, signed
from lockstep.engine.space.graph import Graph

_CHEAP_TABLE = 1_000  # places for which trying every order costs less than the search did
_STEP = 100  # a step before arrival, against a move; 255 of each stay under _TAKEN
_TAKEN = 0x7FFF


class Tables(NamedTuple):
    graph: Graph
    singles: U32Table
    """(agents, nodes): distances to the goals, plus one."""
    trail: U32Table
    best: U32Table
    costs: U16Table
    """(steps + 1, nodes + 1): the least cost for one agent to get home from each place."""


@inline
def _swaps(trail: U32Table, step: int, agent: int, node: int, target: int) -> bool:
    swaps = False
    for other in range(trail.shape[1]):
        swaps |= other != agent and trail[step, other] == target and trail[step + 1, other] == node
    return swaps


@inline
def _best_step(tables: Tables, step: int, agent: int, node: int, last: bool) -> tuple[int, int]:
    """The cheapest way on from `node`, and its cost. Of equals, the first move or the `last`."""
    graph = tables.graph
    best = signed(node)
    least = signed(tables.costs[step + 1, node])
    least += _STEP * (least > 0)
    for option in range(1, graph.option_count[node]):
        target = signed(graph.options[node, option])
        cost = tables.costs[step + 1, target] + _STEP + 1
        is_better = cost < least + (last or best == node)
        if is_better and not _swaps(tables.trail, step, agent, node, target):
            best = target
            least = cost
    return best, min(least, _TAKEN)


@kernel
def _tidy(tables: Tables, agent: int, nodes: int, steps: int, last: bool) -> bool:
    """Give the agent the cheapest route that keeps clear of the others, if there is one."""
    trail = tables.trail
    costs = tables.costs
    depths = tables.singles[agent]
    costs[steps].fill(_TAKEN)
    costs[steps, trail[steps, agent]] = 0
    for step in range(steps - 1, 0, -1):
        for node in range(nodes):
            in_time = depths[node] <= steps - step + 1
            costs[step, node] = (
                _best_step(tables, step, agent, node, last)[1] if in_time else _TAKEN
            )
        for other in range(trail.shape[1]):
            if other != agent:
                costs[step, trail[step, other]] = _TAKEN
    if _best_step(tables, 0, agent, signed(trail[0, agent]), last)[1] >= _TAKEN:
        return False
    for step in range(steps):
        trail[step + 1, agent] = _best_step(tables, step, agent, signed(trail[step, agent]), last)[
            0
        ]
    return True


@inline
def _copy(source: U32Table, target: U32Table, steps: int) -> int:
    """Copy a trail, and return its cost."""
    cost = 0
    for agent in range(source.shape[1]):
        arrival = 0
        for step in range(steps + 1):
            target[step, agent] = source[step, agent]
            if step > 0 and source[step, agent] != source[step - 1, agent]:
                arrival = step
                cost += 1
        cost += _STEP * arrival
    return cost


@inline
def _give_way(tables: Tables, nodes: int, steps: int) -> None:
    """Undo a dance that no agent could leave alone: let each go first, and the others after it."""
    agents = tables.trail.shape[1]
    least = _copy(tables.trail, tables.best, steps)
    for attempt in range(2 * agents):
        tables.trail[1:steps].fill(tables.costs.shape[1] - 1)  # off the floor, in nobody's way
        routed = 0
        last = attempt < agents
        while routed < agents and _tidy(tables, (attempt + routed) % agents, nodes, steps, last):
            routed += 1
        if routed == agents and _copy(tables.trail, tables.trail, steps) < least:
            least = _copy(tables.trail, tables.best, steps)
    _copy(tables.best, tables.trail, steps)


@inline
def _is_direct(tables: Tables, agent: int, steps: int) -> bool:
    depths = tables.singles[agent]
    direct = True
    for step in range(steps + 1):
        direct &= depths[tables.trail[step, agent]] == max(depths[tables.trail[0, agent]] - step, 1)
    return direct


@inline
def tidy_trail(tables: Tables, nodes: int, steps: int) -> None:
    agents = tables.trail.shape[1]
    if 0 < nodes * steps <= _CHEAP_TABLE:
        _give_way(tables, nodes, steps)
    for turn in range(2 * agents - 1):  # an agent may find a better way once the others have
        if not _is_direct(tables, turn % agents, steps):
            _tidy(tables, turn % agents, nodes, steps, True)
