import random

import pytest
from hypothesis import given, settings

from lockstep.engine.search import peeling
from lockstep.engine.search.peeling import peel_leaves
from tests.reference.generate import carve
from tests.support.maps import random_trips, rooms
from tests.support.stages import BUDGET, cases, instance_of, optimum, replayed, run


@pytest.mark.slow
def test_peeling_gives_a_legal_plan_or_none():
    found = []

    @settings(max_examples=400)
    @given(cases)
    def peel(case):
        if (plan := run(peel_leaves(instance_of(*case), 0, BUDGET))) is not None:
            found.append(replayed(case, plan))
            assert found[-1] >= optimum(case)

    peel()
    assert len(found) > 20


def maze(seed, side=40):
    floor = carve(random.Random(seed), side, loops=0, straggle=0.2)
    return ["".join("#."[(row, col) in floor] for col in range(side)) for row in range(side)]


@pytest.mark.parametrize("grid", [maze(1), maze(2), maze(3), rooms(32)], ids=range(4))
def test_peeling_leads_a_crowd_through_corridors(grid):
    case = grid, random_trips(grid, 100)
    assert replayed(case, run(peel_leaves(instance_of(*case), 0, BUDGET)))


@pytest.mark.slow
def test_with_room_to_park_a_maze_takes_a_fraction_of_the_steps(monkeypatch):
    grid = maze(1, side=100)
    case = grid, random_trips(grid, 500)
    parked = replayed(case, run(peel_leaves(instance_of(*case), 0, BUDGET)))
    monkeypatch.setattr(peeling, "_ROOMS", ())
    assert 2 * parked < replayed(case, run(peel_leaves(instance_of(*case), 0, BUDGET)))
