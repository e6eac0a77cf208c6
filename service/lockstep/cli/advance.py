"""The command that moves a fleet on."""

from dataclasses import replace
from pathlib import Path
from typing import Any, BinaryIO, get_args

import click
import orjson

from lockstep.cli import options
from lockstep.cli.inputs import read_document, warn
from lockstep.cli.outputs import progress_bar
from lockstep.errors import counted
from lockstep.files.league import read_league
from lockstep.formats.league import League, is_league, planviz_document, rules_not_played
from lockstep.model.advances import Advance, Call
from lockstep.model.fleet_checks import OnFault
from lockstep.model.ids import name_of
from lockstep.schemas.advance import AdvanceRequestSchema, AdvanceSchema, advance_document
from lockstep.schemas.base import load
from lockstep.settings import Settings

_STEPS = 5
_LEAGUE_STEPS, _LEAGUE_MS = 500, 100


@click.command()
@click.argument("file", type=options.FILE)
@click.option(
    "--steps",
    type=click.IntRange(1),
    metavar="N",
    help=f"Default: {_STEPS}; for the League, {_LEAGUE_STEPS}.",
)
@options.time_limit("Seconds for a call. Default: 1; for the League, 0.1.")
@options.seed
@click.option("--on-fault", type=click.Choice(get_args(OnFault)), help="Default: refuse.")
@options.as_json
@click.option(
    "--planviz", type=click.File("wb"), metavar="FILE", help="Write a League run for PlanViz."
)
def advance(
    file: BinaryIO,
    steps: int | None,
    on_fault: OnFault | None,
    as_json: bool,
    planviz: BinaryIO | None,
    **asked: Any,
) -> None:
    """Give the fleet in FILE its next moves.

    FILE is a fleet problem in JSON, or a request to /v1/advance. A - stands for standard input.
    A problem of the League of Robot Runners is played, one step a call.

    \b
    Examples:
      lockstep advance fleet.json --steps 20
      lockstep advance request.json --on-fault isolate --json
      lockstep advance RANDOM-01.json --steps 600 --planviz run.json
    """
    settings = Settings.for_own_work()
    document = read_document(file, settings)
    if is_league(document):
        league = read_league(document, Path(file.name).parent, settings)
        warn(rules_not_played(document))
        finished = _play(league, steps or _LEAGUE_STEPS, planviz, asked, settings)
        click.echo(
            orjson.dumps({"tasks_finished": finished})
            if as_json
            else f"{counted(finished, 'task')} finished"
        )
        return
    if planviz:
        raise click.UsageError("--planviz is for a problem of the League")
    body = {"steps": _STEPS} | (document if "problem" in document else {"problem": document})
    body |= options.given(steps=steps, on_fault=on_fault)
    call: Call = load(AdvanceRequestSchema(), body, settings)
    call = replace(call, request=replace(call.request, **options.given(**asked)))
    from lockstep.solving import advancing

    moved = advancing.advance(call, settings)
    if as_json:
        click.echo(orjson.dumps(AdvanceSchema().dump(advance_document(moved, call))))
    else:
        click.echo(_describe(moved))


def _play(
    league: League, steps: int, planviz: BinaryIO | None, asked: dict[str, Any], settings: Settings
) -> int:
    from lockstep.solving.league import Game

    game = Game(league, asked["time_limit_ms"] or _LEAGUE_MS, asked["seed"] or 0, settings)
    with progress_bar(steps, lambda: f"{counted(game.finished, 'task')} finished") as move_on:
        for _ in range(steps):
            move_on(1)
            game.step()
    if planviz:
        moves = list(map("".join, game.moves))
        planviz.write(orjson.dumps(planviz_document(league.starts, moves, game.tasks, game.events)))
    return game.finished


def _describe(moved: Advance) -> str:
    served = sum(len(path.served or ()) for path in moved.paths)
    lines = [f"{name_of(path.id)}: {path.moves}" for path in moved.paths]
    lines += [f"{each.reason}: {each.detail}" for each in moved.stuck]
    lines += [f"{each.reason}: {each.detail}" for each in moved.stuck_orders]
    return "\n".join([*lines, f"{counted(served, 'stop')} served"])
