"""The high level of CBS for one group: best first, strongest split first, with bypasses."""

import heapq
from dataclasses import dataclass, replace
from itertools import count

import numpy as np

from lockstep.engine.runtime.budget import Work
from lockstep.engine.runtime.kernels.arrays import I32
from lockstep.engine.search.cbs.agents import Agent, Agents
from lockstep.engine.search.cbs.constraints import FOREVER
from lockstep.engine.search.cbs.splits import Conflict, Split, strongest_split
from lockstep.engine.search.cbs.vertex_cover import least_rise

_BYTES_PER_ENTRY = 120  # of a node's dictionaries
_TICKS_PER_ENTRY = 150

Pair = tuple[int, int]


@dataclass(slots=True)
class _Node:
    agents: dict[int, Agent]
    paths: dict[int, I32]
    deadlines: dict[int, int]
    conflicts: dict[Pair, Split | int]
    """Each has its time, until its split has been worked out."""
    cost: int
    bound: int


class ConstraintTree:
    def __init__(self, agents: Agents, members: list[int], bound: int) -> None:
        """`bound` is a cost that the members are known not to get under."""
        self.bound = bound
        self.paths: dict[int, I32] | None = None
        """The members' cheapest paths, once they are found."""
        self._agents = agents
        self._members = np.array(members, np.int32)
        self._queue: list[tuple[int, int, int, _Node]] = []
        self._order = count(0, -1)
        self._cardinal: dict[tuple[Agent, Agent], Split] = {}

    def step(self, ceiling: int) -> Work[None]:
        """Expand a node. Nothing that costs `ceiling` or more is of interest."""
        if not self._queue:
            yield from self._plant()
        node = heapq.heappop(self._queue)[-1]
        if not node.conflicts:
            self.bound = node.cost
            self.paths = node.paths
            return
        splits = yield from self._splits_of(node)
        choices = [self._choice(node, split) for split in splits]
        bound = node.cost + least_rise([each for each in choices if each[1] and each[3]])
        if bound > node.bound:
            node.bound = bound
            children = [node]
        else:
            strengths = [sorted(choice[1::2]) for choice in choices]
            children = self._children(node, splits[strengths.index(max(strengths))], ceiling)
        for child in children:
            self._push(child)
        self.bound = min(self._queue[0][0], ceiling) if self._queue else ceiling
        self._agents.ticks += 3_000 + _TICKS_PER_ENTRY * (len(node.agents) + 4 * len(splits))
        yield from self._agents.pause()

    def _plant(self) -> Work[None]:
        root = _Node(agents={}, paths={}, deadlines={}, conflicts={}, cost=0, bound=self.bound)
        for number in self._members.tolist():
            agent = root.agents[number] = self._agents.unconstrained(number)
            root.paths[number] = self._agents.new_path(agent)
            root.cost += agent.cost
            yield from self._agents.pause()
        for number in root.agents:
            self._assume(root)
            root.conflicts |= self._conflicts_of(number)
        root.bound = max(root.bound, root.cost)
        self._push(root)

    def _push(self, node: _Node) -> None:
        heapq.heappush(self._queue, (node.bound, len(node.conflicts), next(self._order), node))

    def _assume(self, node: _Node) -> None:
        for number, path in node.paths.items():
            self._agents.assume(number, path)

    def _conflicts_of(self, number: int) -> dict[Pair, Split | int]:
        met = self._agents.conflicts(number, self._members)
        return {(min(number, other), max(number, other)): time for other, time in met}

    def _splits_of(self, node: _Node) -> Work[list[Split]]:
        splits = []
        for pair, split in node.conflicts.items():
            if isinstance(split, int):
                one, other = sorted(
                    (node.agents[number] for number in pair), key=lambda agent: agent.cost
                )
                paths = node.paths[one.number], node.paths[other.number]
                # A split that raises both costs rules out any cheapest paths, so it can be reused.
                split = node.conflicts[pair] = self._cardinal.get((one, other)) or strongest_split(
                    self._agents, Conflict(one, other, *paths, split)
                )
                if min(split.rises):
                    self._cardinal[one, other] = split
                yield from self._agents.pause()
            splits.append(split)
        return splits

    @staticmethod
    def _choice(node: _Node, split: Split) -> tuple[int, int, int, int]:
        one, other = (
            rise if agent.cost <= node.deadlines.get(agent.number, FOREVER - 1) else FOREVER
            for agent, rise in zip((split.one, split.other), split.rises, strict=True)
        )
        return split.one.number, one, split.other.number, other

    def _children(self, node: _Node, split: Split, ceiling: int) -> list[_Node]:
        _, rise, _, other_rise = self._choice(node, split)
        first = split.one.number
        limited = node.deadlines | {
            first: min(split.deadline, node.deadlines.get(first, FOREVER - 1))
        }
        children = []
        for agent, gain, deadlines in (
            (split.one, rise, node.deadlines),
            (split.other, other_rise, limited),
        ):
            if node.cost + gain >= ceiling:
                continue
            number = agent.number
            self._assume(node)
            paths = node.paths | {number: self._agents.new_path(agent)}
            conflicts = {pair: each for pair, each in node.conflicts.items() if number not in pair}
            conflicts |= self._conflicts_of(number)
            self._agents.hold(_BYTES_PER_ENTRY * (len(paths) + len(conflicts)))
            if not gain and len(conflicts) < len(node.conflicts):
                return [replace(node, paths=paths, conflicts=conflicts)]  # a bypass
            cost = node.cost + gain
            children.append(
                _Node(
                    agents=node.agents | {number: agent},
                    paths=paths,
                    deadlines=deadlines,
                    conflicts=conflicts,
                    cost=cost,
                    bound=max(cost, node.bound),
                )
            )
        return children
