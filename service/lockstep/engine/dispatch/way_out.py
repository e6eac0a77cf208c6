"""The way out of a jam, to be driven once all robots are where their routes end."""

from collections import deque
from collections.abc import Mapping, Sequence
from contextlib import suppress

import numpy as np

from lockstep.engine.dispatch.site_fleet import Leg, SiteFleet
from lockstep.engine.dispatch.timetable import HORIZON, MOVE, Moves, moves_along
from lockstep.engine.runtime.budget import OutOfMemory, Work
from lockstep.engine.search.incumbent import Incumbent
from lockstep.engine.search.joint.fleet_astar import fleet_astar
from lockstep.engine.search.pebbles.board import Board
from lockstep.engine.search.pebbles.sides import TICKS_PER_PLACE
from lockstep.engine.space.grid import Route
from lockstep.engine.space.motions import Motions
from lockstep.engine.space.movers import CLOSURE, FOR_GOOD, Movers
from lockstep.engine.space.state_distances import NOWHERE
from lockstep.engine.space.tasks import Stops, Task
from lockstep.model.solutions import Unsolvable

JOINT_ROBOTS = 5
_MOST_NODES = 3_000  # of a board


class _Group(Movers):
    """Some robots for the joint search, on which every link takes one step."""

    finishes_dwells = True

    def __init__(
        self, fleet: SiteFleet, starts: list[int], tasks: list[Task], taken: list[int]
    ) -> None:
        super().__init__(len(starts), fleet.places, fleet.budget)
        self._starts = starts
        self._tasks = tasks
        self.closures = np.array([(place, 1, FOR_GOOD) for place in taken], CLOSURE)

    def start_of(self, number: int) -> int:
        return self._starts[number]

    def stops_of(self, number: int) -> Stops:
        return self._tasks[number].stops

    def committed_of(self, number: int) -> Route:
        return np.zeros(0, np.uint8)

    def motions(self, number: int) -> Work[Motions]:
        yield 0
        return self._tasks[number].motions

    def task(self, number: int, pin: int = NOWHERE) -> Work[Task]:
        yield 0
        return self._tasks[number]


def jointly(
    fleet: SiteFleet, rests: dict[int, int], legs: Mapping[int, Sequence[Leg]]
) -> Work[Moves | None]:
    """The robots of `legs` drive those, and only they move. Raises Unsolvable if they cannot.

    Only if nothing else will do is a robot left in a trap.
    """
    with suppress(Unsolvable):
        return (yield from _jointly(fleet, rests, legs, shuns_traps=True))
    return (yield from _jointly(fleet, rests, legs, shuns_traps=False))


def _jointly(
    fleet: SiteFleet, rests: dict[int, int], legs: Mapping[int, Sequence[Leg]], shuns_traps: bool
) -> Work[Moves | None]:
    members = list(legs)
    tasks = []
    for number in members:
        at_once = [leg._replace(dwell=0) for leg in legs[number]]
        kind = fleet.roads.stepwise(fleet.kinds[number])
        tasks.append((yield from fleet.new_task(number, kind, at_once, rests[number], shuns_traps)))
    sizes = fleet.roads.site.claims.sizes
    taken = [
        place
        for number, node in rests.items()
        if number not in legs
        for place in sizes[fleet.kinds[number].size].needs[node].held
    ]
    group = _Group(fleet, [rests[number] for number in members], tasks, taken)
    with suppress(OutOfMemory):
        everyone = list(range(len(members)))
        plan = yield from fleet_astar(
            group, everyone, Incumbent("makespan"), fleet.budget.portion(0.5)
        )
        moves = moves_along(dict(zip(members, plan, strict=True)))
        moves["begin"] += HORIZON
        return moves
    return None


def as_pebbles(fleet: SiteFleet, rests: dict[int, int], leader: int) -> Work[Moves | None]:
    """Over the links that go both ways. It knows nothing of sizes, so the moves must be checked."""
    motions = fleet.roads.motions(fleet.roads.stepwise(fleet.kinds[leader]))
    aim = fleet.legs[leader][0].aim
    barred = fleet.roads.barred(aim.avoided, aim.node)
    barred[rests[leader]] = False
    onward: dict[int, dict[int, int]] = {}
    line = deque([rests[leader]])
    while line and len(onward) < _MOST_NODES:
        if (node := line.popleft()) not in onward:
            edges = motions.edges[motions.firsts[node] + 1 : motions.firsts[node + 1]]
            ways = edges[["change", "move", "bit"]].tolist()
            onward[node] = {
                node + change: move
                for change, move, bit in ways
                if bit and not barred[node + change]
            }
            line += onward[node]
            yield 8 * TICKS_PER_PLACE
    neighbours = {
        node: [near for near in ways if node in onward.get(near, ())]
        for node, ways in onward.items()
    }
    places = {number: node for number, node in rests.items() if node in neighbours}
    board = Board(neighbours, places)
    if not (yield from board.bring(leader, aim.node)):
        return None
    moves = np.zeros(len(board.moves), MOVE)
    for turn, (number, node) in enumerate(board.moves):
        moves["robot"][turn] = number
        moves["move"][turn] = onward[places[number]][node]
        moves["begin"][turn] = HORIZON + turn
        places[number] = node
    return moves
