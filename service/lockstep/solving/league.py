"""Plays a problem of the League of Robot Runners, one step a call."""

from collections import Counter

from lockstep.formats.league import Event, League
from lockstep.model.advances import Call
from lockstep.model.cells import Cell
from lockstep.model.orders import Order
from lockstep.model.problems import FleetProblem
from lockstep.model.requests import Request
from lockstep.model.robots import Robot, Stop
from lockstep.settings import Settings
from lockstep.solving.advancing import advance


class Game:
    def __init__(self, league: League, time_limit_ms: int, seed: int, settings: Settings) -> None:
        self.moves: list[list[str]] = [[] for _ in league.starts]
        self.tasks: list[tuple[int, list[Cell]]] = []
        """Those that are known so far, each with the step since when."""
        self.events: list[Event] = []
        self.finished = 0
        self._league = league
        self._limit_ms = time_limit_ms
        self._seed = seed
        self._settings = settings
        robots = (
            Robot(str(n), start, heading="R", drive="forward")
            for n, start in enumerate(league.starts)
        )
        self._problem = FleetProblem(league.walls, tuple(robots))
        self._orders: list[Order] = []
        self._dealt: Counter[int] = Counter()
        self._stops_done: Counter[int] = Counter()

    def step(self) -> None:
        robots = self._with_new_tasks()
        problem = self._problem.but(robots=tuple(robots))
        request = Request(problem, time_limit_ms=self._limit_ms, seed=self._seed)
        moved = advance(Call(request, 1, orders=self._orders), self._settings)
        for number, (robot, path) in enumerate(zip(robots, moved.paths, strict=True)):
            self.moves[number].append(path.moves)
            for _ in path.served or ():
                task = int(path.orders[0] if path.orders else robot.stops[0].order or 0)
                self._stops_done[task] += 1
                self.events.append(
                    Event(len(self.moves[number]), number, task, self._stops_done[task])
                )
                if self._stops_done[task] == len(self.tasks[task][1]):
                    self.finished += 1
        self._problem = problem.but(robots=moved.robots)
        self._orders = list(moved.orders)

    def _with_new_tasks(self) -> list[Robot]:
        robots = list(self._problem.robots)
        while len(self.tasks) - self.finished < self._league.on_offer:
            self._orders.append(self._reveal(len(self.tasks)))
        for number, robot in enumerate(robots):
            if not (self._league.on_offer or robot.stops):
                order = self._reveal(self._dealt[number] * len(robots) + number)
                robots[number] = robot.with_stops(order.own_stops())
                self._dealt[number] += 1
        return robots

    def _reveal(self, index: int) -> Order:
        cells = self._league.tasks[index % len(self._league.tasks)]
        self.tasks.append((len(self.moves[0]), cells))
        return Order(str(len(self.tasks) - 1), list(map(Stop, cells)))
