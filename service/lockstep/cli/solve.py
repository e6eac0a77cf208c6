"""The command that solves files."""

import sys
from dataclasses import replace
from typing import Any, BinaryIO, get_args

import click
import orjson

from lockstep.cli import options
from lockstep.cli.exits import EXIT_OF_STATUS, Exit
from lockstep.cli.inputs import read_each
from lockstep.cli.outputs import CSV_HEADER, ProgressLine, csv_row, describe_solution
from lockstep.errors import counted
from lockstep.formats.plans import WRITERS
from lockstep.formats.svg import draw_solution
from lockstep.model.requests import Algorithm, Request
from lockstep.model.solutions import Solution
from lockstep.schemas.solution import Reply, SolutionSchema
from lockstep.settings import Settings


@click.command()
@click.argument("file", type=options.FILE)
@click.argument("scenario", type=options.FILE, required=False)
@click.option(
    "--agents",
    metavar="N[,N…]",
    callback=options.counts,
    help="Take only the first N agents. Several counts give a run each.",
)
@options.cell_size
@options.time_limit("Seconds for each problem. Default: 10.")
@click.option("--algorithm", type=click.Choice(get_args(Algorithm)), help="Default: auto.")
@options.objective
@click.option(
    "--max-gap",
    type=click.FloatRange(0),
    metavar="G",
    help="Stop at a cost of (1 + G) × the bound.",
)
@options.seed
@click.option("--cores", type=click.IntRange(1), metavar="N", help="Default: all that are usable.")
@options.as_json
@click.option("--csv", "as_csv", is_flag=True, help="Print a row of figures for each run.")
@click.option(
    "--format",
    "style",
    type=click.Choice(["text", "json", "csv", *WRITERS]),
    help="The last three are the plans that other projects' viewers read.",
)
@options.svg
def solve(
    file: BinaryIO,
    scenario: BinaryIO | None,
    agents: list[int | None],
    cell_size: float | None,
    as_json: bool,
    as_csv: bool,
    style: str | None,
    svg: BinaryIO | None,
    cores: int | None,
    **asked: Any,
) -> None:
    """Find the best plan for each problem in FILE.

    FILE is a problem in any format that Lockstep reads, or a map whose agents are in SCENARIO.
    A - stands for standard input.

    \b
    Examples:
      lockstep solve den312d.map den312d.scen --agents 100 --time-limit 30
      lockstep solve den312d.map den312d.scen --objective sum_of_costs --max-gap 0.05
      lockstep solve den312d.map den312d.scen --agents 10,20,50 --csv
      lockstep solve problem.json --svg plan.svg
      lockstep solve problem.yaml --format schedule > plan.yaml
    """
    style, *others = {style, "json" * as_json, "csv" * as_csv} - {None, ""} or {"text"}
    if others:
        raise click.UsageError("--json, --csv and --format do not go together")
    settings = Settings.for_own_work(cores)
    settings.time_limit(asked["time_limit_ms"])
    given = {name: value for name, value in asked.items() if value is not None}
    readings = read_each(file, scenario, agents, cell_size, settings)
    requests = [replace(each, **given) for contents in readings for each in contents.requests()]
    if (svg or style in WRITERS) and len(requests) > 1:
        option = "--svg" if svg else f"--format {style}"
        raise click.UsageError(f"{option} takes one problem, not {len(requests)}")
    from lockstep.solving.solver import Solver

    if style == "csv":
        click.echo(CSV_HEADER)
    code = Exit.SOLVED
    for number, request in enumerate(requests, 1):
        name = counted(len(request.problem.movers), "agent") if agents[1:] else f"case {number}"
        title = f"{name}: " * (len(requests) > 1)
        with ProgressLine(title) as progress:
            solution = Solver(settings).solve(request, progress, progress.hear)
        _print(solution, request, style, title)
        if svg:
            svg.write(draw_solution(request.problem, solution).encode())
        code = max(code, EXIT_OF_STATUS[solution.status])
    sys.exit(code)


def _print(solution: Solution, request: Request, style: str | None, title: str) -> None:
    if style == "json":
        reply = Reply().add(solution, request.include_cells)
        click.echo(orjson.dumps(SolutionSchema().dump(reply)))
    elif style == "csv":
        click.echo(csv_row(len(request.problem.movers), solution))
    elif style in WRITERS:
        if solution.status != "optimal":
            click.echo(describe_solution(solution), err=True)
        sys.stdout.writelines(WRITERS[style](solution.paths) if solution.paths else [])
    else:
        click.echo(title + describe_solution(solution))
