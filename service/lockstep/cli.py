"""The `lockstep` command."""

import click

from lockstep.errors import SettingError
from lockstep.settings import Settings
from lockstep.version import __version__


@click.group()
@click.version_option(__version__, prog_name="lockstep")
def main() -> None:
    """Find the fewest steps to move things across a grid."""


@main.command()
@click.option("--bind", default="127.0.0.1:8000", show_default=True, metavar="HOST:PORT")
@click.option("--workers", type=click.IntRange(1), help="Default: one per usable core.")
def serve(bind: str, workers: int | None) -> None:
    """Run the HTTP service."""
    try:
        settings = Settings.from_environment()
    except SettingError as error:
        raise click.UsageError(str(error)) from None
    from lockstep import server

    server.serve(settings, bind, workers)


@main.command()
def openapi() -> None:
    """Print the OpenAPI contract, with the default limits."""
    from lockstep.api import create_app

    click.echo(create_app(Settings()).extensions["contract"].text(), nl=False)
