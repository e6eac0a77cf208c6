"""From a site to its next releases: the planner, the verifier, and the reasons for who is stuck."""

from collections.abc import Iterator

from lockstep.engine.dispatch import Dispatcher, site_for
from lockstep.engine.runtime.budget import Budget, OutOfMemory, Watcher
from lockstep.engine.runtime.clock import clock, paused
from lockstep.errors import EngineFault, OverLimit
from lockstep.model.advances import Stuck
from lockstep.model.dispatches import (
    DEFAULT_TIME_LIMIT_MS,
    Dispatch,
    DispatchCall,
    Forecast,
    SiteStop,
)
from lockstep.model.ids import listed, name_of
from lockstep.model.orders import StuckOrder
from lockstep.settings import MEGABYTE, Settings
from lockstep.solving.order_book import why_undone
from lockstep.verifier.releases import fault_in

_SECONDS_PER_ROBOT = 130e-6  # to read it, release it, check it and write it
_SECONDS_PER_ORDER = 15e-6
_SECONDS_PER_EDGE = 1.5e-6  # to read a layout that is known
_FREE_EDGES = 5_000  # reading these is lost in the time to send a reply
_WAITING_SHARE = 0.5  # for a new layout; the rest is for the call that then uses it
_LEAST_WAIT = 0.02  # a small layout is then ready in its first call


def dispatch(
    call: DispatchCall, settings: Settings, watcher: Watcher | None = None, waits: bool = False
) -> Dispatch:
    """If it `waits`, a new layout is prepared before the time limit begins."""
    limit_ms = settings.time_limit(
        call.time_limit_ms or min(DEFAULT_TIME_LIMIT_MS, settings.max_time_ms)
    )
    seconds = limit_ms / 1000 - _SECONDS_PER_ROBOT * len(call.robots)
    seconds -= _SECONDS_PER_ORDER * len(call.orders)
    seconds -= _SECONDS_PER_EDGE * max(len(call.layout.edges) - _FREE_EDGES, 0)
    budget = Budget(seconds, settings.solve_memory_mb * MEGABYTE, watcher)
    budget.watcher.begin(budget.deadline)
    prepared = None
    if call.robots and waits:
        with paused():
            prepared = site_for(call.layout, call.robots, None)
    elif call.robots:
        patience = max(_WAITING_SHARE * (budget.deadline - clock()), _LEAST_WAIT)
        prepared = site_for(call.layout, call.robots, patience)
    if prepared is None:
        routes = (Forecast(robot.id, [], []) for robot in call.robots)
        return Dispatch(tuple(call.robots), tuple(call.orders), tuple(routes))
    try:
        dispatcher = Dispatcher(call, *prepared, budget)
        outcome = dispatcher.dispatch()
    except OutOfMemory:
        raise OverLimit("these robots' routes need more than a solve's memory", "/robots") from None
    if fault := fault_in(call, outcome.robots):
        raise EngineFault(f"dispatch made an unsafe release: {fault}")
    for robot in (stuck := tuple(_stuck(call, dispatcher))):
        budget.watcher.stuck(robot.reason)
    return Dispatch(
        robots=tuple(outcome.robots),
        orders=tuple(
            order for index, order in enumerate(call.orders) if index not in outcome.given
        ),
        routes=tuple(outcome.routes),
        stuck=stuck,
        stuck_orders=tuple(_stuck_orders(call, dispatcher)),
    )


def _place_of(stop: SiteStop) -> str:
    return f"zone {name_of(stop.zone or '')}" if stop.node is None else f"node {name_of(stop.node)}"


def _stuck(call: DispatchCall, dispatcher: Dispatcher) -> Iterator[Stuck]:
    verdicts = dispatcher.jams.verdicts()
    for number in sorted(verdicts.keys() | dispatcher.holdings.frozen):
        robot = call.robots[number]
        name = f"robot {name_of(robot.id)}"
        stops = dispatcher.stops_ahead(number)
        if robot.halted:
            yield Stuck(robot.id, "halted", f"{name} is halted")
        elif number in dispatcher.holdings.faults:
            yield Stuck(robot.id, "invalid", dispatcher.holdings.faults[number])
        elif not stops or (robot.stops and robot.end in call.nodes_of(robot.stops[0])):
            continue  # it has work to do first
        elif not call.nodes_of(stops[0]):
            yield Stuck(
                robot.id,
                "invalid",
                f"the next stop of {name}, {_place_of(stops[0])}, is not in the layout",
            )
        elif verdicts[number].reason == "unreachable":
            yield Stuck(
                robot.id, "unreachable", f"no open way leads {name} to {_place_of(stops[0])}"
            )
        else:
            by = tuple(call.robots[other].id for other in verdicts[number].by)
            cause = f"{'robots' if by[1:] else 'robot'} {listed(by)}" if by else "other traffic"
            yield Stuck(
                robot.id, "blocked", f"{name} is kept from {_place_of(stops[0])} by {cause}", by
            )


def _stuck_orders(call: DispatchCall, dispatcher: Dispatcher) -> Iterator[StuckOrder]:
    for order in map(call.orders.__getitem__, dispatcher.orders.invalid):
        stop = next(stop for stop in order.stops if not call.nodes_of(stop))
        yield StuckOrder(
            order.id,
            "invalid",
            f"{_place_of(stop)} of order {name_of(order.id)} is not in the layout",
        )
    movers = {
        robot.id for n, robot in enumerate(call.robots) if n not in dispatcher.holdings.frozen
    }
    for order in map(call.orders.__getitem__, dispatcher.orders.out_of_reach):
        yield why_undone(order.id, order.robots, movers)
