"""A call's orders: those that are on offer, and what has become of them."""

from collections.abc import Collection, Iterable, Mapping

from lockstep.model.advances import Call
from lockstep.model.ids import name_of
from lockstep.model.orders import Order, StuckOrder
from lockstep.model.problems import FleetProblem


class OrderBook:
    def __init__(self, call: Call, unfit: Collection[str]) -> None:
        """The `unfit` robots take none."""
        self._call = call
        faults = call.faults_of_orders
        self.orders = [each for index, each in enumerate(call.orders or ()) if index not in faults]
        if unfit:
            ids = [robot.id for robot in call.problem.robots]
            self.orders = [
                order._replace(robots=[name for name in _or_all(order, ids) if name not in unfit])
                for order in self.orders
            ]

    def with_begun(self, problem: FleetProblem, begun: Mapping[int, list[int]]) -> FleetProblem:
        robots = list(problem.robots)
        for number, indices in begun.items():
            stops = [stop for index in indices for stop in self.orders[index].own_stops()]
            robots[number] = robots[number].with_stops([*robots[number].stops, *stops])
        return problem.but(robots=tuple(robots))

    def after(
        self, begun: Mapping[int, list[int]], out_of_reach: Iterable[int], problem: FleetProblem
    ) -> tuple[tuple[Order, ...], tuple[StuckOrder, ...]]:
        """Those that are still open, and those of them that no robot can do."""
        given = self._call.orders or ()
        taken = {self.orders[index].id for indices in begun.values() for index in indices}
        movers = {robot.id for robot in problem.robots if robot.drive != "fixed"}
        stuck = [
            StuckOrder(given[index].id, "invalid", error.detail)
            for index, error in self._call.faults_of_orders.items()
        ]
        stuck += [
            why_undone(self.orders[index].id, self.orders[index].robots, movers)
            for index in out_of_reach
        ]
        return tuple(order for order in given if order.id not in taken), tuple(stuck)


def _or_all(order: Order, ids: list[str]) -> Iterable[str]:
    return ids if order.robots is None else order.robots


def why_undone(order_id: str, allowed: Iterable[str] | None, movers: set[str]) -> StuckOrder:
    name = name_of(order_id)
    if not movers or (allowed is not None and movers.isdisjoint(allowed)):
        return StuckOrder(
            order_id, "no_robot", f"no robot that may take order {name} is there and can move"
        )
    detail = f"no robot that may take order {name} can reach all its stops"
    return StuckOrder(order_id, "unreachable", detail)
