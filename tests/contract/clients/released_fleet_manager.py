"""python fleet_manager.py URL KEY"""

import random
import sys

from lockstep_client import (
    AdvanceRequest,
    ApiClient,
    Cell,
    Configuration,
    Order,
    Problem,
    Robot,
    SolvingApi,
    Stop,
)

url, key = sys.argv[1:]
api, rng = SolvingApi(ApiClient(Configuration(host=url, access_token=key))), random.Random(1)

GRID = ["." * 16, *["." * 16, "..#####..#####..", "." * 16] * 3, "." * 16]
SHELVES = [Cell(row=row, col=col) for row in (3, 6, 9) for col in (3, 5, 10, 12)]
STATIONS = [Cell(row=0, col=4), Cell(row=0, col=11)]


def pick_order(number):
    stops = [Stop(cell=rng.choice(SHELVES), dwell=1), Stop(cell=rng.choice(STATIONS), dwell=2)]
    return Order(id=f"order {number}", stops=stops)


def drive(paths):
    """Stands in for the floor: any robot may run late, and none moves before those it waits for.

    Dependencies hold within one reply, so it returns only when all have made their last move.
    """
    done = {path.id: 0 for path in paths}
    while unfinished := [path for path in paths if done[path.id] < len(path.moves)]:
        path = rng.choice(unfinished)
        waits = [each for each in path.dependencies if each.move == done[path.id] + 1]
        if all(done[each.robot] >= each.robot_move for each in waits):
            done[path.id] += 1  # a real manager sends the move here, and counts it once it is made


robots = [Robot(id=f"tug {n}", start=Cell(row=10, col=2 * n), drive="forward") for n in range(8)]
orders, served, stuck = [pick_order(number) for number in range(50)], 0, set()
for call in range(40):
    if call == 4:
        robots[0].drive = "fixed"  # it has broken down, and the others must go round it
    problem = Problem(
        mode="fleet",
        grid=GRID,
        robots=robots,
        following=False,
        include_dependencies=True,
        time_limit_ms=50,
    )
    reply = api.advance(AdvanceRequest(problem=problem, steps=5, orders=orders, on_fault="isolate"))
    drive(reply.paths)
    robots, orders = reply.robots, reply.orders  # send them back as they come, memos and all
    served += sum(len(path.served) for path in reply.paths)
    for each in reply.stuck:
        if each.detail not in stuck:
            print(f"{each.reason}: {each.detail}")
            stuck.add(each.detail)

print(f"served {served} stops")
