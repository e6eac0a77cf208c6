"""The sum of costs beside MAPF-LNS2, lacam3 and CBSH2-RTC. Delay is cost less distance."""

import math
import statistics

import lockstep
from benchmarks import peers
from benchmarks.data import describe, problem_of, rows_of
from benchmarks.report import print_row

COSTS = {"objective": "sum_of_costs", "cores": 1}
TIMES = [10 ** (power / 8) for power in range(-8, 9)]


def _history_of(problem):
    heard = []
    solution = lockstep.solve(problem, **COSTS, on_progress=heard.append)
    history = [(each.elapsed_ms / 1000, each.cost) for each in heard if each.cost]
    return history + [(peers.SECONDS, solution.sum_of_costs)] * bool(solution.paths)


def _cost_at(history, seconds):
    return min((cost for time, cost in history if time <= seconds), default=math.inf)


def report_costs(folder, programs):
    """`programs` has the path of each peer to run; for the others, recorded results stand in.

    Returns each solver's median ratio at each of TIMES.
    """
    curves, quick, makespans, others = {}, [], [], []
    for row in rows_of(folder / "costs.tsv"):
        problem, least = problem_of(folder, row), int(row["distance_sum"])
        histories = {"Lockstep": _history_of(problem)}
        if row["lns2"] == row["lacam3"] == "-":
            others += [row["map"]] * bool(histories["Lockstep"])
            continue
        for name, peer in (("MAPF-LNS2", peers.lns2), ("lacam3", peers.lacam3)):
            recorded = row[peer.__name__]
            histories[name] = [] if recorded == "-" else [(peers.SECONDS, int(recorded))]
            if program := programs[peer.__name__]:
                histories[name] = peer(
                    program, folder / f"{row['map']}.map", folder / row["scenario"], row["agents"]
                )
        delays = {name: _cost_at(each, peers.SECONDS) - least for name, each in histories.items()}
        rival = min(delays["MAPF-LNS2"], delays["lacam3"])
        if rival == math.inf:  # they found no plan this time
            rival = min(int(row[name]) for name in ("lns2", "lacam3") if row[name] != "-") - least
        for name, history in histories.items():
            curves.setdefault(name, []).append(
                [(_cost_at(history, time) - least) / rival for time in TIMES]
            )
        for ratios, options in (
            (quick, COSTS | {"time_limit_ms": 1_000}),
            (makespans, {"objective": "makespan", "cores": 1}),
        ):
            ratios.append(
                ((lockstep.solve(problem, **options).sum_of_costs or math.inf) - least) / rival
            )
        figures = ", ".join(f"{name} {delay:,}" for name, delay in delays.items())
        print_row(f"  {row['map']}, {row['agents']}", figures, f"{delays['Lockstep'] / rival:.2f}")

    ratios = [each[-1] for each in curves["Lockstep"]]
    median, worst = statistics.median(ratios), max(ratios)
    print_row(
        f"Delay ÷ the better peer's, on {len(ratios)}",
        f"median {median:.2f}, worst {worst:.2f}",
        "0.5; 1",
        median <= 0.5 and worst <= 1,
    )
    plans, median = sum(map(math.isfinite, quick)), statistics.median(quick)
    print_row(
        "  with a limit of 1 s",
        f"{plans} plans, median {median:.2f}",
        "22; 1.2",
        plans >= 22 and median <= 1.2,
    )
    median = statistics.median(makespans)
    print_row("  of plans for makespan", f"median {median:.2f}", "1.5", median <= 1.5)
    print_row("Plans where no peer has one", ", ".join(others), "3", len(others) >= 3)
    return {
        name: list(map(statistics.median, zip(*each, strict=True))) for name, each in curves.items()
    }


def report_least_costs(folder, cores):
    rows, proven = rows_of(folder / "least_costs.tsv"), 0
    for row in rows:
        solution = lockstep.solve(problem_of(folder, row), **COSTS | {"cores": cores})
        assert (
            row["optimum"] == "-"
            or solution.lower_bound <= int(row["optimum"]) <= solution.sum_of_costs
        )
        proven += solution.status == "optimal"
        if gap := solution.sum_of_costs / solution.lower_bound - 1:
            print_row(
                f"  {row['map']}, {row['agents']}",
                f"{describe(solution)}: {gap:.1%}",
                "3%",
                gap <= 0.03,
            )
    theirs = sum(row["optimum"] != "-" for row in rows)
    print_row(
        f"Least sums of costs, of {len(rows)}; {cores} cores",
        f"{proven} optimal; CBSH2-RTC {theirs}",
        str(theirs),
        proven >= theirs,
    )


def _distance_sums(folder):
    return {row["map"]: int(row["distance_sum"]) for row in rows_of(folder / "costs.tsv")}


def report_bounds(folder):
    least = _distance_sums(folder)
    for cores, target in ((1, 0.3), (2, 0.45)):
        shares = []
        for row in rows_of(folder / "bounds.tsv"):
            solution = lockstep.solve(problem_of(folder, row), **COSTS | {"cores": cores})
            delay = solution.sum_of_costs - least[row["map"]]
            shares.append((solution.lower_bound - least[row["map"]]) / delay)
        share = statistics.median(shares)
        figures = f"median {share:.0%}"
        print_row(
            f"Share of the delay proven; {cores} cores", figures, f"{target:.0%}", share >= target
        )


def report_two_cores(folder):
    rows = [row for row in rows_of(folder / "costs.tsv") if {row["lns2"], row["lacam3"]} != {"-"}]
    for limit_ms, target in ((1_000, 0.45), (10_000, 0.24)):
        ratios = []
        for row in rows:
            options = COSTS | {"cores": 2, "time_limit_ms": limit_ms}
            cost = lockstep.solve(problem_of(folder, row), **options).sum_of_costs or math.inf
            rival = min(int(row[name]) for name in ("lns2", "lacam3") if row[name] != "-")
            least = int(row["distance_sum"])
            ratios.append((cost - least) / (rival - least))
        median = statistics.median(ratios)
        work = f"Delay ÷ the better peer's; 2 cores, {limit_ms:,} ms"
        print_row(work, f"median {median:.3f}", str(target), median <= target)
