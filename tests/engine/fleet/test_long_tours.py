import random

import pytest

from tests.reference.fleets import floor_of
from tests.support.calls import solve
from tests.support.maps import fleet, robot

GRID = ["." * 40 if row % 4 else "." * 5 + "#" * 30 + "." * 5 for row in range(1, 41)]


@pytest.mark.parametrize("goal", [None, (1, 1)])
@pytest.mark.parametrize("drive", ["forward", "reversing"])
def test_a_tour_whose_tables_do_not_fit_costs_what_it_would_if_they_did(monkeypatch, drive, goal):
    rng = random.Random(1)
    stops = [(*rng.choice(floor_of(GRID)), rng.randrange(3)) for _ in range(300)]
    problem = fleet(GRID, robot((0, 0), goal, stops, drive=drive))
    roomy = solve(problem)
    monkeypatch.setenv("LOCKSTEP_SOLVE_MEMORY_MB", "4")
    tight = solve(problem)
    assert (tight.status, tight.sum_of_costs) == ("optimal", roomy.sum_of_costs)
