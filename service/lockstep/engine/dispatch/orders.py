"""Which order each robot heads for. One that will soon be free takes part too."""

import random
from collections.abc import Collection, Iterable, Mapping, Sequence
from functools import cached_property

import numpy as np

from lockstep.engine.dispatch.batteries import Energies
from lockstep.engine.dispatch.bids import Bidder, Bids, bids_of, queues_of
from lockstep.engine.dispatch.goals import Goal, count_reached, dwell_of, stops_of, ways_to
from lockstep.engine.dispatch.ruler import Ruler
from lockstep.engine.dispatch.scene import Scene
from lockstep.engine.dispatch.teams import Team, can_do, teams_of
from lockstep.engine.runtime.budget import Budget, Work
from lockstep.engine.search.assignment import Assignment, Bid, mark_of

_SOON = 300  # steps; a robot that will be free by then may head for an order
_MOST_BIDDERS = 64  # in one call; the others keep their orders
_LEAST_CHOICE, _MOST_CHOICE = 64, 256  # orders, among which a team chooses
_BIDS = 4  # of a robot, in one round
_TICKS_PER_BID = 10
_GRACE = 0.03  # seconds


def with_orders(
    scene: Scene, goals: Sequence[Goal], energies: Energies, budget: Budget
) -> list[Goal]:
    goals = list(goals)
    if not scene.call.orders:
        return goals
    auction = _held(scene, goals, energies, budget)
    if budget.try_to_run(auction.ruler.make_lacking()):
        auction = _held(scene, goals, energies, budget)
    for number, bids in auction.bids.items():
        needs_charge = bids.lacks_charge and not bids.costs and not goals[number].own
        goals[number] = goals[number]._replace(oldest=bids.oldest, needs_charge=needs_charge)
    for number, index in auction.picks.items():
        goals[number] = goals[number]._replace(order=index)
    return goals


def _held(scene: Scene, goals: Sequence[Goal], energies: Energies, budget: Budget) -> "_Auction":
    """However short the time, the bids that have come in are answered."""
    auction = _Auction(scene, goals, energies)
    unhurried = budget.extended(_GRACE)
    if unhurried.try_to_run(auction.recall_picks()):
        budget.try_to_run(auction.take_bids())
        unhurried.try_to_run(auction.hand_out())
    return auction


class _Auction:
    def __init__(self, scene: Scene, goals: Sequence[Goal], energies: Energies) -> None:
        self.picks: dict[int, int] = {}
        self.bids: dict[int, Bids] = {}
        """Both are by robot, and sound whenever the work pauses."""
        self.ruler = Ruler(scene.atlas)
        self._scene = scene
        self._orders = scene.call.orders
        self._goals = goals
        self._energies = energies
        self._able = [
            number
            for number in range(len(goals))
            if number not in scene.standstills.fixed and not self._must_charge_first(number)
        ]

    def take_bids(self) -> Work[None]:
        """The teams with the most robots that lack an order come first."""
        scene = self._scene
        bidders = self._bidders()
        queues = queues_of(scene, self._goals, self.picks)
        teams = yield from teams_of(scene, bidders)
        rng = random.Random(scene.seed)
        teams.sort(key=lambda team: rng.random() / (1 + len(set(team.robots) - self.picks.keys())))
        for team in teams:
            if choice := (yield from self._choice_of(team, bidders)):
                self.bids |= bids_of(
                    scene, self.ruler, team, choice, bidders, queues, self._energies
                )
                yield _TICKS_PER_BID * len(choice) * (len(team.robots) + 20)

    def hand_out(self) -> Work[None]:
        offered = {index for bids in self.bids.values() for index in bids.costs}
        priorities = {
            index: self._orders[index].priority for index in (*offered, *self.picks.values())
        }
        shunned = {
            number: {self._by_mark[mark] for mark in marks if mark in self._by_mark}
            for number in self.bids
            if (marks := self._scene.memos[number].notes.shunned)
        }
        kept = {number: index for number, index in self.picks.items() if number not in self.bids}
        assignment = Assignment({*self.bids, *kept}, priorities, self._best_bids)
        yield from assignment.run(kept, shunned)
        self.picks = assignment.picks

    def _must_charge_first(self, number: int) -> bool:
        """If a robot has stops of its own, a charge comes before those, and so before any order."""
        energy = self._energies.get(number)
        if not (energy and self._goals[number].own):
            return False
        return energy.dock is not None or self._scene.memos[number].notes.spot in energy.chargers

    @cached_property
    def _by_mark(self) -> dict[str, int]:
        return {mark_of(order.id): index for index, order in enumerate(self._orders)}

    def recall_picks(self) -> Work[bool]:
        """Returns True, to tell that it has come to its end."""
        taken = set()
        for number in self._able:
            mark = self._scene.memos[number].notes.order
            index = self._by_mark.get(mark) if mark else None
            if (
                index is not None
                and index not in taken
                and (yield from self._can_take(number, index))
            ):
                self.picks[number] = index
                taken.add(index)
        return True

    def _can_take(self, number: int, index: int) -> Work[bool]:
        """After its own stops, and with charge to spare."""
        scene = self._scene
        atlas, robot = scene.atlas, scene.call.robots[number]
        if not self._orders[index].is_for(robot):
            return False
        goal = self._goals[number]._replace(order=index)
        stops = stops_of(scene.call, goal)
        first = count_reached(scene.call, robot.end, stops)
        ways = ways_to(atlas, number, goal, stops, first, len(stops) - first)
        start = scene.start_of(number)
        if (yield from atlas.regions.count_served(start, ways)) < len(ways):
            return False
        if not (energy := self._energies.get(number)):
            return True
        profile = atlas.profile_of[number]
        ways.append(atlas.way_to_any(profile, energy.chargers))
        steps = scene.ready_of(number) + sum(map(dwell_of, stops))
        steps += yield from atlas.steps_to(start, profile, ways[0])
        steps += yield from atlas.steps_through(profile, ways)
        return steps <= energy.spare

    def _bidders(self) -> dict[int, Bidder]:
        """Those without an order come first. One that is no longer nearly done loses its pick."""
        numbers = [number for number in self._able if len(self._goals[number].own) <= 2]
        random.Random(self._scene.seed).shuffle(numbers)
        numbers.sort(key=lambda number: (bool(self._goals[number].own), number in self.picks))
        bidders: dict[int, Bidder] = {}
        for number in numbers:
            if len(bidders) == _MOST_BIDDERS:
                break
            if bidder := self._bidder(number):
                bidders[number] = bidder
            else:
                self.picks.pop(number, None)
        return bidders

    def _bidder(self, number: int) -> Bidder | None:
        scene = self._scene
        atlas, robot, memo = scene.atlas, scene.call.robots[number], scene.memos[number]
        goal = self._goals[number]
        pick = self.picks.get(number)
        free_from, state = scene.ready_of(number), scene.start_of(number)
        if not goal.own:
            return Bidder(free_from, state, pick)
        reached = count_reached(scene.call, robot.end, goal.own)
        if len(goal.own) - reached > 1 or memo.failures:
            return None
        soon = _SOON if pick is None else 2 * _SOON
        free_from += sum(map(dwell_of, goal.own))
        if reached and not robot.released:
            free_from += (memo.since or 0) // 4  # its work may never end
        if len(goal.own) > reached:
            way = atlas.way(atlas.profile_of[number], goal.own[reached])
            free_from += self.ruler.steps_to(state, atlas.profile_of[number], way)
            if free_from > soon or not len(arrivals := atlas.states_at(way)):
                return None
            state = int(arrivals[0])
        return Bidder(free_from, state, pick) if free_from <= soon else None

    def _choice_of(self, team: Team, bidders: Collection[int]) -> Work[list[int]]:
        """The most urgent orders that it can do, and those that its robots head for."""
        wanted = min(max(_LEAST_CHOICE, 4 * len(team.robots)), _MOST_CHOICE)
        taken = {index for number, index in self.picks.items() if number not in bidders}
        choice = [self.picks[number] for number in team.robots if number in self.picks]
        for index in self._by_urgency:
            if (yield from can_do(self._scene.atlas, team, self._orders[index])):
                choice.append(index)
                wanted -= index not in taken
                if not wanted:
                    break
        return list(dict.fromkeys(choice))

    @cached_property
    def _by_urgency(self) -> list[int]:
        """By priority. Among equals, the oldest and those that are due soonest take turns."""
        dues = np.array([order.due for order in self._orders], np.float64)
        dues[dues < (self._scene.call.now or 0)] = np.nan
        lowness = np.array([-order.priority for order in self._orders])
        by_age = np.argsort(lowness, kind="stable")
        by_due = np.lexsort((dues, lowness))
        return list(dict.fromkeys(np.stack([by_age, by_due], axis=1).ravel().tolist()))

    def _best_bids(
        self, free: set[int], orders: list[int], shunned: Mapping[int, Collection[int]]
    ) -> Work[Iterable[Bid]]:
        best: list[Bid] = []
        for number in free & self.bids.keys():
            costs = self.bids[number].costs
            wanted = (costs.keys() & orders).difference(shunned.get(number, ()))
            most = len(best) + _BIDS
            for index in sorted(wanted, key=costs.__getitem__):
                if len(best) == most:
                    break
                is_a_guess = number in self._energies and self.ruler.lacking
                is_plain = not (self._goals[number].own or is_a_guess)
                is_sure = is_plain or index == self.picks.get(number)
                if is_sure or (yield from self._can_take(number, index)):
                    best.append(Bid(costs[index], number, index))
        yield 10 * len(free) * len(orders)
        return best
