"""Whether a robot could serve some stops in a row, if it had the site to itself.

All states of one component reach the same region. So the answer for one robot and one stop serves
most others, and ten thousand orders need only a few floods.
"""

from collections.abc import Hashable, Sequence
from typing import Any, NamedTuple

import numpy as np

from lockstep.engine.runtime.budget import Work
from lockstep.engine.runtime.kernels import kernel
from lockstep.engine.runtime.kernels.arrays import I32, I64, U8, unsigned
from lockstep.engine.runtime.table_cache import BETWEEN_CALLS
from lockstep.engine.space.site.components import components_of
from lockstep.engine.space.site.distances import Way
from lockstep.engine.space.site.graph import Graph
from lockstep.engine.space.site.roads import Roads, Rules

States = tuple[int, ...]
_MOST_ANSWERS = 200_000
_BYTES_PER_ANSWER = 50  # on average, over the life of one set of roads


class _Ground(NamedTuple):
    """For one set of rules."""

    is_open: U8
    components: I32


@kernel
def _flood(graph: Graph, is_open: U8, barred: U8, seeds: I64, reached: U8, queue: I32) -> None:
    """Mark the states that a motion leads to. `queue` has room for each and for the seeds."""
    for index, seed in enumerate(seeds):
        queue[index] = seed
    head, tail = 0, len(seeds)
    while head < tail:
        state = graph.states[queue[head]]
        head += 1
        for number in range(state.first_motion, state.end_motion):
            motion = graph.motions[unsigned(number)]
            if is_open[unsigned(number)] and not reached[unsigned(motion.target)]:
                reached[unsigned(motion.target)] = True
                if not barred[unsigned(motion.node)]:
                    queue[tail] = motion.target
                    tail += 1


def reached_from(graph: Graph, is_open: U8, seeds: I64, barred: U8 | None = None) -> U8:
    """Per state, whether one motion or more lead there."""
    reached = np.zeros(len(graph.states), np.uint8)
    if barred is None:
        barred = np.zeros(len(graph.places), np.uint8)
    _flood(graph, is_open, barred, seeds, reached, np.empty(len(reached) + len(seeds), np.int32))
    return reached


class Regions:
    def __init__(self, roads: Roads) -> None:
        self._roads = roads
        self._key: Hashable = "regions", roads.full_key
        answers = BETWEEN_CALLS.get(self._key)
        if answers is None or len(answers) > _MOST_ANSWERS:
            BETWEEN_CALLS.put(self._key, answers := {}, _BYTES_PER_ANSWER * _MOST_ANSWERS)
        self.answers: dict[Hashable, Any] = answers
        """Each is true for good, so calls may share them."""
        self._grounds: dict[Rules, _Ground] = {}

    def components(self, rules: Rules) -> Work[I32]:
        """Per state, one that reaches all that it does, and no more."""
        return (yield from self._ground(rules)).components

    def count_served(self, state: int, ways: Sequence[Way]) -> Work[int]:
        """How many of the stops it could serve, from the first."""
        states: States = (state,)
        for count, way in enumerate(ways):
            if not (states := (yield from self.arrivals(states, way))):
                return count
        return len(ways)

    def arrivals(self, states: States, way: Way) -> Work[States]:
        """In which it can stand on the stop, if it begins in any of some states."""
        ground = self._grounds.get(way.rules) or (yield from self._ground(way.rules))
        seeds = tuple(sorted(set(map(ground.components.item, states))))
        key = seeds, way.rules, way.targets
        if (arrivals := self.answers.get(key)) is None:
            arrivals = self.answers[key] = yield from self._arrivals(seeds, way)
        return arrivals

    def _arrivals(self, seeds: States, way: Way) -> Work[States]:
        roads, site = self._roads, self._roads.site
        reached = yield from self._region(way.rules, np.array(seeds))
        nodes = roads.numbers_of(way.targets)
        kind = site.kinds[way.rules.kind]
        found = np.append(kind.usual_states_on(nodes), [*kind.added.values(), *seeds])
        rows = site.graph.states[found]
        wanted = set(nodes.tolist())
        columns = found, rows["node"], rows["is_doorway"], reached[found]
        arrivals = {
            state
            for state, node, is_doorway, is_reached in zip(
                *(column.tolist() for column in columns), strict=True
            )
            if node in wanted and not is_doorway and (is_reached or state in seeds)
        }
        yield 3_000 + 20 * len(found)
        return tuple(sorted(arrivals))

    def _ground(self, rules: Rules) -> Work[_Ground]:
        ground = self._grounds.get(rules) or BETWEEN_CALLS.get((self._key, rules))
        if ground is None:
            graph = self._roads.site.graph
            is_open = self._roads.open_to(rules)
            is_passed = is_open & (1 - self._roads.mask_of(rules.barred)[graph.motions["node"]])
            components = np.ascontiguousarray(components_of(graph, is_passed)["component"])
            ground = _Ground(is_open, components)
            BETWEEN_CALLS.put((self._key, rules), ground, is_open.nbytes + components.nbytes)
            yield 3 * len(is_open)
        self._grounds[rules] = ground
        return ground

    def _region(self, rules: Rules, seeds: I64) -> Work[U8]:
        key = self._key, rules, seeds.tobytes()
        if (reached := BETWEEN_CALLS.get(key)) is None:
            barred = self._roads.mask_of(rules.barred)
            reached = reached_from(
                self._roads.site.graph, self._grounds[rules].is_open, seeds, barred
            )
            BETWEEN_CALLS.put(key, reached, reached.nbytes)
            yield 3 * len(reached)
        return reached
