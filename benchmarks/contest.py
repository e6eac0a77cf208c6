"""`make bench`: both modes beside the textbook solver, in one run."""

import http.client
import json
import statistics
import tempfile
import time
from pathlib import Path

from benchmarks.echo import echo_server
from benchmarks.report import print_machine, print_row
from tests.reference import Textbook, generated
from tests.support.maps import contest_problems, open_field, spiral
from tests.support.server import Server, megabytes

ROUNDS = 5


def our_seconds(server, problems, answers, algorithm="auto"):
    """The sum of `stats.solve_ms`. A wrong answer ends the benchmark."""
    solutions = [server.solve(problem | {"algorithm": algorithm}) for problem in problems]
    assert [solution.get("steps") for solution in solutions] == answers
    return sum(solution["stats"]["solve_ms"] for solution in solutions) / 1000


def bench_ghosts(server, textbook):
    for kind in ("ghost-maze", "ghost-tunnel"):
        text = generated(kind, 50, 1)
        problems = contest_problems(text, "ghost")
        answers, plain = textbook.run("ghost", text)
        _, both_ends = textbook.run("ghost-bidirectional", text)
        ours = our_seconds(server, problems, answers)
        figures = (
            f"{ours * 1000:.1f} ms: {plain / ours:.0f}× BFS, {both_ends / ours:.0f}× bidirectional"
        )
        met = plain >= 100 * ours and both_ends >= 20 * ours
        print_row(f"{kind} 50 1, auto", figures, "100× and 20×", met)
        for algorithm, theirs in (("bfs", plain), ("bidirectional", both_ends)):
            ours = our_seconds(server, problems, answers, algorithm)
            figures = f"{ours:.2f} s against {theirs:.2f} s: {theirs / ours:.1f}×"
            print_row(f"{kind} 50 1, {algorithm}", figures, "1×", ours <= theirs)


def medians_in_turns(measure, cases):
    """The cases take turns, so that all meet the same noise."""
    rounds = [[measure(case) for case in cases] for _ in range(ROUNDS)]
    return [statistics.median(figures) for figures in zip(*rounds, strict=True)]


def bench_bodies(server, textbook):
    targets = {3: 3, 8: None, 32: None, 64: 200}
    cases, baselines = [], []
    for width in targets:
        text = generated("body-large", 2048, width, 1)
        answers, theirs = textbook.run("body", text)
        cases.append((contest_problems(text, "body"), answers))
        baselines.append(theirs)
    times = medians_in_turns(lambda case: our_seconds(server, *case), cases)
    for (width, target), ours, theirs in zip(targets.items(), times, baselines, strict=True):
        figures = f"{ours * 1000:.0f} ms against {theirs:.2f} s: {theirs / ours:.0f}×"
        goal = (f"{target}×", theirs >= target * ours) if target else ()
        print_row(f"body-large 2048 {width} 1", figures, *goal)
    spread = max(times) / min(times)
    print_row("  slowest ÷ quickest", f"{spread:.2f}", "at most 2", spread <= 2)


def bench_largest_maps():
    for name, make in (("open", open_field), ("spiral", spiral)):
        with Server() as server:
            (worker,) = server.workers
            idle = megabytes(worker, "VmRSS")
            small, large = medians_in_turns(
                lambda problem: server.solve(problem)["stats"]["solve_ms"], [make(2048), make(4096)]
            )
            peak = megabytes(worker, "VmHWM") - idle
        figures = f"{large:.0f} ms, {large / small:.1f}× that of 2048²; {peak:.0f} MB above idle"
        print_row(f"Body, 4096², {name}", figures, "6×; 300 MB", large <= 6 * small and peak < 300)


def round_trips(connection, bodies):
    for body in bodies:
        began = time.perf_counter()
        connection.request("POST", "/v1/solve", body, {"Content-Type": "application/json"})
        reply = connection.getresponse()
        reply.read()
        yield time.perf_counter() - began
        assert reply.status == 200


def bench_round_trip(server):
    problems = contest_problems(generated("ghost-maze", 50, 1), "ghost")
    bodies = [json.dumps(problem).encode() for problem in problems]
    with echo_server(workers=1) as echo:
        times = {http.client.HTTPConnection("127.0.0.1", each.port): [] for each in (server, echo)}
        for _ in range(20):  # in turns, so that both meet the same noise
            for connection, taken in times.items():
                taken += round_trips(connection, bodies)
    ours, bare = (1e6 * statistics.median(taken) for taken in times.values())
    figures = f"{ours:.0f} µs against {bare:.0f} µs: {ours / bare:.1f}×"
    print_row("Round trip, ghost-maze, beside bare Flask", figures, "at most 3×", ours <= 3 * bare)


def bench_start(folder):
    for work, target in (("Start to ready, first time", 60), ("Start to ready, after that", 3)):
        began = time.monotonic()
        with Server(environment={"NUMBA_CACHE_DIR": str(folder / "kernels")}):
            taken = time.monotonic() - began
        print_row(work, f"{taken:.1f} s", f"{target} s", taken <= target)


def main():
    print_machine()
    with tempfile.TemporaryDirectory() as name, Server() as server:
        textbook = Textbook(Path(name))
        bench_ghosts(server, textbook)
        bench_bodies(server, textbook)
        bench_largest_maps()
        bench_round_trip(server)
        bench_start(Path(name))


if __name__ == "__main__":
    main()
