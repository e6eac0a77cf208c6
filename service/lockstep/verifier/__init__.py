"""Replays a plan against the rules. It shares no code with the searches."""

from collections.abc import Sequence

from lockstep.budget import Work
from lockstep.problem import GhostProblem, Problem
from lockstep.verdict import Violation
from lockstep.verifier.body import replay_body
from lockstep.verifier.ghost import replay_ghosts


def replay(problem: Problem, moves: Sequence[str]) -> Work[Violation | None]:
    """The first rule that the moves break: one string per mover, which waits after its last."""
    if isinstance(problem, GhostProblem):
        return replay_ghosts(problem, moves)
    return replay_body(problem, moves[0])


def first_violation(problem: Problem, moves: Sequence[str]) -> Violation | None:
    """`replay`, with no limit on its time."""
    work = replay(problem, moves)
    try:
        while True:
            next(work)
    except StopIteration as end:
        return end.value
