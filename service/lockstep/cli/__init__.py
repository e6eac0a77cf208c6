"""The `lockstep` command. The engine is imported late, so that `--help` is instant."""

import os
import signal
import sys
from typing import NoReturn

import click

from lockstep.cli.commands import convert, judge, openapi, serve, solve, verify
from lockstep.cli.exits import Exit
from lockstep.cli.outputs import CLEAR_LINE
from lockstep.errors import EngineFault, InputError, NotProven, SettingError
from lockstep.version import __version__


@click.group(commands=[solve, judge, verify, convert, serve, openapi])
@click.help_option("-h", "--help")
@click.version_option(__version__, prog_name="lockstep", message="%(prog)s %(version)s")
def lockstep() -> None:
    """Find the fewest steps to move agents or a rigid body across a grid.

    \b
    Examples:
      lockstep solve warehouse.map warehouse.scen --agents 100
      lockstep judge ghost < contest.in
      lockstep verify problem.yaml plan.json
      lockstep serve --bind 127.0.0.1:8000

    \b
    Exit codes:
      0  solved, or the plan is valid
      1  unsolvable, or the plan breaks a rule
      2  bad input
      3  unknown: a limit came before an answer
    """


def main() -> None:
    # KeyboardInterrupt would be lost inside the compiler's callbacks, or print a traceback.
    signal.signal(signal.SIGINT, _stop_at_once)
    try:
        lockstep(prog_name="lockstep")
    except NotProven as error:
        _fail(error, Exit.UNKNOWN)
    except (InputError, SettingError) as error:
        _fail(error, Exit.BAD_INPUT)
    except EngineFault as error:
        _fail(error, Exit.BUG)


def _stop_at_once(*_: object) -> NoReturn:
    if sys.stderr.isatty():
        os.write(2, CLEAR_LINE.encode())
    os._exit(Exit.INTERRUPTED)


def _fail(error: Exception, code: Exit) -> NoReturn:
    details = [fault.detail for fault in error.faults] if isinstance(error, InputError) else [error]
    for detail in details:
        click.echo(f"lockstep: {detail}", err=True)
    sys.exit(code)
