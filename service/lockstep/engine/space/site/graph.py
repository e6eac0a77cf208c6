"""A site as kernels see it.

A state is a node and how a robot of one kind stands there, which the edge that it came by decides.
A motion is a turn with the lane after it. While a robot makes a motion, it holds the places of both
states, of the turn and of the lane's course.
"""

from typing import Annotated, NamedTuple

import numpy as np

from lockstep.engine.runtime.kernels import inline, view
from lockstep.engine.runtime.kernels.arrays import I32, unsigned
from lockstep.engine.runtime.kernels.records import Row, Rows, record, rows_of
from lockstep.model.driving import driving_seconds

STEP_SECONDS = 0.1
LATENESS = 1.25
"""Plans allow for robots to be this much slower than they say."""
LONGEST_MOTION = 36_000
"""Steps. Only the order of robots must be right, so a longer time is planned as this."""
HORIZON = 1 << 28
"""Steps. Nothing is planned to begin later."""

STATE = record(
    node=np.int32,
    first_motion=np.int32,
    end_motion=np.int32,
    first_stand=np.int32,  # in `stands`
    end_stand=np.int32,
    component=np.int32,  # of the states that can all reach each other
    world=np.int32,  # the size of the largest component that it can reach
    alike=np.int32,  # one number for the states that differ only in their times
    is_doorway=np.bool_,
    is_transient=np.bool_,  # once left, it is never reached again
)
OF_THE_LANE = {
    "rank": np.int32,
    "metres": np.float32,
    "max_speed": np.float32,
    "fixed": np.float32,
    "penalty": np.float32,
}
"""A motion has a copy of these, since looking up its lane would miss the processor's cache."""
MOTION = record(
    origin=np.int32,
    target=np.int32,
    node=np.int32,  # the target's
    lane=np.int32,
    course=np.int32,  # these two are places, or NONE
    turn=np.int32,
    degrees=np.float32,
    **OF_THE_LANE,
    loads=np.uint8,  # with which it may be made; none if its turn is forbidden
    stops_to_turn=np.bool_,
    is_swept=np.bool_,  # whether its course or its turn is near any other place
)
PLACE = record(
    first_near=np.int32,
    end_near=np.int32,
    notice=np.int32,  # steps for which it must be free before it is entered, as for a lift's call
)
NEAR = record(place=np.int32, gap=np.float64)
PACE = {"speed": np.float64, "turn_speed": np.float64, "stop_steps": np.int32}
"""The fields of any row that says how fast a robot is. It loses `stop_steps` by a stop."""


class Graph(NamedTuple):
    states: Annotated[Rows, rows_of(STATE)]
    motions: Annotated[Rows, rows_of(MOTION)]
    stands: I32
    """For each state, its node, its exclusive zones and the floor under its footprint."""
    places: Annotated[Rows, rows_of(PLACE)]
    near: Annotated[Rows, rows_of(NEAR)]
    """For each place, first itself with no gap at all, and then those that lie near it."""


def steps_in(seconds: float) -> int:
    return round(min(seconds / STEP_SECONDS, HORIZON >> 4))


_driving_seconds = inline(driving_seconds)


@inline
def steps_for(motion: Row, pace: Row) -> int:
    seconds = _driving_seconds(
        motion.metres, motion.max_speed, motion.fixed, motion.degrees, pace.speed, pace.turn_speed
    )
    steps = int(min(seconds * (LATENESS / STEP_SECONDS) + 0.5, LONGEST_MOTION))
    return max(steps, 1) + (pace.stop_steps if motion.stops_to_turn else 0)


@inline
def penalty_for(motion: Row) -> int:
    return int(min(motion.penalty * (LATENESS / STEP_SECONDS), HORIZON >> 4))


@view
def stands_of(graph: Graph, state: int) -> I32:
    row = graph.states[unsigned(state)]
    return graph.stands[row.first_stand : row.end_stand]


@inline
def count_entered(graph: Graph, motion: Row) -> int:
    """Of the places that a motion needs besides those of its origin."""
    target = graph.states[unsigned(motion.target)]
    return target.end_stand - target.first_stand + (2 if motion.is_swept else 0)


@inline
def entered(graph: Graph, motion: Row, number: int) -> int:
    """One of those places, or NONE. The target's come first."""
    target = graph.states[unsigned(motion.target)]
    index = target.first_stand + number
    if index < target.end_stand:
        return graph.stands[unsigned(index)]
    return motion.course if index == target.end_stand else motion.turn
