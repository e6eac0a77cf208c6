"""From a fleet to its next moves: the search, the replay, and the fleet as those moves leave it."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from lockstep.engine.fleet import (
    Advancer,
    NextMoves,
    WithOrders,
    advance_with_orders,
    with_legal_moves,
)
from lockstep.engine.runtime.budget import Budget, OutOfMemory, OutOfTime, Watcher
from lockstep.engine.runtime.scheduler import finished
from lockstep.errors import EngineFault, NoLegalMoves, OverLimit
from lockstep.model.advances import Advance, Call, Stuck
from lockstep.model.ids import listed, name_of
from lockstep.model.orders import Order
from lockstep.model.problems import FleetProblem
from lockstep.model.robots import Robot, closures_after
from lockstep.model.solutions import Path
from lockstep.model.telling import paths_of
from lockstep.settings import MEGABYTE, Settings
from lockstep.solving.isolation import Isolation
from lockstep.solving.order_book import OrderBook
from lockstep.verifier.fleet import FleetReplay
from lockstep.verifier.reach import Reach

DEFAULT_TIME_LIMIT_MS = 1_000
_SECONDS_PER_ROBOT = 25e-6  # to read it, replay it and write it, which the caller waits for too
_SECONDS_PER_ORDER = 30e-6
_SECONDS_PER_STOP = 5e-6
_SECONDS_PER_CLOSURE = 7e-6
_SHARE_AMONG_EVENTS = 0.8  # of the time; the rest is in case that a closure finds a robot standing
_SPARE_SECONDS, _SPARE_PER_CELL = 0.07, 100e-9
_SECOND_TRY_SECONDS = 0.03  # that must be left, to give the others moves once the events are met


def advance(call: Call, settings: Settings, watcher: Watcher | None = None) -> Advance:
    problem = call.problem
    limit_ms = settings.time_limit(
        call.request.time_limit_ms or min(DEFAULT_TIME_LIMIT_MS, settings.max_time_ms)
    )
    seconds = limit_ms / 1000 - _seconds_to_read_and_write(call)
    budget = Budget(seconds, settings.solve_memory_mb * MEGABYTE, watcher)
    budget.watcher.begin(budget.deadline)
    mover = _Mover(call, budget)
    isolation = Isolation(problem, call.on_fault == "isolate")
    while True:
        try:
            moved = _with_the_isolated(call, isolation, mover.advance(isolation))
            break
        except NoLegalMoves as error:
            numbers = isolation.numbers
            culprits = [numbers[index] for index in error.robots if index < len(numbers)]
            if call.on_fault == "refuse" or not culprits:
                raise
            isolation.frozen |= dict.fromkeys(culprits, error.detail)
    for robot in moved.stuck:
        budget.watcher.stuck(robot.reason)
    return moved


def _seconds_to_read_and_write(call: Call) -> float:
    robots = call.problem.robots
    orders = call.orders or ()
    stops = sum(len(each.stops) for each in robots) + sum(len(each.stops) for each in orders)
    return (
        _SECONDS_PER_ROBOT * len(robots)
        + _SECONDS_PER_ORDER * len(orders)
        + _SECONDS_PER_STOP * stops
        + _SECONDS_PER_CLOSURE * len(call.problem.closures)
    )


def _with_the_isolated(call: Call, isolation: Isolation, moved: Advance) -> Advance:
    """`moved` has only the robots that went on, and only their sound work."""
    problem = call.problem
    closures = closures_after(problem.closures, call.steps)
    if not (isolation.frozen or problem.faults):
        return replace(moved, closures=closures)
    own = dict(zip(isolation.numbers, zip(moved.paths, moved.robots, strict=False), strict=False))
    stuck = {each.id: each for each in moved.stuck}
    paths = []
    robots = []
    for number, robot in enumerate(problem.robots):
        dependencies = () if call.request.include_dependencies else None
        path = Path(robot.id, robot.start, "W" * call.steps, None, (), dependencies)
        if number in own:
            path, sound = own[number]
            served = len(path.served or ())
            if path.orders:
                robot = robot.with_stops(sound.stops)
                served = 0
            dwelt = robot.stops[served].dwell - sound.stops[0].dwell if sound.stops else 0
            robot = robot.after(call.steps, sound.start, sound.heading, served, dwelt, sound.memo)
        if invalid := isolation.stuck(number, len(path.served or ())):
            stuck[robot.id] = invalid
        paths.append(path)
        robots.append(robot)
    in_order = tuple(stuck[robot.id] for robot in robots if robot.id in stuck)
    return replace(
        moved, paths=tuple(paths), robots=tuple(robots), closures=closures, stuck=in_order
    )


class _Mover:
    def __init__(self, call: Call, budget: Budget) -> None:
        self._call = call
        self._budget = budget
        spare = _SPARE_SECONDS + _SPARE_PER_CELL * call.problem.walls.size
        self._latest = budget.extended(spare - min(budget.seconds_left, 0))

    def advance(self, isolation: Isolation) -> Advance:
        """Raises NoLegalMoves, or NotProven."""
        steps = self._call.steps
        problem = isolation.sound_problem()
        book = OrderBook(self._call, isolation.unfit_ids())
        if not isolation.numbers:
            return Advance((), (), (), (), *book.after({}, range(len(book.orders)), problem))
        has_events = problem.closures or any(robot.committed for robot in problem.robots)
        for found, begun, out_of_reach in self._tries(problem, book.orders, bool(has_events)):  # noqa: B007
            worked = book.with_begun(problem, begun)
            replay = FleetReplay(worked, found.moves, self._call.request.include_dependencies)
            violation, _ = finished(replay.take_steps(steps))
            if not (violation and has_events):
                break
        if violation:
            raise EngineFault(
                f"advance made an illegal move ({violation.kind}) for map {problem.map_hash}"
            )
        robots = tuple(
            robot.after(steps, *pose, memo)
            for robot, pose, memo in zip(worked.robots, replay.poses(), found.memos, strict=True)
        )
        paths = list(paths_of(worked, found.moves, replay.timing(with_arrivals=False)))
        for number, indices in begun.items():
            paths[number] = replace(
                paths[number], orders=tuple(book.orders[each].id for each in indices)
            )
        stuck = tuple(self._stuck(problem, robots, found))
        return Advance(tuple(paths), robots, (), stuck, *book.after(begun, out_of_reach, problem))

    def _tries(
        self, problem: FleetProblem, orders: Sequence[Order], has_events: bool
    ) -> Iterator[WithOrders]:
        """Moves to replay, the most useful first. Only the last are sure to be legal."""
        steps = self._call.steps
        share = _SHARE_AMONG_EVENTS if has_events else 1
        if self._latest.seconds_left > _SECOND_TRY_SECONDS:
            yield from self._searched(problem, orders, self._budget.share(share))
        if has_events:
            problem = with_legal_moves(problem, steps, self._latest)
            if self._latest.seconds_left > _SECOND_TRY_SECONDS:
                yield from self._searched(problem, orders, self._budget.share(0))
        moves = [each.committed[:steps].ljust(steps, "W") for each in problem.robots]
        yield WithOrders(NextMoves(moves, [""] * len(moves), [], {}), {}, [])

    def _searched(
        self, problem: FleetProblem, orders: Sequence[Order], budget: Budget
    ) -> Iterator[WithOrders]:
        steps = self._call.steps
        seed = self._call.request.seed
        try:
            if orders:
                yield from filter(None, [advance_with_orders(problem, orders, steps, seed, budget)])
            elif found := Advancer(problem, seed, budget).advance(steps):
                yield WithOrders(found, {}, [])
        except OutOfTime:
            pass
        except OutOfMemory:
            raise OverLimit("this fleet needs more than a solve's memory", "/problem") from None

    def _stuck(
        self, problem: FleetProblem, robots: tuple[Robot, ...], found: NextMoves
    ) -> Iterator[Stuck]:
        """A robot is called cut off only if the verifier finds so too, in the time that is left."""
        cut_off: set[str] = set()
        if found.cut_off:
            budget = self._latest.extended(_SPARE_PER_CELL * problem.walls.size)
            suspects = [robots[number] for number in found.cut_off]
            budget.try_to_run(Reach(problem).cut_off(suspects, cut_off))
        for number in sorted({*found.cut_off, *found.blocked}):
            robot = robots[number]
            if robot.id in cut_off:
                yield _cut_off(robot)
            elif number in found.blocked:
                yield _blocked(robot, [robots[other].id for other in found.blocked[number]])


def _aim_of(robot: Robot) -> str:
    return (
        f"its next stop ({robot.stops[0].cell})"
        if robot.stops
        else "its goal"
        if robot.has_goal
        else "its work"
    )


def _cut_off(robot: Robot) -> Stuck:
    name = name_of(robot.id)
    if robot.drive == "fixed":
        return Stuck(robot.id, "fixed", f"robot {name} is fixed, and cannot reach {_aim_of(robot)}")
    detail = f"walls, arrows or fixed robots cut robot {name} off from {_aim_of(robot)}"
    return Stuck(robot.id, "unreachable", detail)


def _blocked(robot: Robot, ids: list[str]) -> Stuck:
    by = tuple(dict.fromkeys(ids))
    cause = f"{'robots' if by[1:] else 'robot'} {listed(by)}" if by else "closures or other traffic"
    detail = f"robot {name_of(robot.id)} is kept from {_aim_of(robot)} by {cause}"
    return Stuck(robot.id, "blocked", detail, by)
