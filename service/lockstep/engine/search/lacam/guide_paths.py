"""PIBT along guide paths (after Chen and others), for a thin crowd on a huge floor.

Each agent follows its own shortest route. One that is pushed aside comes back the way it went. So
no table of distances or of reservations is needed, but a tight spot can defeat it. It proves
2,000 agents on 2048 × 2048 in 0.6 s, where prioritized planning takes 1.8 s.
"""

from typing import Annotated, NamedTuple

import numpy as np

from lockstep.engine.runtime.budget import Budget, Work
from lockstep.engine.runtime.kernels import inline, kernel
from lockstep.engine.runtime.kernels.arrays import I32, U64, signed
from lockstep.engine.runtime.kernels.records import Rows, record, rows_of
from lockstep.engine.runtime.rng import new_rng, random_below
from lockstep.engine.space.components import Instance
from lockstep.engine.space.grid import OPPOSITE, Grid, Plan, can_move, offset
from lockstep.engine.space.reverse_astar import lone_route, new_reverse_astar
from lockstep.model.moves import UP, WAIT

_AGENT = record(cell=np.int32, left=np.int32, move=np.int32, gives_way=np.bool_)
_USERS = record(standing=np.int32, entering=np.int32)
_FRAME = record(agent=np.int32, tried=np.int32, first_side=np.int32)
_UNDECIDED = -1
_CHOICES = 9  # its wish, four sides that clear the pusher's way, and four sides of any kind


class _Crowd(NamedTuple):
    grid: Grid
    agents: Annotated[Rows, rows_of(_AGENT)]
    guides: Plan
    """Per agent, the moves that are left, the next one last."""
    order: I32
    users: Annotated[Rows, rows_of(_USERS)]
    """Per cell, who stands on it and who enters it, plus one."""
    stack: Annotated[Rows, rows_of(_FRAME)]
    rng: U64


@inline
def _wish(crowd: _Crowd, agent: int, later: int) -> int:
    left = crowd.agents[agent].left - later
    return signed(crowd.guides[agent, left - 1]) if left > 0 else WAIT


@inline
def _choice(crowd: _Crowd, depth: int) -> int:
    """The next move to try for the agent at this depth of the chain, or WAIT for none."""
    frame = crowd.stack[depth]
    if frame.tried == 0:
        return _wish(crowd, frame.agent, 0)
    move = UP + (frame.first_side + frame.tried & 3)
    is_in_the_way = frame.tried <= 4 and move == _wish(crowd, crowd.stack[depth - 1].agent, 1)
    return WAIT if is_in_the_way else move


@inline
def _push(crowd: _Crowd, first: int) -> None:
    """Decide the move of `first` and of all that it pushes."""
    agents = crowd.agents
    users = crowd.users
    stack = crowd.stack
    depth = 0
    stack[0].agent = first
    stack[0].tried = 0
    while depth >= 0:
        agent = stack[depth].agent
        cell = agents[agent].cell
        if stack[depth].tried == (_CHOICES if depth else 1):
            agents[agent].move = WAIT
            users[cell].entering = agent + 1
            agents[first].gives_way |= depth == 1  # it would push in vain for ever
            depth -= 1
            continue
        move = _choice(crowd, depth)
        stack[depth].tried += 1
        if move == WAIT or not can_move(crowd.grid, cell, move):
            continue
        there = users[cell + offset(crowd.grid, move)]
        resident = there.standing - 1
        if there.entering or (resident >= 0 and agents[resident].move == OPPOSITE[move]):
            continue
        agents[agent].move = move
        there.entering = agent + 1
        if resident < 0 or agents[resident].move != _UNDECIDED:
            return
        depth += 1
        stack[depth].agent = resident
        stack[depth].tried = 0
        stack[depth].first_side = random_below(crowd.rng, 4)


@inline
def _move(crowd: _Crowd, agent: int) -> None:
    state = crowd.agents[agent]
    move = crowd.agents[agent].move
    if crowd.users[state.cell].standing == agent + 1:
        crowd.users[state.cell].standing = 0
    state.cell += offset(crowd.grid, move)
    crowd.users[state.cell].standing = agent + 1
    crowd.users[state.cell].entering = 0
    if move == _wish(crowd, agent, 0):
        state.left -= 1
        state.gives_way |= state.left == 0
    else:
        crowd.guides[agent, state.left] = OPPOSITE[move]
        state.left += 1


@kernel
def _step(crowd: _Crowd, plan: Plan, time: int) -> int:
    """Move everyone once. Returns how many are not on their goals."""
    agents = crowd.agents
    order = crowd.order
    kept = 0
    late = 0
    away = 0
    for agent in order:
        if agents[agent].left and agents[agent].move == _UNDECIDED:
            _push(crowd, agent)
    for agent in range(len(agents)):
        if agents[agent].move > WAIT:
            plan[agent, time] = agents[agent].move
            _move(crowd, agent)
        elif agents[agent].move == WAIT:
            crowd.users[agents[agent].cell].entering = 0
        agents[agent].move = _UNDECIDED
        if agents[agent].left:
            away += 1
    for agent in order:  # those who give way go to the end of the line
        if agents[agent].gives_way:
            crowd.stack[late].agent = agent
            agents[agent].gives_way = False
            late += 1
        else:
            order[kept] = agent
            kept += 1
    for place in range(late):
        order[kept + place] = crowd.stack[place].agent
    return away


def _guides(instance: Instance, room: int, budget: Budget) -> Work[Plan]:
    reverse = new_reverse_astar(instance.grid, instance.size, budget)
    guides = budget.zeros((len(instance.agents), room), np.uint8)
    for guide, start, goal in zip(guides, instance.starts, instance.goals, strict=True):
        route = yield from lone_route(reverse, int(start), int(goal), budget)
        guide[: len(route)] = route[::-1]
    return guides


def follow_guide_paths(
    instance: Instance, distances: list[int], order: list[int], seed: int, budget: Budget
) -> Work[Plan | None]:
    """A plan, unless some agent is badly delayed. The first in `order` give way last."""
    count = len(distances)
    most_steps = max(distances) * 9 // 8 + 32
    guides = yield from _guides(instance, most_steps + 1, budget)
    agents = np.zeros(count, _AGENT)
    stack = np.zeros(count, _FRAME)
    agents["cell"] = instance.starts
    agents["left"] = distances
    agents["move"] = _UNDECIDED
    users = budget.zeros(len(instance.grid.exits), _USERS)
    users["standing"][instance.starts] = np.arange(1, count + 1)
    crowd = _Crowd(
        grid=instance.grid,
        agents=agents,
        guides=guides,
        order=np.array(order, np.int32),
        users=users,
        stack=stack,
        rng=new_rng(seed),
    )
    plan = budget.zeros((count, most_steps), np.uint8)
    for time in range(most_steps):
        if not (away := _step(crowd, plan, time)):
            return plan
        yield 200 + count + 6 * away
        if time + agents["left"].max() >= most_steps:
            break
    return None
