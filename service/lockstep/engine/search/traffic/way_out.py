"""The way out of a jam: moves to make one at a time, once all robots are where their routes end.

A best-first search brings some leaders to their stops, and treats the other robots as movable
obstacles that need no names (Botea and Surynek 2015). It first tries the moves of the robots that
stand in a leader's way, and of those that stand in theirs. It leaves none out, so it is complete.

Many states look equally good, and differ only in ways that do not matter. So a move counts for less
each time that it is tried from a state that looks the same (Lipovetzky and Geffner 2017).
"""

from typing import Annotated, NamedTuple

import numpy as np

from lockstep.engine.runtime.budget import SLICE, Budget, Work
from lockstep.engine.runtime.heap import Heap, pop, push
from lockstep.engine.runtime.kernels import inline, kernel
from lockstep.engine.runtime.kernels.arrays import I32, I64, U64, counter, signed, unsigned
from lockstep.engine.runtime.kernels.records import Row, Rows, one_row, record, rows_of
from lockstep.engine.runtime.rng import new_rng, random_below
from lockstep.engine.search.prioritized.reservation_table import NOBODY
from lockstep.engine.search.traffic.fleet import (
    Fleet,
    best_motion,
    is_target,
    leg_of,
    may_make,
    serve,
    steps_left,
)
from lockstep.engine.search.traffic.timetable import MOVE, Moves, Routes
from lockstep.engine.space.site.distances import FAR
from lockstep.engine.space.site.graph import HORIZON, count_entered, entered, stands_of, steps_for
from lockstep.engine.space.site.nearness import MARGIN

TRAPS_NONE, TRAPS_THE_IDLE, TRAPS_ANY = range(3)
"""Which robots may be left where they are cut off."""
_SEARCHING, _EXHAUSTED, _FULL = -1, -2, -3
_CAPACITIES = 1 << 12, 1 << 16, 1 << 20  # nodes; fresh memory costs more than a short search
_MOST_POSES = 1 << 23

# What the estimate counts, in points.
_A_MOVE = 16  # that a leader has left
_A_LEG = 4_000
_ON_THE_WAY = 24  # a robot on a leader's way; more than a move, so the way is cleared first
_REPEATED = 16  # each time that a move has been tried from a state that looks the same
_UNRELATED = 48  # a move of a robot that stands in the way of none that matters
_LOOK_AHEAD = 30  # moves of a leader's way
_REPEATS = 1 << 14  # counters

_MEMBER = record(
    robot=np.int32,
    goal=np.int32,  # the stage that it must reach; 0 unless it leads
    name=np.int32,  # the same for robots that can stand in for each other
    is_named=np.bool_,
    move_steps=np.int32,  # of a typical move
    depth=np.int32,  # how many robots lie between it and a leader, or -1
)
_POSE = record(state=np.int32, stage=np.int32)
_NODE = record(
    parent=np.int32,
    member=np.int32,
    motion=np.int32,
    poses=np.int32,  # where its members' begin, once it has been expanded; else -1
    digest=np.int64,
)
_PROGRESS = record(nodes=np.int64, poses=np.int64, round=np.int64, trapping=np.int64)
_Poses = Annotated[Rows, rows_of(_POSE)]


class _Search(NamedTuple):
    members: Annotated[Rows, rows_of(_MEMBER)]
    seats: I32
    """Per robot, its place among the members, or NOBODY."""
    progress: Annotated[Rows, rows_of(_PROGRESS)]
    nodes: Annotated[Rows, rows_of(_NODE)]
    poses: _Poses
    seen: I64
    """A hash table of digests."""
    queue: Heap
    holders: I32
    """Per place."""
    on_the_way: I32
    """Per place, the last round in which it was near a leader's way."""
    tries: I32
    """Per state, how often the first leader has been expanded in it."""
    repeats: I32
    """By a hash of that state, the estimate and a motion: how often that has been tried."""
    line: I32
    rng: U64


class WayOut(NamedTuple):
    moves: Moves | None
    is_hopeless: bool = False
    """Whether it has tried all that its members can do."""


@inline
def _digest_of(fleet: Fleet, member: Row, state: int, stage: int) -> int:
    value = np.uint64(member.name) << np.uint64(34) | np.uint64(
        fleet.graph.states[unsigned(state)].alike
    ) << np.uint64(3)
    value = (value | np.uint64(stage if member.is_named else 0)) + np.uint64(0x9E3779B97F4A7C15)
    for multiplier in (np.uint64(0xBF58476D1CE4E5B9), np.uint64(0x94D049BB133111EB)):  # SplitMix64
        value = (value ^ value >> np.uint64(30)) * multiplier
    return signed(value ^ value >> np.uint64(31))


@inline
def _is_unseen(seen: I64, digest: int) -> bool:
    slot = digest & (len(seen) - 1)
    while seen[slot]:
        if seen[slot] == digest | 1:
            return False
        slot = (slot + 1) & (len(seen) - 1)
    seen[slot] = digest | 1
    return True


@inline
def _stage_after(fleet: Fleet, robot: Row, stage: int, motion: Row) -> int:
    is_doorway = fleet.graph.states[unsigned(motion.target)].is_doorway
    if is_doorway or not is_target(fleet, leg_of(fleet, robot, stage), motion.node):
        return stage
    return serve(fleet, robot, stage, motion.node)[0]


@inline
def _may_try(fleet: Fleet, search: _Search, member: Row, pose: Row, number: int) -> bool:
    robot = fleet.robots[member.robot]
    leg = leg_of(fleet, robot, pose.stage)
    if not may_make(fleet, robot, leg, number):
        return False
    target = fleet.graph.motions[unsigned(number)].target
    there = fleet.graph.states[unsigned(target)]
    has_stops = pose.stage < robot.leg_count or robot.has_more_stops
    shuns_traps = search.progress[0].trapping < (TRAPS_ANY if has_stops else TRAPS_THE_IDLE)
    if shuns_traps and there.world < robot.world:
        return False
    if pose.stage < member.goal:
        return steps_left(fleet, robot, leg, target) < FAR
    here = fleet.graph.states[unsigned(pose.state)]
    return not (shuns_traps and has_stops) or here.is_transient or there.component == here.component


@inline
def _is_blocked(
    fleet: Fleet, search: _Search, member: Row, motion: Row, size: int
) -> tuple[bool, int]:
    """The members in its way join the line, which has so many. Returns its size then."""
    graph = fleet.graph
    is_blocked = False
    for index in range(count_entered(graph, motion)):
        place = entered(graph, motion, index)
        if place < 0:
            continue
        row = graph.places[unsigned(place)]
        for near in graph.near[row.first_near : row.end_near]:
            holder = search.holders[unsigned(near.place)]
            if holder == NOBODY or holder == member.robot:
                continue
            if near.gap < fleet.robots[member.robot].radius + fleet.robots[holder].radius - MARGIN:
                is_blocked = True
                seat = search.seats[holder]
                if member.depth >= 0 and seat != NOBODY and search.members[seat].depth < 0:
                    search.members[seat].depth = member.depth + 1
                    search.line[size] = seat
                    size += 1
    return is_blocked, size


@inline
def _points_left(fleet: Fleet, member: Row, state: int, stage: int) -> int:
    if stage >= member.goal:
        return 0
    robot = fleet.robots[member.robot]
    steps = steps_left(fleet, robot, leg_of(fleet, robot, stage), state)
    return _A_LEG * (member.goal - stage) + _A_MOVE * min(steps, HORIZON) // member.move_steps


@inline
def _mark_the_way(fleet: Fleet, search: _Search, member: Row, pose: Row) -> None:
    """The beginning of a leader's shortest."""
    graph = fleet.graph
    robot = fleet.robots[member.robot]
    leg = leg_of(fleet, robot, pose.stage)
    state = pose.state
    for _ in range(_LOOK_AHEAD):
        best = best_motion(fleet, robot, leg, state)
        if best < 0:
            return
        motion = graph.motions[best]
        for index in range(count_entered(graph, motion)):
            place = entered(graph, motion, index)
            if place >= 0:
                for near in graph.near[
                    graph.places[place].first_near : graph.places[place].end_near
                ]:
                    if near.gap < 2 * robot.radius:
                        search.on_the_way[unsigned(near.place)] = search.progress[0].round
        state = motion.target
        if is_target(fleet, leg, motion.node):
            return


@inline
def _points_in_the_way(fleet: Fleet, search: _Search, member: Row, state: int, stage: int) -> int:
    if stage >= member.goal:
        for place in stands_of(fleet.graph, state):
            if search.on_the_way[unsigned(place)] == search.progress[0].round:
                return _ON_THE_WAY
    return 0


@inline
def _points(fleet: Fleet, search: _Search, member: Row, state: int, stage: int) -> int:
    return _points_left(fleet, member, state, stage) + _points_in_the_way(
        fleet, search, member, state, stage
    )


@inline
def _count_repeat(search: _Search, leader: int, points: int, motion: int) -> int:
    """Returns how often it had been tried before."""
    mixed = leader * 7_919 + points * 15_485_863 + motion * 611_953
    slot = (mixed ^ mixed >> 14) & (_REPEATS - 1)
    search.repeats[slot] += 1
    return signed(search.repeats[slot]) - 1


@inline
def _offer_moves(
    fleet: Fleet, search: _Search, index: int, seat: int, points: int, size: int, offers: bool
) -> int:
    """Of one member. Returns the size of the line, which those in its way have joined."""
    progress = search.progress[0]
    node = search.nodes[index]
    member = search.members[seat]
    pose = search.poses[node.poses + seat]
    state = fleet.graph.states[unsigned(pose.state)]
    for number in range(state.first_motion, state.end_motion):
        if not _may_try(fleet, search, member, pose, number):
            continue
        motion = fleet.graph.motions[unsigned(number)]
        is_blocked, size = _is_blocked(fleet, search, member, motion, size)
        if is_blocked or not offers or progress.nodes == len(search.nodes):
            continue
        stage = _stage_after(fleet, fleet.robots[member.robot], pose.stage, motion)
        digest = node.digest ^ _digest_of(fleet, member, pose.state, pose.stage)
        digest ^= _digest_of(fleet, member, motion.target, stage)
        if _is_unseen(search.seen, digest):
            child = search.nodes[progress.nodes]
            child.parent = index
            child.member = seat
            child.motion = number
            child.poses = -1
            child.digest = digest
            total = points - _points(fleet, search, member, pose.state, pose.stage)
            total += _points(fleet, search, member, motion.target, stage) + max(member.depth, 0)
            leader = motion.target if seat == 0 else search.poses[node.poses].state
            total += search.tries[fleet.graph.states[unsigned(leader)].alike] // 2
            total += _REPEATED * _count_repeat(search, leader, points, number)
            push(search.queue, total << 8 | random_below(search.rng, 256), progress.nodes)
            progress.nodes += 1
    return size


@inline
def _stand_all(fleet: Fleet, search: _Search, poses: _Poses, are_there: bool) -> None:
    for seat, pose in enumerate(poses):
        for place in stands_of(fleet.graph, pose.state):
            search.holders[unsigned(place)] = search.members[seat].robot if are_there else NOBODY


@inline
def _expand(fleet: Fleet, search: _Search, index: int, is_first_time: bool) -> None:
    """The first time, by the moves that could clear a leader's way; the second, by all others."""
    node = search.nodes[index]
    poses = search.poses[node.poses : node.poses + len(search.members)]
    search.progress[0].round += 1
    size = 0
    for seat, member in enumerate(search.members):
        member.depth = -1
        if poses[seat].stage < member.goal:
            _mark_the_way(fleet, search, member, poses[seat])
            member.depth = 0
            search.line[size] = seat
            size += 1
    points = 0
    for seat, member in enumerate(search.members):
        pose = poses[seat]
        in_the_way = _points_in_the_way(fleet, search, member, pose.state, pose.stage)
        points += _points_left(fleet, member, pose.state, pose.stage) + in_the_way
        if in_the_way:
            member.depth = 1
            search.line[size] = seat
            size += 1
    leader = fleet.graph.states[unsigned(poses[0].state)].alike
    search.tries[leader] += 1
    _stand_all(fleet, search, poses, True)
    if index and fleet.graph.states[unsigned(poses[node.member].state)].is_doorway:
        _offer_moves(fleet, search, index, signed(node.member), points, size, True)
    else:
        turn = 0
        while turn < size:
            size = _offer_moves(
                fleet, search, index, signed(search.line[turn]), points, size, is_first_time
            )
            turn += 1
        if is_first_time:
            push(search.queue, (points + _UNRELATED + search.tries[leader] // 2) << 8, index)
        for seat in range(0 if is_first_time else len(poses)):
            if search.members[seat].depth < 0:
                _offer_moves(fleet, search, index, seat, points + _UNRELATED, size, True)
    _stand_all(fleet, search, poses, False)


@inline
def _is_goal_once_posed(fleet: Fleet, search: _Search, node: Row) -> bool:
    """Write down where all members stand."""
    progress = search.progress[0]
    count = len(search.members)
    source = search.nodes[node.parent].poses
    node.poses = progress.poses
    progress.poses += count
    for seat in range(count):
        search.poses[node.poses + seat] = search.poses[source + seat]
    pose = search.poses[node.poses + node.member]
    motion = fleet.graph.motions[unsigned(node.motion)]
    pose.state = motion.target
    pose.stage = _stage_after(
        fleet, fleet.robots[search.members[node.member].robot], pose.stage, motion
    )
    for seat, member in enumerate(search.members):
        if search.poses[node.poses + seat].stage < member.goal:
            return False
    return True


@kernel
def _go_on(fleet: Fleet, search: _Search, expansions: int) -> int:
    """Returns the node in which all leaders are done, or why there is none yet."""
    progress = search.progress[0]
    if not progress.round:
        for seat, member in enumerate(search.members):
            pose = search.poses[seat]
            search.nodes[0].digest ^= _digest_of(fleet, member, pose.state, pose.stage)
        _is_unseen(search.seen, search.nodes[0].digest)
        _expand(fleet, search, 0, True)
    for _ in range(expansions):
        if progress.nodes == len(search.nodes) or progress.poses + len(search.members) > len(
            search.poses
        ):
            return _FULL
        if not search.queue.size[0]:
            return _EXHAUSTED
        index = signed(pop(search.queue)[1])
        is_first_time = search.nodes[index].poses < 0
        if is_first_time and _is_goal_once_posed(fleet, search, search.nodes[index]):
            return index
        _expand(fleet, search, index, is_first_time)
    return _SEARCHING


def way_out(
    fleet: Fleet,
    routes: Routes,
    goals: dict[int, int],
    trapping: int,
    seed: int,
    budget: Budget,
) -> Work[WayOut]:
    """`goals` has the robots that may move, a leader first, each with the stage that it must reach.

    The leaders must have their tables.
    """
    ticks = 60 + 12 * len(goals)  # of one expansion
    expansions = max(SLICE // ticks, 1)
    for capacity in _CAPACITIES:
        search = _new_search(fleet, routes, goals, capacity, seed, budget)
        search.progress["trapping"] = trapping
        while (found := _go_on(fleet, search, expansions)) == _SEARCHING:
            yield ticks * expansions
        yield ticks * (int(search.progress["round"][0]) % expansions) + 10_000
        if found != _FULL:
            break
    if found < 0:
        return WayOut(None, is_hopeless=found == _EXHAUSTED)
    return WayOut(_moves_to(search, found))


def _new_search(
    fleet: Fleet, routes: Routes, goals: dict[int, int], capacity: int, seed: int, budget: Budget
) -> _Search:
    graph = fleet.graph
    numbers = np.array(list(goals))
    seats = np.full(len(fleet.robots), NOBODY, np.int32)
    seats[numbers] = np.arange(len(numbers))
    holders = np.full(len(graph.places), NOBODY, np.int32)
    _stand_others(fleet, np.ascontiguousarray(routes["state"]), seats, holders)
    search = _Search(
        members=_members_of(fleet, routes, goals),
        seats=seats,
        progress=one_row(_PROGRESS, nodes=1, poses=len(goals)),
        nodes=budget.recycled((capacity,), _NODE),
        poses=budget.recycled((min(capacity * len(goals), _MOST_POSES),), _POSE),
        seen=np.zeros(2 * capacity, np.int64),
        queue=Heap(np.empty(capacity + 2, np.int64), np.empty(capacity + 2, np.int32), counter()),
        holders=holders,
        on_the_way=np.zeros(len(graph.places), np.int32),
        tries=np.zeros(len(graph.states), np.int32),
        repeats=np.zeros(_REPEATS, np.int32),
        line=np.zeros(len(goals), np.int32),
        rng=new_rng(seed),
    )
    search.nodes[:1] = np.zeros(1, _NODE)
    search.poses["state"][: len(goals)] = routes["state"][numbers]
    search.poses["stage"][: len(goals)] = routes["stage"][numbers]
    return search


@kernel
def _stand_others(fleet: Fleet, states: I32, seats: I32, holders: I32) -> None:
    for number, robot in enumerate(fleet.robots):
        if seats[number] == NOBODY and not robot.is_fixed:
            for place in stands_of(fleet.graph, states[number]):
                holders[place] = number


@kernel
def _typical_steps(fleet: Fleet, number: int) -> int:
    """Of a robot's motions, from some hundred of them."""
    robot = fleet.robots[number]
    states = fleet.graph.states
    if robot.first_state == robot.end_state:
        return 1
    first, end = states[robot.first_state].first_motion, states[robot.end_state - 1].end_motion
    logarithms = 0.0
    count = 0
    for index in range(first, end, (end - first) // 200 + 1):
        logarithms += np.log(steps_for(fleet.graph.motions[index], robot))
        count += 1
    return max(int(np.exp(logarithms / max(count, 1))), 1)


def _members_of(fleet: Fleet, routes: Routes, goals: dict[int, int]) -> Rows:
    members = np.zeros(len(goals), _MEMBER)
    members["robot"] = list(goals)
    members["goal"] = list(goals.values())
    names: dict[object, int] = {}
    for member, (number, goal) in zip(members, goals.items(), strict=True):
        robot = fleet.robots[number]
        first = robot["first_leg"]
        legs = fleet.legs[first + routes["stage"][number] : first + robot["leg_count"] + 1]
        rules = set(zip(legs["loads"].tolist(), legs["barred"].tolist(), strict=True))
        member["is_named"] = is_named = goal > 0 or len(rules) > 1
        name = (
            number if is_named else (robot["first_state"], robot["radius"], robot["world"], *rules)
        )
        member["name"] = names.setdefault(name, len(names))
        member["move_steps"] = _typical_steps(fleet, number) if goal else 1
    return members


def _moves_to(search: _Search, last: int) -> Moves:
    """They come after all others, one at a time."""
    path = []
    parents = search.nodes["parent"]
    while last:
        path.append(last)
        last = parents.item(last)
    nodes = search.nodes[path[::-1]]
    moves = np.zeros(len(nodes), MOVE)
    moves["robot"] = search.members["robot"][nodes["member"]]
    moves["motion"] = nodes["motion"]
    moves["begin"] = 2 * HORIZON + np.arange(len(nodes))
    moves["serves"] = 1  # wherever it can
    return moves
