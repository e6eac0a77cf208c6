"""Each split on its own against all plans, and the whole search against brute force."""

import math
import random
from itertools import combinations, product

import numpy as np
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from lockstep.engine.runtime.scheduler import at_most
from lockstep.engine.search.cbs import splits
from lockstep.engine.search.cbs.agents import Agents
from lockstep.engine.search.cbs.constraints import ANYWHERE
from lockstep.engine.search.cbs.independence import IndependentGroups
from lockstep.engine.search.cbs.vertex_cover import least_rise
from lockstep.engine.search.incumbent import Incumbent
from tests.reference.fleet import brute_force
from tests.support.floors import awkward_cases
from tests.support.maps import crowd, floor_cells
from tests.support.stages import (
    BUDGET,
    distances_of,
    embedded,
    instance_of,
    lacam_plan,
    optimum,
    replayed,
    run,
)
from tests.support.strategies import connected_cases

ROOMS = [["....", "....", "...."], ["..##..", "......", "#.##.#"], [".....", ".###.", "....."]]


def agents_of(case):
    instance = instance_of(*case)
    embedding = embedded(instance)
    ends = (embedding.node_of[each].tolist() for each in (instance.starts, instance.goals))
    return Agents(embedding.graph, *ends, BUDGET)


def conflict_of(agents, one, other):
    one, other = sorted((one, other), key=lambda agent: agent.cost)
    paths = agents.new_path(one), agents.new_path(other)
    met = agents.conflicts(one.number, np.array([other.number], np.int32))
    return splits.Conflict(one, other, *paths, met[0][1]) if met else None


def paths_of(agents, number, steps):
    """Every path of so many steps that ends on the agent's goal."""
    graph, depths, paths = (
        agents.graph,
        agents.depths(agents.goals[number]),
        [(agents.starts[number],)],
    )
    for left in range(steps, 0, -1):
        ways = ((path, graph.options[path[-1], : graph.option_count[path[-1]]]) for path in paths)
        paths = [
            (*path, near)
            for path, nearby in ways
            for near in nearby.tolist()
            if depths[near] <= left
        ]
    return paths


def arrival_of(path):
    return max((time + 1 for time, node in enumerate(path) if node != path[-1]), default=0)


def obeys(agent, path):
    def is_broken(node, first, last, origin, _):
        times = [time for time in range(len(path)) if path[time] == node and first <= time <= last]
        rests_there = path[-1] == node and last >= len(path) and origin == ANYWHERE
        return rests_there or any(origin in (ANYWHERE, path[time - 1]) for time in times)

    return arrival_of(path) >= agent.rest_from and not any(
        is_broken(*row) for row in agent.rows.tolist()
    )


def meet(one, other):
    return any(
        a == b or (a, b) == (d, c)
        for a, b, c, d in zip(one, other, one[1:], other[1:], strict=False)
    )


@pytest.mark.parametrize(
    "rule", [splits.plainly, splits.on_target, splits.in_corridor, splits.by_mutexes]
)
def test_a_split_rules_out_its_conflict_and_no_plan(rule):
    rng, tried = random.Random(1), 0
    while tried < 25:
        grid = rng.choice(ROOMS)
        agents = agents_of(
            (grid, list(zip(*(rng.sample(floor_cells(grid), 2) for _ in "ab"), strict=True)))
        )
        pair = agents.unconstrained(0), agents.unconstrained(1)
        if (
            conflict := conflict_of(agents, *pair)
        ) and rng.random() < 0.5:  # begin deeper in the tree
            first = splits.plainly(agents, conflict)
            conflict = conflict_of(agents, first.one, conflict.other)
        if conflict and rule is splits.in_corridor and splits.on_target(agents, conflict):
            continue
        if not (conflict and (split := rule(agents, conflict))):
            continue
        tried += 1
        assert not obeys(split.one, conflict.path.tolist())
        assert not obeys(split.other, conflict.other_path.tolist())
        steps, lost = min(conflict.other.cost + 2, 8), []
        for old, new in ((conflict.one, split.one), (conflict.other, split.other)):
            paths = [path for path in paths_of(agents, old.number, steps) if obeys(old, path)]
            assert min(
                (arrival_of(path) for path in paths if obeys(new, path)), default=math.inf
            ) == (new.cost if new.cost <= steps else math.inf)
            lost.append([path for path in paths if not obeys(new, path)])
        assert all(
            meet(*paths)
            for paths in product(*(rng.sample(each, min(len(each), 150)) for each in lost))
        )


@pytest.mark.parametrize(
    ("grid", "trips", "rises"),
    [
        (["." * 30] * 30, [((0, 5), (29, 24)), ((5, 0), (24, 29))], [1, 1]),
        (["..#########..", "." * 13], [((0, 0), (0, 12)), ((0, 11), (0, 1))], [10, 12]),
        (["." * 12, "#" * 9 + "..."], [((1, 9), (0, 8)), ((0, 0), (0, 11))], [7]),
    ],
    ids=["rectangle", "corridor", "target"],
)
def test_one_split_breaks_a_symmetry(grid, trips, rises):
    agents = agents_of((grid, trips))
    split = splits.strongest_split(agents, conflict_of(agents, *map(agents.unconstrained, (0, 1))))
    assert split.strength[: len(rises)] == rises


@given(
    st.lists(
        st.tuples(
            st.sampled_from(list(combinations(range(4), 2))), st.integers(1, 3), st.integers(1, 3)
        ),
        max_size=6,
    )
)
def test_the_heuristic_is_the_least_cover(edges):
    choices = [(a, p, b, q) for (a, b), p, q in edges]
    covers = (
        x
        for x in product(range(4), repeat=4)
        if all(x[a] >= p or x[b] >= q for a, p, b, q in choices)
    )
    assert least_rise(choices) == min(map(sum, covers))


@pytest.mark.slow
def test_groups_never_prove_more_than_the_least_cost_and_mostly_reach_it():
    proven = []

    @settings(max_examples=150)
    @given(connected_cases((2, 4), 1_500, side=5) | awkward_cases((2, 4), 1_500))
    def search(case):
        assume(optimum(case) < math.inf)
        instance = instance_of(*case)
        distances = distances_of(instance)
        best = Incumbent("sum_of_costs", sum(distances))
        best.offer(lacam_plan(instance))
        run(
            at_most(
                10**7,
                IndependentGroups(instance, embedded(instance), distances, best, BUDGET).run(),
            )
        )
        replayed(case, best.plan)
        assert best.bound <= brute_force(crowd(*case, objective="sum_of_costs")) <= best.cost
        proven.append(best.settled)

    search()
    assert sum(proven) > 0.8 * len(proven)
