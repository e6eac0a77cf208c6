"""Proofs that a fleet has no plan, which name the robots and the stop that they rest on."""

from dataclasses import replace

from lockstep.engine.runtime.budget import Budget, Work
from lockstep.engine.search.prioritized.fleet_router import FleetRouter
from lockstep.engine.space.fleet import Fleet
from lockstep.engine.space.grid import Route
from lockstep.engine.space.poses import turns
from lockstep.model.moves import HEADINGS
from lockstep.model.problems import FleetProblem
from lockstep.model.solutions import Unsolvable

_ROW_BY_ROW = 1 << 30, 1  # numbers the cells, those off the map too


def check_goals(problem: FleetProblem) -> Work[None]:
    """Raise Unsolvable if two robots would overlap on their goals, however they faced."""
    owners: dict[int, int] = {}
    for number, robot in enumerate(problem.robots):
        if not robot.goal:
            continue
        headings = (robot.goal_heading or HEADINGS) if turns(robot) else robot.heading
        places = [
            ((robot.footprint(each) + robot.goal) @ _ROW_BY_ROW).tolist() for each in headings
        ]
        for place in set(places[0]).intersection(*places):
            if (other := owners.setdefault(place, number)) != number:
                raise Unsolvable("sipp", "blocked", [other, number], "room")
        yield 1_000 + 50 * len(places[0])


def why_cut_off(problem: FleetProblem, number: int, budget: Budget) -> Work[Unsolvable]:
    """For a robot that has no route: the first stop that it cannot serve, and who is in its way."""
    robot = problem.robots[number]
    low = 0
    high = len(robot.stops)
    while low < high:
        middle = (low + high) // 2
        robots = list(problem.robots)
        robots[number] = robot.with_only_stops(middle + 1)
        _, route = yield from _lone_route(replace(problem, robots=tuple(robots)), number, budget)
        low, high = (low, middle) if route is None else (middle + 1, high)
    stop = low if low < len(robot.stops) else None
    alone = replace(problem, robots=(robot if stop is None else robot.with_only_stops(stop + 1),))
    router, route = yield from _lone_route(alone, 0, budget)
    if route is None:
        return Unsolvable("sipp", "unreachable", [number], "task", stop)
    claimed = set((yield from router.booking_of(0, route)).visits["place"].tolist())
    others = [
        other
        for other, each in enumerate(problem.robots)
        if each.drive == "fixed" and other != number
        if any(
            router.fleet.place_of(each.start) + router.fleet.place_of(cell) in claimed
            for cell in each.offsets(each.heading)
        )
    ]
    if not others:
        whole = FleetRouter(Fleet(problem, budget), "makespan")
        yield from whole.commit()
        count = len(problem.robots)
        owners = whole.rivals_of(number, (yield from router.booking_of(0, route)))
        others = sorted(owner - count for owner in owners if count <= owner < 2 * count)
        others = [other for other in others if other != number]
    return Unsolvable("sipp", "blocked", [number, *others], "task", stop)


def _lone_route(
    problem: FleetProblem, number: int, budget: Budget
) -> Work[tuple[FleetRouter[Fleet], Route | None]]:
    router = FleetRouter(Fleet(problem, budget), "makespan")
    yield from router.commit()
    return router, (yield from router.lone_route(number))
