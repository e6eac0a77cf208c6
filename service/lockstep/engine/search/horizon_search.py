"""Chooses the horizons to negotiate for.

It tries the lower bound first. When that stalls it looks for a better bound, raises the horizon
until there is a plan, and then lowers it again, in shorter strides as it nears those that stalled.
"""

import math
from collections.abc import Callable, Mapping
from typing import Protocol

from lockstep.engine.runtime.budget import Work
from lockstep.engine.runtime.scheduler import metered
from lockstep.engine.search.incumbent import Incumbent
from lockstep.engine.space.grid import Route

_PATIENCE = 200  # claims with no gain; a solvable horizon seldom needs more
_PATIENCE_PER_WAITING = 30  # after a stall: a long line takes many rounds to sort itself out
_STALLS_PER_RESTART = 3  # at one horizon: prices that only rise end up hiding the good routes
_TICKS_PER_PROOF_TICK = 4  # once there is a plan, shortening it is the likelier gain
_NO_CEILING = 1 << 28


class Negotiator(Protocol):
    """Holds routes that do not collide, and a line of agents that wait for one."""

    horizon: int

    @property
    def waiting(self) -> int: ...

    @property
    def claims(self) -> int:
        """How many turns have been taken."""

    def routes(self) -> dict[int, Route]: ...

    def restart(
        self, horizon: int, routes: Mapping[int, Route], favoured: bool = False
    ) -> Work[None]:
        """Begin anew with those of `routes` that are in time. Favoured ones yield last."""

    def lower(self, horizon: int) -> Work[None]:
        """With nobody waiting, evict the agents that arrive after `horizon`."""

    def step(self) -> Work[None]: ...

    def offer(self, best: Incumbent) -> Work[None]:
        """With nobody waiting, offer the routes as a plan."""


class HorizonSearch:
    def __init__(
        self, agents: int, best: Incumbent, raise_bound: Callable[[], Work[dict[int, Route]]]
    ) -> None:
        """`raise_bound` returns the exact routes of a group that has set the bound, if one has."""
        self._agents = agents
        self._best = best
        self._raise_bound = raise_bound
        self._stalls = self._ticks_for_proofs = 0

    def descend(
        self,
        negotiator: Negotiator,
        routes: Mapping[int, Route],
        ceiling: int = _NO_CEILING,
        most_stalls: float = math.inf,
    ) -> Work[None]:
        """Ends with a settled plan, too many stalls, or no horizon up to `ceiling` worth trying."""
        best = self._best
        stalled_at = 0
        has_succeeded = False
        if best.bound > ceiling:
            return
        yield from negotiator.restart(best.bound, routes)
        while not best.settled and self._stalls < most_stalls:
            succeeded, ticks = yield from metered(self._negotiate(negotiator))
            self._ticks_for_proofs += ticks // (1 if best.plan is None else _TICKS_PER_PROOF_TICK)
            exact_routes: dict[int, Route] = {}
            if succeeded:
                has_succeeded = True
                # A cold start stalls at horizons that a descent passes with ease.
                stalled_at -= max(0, stalled_at - best.bound) // 2
                yield from negotiator.offer(best)
            else:
                stalled_at = negotiator.horizon
                self._stalls += 1
                if self._ticks_for_proofs > 0:
                    exact_routes, ticks = yield from metered(self._raise_bound())
                    self._ticks_for_proofs -= ticks
            if exact_routes or (best.cost is not None and best.cost <= stalled_at):
                stalled_at = 0
            if best.bound > ceiling or (stalled_at == ceiling < _NO_CEILING and best.plan is None):
                return
            horizon = min(_next_horizon(best.bound, stalled_at, best.cost, has_succeeded), ceiling)
            if exact_routes:
                yield from negotiator.restart(best.bound, exact_routes, favoured=True)
            elif succeeded:
                yield from negotiator.lower(horizon)
            elif horizon != negotiator.horizon or self._stalls % _STALLS_PER_RESTART == 0:
                yield from negotiator.restart(horizon, negotiator.routes())

    def _negotiate(self, negotiator: Negotiator) -> Work[bool]:
        """Go on while the line keeps getting shorter. Returns whether it has emptied."""
        agents = self._agents
        patience = (min(_PATIENCE, 20 * agents) + agents // 2) * (4 + self._stalls) // 4
        rounds = _PATIENCE_PER_WAITING if self._stalls else 0
        shortest = negotiator.waiting
        gained_at = negotiator.claims
        while negotiator.waiting and negotiator.claims < gained_at + patience + rounds * shortest:
            if negotiator.horizon < self._best.bound:
                return False
            yield from negotiator.step()
            if negotiator.waiting < shortest:
                shortest = negotiator.waiting
                gained_at = negotiator.claims
        return not negotiator.waiting


def _next_horizon(lower_bound: int, stalled_at: int, steps: int | None, has_succeeded: bool) -> int:
    if steps is not None and has_succeeded:
        return max(lower_bound, steps - max(1, (steps - max(stalled_at, lower_bound)) // 4))
    if stalled_at < lower_bound:
        return lower_bound
    higher = stalled_at + max(2, lower_bound // 16, (stalled_at - lower_bound) // 2)
    return higher if steps is None else min(higher, steps - 1)
