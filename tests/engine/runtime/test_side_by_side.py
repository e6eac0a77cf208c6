import math
import threading
import time

import pytest

from lockstep.engine.runtime import side_by_side as module
from lockstep.engine.runtime.budget import SLICE, Budget, OutOfMemory, Watcher
from lockstep.engine.runtime.scheduler import until
from lockstep.engine.runtime.side_by_side import side_by_side
from tests.reference import fleets
from tests.reference.fleet import brute_force
from tests.support.calls import solve
from tests.support.maps import crowd, random_trips


class Lender(Watcher):
    cores = 1

    def spare_cores(self, wanted):
        return min(wanted, self.cores)


def noting(threads):
    while True:
        threads.append(threading.current_thread())
        time.sleep(0.0002)
        yield SLICE


def test_a_core_is_used_while_it_is_lent_and_no_thread_is_left():
    lender, threads, extra = Lender(), [], []
    budget = Budget(math.inf, 1 << 20, lender, cores=4)
    before = threading.active_count()

    def leading():
        while len(extra) < 20:
            yield SLICE
        lender.cores = 0
        while threading.active_count() > before:
            yield SLICE
        threads.clear()
        while len(threads) < 20:
            yield SLICE
        done.set()

    done = threading.Event()
    searches = side_by_side([leading(), noting(threads)], budget, [noting(extra)])
    budget.run(until(done.is_set, searches))
    assert set(threads) == {threading.current_thread()}
    assert threading.current_thread() not in extra
    assert threading.active_count() == before


@pytest.mark.parametrize(("error", "is_raised"), [(KeyError, True), (OutOfMemory, False)])
def test_what_a_helper_meets(error, is_raised):
    met = threading.Event()

    def failing():
        yield SLICE
        met.set()
        raise error

    def leading():
        while not met.is_set():
            yield SLICE
        for _ in range(200):
            time.sleep(0.001)
            yield SLICE

    budget = Budget(math.inf, 1 << 20, cores=2)
    try:
        budget.run(side_by_side([leading()], budget, [failing()]))
    except KeyError:
        assert is_raised
    else:
        assert not is_raised


def test_answers_stay_true_with_helpers_from_the_start(monkeypatch):
    monkeypatch.setattr(module, "_TICKS_ALONE", 0)
    for document in map(fleets.tiny, range(60)):
        objective = document.get("objective")
        assert solve(document, objective=objective, cores=4).lower_bound == brute_force(document)
    grid = ["." * 8] * 8
    for seed in range(6):
        for objective in ("makespan", "sum_of_costs"):
            problem = crowd(grid, random_trips(grid, 18, seed))
            one, four = (solve(problem, objective=objective, cores=cores) for cores in (1, 4))
            assert (one.status, four.status) == ("optimal", "optimal")
            assert one.lower_bound == four.lower_bound
