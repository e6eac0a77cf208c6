"""Ghost mode: agents that move at once."""

from lockstep.budget import SLICE, Budget, LimitReached, Work
from lockstep.ghost.choose import search
from lockstep.ghost.corridor import check_order
from lockstep.ghost.floor import LETTERS, floor_of
from lockstep.ghost.joint.pocket import solve_in_one_call
from lockstep.ghost.regions import Region, Tally, Unsolvable, split
from lockstep.problem import Algorithm, GhostProblem
from lockstep.solution import Outcome, Reason
from lockstep.turns import in_turns

_SPELLING = bytes.maketrans(bytes(range(5)), LETTERS)
_TURN = 25 * SLICE
_BYTES_PER_MOVE = 2  # a plan's text, and the copy that is replayed


def solve_ghosts(problem: GhostProblem, algorithm: Algorithm, budget: Budget) -> Outcome:
    if algorithm == "auto" and (outcome := solve_in_one_call(problem)):
        return outcome
    tally = Tally("astar" if algorithm == "auto" else algorithm)
    tally.prove(max(abs(a.row - b.row) + abs(a.col - b.col) for _, a, b in problem.agents))
    regions: list[Region] = []
    budget.watcher.follow(lambda: (tally.lower_bound, _steps_of(regions)))
    reason: Reason | None = None
    try:
        budget.run(_solve_regions(problem, algorithm, regions, tally, budget))
    except Unsolvable as proof:
        return Outcome(tally.algorithm, tally.expanded, None, None, proof.reason, proof.agents)
    except LimitReached as limit:
        reason = limit.reason
    moves = _spell(regions, len(problem.agents), budget)
    if moves is None:
        reason = reason or "memory_limit"
    elif len(moves[0]) == tally.lower_bound:
        reason = None
    return Outcome(tally.algorithm, tally.expanded, tally.lower_bound, moves, reason)


def _solve_regions(
    problem: GhostProblem, algorithm: Algorithm, regions: list[Region], tally: Tally, budget: Budget
) -> Work[None]:
    floor = yield from floor_of(problem.walls, budget)
    regions += yield from split(floor, problem.ends[0], problem.ends[1], tally, budget)
    for region in regions:
        yield from check_order(region, budget)

    # Regions take turns, so that a hard one cannot hide the proof that another is unsolvable.
    yield from in_turns([search(region, algorithm, budget) for region in regions], _TURN)


def _steps_of(regions: list[Region]) -> int | None:
    """The length of the whole plan, if every region has one."""
    steps = [region.steps for region in regions if region.steps is not None]
    return max(steps) if steps and len(steps) == len(regions) else None


def _spell(regions: list[Region], agents: int, budget: Budget) -> list[str] | None:
    """The regions' plans as letters, if each has one and the text fits in memory."""
    steps = _steps_of(regions)
    if steps is None or _BYTES_PER_MOVE * agents * steps > budget.spare_bytes:
        return None
    moves = [""] * agents
    for region in regions:
        assert region.plan is not None
        for agent, route in zip(region.agents.tolist(), region.plan, strict=True):
            moves[agent] = route.tobytes().translate(_SPELLING).decode().ljust(steps, "W")
    return moves
