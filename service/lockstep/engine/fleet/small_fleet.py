"""A small running fleet is planned whole, and so never drives into a jam."""

import random
from collections.abc import Mapping
from contextlib import suppress
from typing import NamedTuple

from lockstep.engine.fleet.group_plan import GroupPlan
from lockstep.engine.fleet.pebble_plan import PebblePlan, is_pebble
from lockstep.engine.fleet.way_out import LONGEST_WAIT
from lockstep.engine.runtime.budget import Budget, LimitReached, Work
from lockstep.engine.search.prioritized.fleet_router import CutOff
from lockstep.engine.space.fleet import Fleet
from lockstep.engine.space.grid import Route
from lockstep.model.solutions import Unsolvable

_SMALL_FLEET = 16  # robots
_SMALL_FLOOR = 20_000  # cells
_LONGEST_WORK = 4 * LONGEST_WAIT  # steps, of one robot's dwells
_NEGOTIATION_SHARE = 0.6  # of the time; the rest is for a slower plan that is sure to be found
_PEBBLES_SHARE = 0.25  # of the time up to the latest end


class SmallPlan(NamedTuple):
    routes: Mapping[int, Route]
    is_whole: bool
    """Whether they do all the work."""


def is_small(fleet: Fleet) -> bool:
    """A lone robot has nothing to fear but closures, so it needs no such plan without them."""
    movers = sum(robot.drive != "fixed" for robot in fleet.robots)
    has_company = movers > 1 or len(fleet.closures) > 0
    return has_company and len(fleet.robots) <= _SMALL_FLEET and fleet.places <= _SMALL_FLOOR


def small_plan(
    fleet: Fleet, known: Mapping[int, Route], rng: random.Random, budget: Budget, latest: Budget
) -> SmallPlan | None:
    """It improves on the known routes. To find the first ones, it may draw on `latest`."""
    if any(sum(stop.dwell for stop in robot.stops) > _LONGEST_WORK for robot in fleet.robots):
        return None
    plan = GroupPlan(fleet, rng.getrandbits(30))
    with suppress(LimitReached, CutOff, Unsolvable):
        budget.share(1 if known else _NEGOTIATION_SHARE).run(plan.find(known))
        budget.run(plan.improve())
    if plan.routes is not None:
        return None if _waits_too_long(plan.routes) else SmallPlan(plan.routes, is_whole=True)
    if known or not all(is_pebble(robot) or robot.drive == "fixed" for robot in fleet.robots):
        return None
    pebbles = PebblePlan(fleet)
    latest.share(_PEBBLES_SHARE, budget.seconds_left).try_to_run(_move(pebbles, fleet, rng))
    routes = pebbles.routes()
    return None if routes is None else SmallPlan(routes, is_whole=False)


def _waits_too_long(routes: Mapping[int, Route]) -> bool:
    long_wait = bytes(LONGEST_WAIT)
    return any(long_wait in route.tobytes().rstrip(b"\0") for route in routes.values())


def _move(pebbles: PebblePlan, fleet: Fleet, rng: random.Random) -> Work[None]:
    starts = [fleet.place_of(robot.start) for robot in fleet.robots]
    yield from pebbles.lay_out(starts, fleet.places)
    if not (yield from pebbles.serve_all()):
        yield from pebbles.end_on_goals(pebbles.board.places, rng)
