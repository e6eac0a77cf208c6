"""The rules of fleet mode: sets a replay up, and says what it found."""

from collections.abc import Sequence
from itertools import accumulate

import numpy as np

from lockstep.engine.runtime.budget import SLICE, Work
from lockstep.engine.runtime.kernels.arrays import I64Table
from lockstep.errors import ordinal
from lockstep.model.cells import Cell
from lockstep.model.ids import listed
from lockstep.model.problems import FleetProblem
from lockstep.model.robots import Robot
from lockstep.model.verdicts import Kind, Timing, Violation
from lockstep.verifier import fleet_steps as steps
from lockstep.verifier.fleet_steps import MOVES, Replay
from lockstep.verifier.shapes import WAYS, parts_of

_STORIES: dict[int, tuple[Kind, str]] = {
    steps.DRIVE: ("drive", "makes a move that its drive cannot, at"),
    steps.OFF_MAP: ("off_map", "leaves the map from"),
    steps.WALL: ("wall", "hits the wall at"),
    steps.ARROW: ("arrow", "goes against the arrow at"),
    steps.COLLISION: ("collision", "share the cell at"),
    steps.SWAP: ("swap", "swap places at"),
    steps.TOO_CLOSE: ("too_close", "both claim the cell at"),
    steps.CLOSURE: ("closure", "claims the closed cell at"),
}


def _first_difference(committed: str, moves: str) -> list[int]:
    """The first step in which the moves, and the waits after them, are not those; or none."""
    promised, made = (
        np.frombuffer(text.encode(), np.uint8)
        for text in (committed, moves[: len(committed)].ljust(len(committed), "W"))
    )
    return (np.flatnonzero(promised != made)[:1] + 1).tolist()


class FleetReplay:
    def __init__(
        self, problem: FleetProblem, moves: Sequence[str], with_dependencies: bool
    ) -> None:
        self._problem, self._moves = problem, moves
        self._links: list[I64Table] = []
        self._shapes: dict[tuple[tuple[str, ...], str], int] = {}
        robots, (_, cols) = problem.robots, problem.walls.shape
        firsts = accumulate(map(len, moves), initial=0)
        first_stops = accumulate((len(robot.stops) for robot in robots), initial=0)
        table = np.array(
            [self._row_of(*each) for each in zip(robots, first_stops, firsts, moves, strict=False)],
            np.int64,
        )
        cells = [np.zeros((0, 2), np.int64)]
        for robot in {
            number: robot
            for robot, number in zip(robots, table[:, steps.SHAPE].tolist(), strict=True)
        }.values():
            cells += parts_of(robot)
        ends = np.cumsum(list(map(len, cells)))
        parts = np.array([ends[first : first + 9] for first in range(0, len(ends) - 1, 8)])
        most_claims = 2 * int(np.diff(parts).max(axis=1)[table[:, steps.SHAPE]].sum())
        forbidden = sum(
            (mask.view(np.uint8) << MOVES.index(move) for move, mask in problem.arrows.items()),
            np.uint8(0),
        )
        stops = [
            (row * cols + col, dwell, 0) for robot in robots for (row, col), dwell in robot.stops
        ]
        closures = np.array(
            [(first, last, row * cols + col) for (row, col), first, last in problem.closures],
            np.int64,
        ).reshape(-1, 3)
        self._replay = Replay(
            np.frombuffer("".join(moves).encode(), np.uint8),
            table,
            parts,
            np.ascontiguousarray(np.concatenate(cells)),
            np.array(stops, np.int64).reshape(-1, 3),
            np.reshape(forbidden, -1) if problem.arrows else np.zeros(0, np.uint8),
            closures[np.lexsort(closures.T[::-1])],
            problem.following,
            np.zeros(problem.walls.size, np.int32),
            np.zeros((problem.walls.size, 3), np.int32),
            np.zeros(len(robots) + 1, np.int64),
            np.zeros((2 * (most_claims + 10_000) * with_dependencies, 4), np.int64),
            np.zeros(8, np.int64),
        )

    def _row_of(self, robot: Robot, first_stop: int, first: int, moves: str) -> tuple[int, ...]:
        shape = self._shapes.setdefault((tuple(robot.shape), robot.drive), len(self._shapes))
        pose = *robot.start, MOVES.index(robot.heading)
        return (
            *pose,
            0,
            0,
            first_stop,
            len(robot.stops),
            first,
            len(moves),
            shape,
            WAYS[robot.drive],
            0,
        )

    def take_steps(self, count: int) -> Work[Violation | None]:
        """The first rule that is broken in so many steps. A robot waits after its last move."""
        replay, state, promise = self._replay, self._replay.state, self._broken_promise(count)
        last = count if promise is None else promise[0] - 1
        while True:
            steps.advance(self._problem.walls, replay, last)
            self._links.append(replay.links[: state[steps.LINKS]].copy())
            state[steps.LINKS] = 0
            if state[steps.RULE] or state[steps.STEP] == last:
                break
            yield SLICE
        step, rule, robot, other, row, col = state[: steps.CLOSED].tolist()
        if rule:
            return self._violation(*_STORIES[rule], step, sorted({robot, other}), Cell(row, col))
        return promise and self._violation(
            "committed", "does not make its committed move, at", promise[0], [promise[1]]
        )

    def _broken_promise(self, count: int) -> tuple[int, int] | None:
        """The first step up to `count` in which a robot fails a committed move, and that robot."""
        broken = (
            (step, index)
            for index, (robot, moves) in enumerate(
                zip(self._problem.robots, self._moves, strict=True)
            )
            if not moves.startswith(robot.committed[:count])
            for step in _first_difference(robot.committed[:count], moves)
        )
        return min(broken, default=None)

    def pose_of(self, index: int) -> tuple[Cell, str, int, int]:
        """Where a robot stands and faces, its stops served, and its waits at the next."""
        row, col, heading, served, dwelt = self._replay.robots[index, : steps.FIRST_STOP].tolist()
        return Cell(row, col), MOVES[heading], served, dwelt

    def poses(self) -> list[tuple[Cell, str, int, int]]:
        """As `pose_of`, for all."""
        rows = self._replay.robots[:, : steps.FIRST_STOP].tolist()
        return [
            (Cell(row, col), MOVES[heading], served, dwelt)
            for row, col, heading, served, dwelt in rows
        ]

    def _violation(
        self, kind: Kind, story: str, step: int, robots: list[int], cell: Cell | None = None
    ) -> Violation:
        ids, cell = (
            tuple(self._problem.robots[index].id for index in robots),
            cell or self.pose_of(robots[0])[0],
        )
        detail = f"in step {step}, robot{'s' * (len(ids) > 1)} {listed(ids)} {story} {cell}"
        return Violation(kind, step, ids, cell, detail)

    def check_rest(self) -> Violation | None:
        """Whether all is done after the last step, and the robots may stand still for ever."""
        problem, step = self._problem, int(self._replay.state[steps.STEP])
        if promise := self._broken_promise(max(len(robot.committed) for robot in problem.robots)):
            return self._violation(
                "committed", "does not make its committed move, at", promise[0], [promise[1]]
            )
        for first, _, cell in self._replay.closures[self._replay.state[steps.CLOSED] :].tolist():
            if robot := int(self._replay.standing[cell]):
                return self._violation(
                    *_STORIES[steps.CLOSURE],
                    first,
                    [robot - 1],
                    Cell(*divmod(cell, problem.walls.shape[1])),
                )
        zones = {zone.id: set(zone.cells) for zone in problem.zones}
        for index, each in enumerate(problem.robots):
            cell, heading, served, _ = self.pose_of(index)
            if served < len(each.stops):
                return self._violation(
                    "stop_missed",
                    f"has not served its {ordinal(served)} stop, at",
                    step,
                    [index],
                    each.stops[served].cell,
                )
            is_there = each.goal in (None, cell) and cell in zones.get(each.goal_zone or "", [cell])
            if not is_there or each.goal_heading not in (None, heading):
                story = (
                    f"faces {heading}, not {each.goal_heading}, at"
                    if is_there
                    else "is not on its goal, but at"
                )
                return self._violation("goal_missed", story, step, [index])
        return None

    def timing(self, with_arrivals: bool = True) -> Timing:
        robots, table = self._problem.robots, self._replay.robots
        done = self._replay.stops[:, 2].tolist()
        served = [
            done[first : first + count]
            for first, count in table[:, [steps.FIRST_STOP, steps.SERVED]].tolist()
        ]
        arrivals = None
        if with_arrivals:
            arrivals = [
                max([*times[-1:], len(moves.rstrip("W")) if robot.has_goal else 0])
                for robot, times, moves in zip(robots, served, self._moves, strict=True)
            ]
        if not len(self._replay.links):
            return Timing(arrivals, served)
        latest: list[dict[tuple[int, int], int]] = [{} for _ in robots]
        for robot, move, other, theirs in np.concatenate(self._links).tolist():
            latest[robot][move, other] = max(theirs, latest[robot].get((move, other), 0))
        return Timing(
            arrivals, served, [[(*key, theirs) for key, theirs in each.items()] for each in latest]
        )


def replay_fleet(
    problem: FleetProblem, moves: Sequence[str], with_dependencies: bool
) -> Work[Violation | Timing]:
    replay = FleetReplay(problem, moves, with_dependencies)
    violation = yield from replay.take_steps(max(map(len, moves)))
    return violation or replay.check_rest() or replay.timing()
