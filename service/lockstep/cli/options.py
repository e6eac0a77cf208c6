"""The options that several commands share, and the readers of their values."""

import math
from collections.abc import Callable
from typing import Any, get_args

import click

from lockstep.formats.text import whole_number
from lockstep.model.requests import MAX_SEED, Objective

FILE = click.File("rb")
agents = click.option(
    "--agents", type=click.IntRange(1), metavar="N", help="Take only the first N agents."
)
cell_size = click.option(
    "--cell-size", type=float, metavar="M", help="Merge a ROS map's pixels into cells of M metres."
)
fleet = click.option(
    "--fleet", metavar="NAME", help="Whose lanes to take: a LIF vehicle type, or an Open-RMF graph."
)
as_json = click.option("--json", "as_json", is_flag=True, help="Print JSON, as the service does.")
objective = click.option(
    "--objective",
    type=click.Choice(get_args(Objective)),
    help="What to minimise. Naming it also shows the sum of costs.",
)
seed = click.option(
    "--seed", type=click.IntRange(0, MAX_SEED), metavar="N", help="For random choices. Default: 0."
)
svg = click.option(
    "--svg", type=click.File("wb"), metavar="FILE", help="Also draw the plan, animated."
)


def milliseconds(_context: object, _option: object, seconds: float | None) -> int | None:
    if seconds is not None and not 0 < seconds < 1e12:
        raise click.BadParameter("must be a number of seconds above 0")
    return None if seconds is None else math.ceil(round(seconds * 1000, 6)) or 1


def counts(_context: object, _option: object, text: str | None) -> list[int | None]:
    if text is None:
        return [None]
    numbers = [whole_number(word.strip()) for word in text.split(",")]
    if any((number or 0) < 1 for number in numbers):
        raise click.BadParameter("must be whole numbers from 1, such as 50 or 10,20,50")
    return numbers


def time_limit(help_text: str) -> Callable[[Any], Any]:
    return click.option(
        "--time-limit",
        "time_limit_ms",
        type=float,
        metavar="S",
        callback=milliseconds,
        help=help_text,
    )


def given(**values: Any) -> dict[str, Any]:
    return {name: value for name, value in values.items() if value is not None}
