"""The command that tries a site with several sizes of fleet."""

import csv
import math
import sys
from collections.abc import Callable, Iterator, Sequence
from typing import Any, BinaryIO

import click
import orjson

from lockstep.cli import options
from lockstep.cli.inputs import warn
from lockstep.cli.outputs import as_cell, progress_bar
from lockstep.errors import InputError, counted
from lockstep.files.disk import file_of, files_of
from lockstep.files.layouts import read_layout, read_site_document
from lockstep.formats.site_svg import draw_workday
from lockstep.model.dispatches import MAX_VEHICLES, DispatchCall, SiteStop, Vehicle
from lockstep.model.ids import name_of
from lockstep.model.layouts import Layout
from lockstep.model.scenarios import VehicleType, type_of
from lockstep.model.workdays import Workday
from lockstep.schemas.base import load
from lockstep.schemas.site import SiteSchema
from lockstep.settings import Settings

_ROBOTS, _LIMIT_MS = 5, 50
_COLUMNS = "robots", "stops_per_hour", "waiting_share", "stuck", "worst_places"


def _finite(_context: object, _option: object, number: float) -> float:
    if math.isnan(number):
        raise click.BadParameter("must be a number")
    return number


def _number(name: str, default: float, least: float, help_text: str) -> Callable[[Any], Any]:
    return click.option(
        name,
        type=click.FloatRange(least, 1e6),
        default=default,
        callback=_finite,
        show_default=True,
        metavar="X",
        help=help_text,
    )


@click.command()
@click.argument("site", type=options.FILE)
@click.option(
    "--robots",
    "counts",
    metavar="N,N",
    callback=options.counts,
    help=f"A run for each count. Default: the file's robots, or {_ROBOTS}.",
)
@_number("--minutes", 60, 0.1, "Of simulated time.")
@_number("--radius", 0.3, 0, "Metres.")
@_number("--speed", 1, 0.001, "Metres a second.")
@_number("--turn-speed", 90, 0.001, "Degrees a second.")
@_number("--dwell", 5, 0, "Seconds at each stop.")
@_number("--lateness", 0.5, 0, "An edge takes up to this share longer, and robots stall.")
@options.fleet
@options.cell_size
@options.time_limit(f"Seconds for a call. Default: {_LIMIT_MS / 1000}.")
@options.seed
@click.option("--json", "as_json", is_flag=True, help="Print a line of JSON for each count.")
@click.option("--csv", "as_csv", is_flag=True, help="Print a row for each count.")
@click.option("--svg", type=click.File("wb"), metavar="FILE", help="Draw the last count, animated.")
def simulate(
    site: BinaryIO, as_json: bool, as_csv: bool, svg: BinaryIO | None, **asked: Any
) -> None:
    """Drive robots between the stations of SITE, and say how much they get done.

    SITE is a layout of LIF, Open-RMF, openTCS or Nav2, a ROS map, or our JSON.

    \b
    Examples:
      lockstep simulate examples/depot.lif.json --robots 3,6,9 --svg depot.svg
      lockstep simulate clinic.building.yaml --fleet 0 --robots 5,10,20 --csv
    """
    if as_json and as_csv:
        raise click.UsageError("choose one of --json and --csv")
    settings = Settings.for_own_work()
    file = file_of(site, settings)
    files = files_of(file, None, None, asked["cell_size"])
    layout, warnings, _ = read_layout(files, asked["fleet"], settings)
    warn(warnings)
    given = load(SiteSchema(), read_site_document(file, settings) | {"layout": layout}, settings)
    table = csv.writer(sys.stdout, lineterminator="\n")
    for number, day in enumerate(_days(layout, given, asked, settings)):
        figures = _figures(day)
        if as_csv:
            places = "; ".join(place["node"] for place in figures["worst_places"])
            row = figures | {"stuck": len(day.stuck), "worst_places": as_cell(places)}
            table.writerows([row.values()] if number else [_COLUMNS, row.values()])
        else:
            click.echo(orjson.dumps(figures) if as_json else _describe(day))
        sys.stdout.flush()
    if svg:
        svg.write(draw_workday(layout, day).encode())


def _days(
    layout: Layout, given: dict[str, Any], asked: dict[str, Any], settings: Settings
) -> Iterator[Workday]:
    from lockstep.solving.survey import placed, ranges_of, warnings_for_random_stops

    traits = {name: asked[name] for name in ("radius", "speed", "turn_speed")}
    own = DispatchCall(layout, given.get("robots", ())).robots
    ranges = ranges_of(layout, [type_of(own[0]) if own else VehicleType(**traits)])
    sources = given.get("orders") or [given.get("places") or ranges[0].stations(asked["dwell"])]
    warn(warnings_for_random_stops(ranges, bool(given.get("orders") or given.get("places"))))
    fleets = []
    for count in asked["counts"]:
        wanted = count or len(own) or _ROBOTS
        is_own = own and not count
        robots = own if is_own else placed(ranges, [min(wanted, MAX_VEHICLES)], asked["seed"] or 0)
        if len(robots) == wanted:
            fleets.append(robots)
        else:
            warn([f"{wanted:,} robots are left out: there is room for {len(robots):,}"])
    if not fleets:
        raise InputError("the site has no room for so many robots: ask for fewer")
    for robots in fleets:
        yield _run(layout, robots, sources, asked, settings)


def _run(
    layout: Layout,
    robots: Sequence[Vehicle],
    sources: Sequence[Sequence[SiteStop]],
    asked: dict[str, Any],
    settings: Settings,
) -> Workday:
    from lockstep.solving.simulation.day import POLL_SECONDS, Conditions, Day

    conditions = Conditions(
        lateness=asked["lateness"],
        seed=asked["seed"] or 0,
        time_limit_ms=asked["time_limit_ms"] or _LIMIT_MS,
    )
    day = Day(layout, robots, sources, conditions, settings)
    polls = range(round(60 * asked["minutes"] / POLL_SECONDS))
    fleet = counted(len(robots), "robot")
    with progress_bar(polls, lambda: f"{fleet}, {counted(day.stops_served, 'stop')}") as bar:
        for _ in bar:
            day.poll()
    return day.result()


def _figures(day: Workday) -> dict[str, Any]:
    return {
        "robots": len(day.robots),
        "stops_per_hour": round(day.stops_per_hour, 1),
        "waiting_share": round(day.waiting_share, 3),
        "stuck": [each.detail for each in day.stuck],
        "worst_places": [
            {"node": node, "share": round(share, 3)} for node, share in day.worst_places()
        ],
    }


def _describe(day: Workday) -> str:
    line = f"{counted(len(day.robots), 'robot')}: {day.stops_per_hour:,.0f} stops an hour"
    line += f", waiting {day.waiting_share:.0%} of the time"
    if places := [f"{name_of(node)} ({share:.0%})" for node, share in day.worst_places()]:
        line += f", most at {', '.join(places)}"
    return "\n".join([line, *(f"  {each.reason}: {each.detail}" for each in day.stuck)])
