"""The command that releases a site's robots."""

from typing import Any, BinaryIO

import click
import orjson

from lockstep.cli import options
from lockstep.cli.inputs import read_document
from lockstep.model.dispatches import Dispatch
from lockstep.model.ids import listed, name_of
from lockstep.schemas.base import load
from lockstep.schemas.dispatch import DispatchRequestSchema, DispatchSchema, dispatch_document
from lockstep.settings import Settings


@click.command()
@click.argument("file", type=options.FILE)
@options.time_limit("Seconds for the call. Default: 0.1.")
@options.seed
@options.as_json
def dispatch(file: BinaryIO, as_json: bool, **asked: Any) -> None:
    """Say how far each robot in FILE may safely drive now.

    FILE is a request to /v1/dispatch. A - stands for standard input.

    \b
    Example:
      lockstep dispatch request.json --json
    """
    settings = Settings.for_own_work()
    body = read_document(file, settings) | options.given(**asked)
    call = load(DispatchRequestSchema(), body, settings)
    from lockstep.solving import dispatching

    reply = dispatching.dispatch(call, settings, waits=True)
    if as_json:
        click.echo(orjson.dumps(DispatchSchema().dump(dispatch_document(reply))))
    else:
        click.echo(_describe(reply))


def _describe(reply: Dispatch) -> str:
    lines = []
    for robot, route in zip(reply.robots, reply.routes, strict=True):
        line = f"{name_of(robot.id)}: {' > '.join(map(name_of, [robot.at, *robot.released]))}"
        lines.append(
            f"{line}, then waits for {listed(route.waits_for)}" if route.waits_for else line
        )
    lines += [f"{each.reason}: {each.detail}" for each in reply.stuck]
    lines += [f"{each.reason}: {each.detail}" for each in reply.stuck_orders]
    return "\n".join(lines)
