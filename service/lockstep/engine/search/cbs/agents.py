"""Agents under constraints, with all that has been worked out about them kept for reuse."""

from dataclasses import dataclass, field

import numpy as np

from lockstep.engine.runtime.budget import Budget, OutOfMemory, Work
from lockstep.engine.runtime.kernels.arrays import I32, U32
from lockstep.engine.runtime.scheduler import finished
from lockstep.engine.search.cbs import low_level, mutexes
from lockstep.engine.search.cbs.constraints import FOREVER, NO_ROWS, NONE, Bans, Constraints, joined
from lockstep.engine.search.cbs.mutexes import Mdd
from lockstep.engine.space.graph import Graph, depths_to

_NO_PATH = np.zeros(0, np.int32)
_OBJECT_BYTES = 600  # Python's share of an Agent
_CALL_TICKS = 1_500  # Python's share of a search


@dataclass(eq=False, slots=True)
class Agent:
    number: int
    rows: Bans
    rest_from: int
    """It may not arrive for good any sooner."""
    cost: int
    """Its least under these constraints, or FOREVER."""
    children: dict[tuple[bytes, int], "Agent"] = field(default_factory=dict)
    mdd: Mdd | None = None


class Agents:
    """Answers questions about one agent at a time, and counts the ticks and bytes that took."""

    def __init__(self, graph: Graph, starts: list[int], goals: list[int], budget: Budget) -> None:
        self.graph = graph
        self.starts = starts
        self.goals = goals
        self._budget = budget
        self.propagation = mutexes.new_propagation(graph, budget)
        self.ticks = self.held_bytes = 0
        self._search = low_level.new_low_level(graph, budget)
        self._heads = budget.zeros(len(graph.options), np.int32)
        self._heads.fill(NONE)
        self._mdd_nodes = budget.zeros(mutexes.MOST_PLACES, np.int32)
        self._depths: dict[int, U32] = {}
        self._paths = np.zeros((len(starts), 0), np.int32)
        self._lengths = np.zeros(len(starts), np.int32)
        self.paths: list[I32] = [_NO_PATH] * len(starts)
        """What each agent is taken to do. New paths keep clear of these where they can."""

    def pause(self) -> Work[None]:
        ticks = self.ticks
        self.ticks = 0
        yield ticks

    def hold(self, size: int) -> None:
        self._budget.take(size)
        self.held_bytes += size

    def let_go(self, size: int) -> None:
        self._budget.give_back(size)
        self.held_bytes -= size

    def depths(self, node: int) -> U32:
        if node not in self._depths:
            search = depths_to(self.graph, np.array([node], np.uint32), self._budget)
            (self._depths[node],), ticks = finished(search)
            self.ticks += ticks
        return self._depths[node]

    def unconstrained(self, number: int) -> Agent:
        return Agent(
            number, NO_ROWS, 0, int(self.depths(self.goals[number])[self.starts[number]]) - 1
        )

    def constrained(self, agent: Agent, rows: Bans, rest_from: int = 0) -> Agent:
        key = rows.tobytes(), rest_from
        if key not in agent.children:
            child = Agent(
                agent.number, joined(agent.rows, rows), max(agent.rest_from, rest_from), 0
            )
            self.hold(child.rows.nbytes + rows.nbytes + _OBJECT_BYTES)
            child.cost = self._earliest(
                child, child.rows, self.goals[agent.number], child.rest_from
            )
            agent.children[key] = child
        return agent.children[key]

    def time_to(
        self, agent: Agent, node: int, rows: Bans = NO_ROWS, most: int = FOREVER - 1
    ) -> int:
        """When the agent can first be on a node, under further constraints; or FOREVER."""
        return self._earliest(agent, joined(agent.rows, rows), node, NONE, most)

    def _earliest(
        self,
        agent: Agent,
        rows: Bans,
        node: int,
        rest_from: int,
        most: int = FOREVER - 1,
        path: I32 = _NO_PATH,
    ) -> int:
        if len(rows) > low_level.MOST_ROWS:
            raise OutOfMemory
        task = Constraints(rows, self._heads), self.depths(node), self.starts[agent.number]
        time, expanded = low_level.earliest(self._search, *task, rest_from, most, path)
        self._spend(expanded, 8)
        if time == NONE:
            raise OutOfMemory
        return time

    def _spend(self, states: int, ticks_each: int) -> None:
        self._budget.count(states)
        self.ticks += _CALL_TICKS + ticks_each * states

    def new_path(self, agent: Agent) -> I32:
        """One of the agent's cheapest paths."""
        number = agent.number
        path = np.empty(agent.cost + 1, np.int32)
        self.hold(path.nbytes + _OBJECT_BYTES)
        self.assume(number, _NO_PATH)
        task = (
            Constraints(agent.rows, self._heads),
            self.depths(self.goals[number]),
            self.starts[number],
        )
        found, states = low_level.least_conflicted(self._search, *task, path)
        self._spend(states, 6)
        if not found:
            self._earliest(agent, agent.rows, self.goals[number], agent.rest_from, path=path)
        self.assume(number, path)
        return path

    def assume(self, number: int, path: I32) -> None:
        if path is self.paths[number]:
            return
        for each, change in ((self.paths[number], -1), (path, 1)):
            if len(each):
                low_level.count_path(self._search.users, self._search.rests, each, change)
        if len(path) > self._paths.shape[1]:
            shorter = self._paths
            self._paths = self._budget.zeros((len(self.paths), 2 * len(path)), np.int32)
            self._paths[:, : shorter.shape[1]] = shorter
        self.paths[number] = path
        self._paths[number, : len(path)] = path
        self._lengths[number] = len(path)
        self.ticks += 400 + len(path)

    def conflicts(self, number: int, others: I32) -> list[tuple[int, int]]:
        """Each of the others that the agent's path meets, and when they first do."""
        times = np.empty_like(others)
        low_level.first_conflicts(self._paths, self._lengths, number, others, times)
        self.ticks += 500 + len(others) * len(self.paths[number]) // 4
        (met,) = times.nonzero()
        return list(zip(others[met].tolist(), times[met].tolist(), strict=True))

    def mdd(self, agent: Agent) -> Mdd:
        """An empty one if it is too large."""
        if agent.mdd is None:
            nodes, ends = whole = Mdd(self._mdd_nodes, np.empty(agent.cost + 2, np.int32))
            task = Constraints(agent.rows, self._heads), self.depths(self.goals[agent.number])
            fits = mutexes.build_mdd(
                self.graph, self.propagation.marks, *task, self.starts[agent.number], whole
            )
            agent.mdd = Mdd(nodes[ends[0] : ends[-1]].copy() if fits else _NO_PATH, ends - ends[0])
            self.hold(agent.mdd.nodes.nbytes + ends.nbytes + _OBJECT_BYTES)
            self._spend(int(ends[-1]), 3)
        return agent.mdd
