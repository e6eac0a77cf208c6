"""The command that moves a fleet on."""

from dataclasses import replace
from typing import Any, BinaryIO, get_args

import click
import orjson

from lockstep.cli import options
from lockstep.cli.inputs import read_document
from lockstep.errors import counted
from lockstep.model.advances import Advance, Call
from lockstep.model.fleet_checks import OnFault
from lockstep.model.ids import name_of
from lockstep.schemas.advance import AdvanceRequestSchema, AdvanceSchema, advance_document
from lockstep.schemas.base import load
from lockstep.settings import Settings

_STEPS = 5


@click.command()
@click.argument("file", type=options.FILE)
@click.option("--steps", type=click.IntRange(1), metavar="N", help=f"Default: {_STEPS}.")
@options.time_limit("Seconds for the call. Default: 1.")
@options.seed
@click.option("--on-fault", type=click.Choice(get_args(OnFault)), help="Default: refuse.")
@options.as_json
def advance(
    file: BinaryIO, steps: int | None, on_fault: OnFault | None, as_json: bool, **asked: Any
) -> None:
    """Give the fleet in FILE its next moves.

    FILE is a fleet problem in JSON, or a request to /v1/advance. A - stands for standard input.

    \b
    Examples:
      lockstep advance fleet.json --steps 20
      lockstep advance request.json --on-fault isolate --json
    """
    settings = Settings.for_own_work()
    document = read_document(file, settings)
    body = {"steps": _STEPS} | (document if "problem" in document else {"problem": document})
    body |= _given(steps=steps, on_fault=on_fault)
    call: Call = load(AdvanceRequestSchema(), body, settings)
    call = replace(call, request=replace(call.request, **_given(**asked)))
    from lockstep.solving import advancing

    moved = advancing.advance(call, settings)
    if as_json:
        click.echo(orjson.dumps(AdvanceSchema().dump(advance_document(moved, call))))
    else:
        click.echo(_describe(moved))


def _given(**values: Any) -> dict[str, Any]:
    return {name: value for name, value in values.items() if value is not None}


def _describe(moved: Advance) -> str:
    served = sum(len(path.served or ()) for path in moved.paths)
    lines = [f"{name_of(path.id)}: {path.moves}" for path in moved.paths]
    lines += [f"{each.reason}: {each.detail}" for each in moved.stuck]
    return "\n".join([*lines, f"{counted(served, 'stop')} served"])
