"""The fleet's router, loaded from a timetable all at once."""

from typing import Annotated

import numpy as np

from lockstep.engine.dispatch.holdings import Holdings
from lockstep.engine.dispatch.site_fleet import SiteFleet
from lockstep.engine.dispatch.timetable import Timetable
from lockstep.engine.runtime.budget import Work
from lockstep.engine.runtime.kernels import kernel
from lockstep.engine.runtime.kernels.arrays import I32, I64, U8
from lockstep.engine.runtime.kernels.records import Rows, record, rows_of
from lockstep.engine.search.prioritized.fleet_router import Booking, FleetRouter
from lockstep.engine.search.prioritized.reservation_table import (
    FOREVER,
    ReservationTable,
    doubled_table,
    visits_from,
)
from lockstep.engine.search.prioritized.tolls import LATEST
from lockstep.engine.search.prioritized.visits import VISIT, Visits, list_visits, reserve
from lockstep.engine.space.claims import WHOLE
from lockstep.engine.space.roster import Roster, motions_in
from lockstep.engine.space.tasks import Task, Walked

_CHANGE_OVER = 12  # steps, to drive onto a stop and off it
_BOOKED = record(
    robot=np.int64,
    ready=np.int64,
    first_step=np.int64,  # of its route, among those of all
    end_step=np.int64,
    first_visit=np.int64,
    end_visit=np.int64,
)
_Booked = Annotated[Rows, rows_of(_BOOKED)]


@kernel
def _list_all(roster: Roster, booked: _Booked, routes: U8, latest: I32, visits: Visits) -> int:
    count = 0
    for row in booked:
        route = routes[row.first_step : row.end_step]
        start = roster.members[row.robot].start
        row.first_visit = count
        count += list_visits(
            motions_in(roster, row.robot), start, route, row.ready, latest, visits[count:]
        )
        row.end_visit = count
    return count


@kernel
def _reserve_all(table: ReservationTable, visits: Visits, owners: I64, first: int) -> int:
    """Returns the visit at which the table ran out of room."""
    for index in range(first, len(visits)):
        if not reserve(table, visits[index : index + 1], owners[index]):
            return index
    return len(visits)


@kernel
def _first_opening(table: ReservationTable, place: int, robot: int, step: int, steps: int) -> int:
    """From when a place is free of others for so many steps. One that rests there can be moved."""
    first, end = visits_from(table, place, 2 * step)
    for visit in table.rows[first:end]:
        if visit.owner != robot:
            if visit.begin > 2 * (step + steps) or visit.end == FOREVER:
                break
            step = visit.end // 2
    return step


class SiteRouter(FleetRouter[SiteFleet]):
    def load(self, roster: Roster, timetable: Timetable, holdings: Holdings) -> Work[None]:
        fleet = self.fleet
        self._outsets = [
            Walked(steps=ready, state=start, stage=0, dwelt=0, done=0, last_cut=0)
            for ready, start in zip(fleet.ready, fleet.starts, strict=True)
        ]
        moves, _, runners = timetable
        lengths = runners["ready"]
        firsts = lengths.cumsum() - lengths
        routes = self.budget.zeros(int(lengths.sum()), np.uint8)
        routes[firsts[moves["robot"]] + moves["begin"]] = moves["move"]

        numbers = np.array([n for n in range(fleet.count) if n not in holdings.frozen], np.int64)
        booked = np.zeros(len(numbers), _BOOKED)
        booked["robot"] = numbers
        booked["ready"] = np.array(fleet.ready)[numbers]
        booked["first_step"] = firsts[numbers]
        booked["end_step"] = (firsts + lengths)[numbers]
        most = (len(moves) + fleet.count) * int(roster.kinds["most_claims"].max())
        visits = self.budget.recycled((most,), VISIT)
        visits["place"] = -1
        visits = visits[: _list_all(roster, booked, routes, self._latest, visits)]
        arrivals = runners["done"].tolist()
        for number, _, first, end, first_visit, end_visit in booked.tolist():
            self.routes[number] = routes[first:end]
            self.bookings[number] = Booking(
                self.routes[number], arrivals[number], visits[first_visit:end_visit]
            )
        yield 10 * len(visits)
        yield from self._reserve_each(*self._held(holdings))
        yield from self._reserve_each(
            visits, np.repeat(numbers, booked["end_visit"] - booked["first_visit"])
        )

    def _held(self, holdings: Holdings) -> tuple[Visits, I64]:
        """What is released is a commitment, and so is a dwell at its end."""
        fleet = self.fleet
        holders = dict(holdings.holders)
        sizes = fleet.roads.site.claims.sizes
        for number, (node, kind, ready) in enumerate(
            zip(fleet.nodes, fleet.kinds, fleet.ready, strict=True)
        ):
            if number not in holdings.frozen:
                holders.update(dict.fromkeys(sizes[kind.size].needs[node].held, (number, ready)))
        owners, untils = np.array(list(holders.values()), np.int64).T
        visits = np.zeros(len(holders), VISIT)
        visits["place"] = list(holders)
        visits["begin"] = 1
        visits["end"] = np.minimum(2 * untils, 1 << 30)
        visits["entering"] = visits["parting"] = WHOLE
        return visits[untils > 0], fleet.count + owners[untils > 0]

    def _reserve_each(self, visits: Visits, owners: I64) -> Work[None]:
        first = 0
        while (first := _reserve_all(self._table, visits, owners, first)) < len(visits):
            self._table = yield from doubled_table(self._table, self.budget)

    def measure(self, number: int) -> Work[int]:
        """From its tables, since only what is soon over can delay a robot that is alone."""
        task = yield from self.fleet.task(number)
        steps = int(task.left[0, self.fleet.starts[number]])
        self.distances[number] = self.fleet.ready[number] + steps if len(task.stops) else 0
        return self.distances[number]

    def _least_cost(self, number: int, task: Task) -> int:
        """With the queues at its stops. Without this, a long wait would be searched as a detour."""
        fleet = self.fleet
        step = fleet.ready[number]
        left = int(task.left[0, fleet.starts[number]])
        for stage, (node, dwell) in enumerate(task.stops.tolist()):
            onward = int(task.left[stage + 1].reshape(fleet.roads.site.lanes.count, -1)[node].min())
            arrival = step + left - onward - dwell
            step = _first_opening(self._table, node, number, arrival, dwell + _CHANGE_OVER) + dwell
            left = onward
        return step if len(task.stops) and step < LATEST else 0
