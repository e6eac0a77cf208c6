"""Making a fleet's plan cheaper: annealing runs of growing length, and ejection chains between."""

from collections.abc import Mapping, Set
from contextlib import suppress
from itertools import count

from lockstep.engine.runtime.budget import Budget, OutOfMemory, Result, Work
from lockstep.engine.runtime.scheduler import at_most, metered
from lockstep.engine.search.conflict_log import ConflictLog, new_conflict_log
from lockstep.engine.search.incumbent import Incumbent
from lockstep.engine.search.lns.ejection_chains import EjectionChains
from lockstep.engine.search.negotiated.fleet_annealing import anneal, can_anneal
from lockstep.engine.search.negotiated.fleet_optimizer import FleetOptimizer
from lockstep.engine.search.prioritized.fleet_router import Booking, FleetRouter
from lockstep.engine.space.fleet import Fleet
from lockstep.engine.space.grid import Plan, Route
from lockstep.model.problems import FleetProblem

_FIRST_CYCLE = 10_000_000  # ticks; a small fleet is settled by then, and needs no table
_FIRST_ROUNDS = 8  # a shorter run loses to the chains
_ROBOTS_PER_WORST = 110
_APART_ROUNDS = 10
_RUN_TURN, _CHAINS_TURN = 30_000_000, 500_000  # ticks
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
    yield from chains.run(best, _FIRST_CYCLE)
    yield from _help_the_worst(router, planner, seed, best)
    yield from _anneal_and_polish(router, planner, chains, seed, best, _FIRST_ROUNDS)


def anneal_apart(
    problem: FleetProblem, plan: Plan, seed: int, best: Incumbent, budget: Budget
) -> Work[None]:
    """For a spare core: runs of other lengths, from a plan on, with tables of their own."""
    fleet = Fleet(problem, budget.portion(0.4))
    if not can_anneal(fleet, plan.shape[1]):
        return
    router = FleetRouter(fleet, best.objective)
    yield from router.commit()
    for number, route in enumerate(plan):
        yield from router.measure(number)
        yield from router.place(number, (yield from router.booking_of(number, route)))
    conflicts = new_conflict_log()
    planner = FleetOptimizer(router, list(router.routes), conflicts, seed)
    chains = EjectionChains(router, conflicts, seed)
    yield from _anneal_and_polish(router, planner, chains, seed, best, _APART_ROUNDS)


def _anneal_and_polish(
    router: FleetRouter[Fleet],
    planner: FleetOptimizer,
    chains: EjectionChains,
    seed: int,
    best: Incumbent,
    first_rounds: int,
) -> Work[None]:
    ticks = _FIRST_CYCLE
    for number in count():
        if best.settled:
            return
        rounds = first_rounds * _GROWTH**number
        run = _with_chains(metered(_annealed(router, rounds, seed + number)), chains, best)
        routes, spent = yield from run
        ticks = ticks * _GROWTH if routes is None else spent
        if routes is not None:
            before = dict(router.bookings)
            if (yield from planner.adopt(routes)):
                yield from chains.run(best, ticks, _POLISH_WARMTH)
                if _cost(router.bookings) < _cost(before):
                    continue
            yield from router.replace_all(before)
        yield from chains.run(best, ticks)


def _help_the_worst(
    router: FleetRouter[Fleet], planner: FleetOptimizer, seed: int, best: Incumbent
) -> Work[None]:
    """A large fleet's first run takes seconds. One for its most delayed few gains sooner."""
    before = dict(router.bookings)
    by_delay = sorted(before, key=lambda number: router.distances[number] - before[number].arrival)
    if worst := set(by_delay[: len(before) // _ROBOTS_PER_WORST]):
        routes = yield from _annealed(router, _FIRST_ROUNDS // 2, seed, worst)
        if routes and (yield from planner.adopt(routes)) and _cost(router.bookings) < _cost(before):
            yield from router.offer(best, "negotiated")
        else:
            yield from router.replace_all(before)


def _annealed(
    router: FleetRouter[Fleet], rounds: int, seed: int, eager: Set[int] | None = None
) -> Work[dict[int, Route] | None]:
    """None if the table does not fit."""
    steps = max(map(len, router.routes.values())) + _SPARE_STEPS
    if can_anneal(router.fleet, steps):
        with suppress(OutOfMemory):
            return (yield from anneal(router.fleet, router.routes, steps, rounds, seed, eager))
    return None


def _with_chains(run: Work[Result], chains: EjectionChains, best: Incumbent) -> Work[Result]:
    """A run offers nothing until it ends, so the chains go on improving the plan meanwhile."""
    while (result := (yield from at_most(_RUN_TURN, run))) is None:
        yield from chains.run(best, _CHAINS_TURN, warmth=0)
    return result


def _cost(bookings: Mapping[int, Booking]) -> int:
    return sum(each.arrival for each in bookings.values())
