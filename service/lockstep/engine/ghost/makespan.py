"""The searches for the fewest steps, and their order.

The longest single distance is a lower bound, and most agents have time to spare, so a plan of
that length usually exists; finding one is the proof. Where routing one agent after another does
not find it, several searches take turns.
"""

from contextlib import suppress

from lockstep.engine.ghost.last_pass import last_pass
from lockstep.engine.ghost.negotiation import Negotiation
from lockstep.engine.runtime.budget import Budget, OutOfMemory, Work
from lockstep.engine.runtime.kernels.vectors import WIDTH
from lockstep.engine.runtime.scheduler import at_most, favoured, metered, until
from lockstep.engine.runtime.side_by_side import side_by_side
from lockstep.engine.search.bounds.lone_distances import lone_distances
from lockstep.engine.search.conflict_log import new_conflict_log
from lockstep.engine.search.incumbent import Incumbent
from lockstep.engine.search.joint.astar import astar
from lockstep.engine.search.joint.bfs import bfs
from lockstep.engine.search.joint.contest_size import MAX_AGENTS, MAX_CELLS
from lockstep.engine.search.joint.shortcuts import take_shortcuts
from lockstep.engine.search.lacam.guide_paths import follow_guide_paths
from lockstep.engine.search.lacam.lacam import lacam
from lockstep.engine.search.peeling import peel_leaves
from lockstep.engine.search.prioritized.priorities import PrioritizedPlanner, farthest_first
from lockstep.engine.search.prioritized.router import Router
from lockstep.engine.space.components import Instance
from lockstep.engine.space.graph import embedding_of
from lockstep.engine.space.grid import Route
from lockstep.engine.space.reverse_astar import EXACT_CELLS
from lockstep.engine.space.tiles import Tiles
from lockstep.model.requests import Algorithm

_MOST_PATIENCE = 5_000_000  # ticks of dead ends: about what negotiation needs to get going
_TICKS_PER_MOVE = 100  # what routing costs when all goes well
_LACAM_TICKS_PER_MOVE = 120  # enough for a plan of twelve times the bound; past that it is jammed
_LEAST_LACAM_TICKS = 30_000_000
_MOST_EXTRAS = 3  # negotiations with other seeds, on spare cores
_JOINT_AGENTS = 8  # a joint search of more ends only on a cramped floor
_CRAMPED_CELLS = 40  # up to here it is the likeliest to end, so it gets more turns
_CRAMPED_TURNS = 4


def minimise_makespan(
    instance: Instance, algorithm: Algorithm, seed: int, best: Incumbent, budget: Budget
) -> Work[None]:
    """Work until the plan is settled, and then tidy it. Raises Unsolvable if there is none."""
    distances, ticks = yield from metered(lone_distances(instance, best, budget))
    tiles, more = yield from metered(find_plans(instance, distances, algorithm, seed, best, budget))
    if best.settled and len(distances) > 1:
        yield from last_pass(instance, distances, tiles, seed, ticks + more, best, budget)


def find_plans(
    instance: Instance,
    distances: list[int],
    algorithm: Algorithm,
    seed: int,
    best: Incumbent,
    budget: Budget,
) -> Work[Tiles | None]:
    """Offer shorter and shorter plans, until one is settled. Returns the tiles, if it made any."""
    if algorithm != "auto" or (len(distances) <= MAX_AGENTS and instance.size <= MAX_CELLS):
        best.algorithm = "astar" if algorithm == "auto" else algorithm
        yield from _search_jointly(instance, algorithm, best, budget)
        return None
    if instance.size > EXACT_CELLS:
        yield from _follow_guide_paths(instance, distances, seed, best, budget)
    if best.settled:
        return None
    routes = yield from _route_in_order(instance, distances, best, budget)
    if best.settled:
        return None
    negotiation = Negotiation(instance, distances, best, budget)
    searches = [
        negotiation.run(routes, seed),
        _find_any_plan(instance, distances, seed, best, budget),
    ]
    if has_few_states(instance):
        turns = _CRAMPED_TURNS if instance.size <= _CRAMPED_CELLS else 1
        searches.append(favoured(_search_jointly(instance, "auto", best, budget, 0.8), turns))
    extras = [
        Negotiation(instance, distances, best, budget.portion(0.3)).run({}, seed + number)
        for number in range(1, min(budget.helpers.most, _MOST_EXTRAS) + 1)
    ]
    yield from until(lambda: best.settled, side_by_side(searches, budget, extras))
    return negotiation.tiles


def has_few_states(instance: Instance) -> bool:
    """Whether a joint search has a chance."""
    return len(instance.agents) <= _JOINT_AGENTS or instance.size <= _CRAMPED_CELLS


def _follow_guide_paths(
    instance: Instance, distances: list[int], seed: int, best: Incumbent, budget: Budget
) -> Work[None]:
    with suppress(OutOfMemory):
        search = follow_guide_paths(instance, distances, farthest_first(distances), seed, budget)
        if (plan := (yield from search)) is not None:
            best.offer(plan, "pibt")


def _find_any_plan(
    instance: Instance, distances: list[int], seed: int, best: Incumbent, budget: Budget
) -> Work[None]:
    """Some plan, however long, so that an early limit has one to return."""
    embedding = yield from embedding_of(instance, budget.portion(0.6))
    search = lacam(instance, embedding, farthest_first(distances), seed, budget.portion(0.55))
    patience = _LEAST_LACAM_TICKS + _LACAM_TICKS_PER_MOVE * best.bound * len(distances)
    plan = yield from until(lambda: best.plan is not None, at_most(patience, search))
    if plan is None and best.plan is None:
        is_peeled = yield from _peel_leaves(instance, seed, best, budget)
        last_resort = best.cost if is_peeled else None
        plan = yield from until(lambda: best.cost != last_resort, search)
    search.close()
    if plan is not None:
        best.offer(plan, "lacam")
        if has_few_states(instance) and instance.size <= MAX_CELLS:
            yield from take_shortcuts(instance, best, budget.portion(0.2))


def _peel_leaves(instance: Instance, seed: int, best: Incumbent, budget: Budget) -> Work[bool]:
    """Returns whether its plan is the best."""
    with suppress(OutOfMemory):
        search = peel_leaves(instance, seed, budget.portion(0.3))
        if instance.size <= EXACT_CELLS and (plan := (yield from search)) is not None:
            return best.offer(plan, "pebble_motion")
    return False


def _search_jointly(
    instance: Instance, algorithm: Algorithm, best: Incumbent, budget: Budget, share: float = 1
) -> Work[None]:
    budget = budget.portion(share)
    task = (instance, (yield from embedding_of(instance, budget)), best, budget)
    if algorithm == "auto":
        best.offer((yield from astar(*task)), "astar")
    else:
        best.offer((yield from bfs(*task, both_ends=algorithm == "bidirectional")), algorithm)


def _route_in_order(
    instance: Instance, distances: list[int], best: Incumbent, budget: Budget
) -> Work[dict[int, Route]]:
    """Route the agents with the least time to spare first. Returns routes worth going on from."""
    router = Router(instance, distances, budget)
    yield from router.shield_goals()
    planner = PrioritizedPlanner(router, farthest_first(distances), new_conflict_log())
    yield from planner.restart(best.bound, {})
    # Dead ends may cost a part of what a dense table would, or as much as all the routing.
    dense_table = instance.size * best.bound // WIDTH
    patience = min(dense_table, _MOST_PATIENCE + _TICKS_PER_MOVE * sum(distances))
    while planner.waiting and planner.wasted_ticks <= patience:
        yield from planner.step()
    if not planner.waiting:
        yield from planner.offer(best)
    # These greedy routes hinder a tighter crowd.
    return planner.routes() if 4 * planner.waiting < len(distances) else {}
