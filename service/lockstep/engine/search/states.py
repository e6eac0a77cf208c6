"""The joint states that a search has met, each with the state that led to it."""

from typing import NamedTuple

import numpy as np

from lockstep.engine.runtime.budget import SLICE, Budget, Work, slices
from lockstep.engine.runtime.kernels import inline, kernel
from lockstep.engine.runtime.kernels.arrays import I32, U32, Counter, U32Table, counter, signed

ABSENT = -1
_GOLDEN = np.uint64(0x9E3779B97F4A7C15)


class States(NamedTuple):
    places: U32Table
    """(capacity, agents): where each agent stands."""
    parents: I32
    depths: I32
    slots: I32
    """A hash table of state numbers plus one. Empty if the caller knows repeats by other means."""
    size: Counter


@inline
def same(state: U32, other: U32) -> bool:
    agent = 0
    while agent < len(state) and state[agent] == other[agent]:
        agent += 1
    return agent == len(state)


@inline
def slot_of(states: States, state: U32) -> int:
    """The slot that holds `state`, or the free one where it belongs."""
    mixed = np.uint64(0)
    for agent in range(len(state)):
        mixed = (mixed + state[agent] + (mixed >> np.uint64(29))) * _GOLDEN
    last = len(states.slots) - 1
    slot = signed(mixed >> np.uint64(32)) & last
    while states.slots[slot] and not same(states.places[states.slots[slot] - 1], state):
        slot = (slot + 1) & last
    return slot


@inline
def find(states: States, state: U32) -> int:
    """The number of `state`, or ABSENT. Without a hash table this looks at every state."""
    if len(states.slots):
        return states.slots[slot_of(states, state)] - 1
    number = states.size[0] - 1
    while number != ABSENT and not same(states.places[number], state):
        number -= 1
    return number


@inline
def add(states: States, state: U32, parent: int) -> int:
    number = states.size[0]
    states.size[0] += 1
    for agent in range(len(state)):
        states.places[number, agent] = state[agent]
    states.parents[number] = parent
    states.depths[number] = states.depths[parent] + 1
    if len(states.slots):
        states.slots[slot_of(states, state)] = number + 1
    return number


@inline
def is_full(states: States) -> bool:
    return states.size[0] == len(states.parents)


@kernel
def reindex(states: States, first: int, end: int) -> None:
    for number in range(first, end):
        states.slots[slot_of(states, states.places[number])] = number + 1


def new_states(root: U32, budget: Budget, hashed: bool = True, room: int = 0) -> States:
    capacity = room or (2048 if len(root) < 8 else 16)  # a power of two
    places = budget.zeros((capacity, len(root)), np.uint32)
    places[0] = root
    parents, depths = np.zeros((2, capacity), np.int32)
    states = States(
        places=places,
        parents=parents,
        depths=depths,
        slots=np.zeros(2 * capacity if hashed else 0, np.int32),
        size=counter(1),
    )
    if hashed:
        reindex(states, 0, 1)
    return states


def with_room(states: States, room: int, budget: Budget) -> Work[States]:
    """The same states, with room for `room` more."""
    count = int(states.size[0])
    if count + room <= len(states.parents):
        return states
    capacity = 1 << (count + room).bit_length()
    places = yield from budget.grown(states.places, capacity)
    parents = yield from budget.grown(states.parents, capacity)
    depths = yield from budget.grown(states.depths, capacity)
    slots = budget.zeros(2 * capacity if len(states.slots) else 0, np.int32)
    larger = States(places=places, parents=parents, depths=depths, slots=slots, size=states.size)
    cost = 4 + places.shape[1] // 4
    for part in slices(count if len(slots) else 0, max(1, SLICE // cost)):
        reindex(larger, part.start, part.stop)
        yield cost * (part.stop - part.start)
    return larger


@kernel
def copy_ancestors(states: States, number: int, trail: U32Table) -> int:
    for step in range(len(trail) - 1, -1, -1):
        for agent in range(trail.shape[1]):
            trail[step, agent] = states.places[number, agent]
        number = states.parents[number]
    return number


def trail_to(states: States, number: int, budget: Budget) -> Work[U32Table]:
    """(steps + 1, agents): the states from the root to state `number`."""
    agents = states.places.shape[1]
    trail = budget.zeros((int(states.depths[number]) + 1, agents), np.uint32)
    for part in reversed(list(slices(len(trail), max(1, SLICE // agents)))):
        number = copy_ancestors(states, number, trail[part])
        yield trail[part].size
    return trail
