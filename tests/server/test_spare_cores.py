from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from tests.support.maps import crowd, random_trips
from tests.support.server import Server, wait_until

ROOM = ["." * 20] * 20


def long_solve(seed):
    trips = random_trips(ROOM, 180, seed)
    return crowd(ROOM, trips, objective="sum_of_costs", time_limit_ms=4000)


def threads_of(server):
    return sum(len(list(Path(f"/proc/{pid}/task").iterdir())) for pid in server.workers)


def test_a_long_solve_borrows_the_idle_slot_and_gives_it_to_the_next():
    with Server(workers=2, cores=2) as server, ThreadPoolExecutor() as pool:
        first = pool.submit(server.solve, long_solve(1))
        wait_until(lambda: server.metric("busy_slots") == 1)
        unaided = threads_of(server)
        wait_until(lambda: threads_of(server) > unaided)
        assert server.solve(long_solve(2))["status"] == first.result()["status"] == "feasible"
        wait_until(lambda: server.metric("busy_slots") == 0)
