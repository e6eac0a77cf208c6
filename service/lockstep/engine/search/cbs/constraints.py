"""What one agent may not do. A constraint keeps it off a node, or off one way in, for a time."""

from typing import Annotated, NamedTuple

import numpy as np

from lockstep.engine.runtime.kernels import inline
from lockstep.engine.runtime.kernels.arrays import I32
from lockstep.engine.runtime.kernels.records import Rows, record, rows_of

_BAN = record(
    node=np.int32,
    first=np.int32,
    last=np.int32,
    origin=np.int32,  # the node from which it may not come, or ANYWHERE
    next=np.int32,  # another row for the same node
)
Bans = Annotated[Rows, rows_of(_BAN)]
ANYWHERE = NONE = -1
FOREVER = 1 << 29


class Constraints(NamedTuple):
    rows: Bans
    heads: I32
    """Per node, its first row, or NONE. Filled only while a kernel runs."""


def barrier(nodes: I32 | list[int], first: int, last: int, origin: int = ANYWHERE) -> Bans:
    """Rows that forbid being on the nodes, or entering them from `origin`, in a span of time."""
    rows = np.empty(len(nodes), _BAN)
    rows[:] = 0, first, last, origin, NONE
    rows["node"] = nodes
    return rows


NO_ROWS = barrier([], 0, 0)


def joined(rows: Bans, more: Bans) -> Bans:
    """Ten times as quick as NumPy's own way, which compares their fields."""
    return np.frombuffer(bytearray(rows.tobytes() + more.tobytes()), _BAN)


@inline
def link(constraints: Constraints) -> None:
    rows, heads = constraints
    for row in range(len(rows)):
        rows[row].next = heads[rows[row].node]
        heads[rows[row].node] = row


@inline
def unlink(constraints: Constraints) -> None:
    for row in range(len(constraints.rows)):
        constraints.heads[constraints.rows[row].node] = NONE


@inline
def free_from(constraints: Constraints, origin: int, node: int, time: int) -> int:
    """The earliest moment from `time` on at which the agent may come from `origin` to `node`."""
    rows = constraints.rows
    row = constraints.heads[node]
    while row != NONE:
        applies = rows[row].origin == ANYWHERE or rows[row].origin == origin
        if applies and rows[row].first <= time <= rows[row].last:
            time = rows[row].last + 1
            row = constraints.heads[node]
        else:
            row = rows[row].next
    return time


@inline
def next_block(constraints: Constraints, node: int, time: int) -> tuple[int, int]:
    """The row that first bars the node after `time`, and from when; or NONE and FOREVER."""
    rows = constraints.rows
    row = constraints.heads[node]
    found = NONE
    first = FOREVER
    while row != NONE:
        if rows[row].origin == ANYWHERE and time < rows[row].first < first:
            found = row
            first = rows[row].first
        row = rows[row].next
    return found, first
