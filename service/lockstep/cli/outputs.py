"""Results for a person, and for a program."""

import re
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import click

from lockstep.engine.runtime.budget import Watcher
from lockstep.errors import counted
from lockstep.model.ids import name_of
from lockstep.model.solutions import Progress, Solution
from lockstep.model.verdicts import Verdict

_SHOWN_PATHS = 10
_SHOWN_MOVES = 80
CSV_HEADER = "agents,status,steps,sum_of_costs,lower_bound,solve_ms"
_FORMULA = re.compile(r"((?:^|;) *)(?=[-+=@])")
CLEAR_LINE = "\r\x1b[K"


def describe_solution(solution: Solution) -> str:
    took = f"({solution.stats.solve_ms:,.1f} ms, {solution.stats.algorithm})"
    if solution.paths is None or solution.steps is None:
        return f"{solution.status}: {solution.detail} {took}"
    lines = [f"{solution.status}: {_costs(solution.steps, solution.sum_of_costs)} {took}"]
    if solution.detail:
        lines.append(f"  {solution.detail}")
    if len(solution.paths) > _SHOWN_PATHS or solution.steps > _SHOWN_MOVES:
        lines.append(f"  {counted(len(solution.paths), 'path')}: --json shows the moves")
    else:
        width = max(len(name_of(path.id)) for path in solution.paths)
        lines += [f"  {name_of(path.id):<{width}}  {path.moves}" for path in solution.paths]
    return "\n".join(lines)


def describe_verdict(verdict: Verdict) -> str:
    if verdict.violation:
        return f"invalid ({verdict.violation.kind}): {verdict.violation.detail}"
    arrival = "" if verdict.last_arrival is None else f", last arrival {verdict.last_arrival:,}"
    return f"valid: {_costs(verdict.steps, verdict.sum_of_costs)}{arrival}"


def csv_row(agents: int, solution: Solution) -> str:
    figures = solution.steps, solution.sum_of_costs, solution.lower_bound, solution.stats.solve_ms
    texts = ["" if figure is None else str(figure) for figure in figures]
    return ",".join([str(agents), solution.status, *texts])


def as_cell(text: str) -> str:
    """A user's text for CSV, in which a spreadsheet finds no formula and a terminal no command."""
    printable = "".join(
        each if each.isprintable() else "\N{REPLACEMENT CHARACTER}" for each in text
    )
    # Where semicolons part cells, a formula may begin after one too.
    return _FORMULA.sub(r"\1'", printable)


def _costs(steps: int, sum_of_costs: int | None) -> str:
    return counted(steps, "step") + (
        "" if sum_of_costs is None else f", sum of costs {sum_of_costs:,}"
    )


@contextmanager
def progress_bar(length: int, note: Callable[[], str] = str) -> Iterator[Callable[[int], None]]:
    """Yields what moves it on. It is shown on a terminal only."""
    is_hidden = not sys.stderr.isatty()
    bar: Any = click.progressbar(
        length=length, file=sys.stderr, hidden=is_hidden, item_show_func=lambda _: note()
    )
    with bar:
        yield lambda steps: bar.update(steps, current_item=steps)


class ProgressLine(Watcher):
    """On a terminal, one line that says how long work is going."""

    def __init__(self, title: str = "") -> None:
        self._title, self._began = title, time.monotonic()
        self._due = self._began + 0.4 if sys.stderr.isatty() else float("inf")
        self._progress: Progress | None = None
        self._is_shown = False

    def hear(self, progress: Progress) -> None:
        self._progress = progress

    def tick(self, deadline: float) -> None:
        if (now := time.monotonic()) < self._due:
            return
        self._due, self._is_shown = now + 0.1, True
        line = f"{self._title}working, {now - self._began:.1f} s"
        if self._progress:
            bound, cost = self._progress.lower_bound, self._progress.cost
            line += f": at least {bound:,}, " + (f"best {cost:,}" if cost else "no plan yet")
        print(CLEAR_LINE + line, end="", file=sys.stderr, flush=True)

    def clear(self) -> None:
        if self._is_shown:
            self._is_shown = False
            print(CLEAR_LINE, end="", file=sys.stderr, flush=True)

    def __enter__(self) -> "ProgressLine":
        return self

    def __exit__(self, *_: object) -> None:
        self.clear()
