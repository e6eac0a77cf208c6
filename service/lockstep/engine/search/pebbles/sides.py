"""The sides of a place: the parts that a connected graph falls into without it.

They are read off a depth-first tree (Hopcroft and Tarjan 1973).
"""

from bisect import bisect_left
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from lockstep.engine.runtime.budget import Work

Neighbours = Mapping[int, Sequence[int]]
TICKS_PER_PLACE = 150


class Side(NamedTuple):
    """The places whose numbers lie in a range; or, with no range, all that no other side has."""

    place: int
    first: int = 0
    end: int = 0


class Sides:
    def __init__(self, neighbours: Neighbours) -> None:
        self.neighbours = neighbours
        self.numbers: dict[int, int] = {}
        """Of the places that are connected to the root, in preorder."""
        self._branches: dict[int, list[Side]] = {}

    def explore(self, root: int) -> Work[None]:
        numbers = self.numbers
        numbers[root] = 0
        lows = [0]
        stack = [(root, iter(self.neighbours[root]))]
        while stack:
            place, onward = stack[-1]
            own = numbers[place]
            for near in onward:
                if near not in numbers:
                    numbers[near] = len(lows)
                    lows.append(len(lows))
                    stack.append((near, iter(self.neighbours[near])))
                    break
                lows[own] = min(lows[own], numbers[near])
            else:
                stack.pop()
                if stack:
                    parent = stack[-1][0]
                    if lows[own] >= numbers[parent]:
                        self._branches.setdefault(parent, []).append(Side(parent, own, len(lows)))
                    lows[numbers[parent]] = min(lows[numbers[parent]], lows[own])
                if own % 256 == 0:
                    yield 256 * TICKS_PER_PLACE

    def side(self, place: int, towards: int) -> Side:
        number = self.numbers[towards]
        for branch in self._branches.get(place, ()):
            if branch.first <= number < branch.end:
                return branch
        return Side(place)

    def size(self, side: Side) -> int:
        return self.count(side, range(len(self.numbers)))

    def sorted_numbers(self, places: Iterable[int]) -> list[int]:
        return sorted(self.numbers[place] for place in places if place in self.numbers)

    def count(self, side: Side, numbers: Sequence[int]) -> int:
        """How many of some sorted numbers are those of places on a side."""

        def between(first: int, end: int) -> int:
            return bisect_left(numbers, end) - bisect_left(numbers, first)

        if side.end:
            return between(side.first, side.end)
        own = self.numbers[side.place]
        others = sum(between(each.first, each.end) for each in self._branches.get(side.place, ()))
        return len(numbers) - others - between(own, own + 1)
