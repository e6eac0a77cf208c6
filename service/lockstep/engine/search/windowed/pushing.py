"""Priority inheritance over whole routes, as a local search.

After EPIBT (Yukhnevich and Andreychuk 2025) and WPPL (Jiang et al. 2024).

A robot takes a better route, and pushes aside whoever is on it; those push others in turn. If one
has nowhere to go, the chain is undone and tried again with that one left in peace for longer. A
chain is kept if it lowers the sum of lost steps, in which a robot that has waited long weighs more.

Most pushes are brief: all have time to turn, and the first robot pushes for only a few steps. A
packed crowd can give way by one cell, but not by a window's length.
"""

from typing import Annotated, NamedTuple

import numpy as np

from lockstep.engine.runtime.budget import SLICE
from lockstep.engine.runtime.kernels import inline, kernel
from lockstep.engine.runtime.kernels.arrays import I64, Counter, U8Table, counter
from lockstep.engine.runtime.kernels.records import Rows, record, rows_of
from lockstep.engine.runtime.rng import random_below
from lockstep.engine.search.windowed.cheapest import STEP, Offer, Search, price_route, reroute
from lockstep.engine.search.windowed.window import (
    MEETING,
    STEPS,
    Meetings,
    Window,
    book,
    find_meetings,
    unbook,
)

TICKS_PER_NODE = 32
_LONGEST = 48  # robots; enough to back a queue out of a corridor
_RETRIES = 6  # a third more stops than 3, on a crowded floor
_LOWEST_PRICE = 3 * STEP // 4  # higher tolls leave a jam standing, lower ones fan a chain out
_BRIEF_IN_EIGHT = 7
_BRIEF_STEPS = 3
_UNBOUNDED = 1 << 30
_UNDONE = -1
_FIRST = 0
_MEMBER = record(
    robot=np.int64,
    pusher=np.int64,  # a member
    step=np.int64,  # in which it was pushed
    cost=np.int64,  # these two as they were before
    spared_until=np.int64,
)


class Chain(NamedTuple):
    members: Annotated[Rows, rows_of(_MEMBER)]
    size: Counter
    moves: U8Table
    """Per member, as they were before."""
    meetings: Meetings
    spared: I64


class _Attempt(NamedTuple):
    robot: int
    price: int
    allowance: int
    """What the chain may lose."""
    opening: int
    closing: int
    cuts_dwells: bool


class _Result(NamedTuple):
    gain: int
    """Or _UNDONE."""
    cornered: int
    """A member that had nowhere to go, or _FIRST."""
    nodes: int


def new_chain() -> Chain:
    return Chain(
        members=np.zeros(_LONGEST, _MEMBER),
        size=counter(),
        moves=np.zeros((_LONGEST, STEPS), np.uint8),
        meetings=np.zeros(4 * _LONGEST, MEETING),
        spared=np.zeros(_RETRIES * _LONGEST, np.int64),
    )


@inline
def _join(window: Window, chain: Chain, robot: int, pusher: int, step: int) -> bool:
    """False if the chain is full."""
    size = chain.size[0]
    for member in chain.members[:size]:
        if member.robot == robot:
            return True
    if size == _LONGEST:
        return False
    member = chain.members[size]
    member.robot = robot
    member.pusher = pusher
    member.step = step
    member.cost = window.robots[robot].cost
    member.spared_until = window.robots[robot].spared_until
    for each in range(STEPS):
        chain.moves[size, each] = window.moves[robot, each]
    chain.size[0] += 1
    return True


@inline
def _take_over(window: Window, chain: Chain, turn: int) -> bool:
    """Book a member's new route, and add those that it meets. False if they are too many."""
    robot = chain.members[turn].robot
    count = find_meetings(window, robot, chain.meetings)
    if count == len(chain.meetings):
        return False
    for meeting in chain.meetings[:count]:
        if not _join(window, chain, meeting.robot, turn, meeting.step):
            return False
    book(window, robot)
    return True


@inline
def _undo(window: Window, chain: Chain) -> None:
    members = chain.members[: chain.size[0]]
    for member in members:
        unbook(window, member.robot)
    for index, member in enumerate(members):
        own = window.robots[member.robot]
        own.cost = member.cost
        for step in range(STEPS):
            window.moves[member.robot, step] = chain.moves[index, step]
        if not own.is_unrouted:
            book(window, member.robot)


@inline
def _offer_of(window: Window, chain: Chain, attempt: _Attempt, turn: int, gain: int) -> Offer:
    """A robot that is pushed seldom gains by it, so count on nothing from those still to come."""
    member = chain.members[turn]
    own = window.robots[member.robot]
    weight = own.queue_weight if turn == _FIRST else own.weight
    most = member.cost + (gain + attempt.allowance) // weight
    return Offer(
        weight=weight,
        price=attempt.price * (chain.size[0] + 1) // 2,
        most=min(most if turn == _FIRST else most + attempt.price, _UNBOUNDED),
        opening=attempt.opening,
        closing=attempt.closing if turn == _FIRST else STEPS,
        cuts_dwells=attempt.cuts_dwells,
    )


@kernel
def _push(window: Window, search: Search, chain: Chain, attempt: _Attempt) -> _Result:
    chain.size[0] = 0
    _join(window, chain, attempt.robot, _FIRST, 0)
    cornered = _FIRST
    turn = gain = nodes = 0
    while turn < chain.size[0]:
        member = chain.members[turn]
        own = window.robots[member.robot]
        offer = _offer_of(window, chain, attempt, turn, gain)
        unbook(window, member.robot)
        has_route, made = reroute(window, search, member.robot, offer)
        nodes += made + STEPS
        if not has_route:
            cornered = turn
            break
        price_route(window, member.robot, attempt.cuts_dwells)
        gain += (member.cost - own.cost) * offer.weight
        own.spared_until = STEPS
        if not _take_over(window, chain, turn):
            break
        turn += 1
    for member in chain.members[: chain.size[0]]:
        window.robots[member.robot].spared_until = member.spared_until
    if turn == chain.size[0] and gain + attempt.allowance >= 0:
        return _Result(max(gain, 0), _FIRST, nodes)
    _undo(window, chain)
    return _Result(_UNDONE, cornered, nodes)


@inline
def _push_with_retries(
    window: Window, search: Search, chain: Chain, robot: int, allowance: int, cuts_dwells: bool
) -> tuple[int, int]:
    """Returns the gain or _UNDONE, and the nodes."""
    rng = search.rng
    price = _LOWEST_PRICE + random_below(rng, STEP)
    is_brief = not window.robots[robot].is_unrouted and random_below(rng, 8) < _BRIEF_IN_EIGHT
    spares_pushers = not is_brief and random_below(rng, 2) == 0  # a queue moves only if all wait
    opening = 1 + random_below(rng, STEPS - _BRIEF_STEPS) if is_brief else 1
    closing = opening + random_below(rng, _BRIEF_STEPS) if is_brief else STEPS
    attempt = _Attempt(
        robot=robot,
        price=price,
        allowance=allowance,
        opening=opening,
        closing=closing,
        cuts_dwells=cuts_dwells,
    )
    gain = _UNDONE
    spared = nodes = 0
    for retry in range(_RETRIES + 1):
        gain, cornered, made = _push(window, search, chain, attempt)
        nodes += made
        if cornered == _FIRST or retry == _RETRIES:
            break
        while cornered != _FIRST:
            member = chain.members[cornered]
            until = STEPS if is_brief else min(member.step, STEPS - 1)
            window.robots[member.robot].spared_until = until
            chain.spared[spared] = member.robot
            spared += 1
            cornered = member.pusher if spares_pushers else _FIRST
    for each in chain.spared[:spared]:
        window.robots[each].spared_until = 0
    return gain, nodes


@kernel
def adopt(window: Window, chain: Chain, order: I64) -> None:
    """Book the routes that the window begins with. Those that conflict are left unrouted."""
    for robot in order:
        own = window.robots[robot]
        price_route(window, robot, False)
        own.is_unrouted = find_meetings(window, robot, chain.meetings) > 0
        if not own.is_unrouted:
            book(window, robot)


@kernel
def improve(
    window: Window, search: Search, chain: Chain, order: I64, heat: int, cuts_dwells: bool
) -> tuple[int, int, int]:
    """Give robots their turns for a slice. Returns how many had one, how many gained, and nodes."""
    turns = gains = nodes = 0
    while turns < len(order) and TICKS_PER_NODE * nodes < SLICE:
        robot = order[turns]
        own = window.robots[robot]
        turns += 1
        if own.is_unrouted or own.cost:
            allowance = 1 << 60 if own.is_unrouted else random_below(search.rng, heat + 1)
            gain, made = _push_with_retries(window, search, chain, robot, allowance, cuts_dwells)
            nodes += made
            if gain != _UNDONE:
                own.is_unrouted = False
            if gain > 0:
                gains += 1
    return turns, gains, nodes
