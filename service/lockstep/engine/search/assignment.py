"""Which robot heads for which order.

Orders of a higher priority are handed out first. Among equals, the cheapest bid goes first. What a
robot bids is left to the caller: on a grid it is steps, and on a site seconds with all that is due.
"""

import zlib
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from itertools import groupby
from typing import NamedTuple

from lockstep.engine.runtime.budget import Work

LENGTH_SHARE = 0.2
"""Of an order's length, that counts in a bid beside the way to its first stop."""
MOST_SHUNNED = 64


class Bid(NamedTuple):
    cost: float
    robot: int
    order: int


Bidder = Callable[[set[int], list[int], Mapping[int, Collection[int]]], Work[Iterable[Bid]]]
"""From the robots that have no order, some orders, and the orders that each robot shuns, to some
bids. If any of those robots can do any of those orders, there must be one at least."""


def mark_of(order_id: str) -> str:
    """What a memo keeps of an order."""
    return f"{zlib.crc32(order_id.encode(errors='replace')):08x}"


def with_mark(shunned: Sequence[str], mark: str) -> tuple[str, ...]:
    return (*(each for each in shunned if each != mark), mark)[-MOST_SHUNNED:]


class Assignment:
    def __init__(
        self, robots: Iterable[int], priorities: Mapping[int, int], bidder: Bidder
    ) -> None:
        """`priorities` has the orders that are on offer."""
        self.picks: dict[int, int] = {}
        """By robot. It is sound at any moment."""
        self._free = set(robots)
        self._priorities = priorities
        self._bidder = bidder

    def run(self, kept: Mapping[int, int], shunned: Mapping[int, Collection[int]]) -> Work[None]:
        """`kept` has robots that stay with their orders, unless a higher priority claims them.

        A robot shuns the orders that others have kept it from. It takes one only as a last
        resort.
        """
        yield from self._hand_out_all(kept, shunned)
        if not self._free.isdisjoint(shunned):
            yield from self._hand_out_all({}, {})

    def _hand_out_all(
        self, kept: Mapping[int, int], shunned: Mapping[int, Collection[int]]
    ) -> Work[None]:
        keepers = {
            order: robot for robot, order in kept.items() if order not in shunned.get(robot, ())
        }
        priority_of = self._priorities.__getitem__
        left = self._priorities.keys() - self.picks.values()
        for _, equals in groupby(sorted(sorted(left), key=priority_of, reverse=True), priority_of):
            level = list(equals)
            bids: Iterable[Bid] = [Bid(0, keepers[each], each) for each in level if each in keepers]
            level = self._hand_out(bids, level)
            while self._free and level:
                count = len(level)
                level = self._hand_out((yield from self._bidder(self._free, level, shunned)), level)
                if len(level) == count:
                    break
            if not self._free:
                return

    def _hand_out(self, bids: Iterable[Bid], orders: list[int]) -> list[int]:
        """Returns the orders that are left."""
        taken = set()
        for bid in sorted(bids):
            if bid.robot in self._free and bid.order not in taken:
                self.picks[bid.robot] = bid.order
                self._free.remove(bid.robot)
                taken.add(bid.order)
        return [order for order in orders if order not in taken] if taken else orders
