"""One step of several robots at once: which moves go together, and what each robot has left."""

from typing import Annotated, NamedTuple

import numpy as np

from lockstep.engine.runtime.budget import Budget, Work
from lockstep.engine.runtime.kernels import inline, kernel
from lockstep.engine.runtime.kernels.addresses import address_of, array_at
from lockstep.engine.runtime.kernels.arrays import I64, U8, signed
from lockstep.engine.runtime.kernels.records import Row, Rows, record, rows_of
from lockstep.engine.search.occupancy import (
    NOBODY,
    Occupancy,
    close,
    give_up,
    new_occupancy,
    rivals,
    take,
)
from lockstep.engine.space.claims import LATE, WHOLE
from lockstep.engine.space.grid import trimmed
from lockstep.engine.space.motions import claims_of, footprint, place_of
from lockstep.engine.space.movers import FOR_GOOD, Closures, Movers
from lockstep.engine.space.roster import Roster, motions_in, new_roster
from lockstep.engine.space.tasks import Task, is_barred

ANY_MOVE = -1
_MEMBER = record(
    has_goal=np.bool_,
    last_move=np.int64,  # the step of its last committed move that is no wait
    first_committed=np.int64,
    end_committed=np.int64,
    left=np.int64,  # the addresses of its task's tables
    barred=np.int64,
    barred_width=np.int64,
)


class Group(NamedTuple):
    roster: Roster
    members: Annotated[Rows, rows_of(_MEMBER)]
    dwells_left: I64
    """Per stop of the roster, the waits at it and at its robot's later ones."""
    committed: U8
    closures: Closures
    last_event: int
    """The last step that a closure or a commitment speaks of."""
    occupancy: Occupancy
    finishes_dwells: bool


def group_of(fleet: Movers, numbers: list[int], tasks: list[Task], budget: Budget) -> Work[Group]:
    """The caller must hold the tasks while it uses the group."""
    promises = list(map(fleet.committed_of, numbers))
    lengths = list(map(len, promises))
    members = np.zeros(len(numbers), _MEMBER)
    members["has_goal"] = [task.has_goal for task in tasks]
    members["last_move"] = [len(trimmed(promise)) for promise in promises]
    members["end_committed"] = np.cumsum(lengths)
    members["first_committed"] = members["end_committed"] - lengths
    members["left"] = [address_of(task.left) for task in tasks]
    members["barred"] = [address_of(task.barred) for task in tasks]
    members["barred_width"] = [task.barred.shape[1] if task.barred.size else 0 for task in tasks]
    most_claimed = len(fleet.closures) + sum(2 * task.motions.most_claims for task in tasks)
    changing = fleet.closures[fleet.closures["last"] < FOR_GOOD]
    yield 1_000 * len(numbers)
    return Group(
        roster=new_roster(
            list(map(fleet.start_of, numbers)),
            [task.stops.tolist() for task in tasks],
            [task.motions for task in tasks],
        ),
        members=members,
        dwells_left=np.concatenate([task.stops["dwell"][::-1].cumsum()[::-1] for task in tasks]),
        committed=np.concatenate(promises),
        closures=fleet.closures,
        last_event=max(*lengths, int(changing["last"].max(initial=0))),
        occupancy=new_occupancy(fleet.places, 4 * most_claimed, 1, budget),
        finishes_dwells=fleet.finishes_dwells,
    )


@inline
def steps_left(group: Group, member: int, stage: int, state: int) -> int:
    states = len(motions_in(group.roster, member).masks)
    table = array_at(group.members[member].left, (stage + 1) * states, group.occupancy.rows)
    return signed(table[stage * states + state])


@inline
def may_enter(group: Group, member: int, stage: int, state: int, edge: Row) -> bool:
    own = group.members[member]
    width = own.barred_width
    barred = array_at(own.barred + stage * width, width, group.committed)
    return not is_barred(barred, motions_in(group.roster, member), state, edge)


@inline
def dwell_left(group: Group, member: int, stage: int) -> int:
    own = group.roster.members[member]
    stop = own.first_stop + stage
    return group.dwells_left[stop] if stop < own.end_stop else 0


@inline
def committed_move(group: Group, member: int, time: int) -> int:
    own = group.members[member]
    index = own.first_committed + time
    return signed(group.committed[index]) if index < own.end_committed else ANY_MOVE


@kernel
def stand(group: Group, member: int, state: int) -> None:
    """Whatever a robot does in the step, it holds its footprint early."""
    motions = motions_in(group.roster, member)
    for claim in footprint(motions, state):
        take(
            group.occupancy, place_of(motions, state) + claim.offset, 0, member, claim.uses & ~LATE
        )


@inline
def close_all(group: Group, step: int) -> bool:
    """Close what is closed in a step. Returns whether all who stand could stay there for ever."""
    could_stay = True
    for closure in group.closures:
        if closure.last >= step and rivals(group.occupancy, closure.place, 0, WHOLE)[0] >= 0:
            could_stay = False
        if closure.first <= step <= closure.last:
            close(group.occupancy, closure.place, 0)
    return could_stay


@inline
def try_edge(group: Group, member: int, state: int, edge: Row) -> bool:
    """Take the edge's claims, if they go with those that are taken."""
    motions = motions_in(group.roster, member)
    origin = place_of(motions, state)
    for claim in claims_of(motions, edge):
        for rival in rivals(group.occupancy, origin + claim.offset, 0, claim.uses):
            if rival != NOBODY and rival != member:
                return False
    for claim in claims_of(motions, edge):
        take(group.occupancy, origin + claim.offset, 0, member, claim.uses)
    return True


@inline
def undo_edge(group: Group, member: int, state: int, edge: Row) -> None:
    motions = motions_in(group.roster, member)
    for claim in claims_of(motions, edge):
        give_up(group.occupancy, place_of(motions, state) + claim.offset, 0, member)
    stand(group, member, state)
