"""Work that is no robot's yet."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

from lockstep.errors import InputError, OverLimit
from lockstep.model.cells import Mask
from lockstep.model.fleet_checks import check_count, checked_stops
from lockstep.model.ids import check_ids, name_of
from lockstep.model.robots import Stop

MAX_ORDERS = 100_000


class Order(NamedTuple):
    id: str
    stops: Sequence[Stop]
    robots: Sequence[str] | None = None
    """The ids of those that may take it. Default: all."""
    priority: int = 0

    def own_stops(self) -> list[Stop]:
        """As they are once a robot has them."""
        return [stop.of_order(self.id) for stop in self.stops]


class StuckOrder(NamedTuple):
    """An order that no robot can do."""

    id: str
    reason: Literal["no_robot", "unreachable", "invalid"]
    detail: str


def check_orders(walls: Mask, orders: Sequence[Order]) -> dict[int, InputError]:
    """Returns the faults of single orders. Raises InputError for any other, and past a limit."""
    check_count(orders, MAX_ORDERS, "orders", "/orders")
    check_ids((order.id for order in orders), "order")
    faults = {}
    for index, order in enumerate(orders):
        try:
            if not order.stops:
                raise InputError(f"order {name_of(order.id)} has no stop", "/stops")
            for _ in checked_stops(walls, order.stops, "order", order.id):
                pass
        except OverLimit as error:
            raise error.within(f"/orders/{index}") from None
        except InputError as error:
            faults[index] = error.within(f"/orders/{index}")
    return faults
