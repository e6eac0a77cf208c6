"""The whole crowd needs at least the steps that any few of its agents need alone."""

from collections import Counter
from collections.abc import Iterator

from lockstep.budget import Budget, Work
from lockstep.ghost.fights import Fights, latest
from lockstep.ghost.floor import Route
from lockstep.ghost.joint.astar import astar
from lockstep.ghost.joint.graph import Board
from lockstep.ghost.regions import Region, Unsolvable

Group = tuple[int, ...]
_MAX_SIZE = 8
_MAX_KNOTS = 4


def tangled_groups(fights: Fights) -> Iterator[Group]:
    """Small groups that fight most among themselves, the smallest first."""
    feuds = Counter((min(a, b), max(a, b)) for a, b, _ in latest(fights))
    knots = [set(pair) for pair, _ in feuds.most_common(_MAX_KNOTS)]
    while knots and len(knots[0]) <= _MAX_SIZE:
        yield from (tuple(sorted(knot)) for knot in knots)
        knots = [knot | newcomer for knot in knots if (newcomer := _closest_rival(knot, feuds))]


def _closest_rival(knot: set[int], feuds: Counter[tuple[int, int]]) -> set[int]:
    rivals: Counter[int] = Counter()
    for (a, b), count in feuds.items():
        if (a in knot) != (b in knot):
            rivals[b if a in knot else a] += count
    return {rival for rival, _ in rivals.most_common(1)}


def solve_group(
    region: Region, board: Board, group: Group, budget: Budget
) -> Work[dict[int, Route]]:
    """Raise the lower bound to what the group needs alone, and return its routes."""
    members = list(group)
    plan = yield from astar(
        board, region.starts[members], region.goals[members], region.tally, budget
    )
    if plan is None:
        region.tally.algorithm = "astar"
        raise Unsolvable("blocked", region.agents[members])
    return dict(zip(group, plan, strict=True))
