"""What one robot has to do, and how far it has come. Its stage is the number of stops served."""

from typing import Annotated, NamedTuple

import numpy as np

from lockstep.engine.runtime.kernels import inline, kernel
from lockstep.engine.runtime.kernels.arrays import U8, I32Table, U8Table, signed
from lockstep.engine.runtime.kernels.records import Row, Rows, record, rows_of
from lockstep.engine.space.grid import Route
from lockstep.engine.space.motions import NO_EDGE, Motions, edge_for, place_of
from lockstep.model.moves import WAIT

STOP = record(place=np.int64, dwell=np.int64)
Stops = Annotated[Rows, rows_of(STOP)]


class Task(NamedTuple):
    motions: Motions
    stops: Stops
    left: I32Table
    """(stages, states): a lower bound on the steps to its arrival; at the last, to its end."""
    has_goal: bool
    finishes_dwells: bool
    """Whether a robot that stands on its next stop must stay until it is served."""
    barred: U8Table
    """(stages, places): those that it may not enter. Empty if there are none."""


class Walked(NamedTuple):
    """Where the legal beginning of a route leads."""

    steps: int
    state: int
    stage: int
    dwelt: int
    done: int
    """The step in which the last stop was served."""
    last_cut: int
    """The last step in which it left or turned on a stop that it had yet to serve, or 0."""


@inline
def is_barred(barred: U8, motions: Motions, state: int, edge: Row) -> bool:
    """Whether a move enters a place that is marked."""
    if len(barred) and edge.move != WAIT:
        for claim in motions.claims[edge.first_swept : edge.end]:
            place = place_of(motions, state) + claim.offset
            if place < len(barred) and barred[place]:
                return True
    return False


@inline
def is_on_stop(stops: Stops, place: int, stage: int) -> bool:
    return stage < len(stops) and stops[stage].place == place


@inline
def serve(stops: Stops, place: int, stage: int, dwelt: int, waits: bool) -> tuple[int, int]:
    """The stage and the waits made for its stop, after an edge that ends on `place`."""
    is_dwelling = waits and is_on_stop(stops, place, stage)
    served = signed(stage)
    waited = signed(dwelt) + 1 if is_dwelling else 0
    while is_on_stop(stops, place, served) and stops[served].dwell == waited:
        served += 1
        waited = 0
    return served, waited


def walk(motions: Motions, stops: Stops, state: int, route: Route) -> Walked:
    return Walked(*_walk(motions, stops, state, route))


@kernel
def _walk(motions: Motions, stops: Stops, state: int, route: Route) -> tuple[int, ...]:
    stage, dwelt = serve(stops, place_of(motions, state), 0, 0, False)
    step = done = last_cut = 0
    while step < len(route):
        number = edge_for(motions, state, route[step])
        if number == NO_EDGE:
            break
        edge = motions.edges[number]
        step += edge.duration
        if stage < len(stops):
            done = step
        if edge.move != WAIT and is_on_stop(stops, place_of(motions, state), stage):
            last_cut = step
        state += edge.change
        stage, dwelt = serve(stops, place_of(motions, state), stage, dwelt, edge.move == WAIT)
    return step, state, stage, dwelt, done, last_cut
