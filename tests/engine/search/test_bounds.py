import math
from itertools import combinations, permutations

import numpy as np
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from lockstep.engine.search.bounds.corridor_schedule import can_pass
from lockstep.engine.search.bounds.cuts import Cut, cuts_through
from lockstep.engine.search.bounds.flow import flow_bound
from lockstep.engine.search.bounds.prover import Prover
from lockstep.engine.search.conflict_log import log_conflict, new_conflict_log
from lockstep.engine.search.incumbent import Incumbent
from tests.support.brute_force import ghost_steps
from tests.support.floors import awkward_cases
from tests.support.stages import (
    BUDGET,
    cases,
    distances_of,
    embedded,
    instance_of,
    optimum,
    run,
)
from tests.support.strategies import connected_cases


@given(cases)
@pytest.mark.slow
def test_a_pair_in_conflict_proves_what_it_needs_alone_and_no_more_than_the_optimum(case):
    assume((steps := optimum(case)) < math.inf)
    instance = instance_of(*case)
    for pair in combinations(range(len(case[1])), 2):
        best, conflicts = Incumbent("makespan"), new_conflict_log()
        log_conflict(conflicts, *pair, instance.starts[pair[0]])
        run(Prover(instance, distances_of(instance), best, BUDGET).raise_bound(conflicts))
        assert ghost_steps(case[0], [case[1][agent] for agent in pair]) <= best.bound <= steps


@settings(max_examples=300)
@given(connected_cases((2, 4), 400_000, side=6) | awkward_cases((2, 4), 400_000), st.randoms())
@pytest.mark.slow
def test_no_cut_proves_more_than_the_optimum(case, rng):
    assume((steps := optimum(case)) < math.inf)
    instance = instance_of(*case)
    cells, distances = embedded(instance).cell_of.tolist(), distances_of(instance)
    cuts = {cut for each in cells for cut in cuts_through(instance.grid, each)}
    for cut in [*cuts, Cut(tuple(rng.sample(cells, 2)))]:
        assert run(flow_bound(instance, distances, cut, max(distances), BUDGET)) <= steps


@pytest.mark.parametrize("length", [1, 2, 5])
def test_a_corridor_used_both_ways_gives_the_exact_bound(length):
    wall, far = "..{}..".format("#" * length), length + 3
    trips = [((1, 0), (1, far)), ((1, far), (1, 0)), ((0, 1), (0, far))]
    case = [wall, "." * (far + 1), wall], trips
    instance = instance_of(*case)
    cut = next(cuts_through(instance.grid, far + 3))
    assert run(flow_bound(instance, distances_of(instance), cut, 0, BUDGET)) == optimum(case)


def passes_in_some_order(windows, idle):
    def fits(order):
        free = [0, 0]
        for way, first, last in order:
            if (time := max(free[way], first)) > last:
                return False
            free[way], free[1 - way] = time + 1, time + 1 + idle[way]
        return True

    return any(map(fits, permutations(windows)))


@settings(max_examples=500)
@given(
    st.lists(st.tuples(st.integers(0, 1), st.integers(0, 6), st.integers(4, 14)), max_size=6),
    st.tuples(st.integers(0, 4), st.integers(0, 4)),
)
def test_a_corridor_schedule_is_exact_for_agents_that_trade_their_windows(windows, idle):
    ways = [
        np.array([each[1:] for each in windows if each[0] == way], np.int64).reshape(-1, 2).T.copy()
        for way in (0, 1)
    ]
    traded = [(way, *each) for way in (0, 1) for each in np.sort(ways[way]).T.tolist()]
    answer = run(can_pass(*ways, np.array(idle)))
    assert answer == passes_in_some_order(traded, idle) >= passes_in_some_order(windows, idle)
