"""From a site to its next releases: the planner, the verifier, and the reasons for who is stuck."""

from collections import Counter

from lockstep.engine.dispatch import plan_call, site_for_robots, unprepared
from lockstep.engine.runtime.budget import Budget, OutOfMemory, Watcher
from lockstep.engine.runtime.clock import paused
from lockstep.errors import EngineFault, OverLimit
from lockstep.model.dispatches import DEFAULT_TIME_LIMIT_MS, Dispatch, DispatchCall
from lockstep.settings import MEGABYTE, Settings
from lockstep.solving.stuck_on_site import reported
from lockstep.verifier.site import fault_in

_SECONDS_PER_ROBOT = 65e-6  # to read it, release it, check it and write it
_SECONDS_PER_ORDER = 10e-6
_WAITING_SHARE = 0.5  # for a new layout; the rest is for the call that then uses it
_LEAST_WAIT = 0.02  # a small layout is then ready in its first call
_CONFIRMING_SECONDS = 0.02


def dispatch(
    call: DispatchCall, settings: Settings, watcher: Watcher | None = None, waits: bool = False
) -> Dispatch:
    """If it `waits`, a new layout is prepared before the time limit begins."""
    budget = _budget_for(call, settings, watcher)
    budget.watcher.begin(budget.deadline)
    site = None
    if call.robots and waits:
        with paused():
            site = site_for_robots(call.layout, call.robots, None)
    elif call.robots:
        site = site_for_robots(
            call.layout, call.robots, budget.share(_WAITING_SHARE, _LEAST_WAIT).seconds_left
        )
    try:
        outcome = plan_call(call, site, budget) if site else unprepared(call)
    except OutOfMemory:
        raise OverLimit("these robots' routes need more than a solve's memory", "/robots") from None
    reply = reported(call, outcome, budget.share(1, _CONFIRMING_SECONDS))
    if fault := fault_in(call, reply):
        raise EngineFault(f"dispatch made an unsafe release: {fault}")
    _tell(budget.watcher, call, reply)
    return reply


def _tell(watcher: Watcher, call: DispatchCall, reply: Dispatch) -> None:
    for robot in reply.stuck:
        watcher.stuck(robot.reason)
    for reason, count in Counter(route.waiting for route in reply.routes).items():
        if reason:
            watcher.tally(count, "waiting_robots", reason)
    firsts = (robot.stops[0] for robot in reply.robots if robot.stops)
    watcher.tally(sum(bool(stop.charge) for stop in firsts), "charging_robots")
    watcher.tally(sum(len(route.asks) for route in reply.routes if route.asks), "permits_asked")
    watcher.tally(len(call.orders) - len(reply.orders), "orders_given")


def _budget_for(call: DispatchCall, settings: Settings, watcher: Watcher | None) -> Budget:
    limit_ms = call.time_limit_ms or min(DEFAULT_TIME_LIMIT_MS, settings.max_time_ms)
    seconds = settings.time_limit(limit_ms) / 1000
    seconds -= _SECONDS_PER_ROBOT * len(call.robots) + _SECONDS_PER_ORDER * len(call.orders)
    return Budget(seconds, settings.solve_memory_mb * MEGABYTE, watcher)
