"""The command that checks a plan."""

import sys
from functools import partial
from typing import BinaryIO, get_args

import click
import orjson

from lockstep.cli import options
from lockstep.cli.exits import Exit
from lockstep.cli.inputs import read_each, read_problem_and_plan, warn
from lockstep.cli.outputs import ProgressLine, describe_verdict
from lockstep.files.disk import file_of
from lockstep.files.plans import check_plan, plan_in
from lockstep.formats.svg import draw_plan
from lockstep.model.maps import Map
from lockstep.model.requests import Objective, Request
from lockstep.schemas.plan import VerdictSchema
from lockstep.settings import Settings


@click.command()
@click.argument("files", type=options.FILE, nargs=-1, required=True, metavar="FILE [SCENARIO] PLAN")
@options.agents
@options.cell_size
@click.option(
    "--objective",
    type=click.Choice(get_args(Objective)),
    expose_value=False,
    help="As for solve. The verdict gives both costs, whichever is named.",
)
@options.as_json
@options.svg
def verify(
    files: tuple[BinaryIO, ...],
    agents: int | None,
    cell_size: float | None,
    as_json: bool,
    svg: BinaryIO | None,
) -> None:
    """Replay a plan, and name the first rule that it breaks.

    FILE and SCENARIO are as for solve; with a map alone, the agents are the plan's. PLAN is a
    solution, arrows, a schedule, PlanViz or a viewer plan. One JSON file with `problem` and `paths`
    serves as both.

    \b
    Examples:
      lockstep verify den312d.map den312d.scen paths.txt --agents 100
      lockstep verify den312d.map result.txt --svg plan.svg
      lockstep solve problem.yaml --json | lockstep verify problem.yaml -
    """
    settings = Settings.for_own_work()
    if len(files) > 3 or (len(files) == 1 and agents):
        raise click.UsageError("expected FILE [SCENARIO] PLAN")
    if len(files) == 1:
        asked = read_problem_and_plan(files[0], settings)
        subject, plan = asked["problem"], plan_in(asked)
    else:
        subject = _subject_in(files[:-1], agents, cell_size, settings)
        plan = file_of(files[-1], settings)
    from lockstep.solving.solver import Solver

    with ProgressLine() as progress:
        replay = partial(Solver(settings).verify, watcher=progress)
        checked = check_plan(getattr(subject, "problem", subject), plan, replay, settings)
    warn(checked.warnings)
    verdict = checked.verdict
    if svg:
        svg.write(draw_plan(checked.problem, checked.paths, checked.verdict).encode())
    click.echo(
        orjson.dumps(VerdictSchema().dump(verdict)) if as_json else describe_verdict(verdict)
    )
    sys.exit(Exit.SOLVED if verdict.valid else Exit.UNSOLVABLE)


def _subject_in(
    files: tuple[BinaryIO, ...], agents: int | None, cell_size: float | None, limits: Settings
) -> Request | Map:
    scenario = files[1] if files[1:] else None
    (contents,) = read_each(files[0], scenario, [agents], cell_size, limits)
    if contents.is_bare_map and not agents:
        return contents.only_map()
    if len(requests := contents.requests()) > 1:
        raise click.UsageError(f"verify takes one problem, not {len(requests)}")
    return requests[0]
