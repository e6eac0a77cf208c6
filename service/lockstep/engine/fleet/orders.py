"""Advancing with orders: every few steps each free robot is given one to head for, anew."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from lockstep.engine.fleet.advance import STRIDE, Advancer, NextMoves
from lockstep.engine.fleet.memos import read_memo, with_order
from lockstep.engine.runtime.budget import Budget, Work
from lockstep.engine.runtime.kernels.arrays import I64
from lockstep.engine.runtime.table_cache import BETWEEN_CALLS
from lockstep.engine.search.assignment import Assignment, mark_of, with_mark
from lockstep.engine.search.nearest_bids import NearestBids, Offers, Team
from lockstep.engine.space.guidance import guidance_of
from lockstep.engine.space.motions import Motions
from lockstep.engine.space.regions import Region, kept_region
from lockstep.engine.space.running_fleet import RunningFleet
from lockstep.engine.space.state_distances import FAR
from lockstep.model.cells import Mask
from lockstep.model.orders import Order
from lockstep.model.problems import FleetProblem

_ASSIGNING_SHARE = 0.5  # of a stride's time
_LEAST_SECONDS = 0.04  # for the first assignment; without one, no order would ever be begun
_LOYAL_AFTER = 10  # steps of stall; a robot that then changed its mind might never get anywhere


class WithOrders(NamedTuple):
    found: NextMoves
    begun: dict[int, list[int]]
    """By robot, the orders that it began."""
    out_of_reach: list[int]
    """The orders that none of their robots could do."""


class _Book:
    """The orders, as arrays."""

    def __init__(self, orders: Sequence[Order], problem: FleetProblem) -> None:
        self.orders = orders
        self.is_open = np.ones(len(orders), np.bool_)
        counts = [len(order.stops) for order in orders]
        self.firsts = np.cumsum([0, *counts[:-1]])
        rows, cols, dwells = np.array(
            [(*cell, dwell) for each in orders for cell, dwell in each.stops]
        ).T
        self.places = rows * problem.walls.shape[1] + cols
        legs = abs(np.diff(rows, prepend=0)) + abs(np.diff(cols, prepend=0))
        legs[self.firsts] = 0
        numbers = {robot.id: number for number, robot in enumerate(problem.robots)}
        self.offers = Offers(
            places=self.places[self.firsts],
            lengths=np.add.reduceat(legs + dwells, self.firsts),
            allowed={
                index: [numbers[name] for name in order.robots if name in numbers]
                for index, order in enumerate(orders)
                if order.robots is not None
            },
        )

    def all_stops_in(self, states: Mask, shift: int) -> Mask:
        is_there = states.reshape(-1, 1 << shift)[self.places].any(axis=1)
        return np.logical_and.reduceat(is_there, self.firsts)


def advance_with_orders(
    problem: FleetProblem, orders: Sequence[Order], steps: int, seed: int, budget: Budget
) -> WithOrders | None:
    """None if it has not found legal moves."""
    book = _Book(orders, problem)
    moves = [""] * len(problem.robots)
    begun = defaultdict(list)
    out_of_reach: list[int] = []
    for done in range(0, steps, STRIDE):
        share = budget.share(1 / math.ceil((steps - done) / STRIDE))
        picker = _Picker(RunningFleet(problem, budget), book)
        share.share(_ASSIGNING_SHARE, 0 if done else _LEAST_SECONDS).try_to_run(picker.pick())
        out_of_reach = out_of_reach if picker.out_of_reach is None else picker.out_of_reach
        picks = picker.picks()
        robots = list(problem.robots)
        for number, index in picks.items():
            robots[number] = robots[number].with_stops(orders[index].own_stops())

        advancer = Advancer(problem.but(robots=tuple(robots)), seed + done, share)
        is_last = steps - done <= STRIDE or budget.is_spent
        stride = steps - done if is_last else STRIDE
        if (found := advancer.advance(stride)) is None:
            return None
        moves = list(map(str.__add__, moves, found.moves))
        is_reached = advancer.has_reached_a_stop()
        heading = [number for number in picks if not is_reached[number]]
        for number in picks.keys() - heading:
            begun[number].append(picks[number])
            book.is_open[picks[number]] = False
        for number in heading:
            mark = mark_of(orders[picks[number]].id)
            before = problem.robots[number].memo
            found.memos[number] = _memo_for(
                mark, before, found.memos[number], number in found.blocked
            )
        if is_last:
            break
        problem = advancer.problem_after(stride, found.memos, without_stops=heading)
    assert found
    cut_off = [number for number in found.cut_off if number not in heading]
    return WithOrders(found._replace(moves=moves, cut_off=cut_off), begun, out_of_reach)


def _memo_for(mark: str, before: str, after: str, is_blocked: bool) -> str:
    """Of a robot that heads for an order. One that is blocked tries another next, afresh."""
    shunned = read_memo(before).shunned if "!" in before else ()
    if is_blocked and mark not in shunned:
        after = ""
    return with_order(after, mark, with_mark(shunned, mark) if is_blocked else shunned)


class _Picker:
    def __init__(self, fleet: RunningFleet, book: _Book) -> None:
        self._fleet = fleet
        self._book = book
        self._assignment: Assignment | None = None
        self.out_of_reach: list[int] | None = None

    def picks(self) -> dict[int, int]:
        return self._assignment.picks if self._assignment else {}

    def pick(self) -> Work[None]:
        fleet = self._fleet
        book = self._book
        motions = yield from fleet.all_motions()
        surcharges = guidance_of(fleet).surcharges
        starts = np.array(list(map(fleet.start_of, range(len(fleet.robots)))))
        is_free = np.array([not robot.stops for robot in fleet.robots])
        is_doable = np.zeros(len(book.orders), np.bool_)
        teams = []
        for numbers in self._kinds():
            while len(numbers):
                own = motions[numbers[0]]
                region = yield from kept_region(
                    fleet.keys[numbers[0]], own, int(starts[numbers[0]]), fleet.budget
                )
                is_inside = region.inward[starts[numbers]] & region.outward[starts[numbers]]
                members = numbers[is_inside]
                numbers = numbers[~is_inside]
                can_do = yield from self._can_do(int(members[0]), own, region)
                is_doable |= can_do & self._may_take(set(members.tolist()))
                if len(free := members[is_free[members]]):
                    teams.append(Team(own, surcharges, free, starts[free], can_do & book.is_open))
        self.out_of_reach = (book.is_open & ~is_doable).nonzero()[0].tolist()
        if teams:
            yield from self._assign(teams)

    def _assign(self, teams: list[Team]) -> Work[None]:
        book = self._book
        can_do = {robot: team.can_do for team in teams for robot in team.robots.tolist()}
        memos = {number: read_memo(self._fleet.robots[number].memo) for number in can_do}
        loyal = {
            number: memo.order
            for number, memo in memos.items()
            if memo.order and (memo.whole_route or memo.stalled >= _LOYAL_AFTER)
        }
        shunned = {number: memo.shunned for number, memo in memos.items() if memo.shunned}
        marked = (
            {mark_of(each.id): n for n, each in enumerate(book.orders)} if loyal or shunned else {}
        )
        kept = {
            number: index
            for number, index in zip(loyal, map(marked.get, loyal.values()), strict=True)
            if index is not None
            and can_do[number][index]
            and number in book.offers.allowed.get(index, [number])
        }
        priorities = {
            index: book.orders[index].priority for index in book.is_open.nonzero()[0].tolist()
        }
        self._assignment = Assignment(
            can_do, priorities, NearestBids(teams, book.offers, self._fleet.budget)
        )
        known = {
            number: {marked[each] for each in marks if each in marked}
            for number, marks in shunned.items()
        }
        yield from self._assignment.run(kept, known)

    def _kinds(self) -> Iterator[I64]:
        kinds = defaultdict(list)
        for number, key in enumerate(self._fleet.keys):
            if self._fleet.robots[number].drive != "fixed":
                kinds[key].append(number)
        return map(np.array, kinds.values())

    def _can_do(self, number: int, motions: Motions, region: Region) -> Work[Mask]:
        """Per order. If it leaves the robot's region, only a search of all its legs can tell."""
        fleet = self._fleet
        book = self._book
        can_do = book.all_stops_in(region.inward & region.outward, motions.shift)
        is_unsure = book.all_stops_in(region.outward, motions.shift) & ~can_do & book.is_open
        fixed = (
            [robot for robot in fleet.robots if robot.drive == "fixed"] if is_unsure.any() else []
        )
        for index in is_unsure.nonzero()[0].tolist():
            stops = book.orders[index].stops
            key = fleet.keys[number], int((region.inward & region.outward).argmax()), tuple(stops)
            if (verdict := BETWEEN_CALLS.get(key)) is None:
                robot = fleet.robots[number].with_only_stops(0).with_stops(stops)
                alone = RunningFleet(fleet.problem.but(robots=(robot, *fixed)), fleet.budget)
                verdict = bool((yield from alone.task(0)).left[0, alone.start_of(0)] < FAR)
                BETWEEN_CALLS.put(key, verdict, 100 * len(stops))
            can_do[index] = verdict
        return can_do

    def _may_take(self, members: set[int]) -> Mask:
        may_take = np.ones(len(self._book.orders), np.bool_)
        for index, allowed in self._book.offers.allowed.items():
            may_take[index] = not members.isdisjoint(allowed)
        return may_take
