"""Depth-first search over the steps that PIBT proposes (LaCAM; Okumura).

PIBT alone can go round in circles. Each time the search comes back to a state, it fixes the moves
of the first few agents in a new way, and lets PIBT do the rest. It finds plans and proves nothing.
"""

from typing import NamedTuple

import numpy as np

from lockstep.engine.runtime.budget import SLICE, Budget, Work
from lockstep.engine.runtime.kernels import inline, kernel
from lockstep.engine.runtime.kernels.arrays import I64, U32, Counter, U32Table, counter
from lockstep.engine.search.lacam.pibt import NOBODY, UNDECIDED, Pibt, enter, new_pibt, push
from lockstep.engine.search.states import (
    ABSENT,
    States,
    add,
    find,
    is_full,
    new_states,
    same,
    trail_to,
    with_room,
)
from lockstep.engine.space.components import Instance
from lockstep.engine.space.graph import Embedding, plan_of
from lockstep.engine.space.grid import Plan
from lockstep.engine.space.packed_distances import packed_distances_to


class _Search(NamedTuple):
    states: States
    orders: U32Table
    """Per state, the agents by priority: those longest away from their goals come first."""
    visits: I64
    spent: Counter
    """How many of the oldest states have no visit left."""


@inline
def _fix_moves(pibt: Pibt, order: U32, visit: int) -> tuple[bool, bool]:
    """Fix the moves that a state's nth visit stands for: none, then each move of the first agent,
    then of the first two. Returns whether they are legal, and whether any visit is left."""
    legal = True
    for agent in order:
        if visit == 0:
            break
        node = pibt.here[agent]
        visit, option = divmod(visit - 1, pibt.graph.option_count[node])
        legal = legal and enter(pibt, agent, pibt.graph.options[node, option])
    return legal, visit == 0


@inline
def _propose(pibt: Pibt, state: U32, order: U32, visit: int) -> tuple[bool, bool]:
    """Put a next state in `there`. Returns whether it did, and whether any visit is left."""
    for agent in range(len(state)):
        pibt.here[agent] = state[agent]
        pibt.there[agent] = UNDECIDED
        pibt.standing[state[agent]] = agent
    legal, has_visits = _fix_moves(pibt, order, visit)
    for agent in order:
        if legal and pibt.there[agent] == UNDECIDED:
            legal = push(pibt, agent)
    for agent in range(len(state)):
        pibt.standing[state[agent]] = NOBODY
        if pibt.there[agent] != UNDECIDED:
            pibt.entering[pibt.there[agent]] = NOBODY
    return legal and has_visits, has_visits


@inline
def _reorder(search: _Search, goals: U32, parent: int, child: int) -> None:
    place = 0
    state = search.states.places[child]
    for source, at_goal in ((parent, False), (0, True)):
        for agent in search.orders[source]:
            if (state[agent] == goals[agent]) == at_goal:
                search.orders[child, place] = agent
                place += 1


@kernel
def _advance(search: _Search, pibt: Pibt, current: int) -> tuple[int, bool]:
    """Returns the state to go on from (ABSENT if there is none), and whether it is the goal."""
    states = search.states
    for _ in range(1 + SLICE // (10 * len(pibt.goals))):
        if same(states.places[current], pibt.goals):
            return current, True
        if is_full(states):
            break
        found, has_visits = _propose(
            pibt, states.places[current], search.orders[current], search.visits[current]
        )
        if has_visits:
            search.visits[current] += 1
        if found:
            known = find(states, pibt.there)
            if known == ABSENT:
                known = add(states, pibt.there, current)
                _reorder(search, pibt.goals, current, known)
            current = known
        elif not has_visits and current > search.spent[0]:
            current = states.parents[current]
        elif not has_visits:  # a jump to a known state may have left others half done
            if current == search.spent[0]:
                search.spent[0] += 1
            current = search.spent[0]
            if current == states.size[0]:
                return ABSENT, False
    return current, False


def lacam(
    instance: Instance, embedding: Embedding, order: list[int], seed: int, budget: Budget
) -> Work[Plan | None]:
    goals = embedding.node_of[instance.goals]
    distances = yield from packed_distances_to(embedding.graph, goals, budget)
    pibt = new_pibt(embedding.graph, distances, goals, seed, budget)
    states = new_states(embedding.node_of[instance.starts], budget)
    search = _Search(states, np.array([order], np.uint32), np.zeros(1, np.int64), counter())
    current = 0
    at_goal = False
    while current != ABSENT and not at_goal:
        states = yield from with_room(search.states, 1, budget)
        if len(search.visits) < len(states.parents):
            orders = yield from budget.grown(search.orders, len(states.parents))
            visits = yield from budget.grown(search.visits, len(orders))
            search = _Search(states, orders, visits, search.spent)
        known = int(states.size[0])
        current, at_goal = _advance(search, pibt, current)
        budget.count(int(states.size[0]) - known)
        yield SLICE
    if not at_goal:
        return None
    return (
        yield from plan_of(embedding, (yield from trail_to(search.states, current, budget)), budget)
    )
