"""The command that tries a site with several sizes of fleet."""

import csv
import math
import sys
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any, BinaryIO

import click
import orjson

from lockstep.cli import options
from lockstep.cli.figures import document_of, row_of, words_of
from lockstep.cli.inputs import warn
from lockstep.cli.outputs import CLEAR_LINE, progress_bar
from lockstep.errors import InputError, NotProven
from lockstep.files.disk import file_of, files_of
from lockstep.files.sites import SiteFile, read_scenario, read_site
from lockstep.formats.site_report import report_of
from lockstep.formats.site_svg import draw_workday
from lockstep.model.dispatches import MAX_VEHICLES
from lockstep.model.scenarios import Fleet, Scenario, VehicleType, shared_out
from lockstep.model.workdays import Trial
from lockstep.settings import Settings

if TYPE_CHECKING:
    from lockstep.solving.simulation.runs import Runner
    from lockstep.solving.simulation.trials import Bench

_ROBOTS, _LIMIT_MS, _SCENARIO_SEEDS = 5, 50, 3
_TRAITS = "radius", "speed", "turn_speed"


def _finite(_context: object, _option: object, number: float | None) -> float | None:
    if number is not None and math.isnan(number):
        raise click.BadParameter("must be a number")
    return number


def _number(
    name: str, default: float | None, least: float, help_text: str, most: float = 1e6
) -> Callable[[Any], Any]:
    return click.option(
        name,
        type=click.FloatRange(least, most),
        default=default,
        callback=_finite,
        show_default=True,
        metavar="X",
        help=help_text,
    )


@click.command()
@click.argument("site_file", metavar="SITE", type=options.FILE)
@click.argument("scenario_file", metavar="[SCENARIO]", type=options.FILE, required=False)
@click.option(
    "--robots",
    "counts",
    metavar="N,N",
    callback=options.counts,
    help=f"A run for each count, in the same mix of types. Default: the files', or {_ROBOTS}.",
)
@_number("--on-time", None, 0, "Find the smallest fleet with this share of orders on time.", most=1)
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
@click.option(
    "--seeds",
    type=click.IntRange(1, 1_000),
    metavar="N",
    help=f"Runs of each fleet. Default: 1, or {_SCENARIO_SEEDS} with a scenario.",
)
@click.option("--json", "as_json", is_flag=True, help="Print a line of JSON for each fleet.")
@click.option("--csv", "as_csv", is_flag=True, help="Print a row for each fleet.")
@click.option("--svg", type=click.File("wb"), metavar="FILE", help="Draw the last fleet, animated.")
@click.option("--report", type=click.File("wb"), metavar="FILE", help="Write an HTML report.")
def simulate(site_file: BinaryIO, scenario_file: BinaryIO | None, **asked: Any) -> None:
    """Drive robots on SITE, and say how much they get done.

    SITE is a layout of LIF, Open-RMF, openTCS or Nav2, a ROS map, or our JSON. SCENARIO lists
    types of vehicle and flows of orders. Without one, robots drive to random stations.

    \b
    Examples:
      lockstep simulate examples/depot.lif.json --robots 3,6,9 --svg depot.svg
      lockstep simulate examples/factory.lif.json examples/factory.scenario.json --report r.html
      lockstep simulate clinic.building.yaml --fleet 0 --robots 5,10,20 --csv
    """
    from lockstep.solving.simulation.runs import Runner

    if asked["as_json"] and asked["as_csv"]:
        raise click.UsageError("choose one of --json and --csv")
    settings = Settings.for_own_work()
    files = files_of(file_of(site_file, settings), None, None, asked["cell_size"])
    site = read_site(files, asked["fleet"], settings)
    warn(site.warnings)
    scenario = read_scenario(file_of(scenario_file, settings), settings) if scenario_file else None
    with Runner(settings) as runner:
        trials = _trials(_bench_of(site, scenario, asked, runner), scenario, asked)
    if asked["svg"]:
        asked["svg"].write(draw_workday(site.layout, trials[-1].days[0]).encode())
    if asked["report"]:
        asked["report"].write(report_of(site.layout, trials, scenario).encode())


def _vehicles_of(site: SiteFile, asked: dict[str, Any]) -> Sequence[VehicleType]:
    """The file's own, but for what the options say; and the options' for each other type."""
    source_of = click.get_current_context().get_parameter_source
    traits = {name: asked[name] for name in _TRAITS}
    stated = {
        name: traits[name]
        for name in traits
        if source_of(name) != click.core.ParameterSource.DEFAULT
    }
    if site.robots:
        return site.vehicles
    stated |= {"footprint": None} if "radius" in stated else {}
    vehicles = [vehicle._replace(**stated) for vehicle in site.vehicles]
    types: list[str | None] = [*sorted(site.layout.types)] or [None]
    return vehicles or [VehicleType(name, **traits) for name in types]


def _bench_of(
    site: SiteFile, scenario: Scenario | None, asked: dict[str, Any], runner: "Runner"
) -> "Bench":
    from lockstep.solving.simulation.day import Conditions
    from lockstep.solving.simulation.trials import Bench
    from lockstep.solving.simulation.work import Work, streams_of
    from lockstep.solving.survey import ranges_of, warnings_for_random_stops, warnings_of

    ranges = ranges_of(site.layout, scenario.vehicles if scenario else _vehicles_of(site, asked))
    warnings = warnings_of(ranges)
    if scenario:
        work = Work({}, streams_of(scenario.flows, ranges))
    else:
        work = Work(
            {own.vehicle.type: site.sources or [own.stations(asked["dwell"])] for own in ranges}
        )
        warnings += warnings_for_random_stops(ranges, has_stops=bool(site.sources))
    warn(list(dict.fromkeys(warnings)))
    conditions = Conditions(
        minutes=asked["minutes"],
        lateness=asked["lateness"],
        seed=asked["seed"] or 0,
        time_limit_ms=asked["time_limit_ms"] or _LIMIT_MS,
    )
    return Bench(
        ranges=ranges,
        work=work,
        conditions=conditions,
        seeds=asked["seeds"] or (_SCENARIO_SEEDS if scenario else 1),
        runner=runner,
        progress=progress_bar,
        own_robots=() if scenario or any(asked["counts"]) else site.robots,
    )


def _fleets_of(bench: "Bench", scenario: Scenario | None, counts: list[int | None]) -> list[Fleet]:
    mix = [own.vehicle.count for own in bench.ranges]
    if any(counts):
        wanted = [Fleet(shared_out(min(count or 0, MAX_VEHICLES + 1), mix)) for count in counts]
    elif scenario:
        wanted = list(scenario.fleets) or [Fleet(mix)]
    else:
        wanted = [Fleet(mix if bench.own_robots or max(mix) > 1 else shared_out(_ROBOTS, mix))]
    fleets = []
    for fleet in wanted:
        size, room = sum(fleet.robots), min(bench.room_for(fleet), MAX_VEHICLES)
        if 0 < size <= room:
            fleets.append(fleet)
        else:
            warn([f"{size:,} robots are left out: there is room for {room:,}"])
    if not fleets:
        raise InputError("the site has no room for so many robots: ask for fewer")
    return fleets


def _trials(bench: "Bench", scenario: Scenario | None, asked: dict[str, Any]) -> list[Trial]:
    """Each is printed as soon as it is done. The smallest fleet, if one is asked for, is last."""
    from lockstep.solving.simulation.sizing import smallest_fleet

    trials: list[Trial] = []
    fleets = _fleets_of(bench, scenario, asked["counts"])

    def tell(trial: Trial) -> None:
        _print(trial, scenario, asked, is_first=not trials)
        trials.append(trial)

    required = asked["on_time"] or (scenario and scenario.on_time)
    if not required:
        for trial in bench.trials_of(fleets):
            tell(trial)
        return trials
    seconds = 60 * asked["minutes"]
    if not (scenario and any(flow.due_in and flow.due_in < seconds for flow in scenario.flows)):
        raise InputError("a share on time needs a scenario with a `due_in` shorter than the run")
    if not (smallest := smallest_fleet(bench, fleets[0], required, tell)):
        raise NotProven(f"no fleet that was tried has {required:.0%} of its orders on time")
    if asked["as_json"] or asked["as_csv"]:
        _print(smallest, scenario, asked, is_first=False)
    else:
        name = scenario.name_of(smallest.fleet)
        click.echo(f"The smallest fleet with {required:.0%} on time: {name}")
    return [*(trial for trial in trials if trial is not smallest), smallest]


def _print(trial: Trial, scenario: Scenario | None, asked: dict[str, Any], is_first: bool) -> None:
    if sys.stderr.isatty():
        click.echo(CLEAR_LINE, nl=False, err=True)
    if asked["as_csv"]:
        row = row_of(trial, scenario)
        csv.writer(sys.stdout, lineterminator="\n").writerows([row, row.values()][not is_first :])
    elif asked["as_json"]:
        click.echo(orjson.dumps(document_of(trial, scenario)))
    else:
        click.echo(words_of(trial, scenario))
    sys.stdout.flush()
