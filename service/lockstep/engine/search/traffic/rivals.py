"""The robots whose bookings a new route meets."""

from lockstep.engine.runtime.kernels import inline
from lockstep.engine.runtime.kernels.arrays import I64, signed, unsigned
from lockstep.engine.search.prioritized.reservation_table import FOREVER, visits_from
from lockstep.engine.search.traffic.fleet import Fleet
from lockstep.engine.search.traffic.timetable import Moves, Timetable, is_in_the_way
from lockstep.engine.space.site.graph import count_entered, entered, stands_of


@inline
def place_among(numbers: I64, count: int, number: int) -> int:
    """Or `count`, if it is not among the first so many."""
    for place in range(count):
        if numbers[place] == number:
            return place
    return count


@inline
def _note_rivals(
    fleet: Fleet,
    timetable: Timetable,
    rivals: I64,
    count: int,
    number: int,
    place: int,
    span: tuple[int, int],
) -> int:
    row = fleet.graph.places[unsigned(place)]
    for near in fleet.graph.near[row.first_near : row.end_near]:
        first, end = visits_from(timetable.table, near.place, span[0] - row.notice)
        for visit in timetable.table.rows[first:end]:
            if visit.begin > span[1] or count == len(rivals):
                break
            if is_in_the_way(fleet, number, visit, near.gap):
                rivals[count] = visit.owner
                count += place_among(rivals, count, visit.owner) == count
    return count


@inline
def rivals_of(fleet: Fleet, timetable: Timetable, rivals: I64, number: int, moves: Moves) -> int:
    """List those that a route meets, as far as there is room. Returns how many."""
    graph = fleet.graph
    count = 0
    for place in stands_of(graph, fleet.robots[number].start):
        until = signed(moves[0].end) if len(moves) else FOREVER
        count = _note_rivals(fleet, timetable, rivals, count, number, place, (0, until))
    for index, move in enumerate(moves):
        motion = graph.motions[unsigned(move.motion)]
        until = signed(moves[index + 1].end) if index + 1 < len(moves) else FOREVER
        standing = len(stands_of(graph, motion.target))
        for each in range(count_entered(graph, motion)):
            place = entered(graph, motion, each)
            if place >= 0:
                span = signed(move.claim), until if each < standing else signed(move.end)
                count = _note_rivals(fleet, timetable, rivals, count, number, place, span)
    return count
