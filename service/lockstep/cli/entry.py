"""The `lockstep` command. The engine is imported late, so that `--help` is instant."""

import os
import signal
import sys
import traceback
from typing import Any, NoReturn

import click

from lockstep.cli.advance import advance
from lockstep.cli.commands import control, judge, openapi, serve
from lockstep.cli.convert import convert
from lockstep.cli.dispatch import dispatch
from lockstep.cli.exits import Exit
from lockstep.cli.outputs import CLEAR_LINE
from lockstep.cli.simulate import simulate
from lockstep.cli.solve import solve
from lockstep.cli.verify import verify
from lockstep.errors import EngineFault, InputError, NotProven, SettingError
from lockstep.version import __version__


class _Commands(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        """Python and click would both exit with 1 on a failure, and that means `unsolvable`."""
        try:
            try:
                return super().invoke(ctx)
            finally:
                sys.stdout.flush()
        except (click.UsageError, click.exceptions.Exit):
            raise
        except NotProven as error:
            _fail(error, Exit.UNKNOWN)
        except (InputError, SettingError, click.ClickException) as error:
            _fail(error, Exit.BAD_INPUT)
        except BrokenPipeError:
            os._exit(Exit.READER_LEFT)
        except (EngineFault, OSError) as error:
            _fail(error, Exit.FAILED)
        except Exception as error:
            traceback.print_exc()
            _fail(error, Exit.FAILED)


@click.group(
    cls=_Commands,
    commands=[solve, advance, dispatch, simulate, control, judge, verify, convert, serve, openapi],
)
@click.help_option("-h", "--help")
@click.version_option(__version__, prog_name="lockstep", message="%(prog)s %(version)s")
def lockstep() -> None:
    """Move agents, a rigid body or a fleet of robots across a floor, without collisions.

    \b
    Examples:
      lockstep solve warehouse.map warehouse.scen --agents 100
      lockstep simulate office.building.yaml --robots 5,10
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
    lockstep(prog_name="lockstep")


def _stop_at_once(*_: object) -> NoReturn:
    if sys.stderr.isatty():
        os.write(2, CLEAR_LINE.encode())
    os._exit(Exit.INTERRUPTED)


def _fail(error: Exception, code: Exit) -> NoReturn:
    if isinstance(error, click.ClickException):
        error = Exception(error.format_message())
    details = [fault.detail for fault in error.faults] if isinstance(error, InputError) else [error]
    for detail in details:
        click.echo(f"lockstep: {detail}", err=True)
    os._exit(code)  # a plain exit would flush a broken output again, and change the code
