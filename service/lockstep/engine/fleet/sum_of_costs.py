"""Making a fleet's plan cheaper: annealing runs of growing length, and ejection chains between."""

from collections.abc import Mapping
from contextlib import suppress
from itertools import count

from lockstep.engine.runtime.budget import OutOfMemory, Work
from lockstep.engine.runtime.scheduler import metered
from lockstep.engine.search.conflict_log import ConflictLog
from lockstep.engine.search.incumbent import Incumbent
from lockstep.engine.search.lns.ejection_chains import EjectionChains
from lockstep.engine.search.negotiated.fleet_annealing import anneal, can_anneal
from lockstep.engine.search.negotiated.fleet_optimizer import FleetOptimizer
from lockstep.engine.search.prioritized.fleet_router import Booking, FleetRouter
from lockstep.engine.space.fleet import Fleet

_FIRST_CYCLE = 10_000_000  # ticks; a small fleet is settled by then, and needs no table
_TICKS_PER_STEP = 1_000  # more, for a large one: a run offers nothing until it ends
_FIRST_ROUNDS = 8  # a shorter run loses to the chains
_GROWTH = 3  # of each run or cycle; a longer one gains little, so few are worth making
_POLISH_WARMTH = 0.3  # a hotter cycle would undo what the run has gained
_SPARE_STEPS = 24  # by which the last robot may arrive later than before


def lower_sum_of_costs(
    router: FleetRouter[Fleet],
    planner: FleetOptimizer,
    conflicts: ConflictLog,
    seed: int,
    best: Incumbent,
) -> Work[None]:
    """Every robot must have a route."""
    chains = EjectionChains(router, conflicts, seed)
    fleet = router.fleet
    ticks = _FIRST_CYCLE + _TICKS_PER_STEP * sum(router.distances)
    yield from chains.run(best, ticks)
    for number in count():
        if best.settled:
            return
        before = dict(router.bookings)
        steps = max(map(len, router.routes.values())) + _SPARE_STEPS
        routes = None
        if can_anneal(fleet, steps):
            rounds = _FIRST_ROUNDS * _GROWTH**number
            with suppress(OutOfMemory):
                run = anneal(fleet, router.routes, steps, rounds, seed + number)
                routes, ticks = yield from metered(run)
        if routes is None:
            ticks *= _GROWTH
        else:
            if (yield from planner.adopt(routes)):
                yield from chains.run(best, ticks, _POLISH_WARMTH)
                if _cost(router.bookings) < _cost(before):
                    continue
            yield from router.replace_all(before)
        yield from chains.run(best, ticks)


def _cost(bookings: Mapping[int, Booking]) -> int:
    return sum(each.arrival for each in bookings.values())
