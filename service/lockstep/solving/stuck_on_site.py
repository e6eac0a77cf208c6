"""Says why robots and orders on a site cannot get on. An `unreachable` is first confirmed."""

from collections.abc import Iterator, Sequence

from lockstep.engine.dispatch import Outcome
from lockstep.engine.dispatch.blame import Blame
from lockstep.engine.runtime.budget import Budget, Work
from lockstep.model.advances import Stuck
from lockstep.model.dispatches import (
    MAX_RELEASED,
    Dispatch,
    DispatchCall,
    SiteOrder,
    SiteStop,
    Vehicle,
    nodes_of,
)
from lockstep.model.ids import listed, name_of
from lockstep.model.orders import StuckOrder
from lockstep.solving.order_book import why_undone
from lockstep.verifier.site import Reach


def reported(call: DispatchCall, outcome: Outcome, budget: Budget) -> Dispatch:
    """A robot whose `unreachable` cannot be confirmed in time is waiting for time."""
    stuck = dict(_plainly_stuck(call, outcome))
    stuck_orders = dict(_plainly_stuck_orders(call, outcome))
    suspects = [
        number
        for number, blame in outcome.blames.items()
        if blame.cause == "no way"
        and number in outcome.next_stops
        and number not in stuck
        and not _is_working(outcome.robots[number])
    ]

    def confirm() -> Work[None]:
        for number in suspects:
            stuck[number] = yield from _cut_off(
                call, call.robots[number], outcome.next_stops[number]
            )
        if orders := [index for index in outcome.undoable if index not in stuck_orders]:
            out = _out_of_action(outcome)
            reach = Reach(call, [call.robots[number] for number in sorted(out)])
            movers = [robot for number, robot in enumerate(call.robots) if number not in out]
            for index in orders:
                stuck_orders[index] = yield from _out_of_reach(reach, movers, call.orders[index])

    budget.try_to_run(confirm())
    routes = list(outcome.routes)
    for number in suspects:
        if number not in stuck and not outcome.robots[number].released:
            routes[number] = routes[number]._replace(waiting="time")
    return Dispatch(
        robots=tuple(outcome.robots),
        orders=tuple(
            order for index, order in enumerate(call.orders) if index not in outcome.given
        ),
        routes=tuple(routes),
        stuck=tuple(stuck[number] for number in sorted(stuck)),
        stuck_orders=tuple(stuck_orders[index] for index in sorted(stuck_orders)),
        layout_hash=call.layout.digest,
    )


def _out_of_action(outcome: Outcome) -> set[int]:
    return outcome.standstills.out_of_action if outcome.standstills else set()


def _is_working(robot: Vehicle) -> bool:
    """Whether it has work to do where its release ends, before anything can stop it."""
    return bool(robot.stops) and robot.stops[0].node == robot.end


def _plainly_stuck(call: DispatchCall, outcome: Outcome) -> Iterator[tuple[int, Stuck]]:
    standstills = outcome.standstills
    for number, robot in enumerate(outcome.robots):
        if robot.halted:
            yield number, Stuck(robot.id, "halted", f"robot {name_of(robot.id)} is halted")
    if not standstills:
        return
    for number in sorted(_out_of_action(outcome) | outcome.flat | outcome.next_stops.keys()):
        robot = outcome.robots[number]
        name = f"robot {name_of(robot.id)}"
        if robot.halted:
            continue
        if obstacles := standstills.obstructed.get(number):
            detail = f"what is released to {name} touches {_some('obstacle', obstacles)}: stop it"
            yield number, Stuck(robot.id, "obstructed", detail, tuple(obstacles))
        elif number in standstills.faults:
            yield number, Stuck(robot.id, "invalid", standstills.faults[number])
        elif number in outcome.flat:
            yield number, _flat(call, robot)
        elif _is_working(robot):
            continue
        elif not nodes_of(call.layout, stop := outcome.next_stops[number]):
            detail = f"the next stop of {name}, {stop.place}, is not in the layout"
            yield number, Stuck(robot.id, "invalid", detail)
        elif (blame := outcome.blames[number]).cause in ("blocked", "permit", "doorway"):
            yield number, _blocked(call, robot, stop, blame)


def _some(noun: str, names: Sequence[str]) -> str:
    return f"{noun}{'s' * (len(names) > 1)} {listed(names)}"


def _flat(call: DispatchCall, robot: Vehicle) -> Stuck:
    name = f"robot {name_of(robot.id)}"
    if not call.layout.chargers:
        return Stuck(robot.id, "flat", f"{name} has a battery, but the layout has no charger")
    detail = f"{name} can reach no open charger with the charge that it has left"
    return Stuck(robot.id, "flat", detail)


def _blocked(call: DispatchCall, robot: Vehicle, stop: SiteStop, blame: Blame) -> Stuck:
    kept = f"robot {name_of(robot.id)} is kept from {stop.place}"
    if blame.ask:
        detail = f"{kept}: no permit has come for zone {name_of(blame.ask.zone)}"
        return Stuck(robot.id, "blocked", detail, ())
    if blame.cause == "doorway":
        detail = (
            f"{kept}: a release has {MAX_RELEASED:,} nodes at most, and none may end in between"
        )
        return Stuck(robot.id, "blocked", detail, ())
    ids = {obstacle.id for obstacle in call.obstacles}
    groups = {
        "robot": [each for each in blame.by if each not in ids],
        "obstacle": [each for each in blame.by if each in ids],
    }
    causes = [_some(noun, names) for noun, names in groups.items() if names]
    return Stuck(
        robot.id, "blocked", f"{kept} by {' and '.join(causes) or 'other traffic'}", tuple(blame.by)
    )


def _cut_off(call: DispatchCall, robot: Vehicle, stop: SiteStop) -> Work[Stuck]:
    name = f"robot {name_of(robot.id)}"
    reach = Reach(call)
    if (yield from reach.can_serve(robot, [stop])):
        detail = f"the only way for {name} to {stop.place} is too narrow to be sure of"
        return Stuck(robot.id, "blocked", detail, ())
    if all(call.layout.node(node).pass_through for node in nodes_of(call.layout, stop)):
        detail = (
            f"no release may end at {stop.place}, the next stop of {name}: it is `pass_through`"
        )
        return Stuck(robot.id, "unreachable", detail)
    detail = f"no open way leads {name} to {stop.place}"
    if zones := (yield from _avoided_to_blame(reach, robot, stop)):
        avoided = f"{_some('zone', zones)}, which it must avoid"
        detail = f"every open way for {name} to {stop.place} enters {avoided}"
    return Stuck(robot.id, "unreachable", detail)


def _avoided_to_blame(reach: Reach, robot: Vehicle, stop: SiteStop) -> Work[list[str]]:
    """Zones without which it would have a way: as few as can be found by trying one at a time."""
    zones = list(dict.fromkeys([*robot.avoid, *(stop.avoid or ())]))
    free = robot._replace(avoid=())
    if not (zones and (yield from reach.can_serve(free, [stop._replace(avoid=())]))):
        return []
    kept: list[str] = []
    for zone in zones if 1 < len(zones) <= 8 else ():
        if (yield from reach.can_serve(free, [stop._replace(avoid=[*kept, zone])])):
            kept.append(zone)
    return [zone for zone in zones if zone not in kept]


def _plainly_stuck_orders(call: DispatchCall, outcome: Outcome) -> Iterator[tuple[int, StuckOrder]]:
    if not outcome.undoable:
        return
    out = _out_of_action(outcome)
    types = {robot.id: robot.type for number, robot in enumerate(call.robots) if number not in out}
    all_types = set(types.values())
    for index, is_too_long in outcome.undoable.items():
        order = call.orders[index]
        name = f"order {name_of(order.id)}"
        able = all_types
        if order.robots is not None:
            able = {types[each] for each in order.robots if each in types}
        if unknown := [stop for stop in order.stops if not nodes_of(call.layout, stop)]:
            detail = f"{unknown[0].place} of {name} is not in the layout"
            yield index, StuckOrder(order.id, "invalid", detail)
        elif not (able if order.types is None else able.intersection(order.types)):
            yield index, why_undone(order.id, (), set())
        elif is_too_long:
            detail = f"no robot could finish {name} and reach a charger on one charge"
            yield index, StuckOrder(order.id, "no_robot", detail)


def _out_of_reach(reach: Reach, movers: Sequence[Vehicle], order: SiteOrder) -> Work[StuckOrder]:
    name = f"order {name_of(order.id)}"
    able = [robot for robot in movers if order.is_for(robot)]
    for robot in able:
        if (yield from reach.can_serve(robot, order.stops, is_an_order=True)):
            return StuckOrder(
                order.id, "no_robot", f"no robot that may take {name} can get to it now"
            )
    detail = f"no robot that may take {name} can reach all its stops"
    avoided = [*able[0].avoid, *(zone for stop in order.stops for zone in stop.avoid or ())]
    if zones := list(dict.fromkeys(avoided)):
        stops = [stop._replace(avoid=()) for stop in order.stops]
        if (yield from reach.can_serve(able[0]._replace(avoid=()), stops, is_an_order=True)):
            detail += f" and keep out of {_some('zone', zones)}"
    return StuckOrder(order.id, "unreachable", detail)
