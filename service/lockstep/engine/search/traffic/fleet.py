"""The robots of one call as the searches see them. Each begins at the end of its release."""

from typing import Annotated, NamedTuple

import numpy as np

from lockstep.engine.runtime.kernels import inline
from lockstep.engine.runtime.kernels.addresses import array_at
from lockstep.engine.runtime.kernels.arrays import F64, I32, U8, signed, unsigned
from lockstep.engine.runtime.kernels.records import Row, Rows, record, rows_of
from lockstep.engine.space.site.distances import FAR
from lockstep.engine.space.site.graph import HORIZON, PACE, Graph, penalty_for, steps_for
from lockstep.engine.space.site.landmarks import COLUMNS

MOST_LEGS = 3
IN_A_ZONE = -1

ROBOT = record(
    **PACE,
    radius=np.float64,
    lead=np.int32,  # steps before a move from which its places must be free, for it not to brake
    first_state=np.int32,  # these two span the usual states of its kind
    end_state=np.int32,
    start=np.int32,
    ready=np.int32,  # the step from which it can drive on
    is_rolling=np.bool_,  # then
    is_fixed=np.bool_,  # it takes no part, since the roads go round it
    first_leg=np.int32,
    leg_count=np.int32,  # one more leg, with no stop, has the rules for driving on after those
    has_more_stops=np.bool_,
    is_windowed=np.bool_,  # its route may end on the way to its next stop
    can_go_back=np.bool_,  # along any lane that it has driven
    world=np.int32,  # no state of a smaller one is entered, since that is a trap
    weight=np.int32,  # of its delay
)
LEG = record(
    node=np.int32,  # or IN_A_ZONE
    dwell=np.int32,
    loads=np.uint8,
    is_busy=np.bool_,  # other robots are bound for its stop too
    targets=np.int64,  # the addresses of a mask of its zone,
    barred=np.int64,  # of a mask of the nodes that it may not pass,
    distances=np.int64,  # and of its table, or 0 until that is needed
    has_landmarks=np.bool_,  # whether that is the table of landmarks,
    marks=(np.int32, COLUMNS),  # and then its stop's row there
)
Robots = Annotated[Rows, rows_of(ROBOT)]
Legs = Annotated[Rows, rows_of(LEG)]


class Fleet(NamedTuple):
    graph: Graph
    widest: F64
    robots: Robots
    legs: Legs
    rest_costs: I32
    """Per node, the steps that it is worth not to end a route there."""
    a_mask: U8
    """Any one. Kernels take the type and the length of all masks from it."""


@inline
def leg_of(fleet: Fleet, robot: Row, stage: int) -> Row:
    """The one that it drives once it has served so many stops."""
    return fleet.legs[unsigned(robot.first_leg + stage)]


@inline
def _is_marked(fleet: Fleet, address: int, node: int) -> bool:
    return array_at(address, len(fleet.a_mask), fleet.a_mask)[unsigned(node)] != 0


@inline
def is_target(fleet: Fleet, leg: Row, node: int) -> bool:
    return _is_marked(fleet, leg.targets, node) if leg.node == IN_A_ZONE else leg.node == node


@inline
def must_serve(fleet: Fleet, leg: Row, node: int) -> bool:
    """On reaching a target. It may drive on through a zone, to a better place in it."""
    return leg.node != IN_A_ZONE or _is_marked(fleet, leg.barred, node)


@inline
def may_make(fleet: Fleet, robot: Row, leg: Row, number: int) -> bool:
    """Whether the rules let it make a motion on a leg, whoever else is there."""
    motion = fleet.graph.motions[unsigned(number)]
    if motion.loads & leg.loads != leg.loads or fleet.widest[unsigned(number)] < robot.radius:
        return False
    if leg.node == motion.node or _is_marked(fleet, leg.barred, motion.node):
        is_doorway = fleet.graph.states[unsigned(motion.target)].is_doorway
        return is_target(fleet, leg, motion.node) and not is_doorway
    return True


@inline
def serve(fleet: Fleet, robot: Row, stage: int, node: int) -> tuple[int, int]:
    """Its next stop, and any after it on the same node. Returns its stage then, and their dwell."""
    dwell = 0
    while stage < robot.leg_count and is_target(fleet, leg_of(fleet, robot, stage), node):
        dwell += leg_of(fleet, robot, stage).dwell
        stage += 1
    return stage, dwell


@inline
def steps_left(fleet: Fleet, robot: Row, leg: Row, state: int) -> int:
    """To the leg's stop, alone, or a lower bound. Nothing is known of an unusual stance."""
    if state >= robot.end_state:
        return 0
    rows, row = robot.end_state - robot.first_state, state - robot.first_state
    if not leg.has_landmarks:
        return signed(array_at(leg.distances, rows, fleet.rest_costs)[unsigned(row)])
    table = array_at(leg.distances, COLUMNS * rows, fleet.rest_costs)
    bound = 0
    for column in range(COLUMNS):
        bound = max(bound, signed(table[unsigned(COLUMNS * row + column)]) - leg.marks[column])
    return bound if bound <= HORIZON else FAR


@inline
def best_motion(fleet: Fleet, robot: Row, leg: Row, state: int) -> int:
    """The one that seems to lead soonest to the leg's stop, or -1."""
    best, least = -1, FAR
    row = fleet.graph.states[unsigned(state)]
    for number in range(row.first_motion, row.end_motion):
        motion = fleet.graph.motions[unsigned(number)]
        steps = steps_for(motion, robot) + penalty_for(motion)
        steps += steps_left(fleet, robot, leg, motion.target)
        if steps < least and may_make(fleet, robot, leg, number):
            best, least = number, steps
    return best


@inline
def duration_of(robot: Row, motion: Row, is_rolling: bool) -> int:
    steps = steps_for(motion, robot)
    return steps if is_rolling or motion.stops_to_turn else steps + robot.stop_steps
