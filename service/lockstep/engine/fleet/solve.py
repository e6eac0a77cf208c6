"""The searches for a fleet, and their order.

What each robot needs alone gives the bound. Negotiation gives a plan, which is then made
cheaper or shorter, while exact searches of a few robots, or of all, raise the bound.
"""

from contextlib import suppress
from itertools import chain

import numpy as np

from lockstep.engine.fleet.as_ghosts import as_ghosts, is_plain
from lockstep.engine.fleet.diagnosis import check_goals, why_cut_off
from lockstep.engine.fleet.improving import lower_makespan, lower_sum_of_costs
from lockstep.engine.fleet.long_tour import is_long_tour, tour
from lockstep.engine.fleet.pebble_plan import pebble_routes
from lockstep.engine.ghost import GhostSolve, solve_ghosts
from lockstep.engine.runtime.budget import Budget, LimitReached, OutOfMemory, Work
from lockstep.engine.runtime.scheduler import at_most, borrowed, favoured, in_turns, until
from lockstep.engine.search.anonymous_flow import settle_by_flow
from lockstep.engine.search.bounds.matching import Matching, match_goals
from lockstep.engine.search.bounds.robot_groups import bound_by_groups
from lockstep.engine.search.conflict_log import ConflictLog, new_conflict_log
from lockstep.engine.search.incumbent import Incumbent, arrivals_of, cost_of, spelled
from lockstep.engine.search.joint.fleet_astar import fleet_astar
from lockstep.engine.search.negotiated.fleet_optimizer import FleetOptimizer
from lockstep.engine.search.prioritized.fleet_router import CutOff, FleetRouter
from lockstep.engine.search.prioritized.tolls import LATEST
from lockstep.engine.space.fleet import Fleet
from lockstep.engine.space.grid import Plan
from lockstep.model.problems import FleetProblem
from lockstep.model.requests import Request
from lockstep.model.robots import Robot
from lockstep.model.solutions import Outcome, Reason, Unsolvable

_JOINT_ROBOTS = 6  # a joint search of more ends only on a cramped floor
_CRAMPED_CELLS = 40
_CRAMPED_TURNS = 4  # there it is the likeliest to end
_JOINT_HEAD_START = 4_000_000  # ticks; its plans have the fewest moves, so let it try first
_CLAIMS_PER_ROBOT = 20  # a negotiation that needs more is caught in a jam
_GROUP_TURNS = 1 / 16  # groups seldom close the gap of a large fleet


def solve_fleet(problem: FleetProblem, request: Request, budget: Budget) -> Outcome:
    if is_plain(problem) and all(robot.goal for robot in problem.robots):
        return solve_ghosts(as_ghosts(problem, {}), request, budget)
    least = list(map(_least_steps, problem.robots))
    best = Incumbent(
        request.minimised, cost_of(request.minimised, np.array(least)), request.max_gap
    )
    budget.reporter.follow(
        lambda: (best.bound, best.cost),
        (lambda: spelled(best.plan, budget)) if request.include_progress_moves else None,
    )
    reason: Reason = "memory_limit"  # if all searches end early, then for want of memory
    try:
        try:
            budget.run(_search(Fleet(problem, budget), request, least, best))
        except CutOff as error:
            number = error.robot
        else:
            return best.outcome(best.algorithm, spelled(best.plan, budget), reason)
        return budget.run(why_cut_off(problem, number, budget)).outcome
    except Unsolvable as proof:
        return proof.outcome
    except LimitReached as limit:
        return best.outcome(best.algorithm, spelled(best.plan, budget), limit.reason)


def _least_steps(robot: Robot) -> int:
    cells = [robot.start, *(stop.cell for stop in robot.stops), *filter(None, [robot.goal])]
    return int(abs(np.diff(cells, axis=0)).sum()) + sum(stop.dwell for stop in robot.stops)


def _search(fleet: Fleet, request: Request, least: list[int], best: Incumbent) -> Work[None]:
    """`least` is a lower bound on each robot's arrival."""
    problem = fleet.problem
    yield from check_goals(problem)
    if (yield from is_long_tour(fleet)) and (route := (yield from tour(fleet))) is not None:
        _, arrival = yield from fleet.timed(0, route)
        best.offer(route[np.newaxis], "flood_fill", np.array([arrival]))
        return best.prove(arrival)
    router = FleetRouter(fleet, best.objective)
    yield from router.commit()
    for number, steps in enumerate(least):
        yield from router.want_goal(number, steps)
    has_zones = any(robot.goal_zone for robot in problem.robots)
    # Otherwise each is measured as it is first routed, so that its tables are made only once.
    if _has_few_states(fleet) or has_zones or best.objective == "makespan":
        yield from _measure_all(router, best)

    conflicts = new_conflict_log()
    planning = _plan(router, _order(fleet, least, best), conflicts, request.seed, best)
    searches = (
        (yield from _with_zones(router, request, planning, best)) if has_zones else [planning]
    )
    if _has_few_states(fleet):
        jointly = _search_jointly(fleet, best, fleet.budget)
        yield from at_most(_JOINT_HEAD_START, borrowed(jointly))
        searches.append(favoured(jointly, _CRAMPED_TURNS if _is_cramped(fleet) else 1))
    if len(least) > 2:
        groups = bound_by_groups(fleet, router.distances, conflicts, best)
        searches.append(favoured(groups, _GROUP_TURNS))
    yield from until(lambda: best.settled, in_turns(searches))


def _is_cramped(fleet: Fleet) -> bool:
    return fleet.floor_cells <= _CRAMPED_CELLS


def _has_few_states(fleet: Fleet) -> bool:
    return len(fleet.robots) > 1 and (len(fleet.robots) <= _JOINT_ROBOTS or _is_cramped(fleet))


def _with_zones(
    router: FleetRouter[Fleet], request: Request, planning: Work[None], best: Incumbent
) -> Work[list[Work[None]]]:
    """Match robots to the cells of their zones. Returns the searches for a plan."""
    fleet = router.fleet
    problem = fleet.problem
    matching = yield from match_goals(fleet, router.distances, best.objective, fleet.budget)
    if not matching:
        return [planning]
    best.prove(matching.bound)
    router.pins = {
        number: goal for number, goal in matching.goals.items() if fleet.robots[number].goal_zone
    }
    if not is_plain(problem):
        return [planning]
    if not _has_few_states(fleet):
        planning = _plan_as_ghosts(problem, request, matching, planning, best, fleet.budget)
    if best.objective == "makespan" and len({robot.goal_zone for robot in fleet.robots}) == 1:
        return [planning, settle_by_flow(fleet, best)]
    return [planning]


def _measure_all(router: FleetRouter[Fleet], best: Incumbent) -> Work[None]:
    total = 0
    for number in range(len(router.distances)):
        total += (steps := (yield from router.measure(number)))
        best.prove(steps if best.objective == "makespan" else total)


def _plan(
    router: FleetRouter[Fleet], order: list[int], conflicts: ConflictLog, seed: int, best: Incumbent
) -> Work[None]:
    planner = FleetOptimizer(router, order, conflicts, seed)
    yield from planner.restart(LATEST, {})
    patience = _CLAIMS_PER_ROBOT * len(order)
    while planner.waiting:
        yield from planner.step()
        if planner.waiting and planner.claims >= patience:
            yield from _adopt_pebble_routes(router.fleet, planner, seed)
            patience *= 4
    yield from _measure_all(router, best)
    yield from planner.offer(best)
    router.pins = {}
    if best.objective == "sum_of_costs":
        return (yield from lower_sum_of_costs(router, conflicts, seed, best))
    yield from lower_makespan(planner, best)


def _adopt_pebble_routes(fleet: Fleet, planner: FleetOptimizer, seed: int) -> Work[None]:
    if routes := (yield from pebble_routes(fleet, seed + planner.claims)):
        for number, route in list(routes.items()):
            if not (yield from fleet.is_finished_by(number, route)):
                del routes[number]
        yield from planner.adopt(routes)


def _order(fleet: Fleet, least: list[int], best: Incumbent) -> list[int]:
    """Idle robots come first, so that they stay put unless they are evicted."""
    # Short tasks first leave fewer to wait for their goals, but make the long searches slow.
    sign = -1 if best.objective == "makespan" or fleet.is_large else 1
    has_work = [
        robot.has_goal or steps > 0 for robot, steps in zip(fleet.robots, least, strict=True)
    ]
    return sorted(range(len(least)), key=lambda number: (has_work[number], sign * least[number]))


def _search_jointly(fleet: Fleet, best: Incumbent, budget: Budget) -> Work[None]:
    """Robots that have no plan are found out sooner under makespan, where none retires."""
    everyone = list(range(len(fleet.robots)))
    with suppress(OutOfMemory):
        if best.objective != "makespan":
            search = fleet_astar(fleet, everyone, Incumbent("makespan"), budget.portion(0.8))
            if (plan := (yield from until(lambda: best.plan is not None, search))) is not None:
                yield from _offer(fleet, plan, best)
        yield from _offer(
            fleet, (yield from fleet_astar(fleet, everyone, best, budget.portion(0.8))), best
        )


def _offer(fleet: Fleet, plan: Plan, best: Incumbent) -> Work[None]:
    arrivals = []
    for number, route in enumerate(plan):
        _, arrival = yield from fleet.timed(number, route)
        arrivals.append(arrival)
    best.offer(plan, "astar", np.array(arrivals))


def _plan_as_ghosts(
    problem: FleetProblem,
    request: Request,
    matching: Matching,
    afterwards: Work[None],
    best: Incumbent,
    budget: Budget,
) -> Work[None]:
    """With its goals chosen it is another problem, so only its plans count here."""
    ghosts = GhostSolve(as_ghosts(problem, matching.goals), request, budget)
    offered = None
    if best.objective == "makespan":
        ghosts.whole.prove(best.bound)
    with suppress(Unsolvable, OutOfMemory):
        for ticks in chain(ghosts.run(), [0]):
            if ghosts.whole.cost != offered and (plan := ghosts.plan()) is not None:
                best.offer(plan, ghosts.algorithm, arrivals_of(plan))
                offered = ghosts.whole.cost
            yield ticks
    yield from afterwards
