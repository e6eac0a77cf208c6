"""Crowds: too many agents for a joint search.

The longest single distance is a lower bound, and most agents have time to spare, so a plan of
that length usually exists; finding one is the proof. Where routing one agent after another does
not find it, several searches take turns: some shorten the plan, and some raise the bound.
"""

from lockstep.budget import Budget, Work
from lockstep.ghost.crowd.descent import descend
from lockstep.ghost.crowd.strands import first_plan, raise_bound, search_completely
from lockstep.ghost.crowd.team import Team
from lockstep.ghost.regions import Region
from lockstep.ghost.routing.ranking import Ranking
from lockstep.ghost.routing.router import Router
from lockstep.ghost.routing.tidy import tidy
from lockstep.kernels.lanes import LANES
from lockstep.turns import in_turns

_MOST_PATIENCE = 5_000_000
_TICKS_PER_MOVE = 100
_LIGHT_TIDY = 3_000_000


def solve_crowd(region: Region, budget: Budget) -> Work[None]:
    """Work until the region's plan is settled. Raises Unsolvable if there is none."""
    team = Team(region, budget)
    region.tally.algorithm = Ranking.name
    if (yield from _route_in_order(team)):
        return
    strands = [descend(team), first_plan(team), raise_bound(team), search_completely(team)]
    for ticks in in_turns(strands):
        yield ticks
        if region.settled:
            break
    for strand in strands:
        strand.close()
    if region.settled:
        yield from tidy(Router(region, budget))


def _route_in_order(team: Team) -> Work[bool]:
    """Route the agents with the least time to spare first. Returns whether that made a plan."""
    region, router = team.region, Router(team.region, team.budget)
    for agent in range(len(region.agents)):
        region.tally.prove((yield from router.distance(agent)))
        yield from router.shield_goal(agent)
    team.order = sorted(region.distances, key=lambda agent: -region.distances[agent])

    ranking = Ranking(router, team.order, team.fights)
    yield from ranking.restart(region.tally.lower_bound, {})
    # Dead ends may cost a part of what a dense table would, or as much as all the routing.
    dense_table = region.size * region.tally.lower_bound // LANES
    patience = min(dense_table, _MOST_PATIENCE + _TICKS_PER_MOVE * sum(region.distances.values()))
    while ranking.waiting and ranking.wasted_ticks <= patience:
        yield from ranking.step()
    if ranking.waiting:
        if 4 * ranking.waiting < len(team.order):  # these hasty routes hinder a tighter crowd
            team.head_start = ranking.routes()
        return False
    region.offer((yield from ranking.plan()), ranking.name)
    yield from tidy(router, _LIGHT_TIDY)  # these routes left the straight way only for a reason
    return True
