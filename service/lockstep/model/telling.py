"""An outcome in its user's terms: with ids, and with a sentence that says why it is not optimal."""

from lockstep.errors import ordinal
from lockstep.model.ids import listed, name_of
from lockstep.model.problems import BodyProblem, FleetProblem, Problem
from lockstep.model.requests import Request
from lockstep.model.solutions import Dependency, Outcome, Path, Solution, Stats
from lockstep.model.verdicts import Timing


def paths_of(problem: Problem, moves: list[str], timing: Timing) -> tuple[Path, ...]:
    movers, (arrivals, served, dependencies) = problem.movers, timing
    return tuple(
        Path(
            *mover,
            moves[index],
            arrivals[index] if arrivals else None,
            tuple(served[index]) if served else None,
            tuple(
                Dependency(move, movers[other][0], theirs)
                for move, other, theirs in dependencies[index]
            )
            if dependencies
            else None,
        )
        for index, mover in enumerate(movers)
    )


def solution_of(request: Request, outcome: Outcome, cached: bool) -> Solution:
    """An outcome, told with the ids of the request's problem."""
    problem, paths = request.problem, None
    arrivals = outcome.arrivals
    if outcome.moves is not None:
        timing = Timing(arrivals, outcome.served, outcome.dependencies)
        paths = paths_of(problem, outcome.moves, timing)
    return Solution(
        mode=problem.mode,
        status=outcome.status,
        steps=len(paths[0].moves) if paths else None,
        lower_bound=outcome.lower_bound,
        paths=paths,
        reason=outcome.reason,
        detail=_explain(request, outcome) if outcome.reason else None,
        map_hash=problem.map_hash,
        cached=cached,
        stats=Stats(outcome.algorithm, outcome.expanded, outcome.solve_ms),
        objective=request.minimised,
        sum_of_costs=sum(arrivals) if arrivals else None,
    )


def _explain(request: Request, outcome: Outcome) -> str:
    if outcome.lower_bound is None:
        return _explain_proof(request.problem, outcome)
    best, bound = "shortest", f"no plan has fewer than {outcome.lower_bound:,} steps"
    if request.minimised == "sum_of_costs":
        best, bound = "cheapest", f"no plan has a sum of costs under {outcome.lower_bound:,}"
    if outcome.reason == "within_gap":
        return f"this plan is within max_gap of the {best}; {bound}"
    limit = "time" if outcome.reason == "time_limit" else "memory"
    missing = f"a proof that this plan is the {best}" if outcome.moves else "any plan"
    return f"the {limit} limit came before {missing}; {bound}"


def _explain_proof(problem: Problem, outcome: Outcome) -> str:
    if isinstance(problem, BodyProblem):
        return "the body cannot slide to any place where it covers a target"
    movers, noun = problem.movers, "robot" if isinstance(problem, FleetProblem) else "agent"
    ids = [movers[index][0] for index in outcome.culprits]
    who = f"{noun}{'s' * (len(ids) > 1)} {listed(ids)}"
    if isinstance(problem, FleetProblem) and outcome.obstacle == "task":
        return _explain_task(problem, outcome, ids)
    if outcome.obstacle == "committed":
        return f"the committed moves of {who} break a rule"
    if outcome.obstacle == "room":
        return f"there is no room for {who} on their goals together"
    if outcome.reason == "unreachable":
        return f"walls cut {who} off from {'their goals' if len(ids) > 1 else 'its goal'}"
    aim = "lets them all finish" if noun == "robot" else "brings them all to their goals"
    return f"{who} block each other: no order of moves {aim}"


def _explain_task(problem: FleetProblem, outcome: Outcome, ids: list[str]) -> str:
    robot = problem.robots[outcome.culprits[0]]
    if outcome.stop is not None:
        task = f"serve its {ordinal(outcome.stop)} stop ({robot.stops[outcome.stop].cell})"
    elif robot.has_goal or robot.goal_heading:
        task = "end on its goal"
    else:
        task = "keep clear of the closed cells" if len(ids) == 1 else "get out of the way"
    cause = (
        f": it is cut off by robot{'s' * (len(ids) > 2)} {listed(ids[1:])}"
        if ids[1:]
        else ", even alone"
    )
    return f"robot {name_of(ids[0])} cannot {task}{cause}"
