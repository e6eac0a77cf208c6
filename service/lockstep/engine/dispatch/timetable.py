"""Moves in an order, and the soonest time for each that keeps that order at every place.

The moves may come from anywhere. Each is made in its turn, if no robot stands in its way then;
otherwise its robot's route ends there. So what is left can always be driven.
"""

from typing import Annotated, NamedTuple

import numpy as np

from lockstep.engine.runtime.kernels import inline, kernel
from lockstep.engine.runtime.kernels.arrays import I64, U8, signed
from lockstep.engine.runtime.kernels.records import Row, Rows, record, rows_of
from lockstep.engine.search.prioritized.reservation_table import FOREVER, NOBODY
from lockstep.engine.space.claims import LOOKS
from lockstep.engine.space.motions import NO_EDGE, Motions, claims_of, edge_for, footprint, place_of
from lockstep.engine.space.roster import Roster, motions_in, stops_in
from lockstep.engine.space.tasks import is_on_stop
from lockstep.model.moves import WAIT

HORIZON = 1 << 18
"""Steps, about 18 hours. No move is planned to begin later."""
MOVE = record(
    robot=np.int32,
    move=np.int32,
    begin=np.int32,  # the steps before it
    end=np.int32,
    origin=np.int32,
    stage=np.int32,  # the stops served before it
    after=np.int32,  # a robot that must first pass one of its places, or NOBODY
    is_made=np.bool_,
)
PLACE = record(free_from=np.int32, user=np.int32, standing=np.int32)
RUNNER = record(
    state=np.int64,
    ready=np.int64,
    stage=np.int64,
    done=np.int64,  # the step in which its last stop so far is served
    waited=np.int64,  # on the way there
    has_ended=np.bool_,
)
Moves = Annotated[Rows, rows_of(MOVE)]
Runners = Annotated[Rows, rows_of(RUNNER)]
Places = Annotated[Rows, rows_of(PLACE)]


class Timetable(NamedTuple):
    moves: Moves
    """Robot by robot."""
    firsts: I64
    """Where each robot's moves begin."""
    runners: Runners
    """Each robot, as its moves leave it."""


@inline
def _stand(places: Places, motions: Motions, state: int, robot: int) -> None:
    for claim in footprint(motions, state):
        if not claim.uses & LOOKS:
            places[place_of(motions, state) + claim.offset].standing = robot


@inline
def _schedule(places: Places, motions: Motions, runner: Row, move: Row, edge: Row) -> bool:
    """Fill in when it can begin. False if it never can."""
    move.begin = runner.ready
    move.after = NOBODY
    latest = -1
    for claim in claims_of(motions, edge):
        place = places[move.origin + claim.offset]
        if place.standing != NOBODY and place.standing != move.robot:
            return False
        if place.user != NOBODY and place.user != move.robot and place.free_from > latest:
            latest = signed(place.free_from)
            move.after = place.user
    move.begin = max(move.begin, latest)
    move.end = move.begin + edge.duration
    return move.begin < HORIZON


@kernel
def _run(roster: Roster, moves: Moves, order: I64, runners: Runners, places: Places) -> None:
    for robot, runner in enumerate(runners):
        if not runner.has_ended:
            _stand(places, motions_in(roster, robot), runner.state, robot)
    for index in order:
        move = moves[index]
        runner = runners[move.robot]
        motions = motions_in(roster, move.robot)
        number = edge_for(motions, runner.state, move.move)
        move.origin = place_of(motions, runner.state)
        runner.has_ended |= number == NO_EDGE or move.move == WAIT
        if runner.has_ended or not _schedule(places, motions, runner, move, motions.edges[number]):
            runner.has_ended = True
            continue
        edge = motions.edges[number]
        for claim in claims_of(motions, edge):
            if not claim.uses & LOOKS:
                place = places[move.origin + claim.offset]
                place.free_from = move.end
                place.user = move.robot
                place.standing = NOBODY
        move.is_made = True
        move.stage = runner.stage
        stops = stops_in(roster, move.robot)
        if runner.stage < len(stops):
            runner.waited += move.begin - runner.ready
        runner.state += edge.change
        runner.ready = move.end
        _stand(places, motions, runner.state, move.robot)
        while is_on_stop(stops, place_of(motions, runner.state), runner.stage):
            runner.ready += stops[runner.stage].dwell
            runner.done = runner.ready
            runner.stage += 1


def timetable_of(roster: Roster, moves: Moves, runners: Runners, places: Places) -> Timetable:
    """The moves are made in the order of their `begin`, but each robot's in the order given."""
    moves = moves[np.argsort(moves["robot"], kind="stable")]
    apart = moves["robot"].astype(np.int64) << 32
    order = np.argsort(np.maximum.accumulate(apart + moves["begin"]) - apart, kind="stable")
    moves["is_made"] = False
    runners = runners.copy()
    _run(roster, moves, order, runners, places.copy())
    moves = moves[moves["is_made"]]
    return Timetable(moves, np.searchsorted(moves["robot"], np.arange(len(runners) + 1)), runners)


def held_places(count: int, holders: dict[int, tuple[int, int]]) -> Places:
    places = np.zeros(count, PLACE)
    places["user"] = places["standing"] = NOBODY
    held = list(holders)
    users, untils = np.array(list(holders.values()), np.int32).reshape(-1, 2).T
    places["user"][held] = users
    places["free_from"][held] = untils
    places["standing"][held] = np.where(untils == FOREVER, users, NOBODY)
    return places


def moves_along(routes: dict[int, U8]) -> Moves:
    lengths = np.array(list(map(len, routes.values())), np.int64)
    joined = np.concatenate([np.zeros(0, np.uint8), *routes.values()])
    (steps,) = joined.nonzero()
    owners = np.searchsorted(lengths.cumsum(), steps, side="right")
    moves = np.zeros(len(steps), MOVE)
    moves["robot"] = np.array(list(routes), np.int64)[owners]
    moves["move"] = joined[steps]
    moves["begin"] = steps - (lengths.cumsum() - lengths)[owners]
    return moves
