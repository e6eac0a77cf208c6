"""The commands that have few options."""

import sys
from dataclasses import replace
from typing import BinaryIO

import click

from lockstep.cli import options
from lockstep.cli.exits import Exit
from lockstep.cli.outputs import ProgressLine
from lockstep.files.disk import file_of
from lockstep.formats.contest import HEADERS
from lockstep.model.problems import Mode
from lockstep.settings import Settings


@click.command()
@click.argument("mode", type=click.Choice(list(HEADERS)))
def judge(mode: Mode) -> None:
    """Answer a contest input, as a submission would.

    Reads UVa 1601 (ghost) or HDU 2531 (body) from standard input, and prints a line per case.

    \b
    Example:
      lockstep judge ghost < contest.in
    """
    settings = Settings.from_environment()
    text = file_of(sys.stdin.buffer, settings).text
    from lockstep.solving.judge import judge as answers_to
    from lockstep.solving.solver import Solver

    with ProgressLine() as progress:
        for line in answers_to(text, mode, Solver(settings), progress):
            progress.clear()
            click.echo(line, nl=False)


def _address(_context: object, _option: object, bind: str | None) -> str | None:
    if bind is None:
        return None
    port = bind.rpartition(":")[2]
    if not (
        ":" in bind and port.isascii() and port.isdigit() and len(port) < 6 and int(port) < 65536
    ):
        raise click.BadParameter("must be HOST:PORT, such as 127.0.0.1:8000")
    return bind


@click.command()
@click.option(
    "--bind", default="127.0.0.1:8000", show_default=True, metavar="HOST:PORT", callback=_address
)
@click.option(
    "--workers", type=click.IntRange(1), metavar="N", help="Default: one per usable core."
)
def serve(bind: str, workers: int | None) -> None:
    """Run the HTTP service. Variables that begin with LOCKSTEP_ set its limits.

    \b
    Example:
      LOCKSTEP_CACHE_URL=none lockstep serve --bind 0.0.0.0:8000 --workers 4
    """
    settings = Settings.from_environment()
    from lockstep import server

    if not server.serve(settings, bind, workers):
        sys.exit(Exit.FAILED)


@click.command()
@click.argument("settings_file", metavar="SETTINGS.json", type=options.FILE)
@click.option(
    "--bind",
    metavar="HOST:PORT",
    callback=_address,
    help="For its API and its page. Default: as the settings say, or 127.0.0.1:8100.",
)
def control(settings_file: BinaryIO, bind: str | None) -> None:
    """Run a site's VDA 5050 vehicles, over an MQTT broker.

    \b
    Example:
      lockstep control settings.json
    """
    limits = Settings.from_environment()
    from lockstep.control import running
    from lockstep.control.configuration import read_configuration

    configuration = read_configuration(file_of(settings_file, limits), limits)
    if not running.control(replace(configuration, bind=bind or configuration.bind), limits):
        sys.exit(Exit.FAILED)


@click.command()
@click.option("--control", "is_control", is_flag=True, help="That of `lockstep control`.")
def openapi(is_control: bool) -> None:
    """Print the OpenAPI contract, with the default limits."""
    from lockstep import api
    from lockstep.control.web.app import create_app

    app = create_app(Settings()) if is_control else api.create_app(Settings())
    click.echo(app.extensions["contract"].text(), nl=False)
