"""Chooses the horizons to negotiate for.

It tries the lower bound first. When that stalls it raises the horizon until there is a plan, and
then lowers it again, in shorter strides as it nears the horizons that stalled.
"""

from collections.abc import Mapping
from contextlib import suppress
from typing import Protocol

from lockstep.budget import OutOfMemory, Work
from lockstep.ghost.crowd.team import Team
from lockstep.ghost.floor import Plan, Route
from lockstep.ghost.routing.ranking import Ranking
from lockstep.ghost.routing.router import Router
from lockstep.ghost.sweep.bidding import Bidding, longest_horizon
from lockstep.ghost.sweep.tiles import MAX_CELLS, tiles_of

_PATIENCE = 200
_NO_CEILING = 1 << 28


class Negotiator(Protocol):
    """Holds routes that do not collide, and a line of agents that wait for one."""

    name: str
    horizon: int

    @property
    def waiting(self) -> int: ...

    @property
    def claims(self) -> int:
        """How many turns have been taken."""

    def routes(self) -> dict[int, Route]: ...

    def restart(self, horizon: int, routes: Mapping[int, Route], firm: bool = False) -> Work[None]:
        """Forget past fights, and keep those of `routes` that are in time. Firm ones yield last."""

    def lower(self, horizon: int) -> Work[None]:
        """With nobody waiting, evict the agents that arrive after `horizon`."""

    def step(self) -> Work[None]: ...

    def plan(self) -> Work[Plan]:
        """With nobody waiting, the routes as a plan."""


def descend(team: Team) -> Work[None]:
    """Negotiate by price for as long as its table fits, and by rank where it does not."""
    region, budget = team.region, team.budget
    if len(region.floor.exits) <= MAX_CELLS:
        with suppress(OutOfMemory):
            yield from _descend_by_price(team)
    try:
        ranking = Ranking(Router(region, budget), team.order, team.fights)
        yield from _descend(team, ranking, _NO_CEILING)
    finally:
        team.is_negotiating = False


def _descend_by_price(team: Team) -> Work[None]:
    tiles = yield from tiles_of(team.region, team.budget)
    ceiling = longest_horizon(team.region, tiles, team.budget)
    bidding = Bidding(team.region, tiles, team.order, team.fights, team.budget)
    yield from _descend(team, bidding, ceiling)


def _descend(team: Team, negotiator: Negotiator, ceiling: int) -> Work[None]:
    """Ends when the plan is settled, or when no horizon up to `ceiling` is worth trying."""
    region, tally = team.region, team.region.tally
    if tally.lower_bound > ceiling:
        return
    yield from negotiator.restart(tally.lower_bound, team.head_start)
    team.head_start, stalled_at, has_succeeded = {}, 0, False
    while not region.settled:
        succeeded = yield from _negotiate(negotiator, team)
        if succeeded:
            has_succeeded = True
            region.offer((yield from negotiator.plan()), negotiator.name)
        else:
            stalled_at = negotiator.horizon
            team.stalls += 1
        if team.untangled or (region.steps is not None and region.steps <= stalled_at):
            stalled_at = 0
        is_too_low = stalled_at == ceiling < _NO_CEILING and region.plan is None
        if is_too_low or tally.lower_bound > ceiling:
            return
        wanted = _next_horizon(tally.lower_bound, stalled_at, region.steps, has_succeeded)
        horizon = min(wanted, ceiling)
        if team.untangled:
            group, team.untangled = team.untangled, {}
            yield from negotiator.restart(tally.lower_bound, group, firm=True)
        elif succeeded:
            yield from negotiator.lower(horizon)
        elif horizon != negotiator.horizon:
            yield from negotiator.restart(horizon, negotiator.routes())


def _next_horizon(lower_bound: int, stalled_at: int, steps: int | None, has_succeeded: bool) -> int:
    if steps is not None and has_succeeded:
        return max(lower_bound, steps - max(1, (steps - max(stalled_at, lower_bound)) // 4))
    if stalled_at < lower_bound:
        return lower_bound
    higher = stalled_at + max(2, lower_bound // 16, (stalled_at - lower_bound) // 2)
    return higher if steps is None else min(higher, steps - 1)


def _negotiate(negotiator: Negotiator, team: Team) -> Work[bool]:
    """Go on while the line keeps getting shorter. Returns whether it has emptied."""
    agents = len(team.order)
    patience = (min(_PATIENCE, 20 * agents) + agents // 2) * (4 + team.stalls) // 4
    shortest, deadline = negotiator.waiting, negotiator.claims + patience
    while negotiator.waiting and negotiator.claims < deadline:
        if team.untangled or negotiator.horizon < team.region.tally.lower_bound:
            return False
        yield from negotiator.step()
        if negotiator.waiting < shortest:
            shortest, deadline = negotiator.waiting, negotiator.claims + patience
    return not negotiator.waiting
