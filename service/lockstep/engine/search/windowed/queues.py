"""Priority inheritance along queues: a robot pushes with the weight of all that wait behind it.

A chain of pushes counts only the gain of its first robot. Without this, two queues that meet in a
corridor would stand for ever, though the longer one gains more than the shorter one loses.
"""

from typing import Annotated

import numpy as np

from lockstep.engine.runtime.kernels import inline, kernel
from lockstep.engine.runtime.kernels.records import Rows, record, rows_of
from lockstep.engine.search.occupancy import NOBODY, rivals
from lockstep.engine.search.windowed.window import (
    STEPS,
    Mover,
    Progress,
    Window,
    edge_at,
    mover_in,
    progress_of,
    take_edge,
)
from lockstep.engine.space.claims import EARLY
from lockstep.engine.space.motions import NO_EDGE, claims_of, edges_from, is_open, place_of

_SIGHT = 4  # moves: enough to turn about and come up to the robot ahead
_LINK = record(ahead=np.int64, behind=np.int64)
"""The robot that one waits for, and how many wait for it."""


@inline
def _is_held_up(window: Window, mover: Mover) -> bool:
    """Whether its route loses most of its next steps."""
    progress = progress_of(mover)
    lost = 0
    for step in range(STEPS // 2):
        progress, loss = take_edge(window, mover, progress, edge_at(mover, progress.state, step))
        lost += loss
    return lost > STEPS // 4


@inline
def _best_edge(window: Window, mover: Mover, progress: Progress) -> int:
    first, end = edges_from(mover.motions, progress.state)
    for number in range(first, end):
        edge = mover.motions.edges[number]
        if is_open(mover.motions, progress.state, edge):
            _, loss = take_edge(window, mover, progress, edge)
            if not loss:
                return number
    return NO_EDGE


@inline
def _blocker(window: Window, robot: int) -> int:
    """Who stands on the first few moves of the robot's shortest way."""
    mover = mover_in(window, robot)
    progress = progress_of(mover)
    for _ in range(_SIGHT):
        number = _best_edge(window, mover, progress)
        if number == NO_EDGE:
            break
        edge = mover.motions.edges[number]
        origin = place_of(mover.motions, progress.state)
        for claim in claims_of(mover.motions, edge):
            other, _ = rivals(window.occupancy, origin + claim.offset, 0, EARLY)
            if other >= 0 and other != robot:
                return other
        progress, _ = take_edge(window, mover, progress, edge)
    return NOBODY


@kernel
def _inherit(window: Window, links: Annotated[Rows, rows_of(_LINK)]) -> None:
    for robot, link in enumerate(links):
        window.robots[robot].queue_weight = window.robots[robot].weight
        is_held_up = _is_held_up(window, mover_in(window, robot))
        link.ahead = _blocker(window, robot) if is_held_up else NOBODY
        if link.ahead != NOBODY:
            links[link.ahead].behind += 1
    for tail in range(len(links)):
        robot = tail
        while links[robot].behind == 0 and links[robot].ahead != NOBODY:
            ahead = links[robot].ahead
            links[robot].ahead = NOBODY
            window.robots[ahead].queue_weight += window.robots[robot].queue_weight
            links[ahead].behind -= 1
            robot = ahead


def inherit(window: Window) -> None:
    """Add up the weights, from the tail of each queue to its head."""
    _inherit(window, np.zeros(len(window.robots), _LINK))
