"""The searches that take turns with the negotiation."""

from contextlib import suppress

from lockstep.budget import SLICE, OutOfMemory, Work
from lockstep.ghost.bounds.cuts import Cut, busy_cuts
from lockstep.ghost.bounds.flow import flow_bound
from lockstep.ghost.bounds.groups import Group, solve_group, tangled_groups
from lockstep.ghost.crowd.team import Team
from lockstep.ghost.joint.astar import astar
from lockstep.ghost.pushing.lacam import lacam
from lockstep.ghost.regions import Unsolvable
from lockstep.turns import IDLE, at_most, favoured

_FIRST_EFFORT = 500_000
_REST_PER_TICK = 3
_JOINT_AGENTS = 8
_CRAMPED_CELLS = 40
_CRAMPED_TURNS = 4


def first_plan(team: Team) -> Work[None]:
    """Some plan, however long, so that an early limit has one to return."""
    region = team.region
    search = lacam(region, (yield from team.board()), team.order, team.budget.portion(0.3))
    try:
        while region.plan is None:
            yield next(search)
    except StopIteration as end:
        if end.value is not None:
            region.offer(end.value, "lacam")


def search_completely(team: Team) -> Work[None]:
    """Where it has a chance, the search that ends in a proof either way."""
    region = team.region
    if len(region.agents) > _JOINT_AGENTS and region.size > _CRAMPED_CELLS:
        return
    board = yield from team.board()
    search = astar(board, region.starts, region.goals, region.tally, team.budget.portion(0.8))
    plan = yield from favoured(search, _CRAMPED_TURNS if region.size <= _CRAMPED_CELLS else 1)
    if plan is None:
        region.tally.algorithm = "astar"
        raise Unsolvable("blocked", region.agents)
    region.offer(plan, "astar")


def raise_bound(team: Team) -> Work[None]:
    """Whenever the negotiation is stuck, look for a proof that it has to be."""
    prover, stalls = _Prover(team), 0
    while team.is_negotiating:
        if team.stalls == stalls:
            yield IDLE
            continue
        stalls, spent = team.stalls, 0
        for attempt in (prover.try_cuts(), prover.try_groups()):
            with suppress(OutOfMemory):
                for ticks in attempt:
                    spent += ticks
                    yield ticks
        if team.region.plan is not None:  # then shortening the plan is the likelier gain
            for _ in range(_REST_PER_TICK * spent // IDLE):
                yield IDLE


class _Prover:
    def __init__(self, team: Team) -> None:
        self._team = team
        self._tried_cuts: set[Cut] = set()
        self._efforts: dict[Group, int] = {}
        """The ticks that each group gets on its next try; zero if it has nothing more to say."""

    def try_cuts(self) -> Work[None]:
        team = self._team
        for cut in list(busy_cuts(team.region, team.fights)):
            if cut not in self._tried_cuts:
                self._tried_cuts.add(cut)
                yield from flow_bound(team.region, cut, team.budget.portion(0.6))
        yield SLICE

    def try_groups(self) -> Work[None]:
        team, tally, unfinished = self._team, self._team.region.tally, 0
        for group in tangled_groups(team.fights):
            effort, self._efforts[group] = self._efforts.get(group, _FIRST_EFFORT), 0
            if not effort:
                continue
            search = solve_group(
                team.region, (yield from team.board()), group, team.budget.portion(0.4)
            )
            routes = yield from at_most(effort, search)
            if routes is None:
                self._efforts[group], unfinished = 4 * effort, unfinished + 1
            elif len(routes[group[0]]) == tally.lower_bound > max(team.region.distances.values()):
                team.untangled = routes
                return
            if unfinished == 2:
                return
