"""The trials of a site as one HTML page, with no script and nothing to fetch."""

from collections.abc import Iterator, Sequence

from lockstep.errors import counted
from lockstep.formats.palette import FLOOR, MOVERS, WALL
from lockstep.formats.site_svg import draw_waiting
from lockstep.formats.svg import as_text
from lockstep.model.layouts import Layout
from lockstep.model.scenarios import Scenario
from lockstep.model.workdays import ACTIVITIES, Spread, Trial

_FIGURES = {
    "orders_per_hour": ("Orders an hour", "{:,.0f}"),
    "on_time": ("Orders on time", "{:.0%}"),
    "lead_time_s": ("Mean lead time", "{:,.0f} s"),
    "lead_time_95_s": ("Lead time of 19 orders in 20", "{:,.0f} s"),
    "lowest_battery": ("Lowest battery", "{:.0%}"),
}
_BAR = 400  # pixels, at most
_COLOURS = dict(
    zip(ACTIVITIES, (MOVERS[0], MOVERS[2], MOVERS[5], MOVERS[1], "#c4cad4"), strict=True)
)
_STYLE = f"""
body {{ font: 16px/1.5 system-ui, sans-serif; color: {WALL}; background: {FLOOR};
  max-width: 60rem; margin: 2rem auto; padding: 0 1rem; }}
th {{ font-weight: normal; text-align: right; padding-right: .7rem; }}
th {{ width: 30%; }}
svg {{ max-width: 100%; height: auto; vertical-align: middle; }}
"""


def report_of(layout: Layout, trials: Sequence[Trial], scenario: Scenario | None) -> str:
    names = [
        as_text(scenario.name_of(each.fleet) if scenario else counted(each.size, "robot"))
        for each in trials
    ]
    days = trials[0].days
    parts = [
        '<!doctype html><html lang="en"><meta charset="utf-8"><title>Fleets compared</title>',
        f'<meta name="viewport" content="width=device-width"><style>{_STYLE}</style>',
        "<h1>Fleets compared</h1>",
        f"<p>Each fleet was simulated for {days[0].seconds / 60:g} minutes, with"
        f" {counted(len(days), 'seed')}. A bar is the mean, and its black line runs from the lowest"
        " result to the highest.</p>",
        *_plots(names, trials, has_orders=scenario is not None),
        *_times(names, trials),
        "<h2>Where robots wait</h2><p>The larger a red circle, the longer they stood there.</p>",
    ]
    for name, trial in zip(names, trials, strict=True):
        parts.append(f"<details{' open' * (trial is trials[-1])}><summary>{name}</summary>")
        parts += [f"<p>{as_text(detail)}</p>" for detail in trial.stuck()]
        parts += [draw_waiting(layout, trial.waits()), "</details>"]
    return "\n".join([*parts, "</html>"])


def _plots(names: Sequence[str], trials: Sequence[Trial], has_orders: bool) -> Iterator[str]:
    if not has_orders:
        stops = [trial.spread(lambda day: day.stops_per_hour) for trial in trials]
        yield from _plot("Stops an hour", "{:,.0f}", names, stops)
        return
    figures = [trial.figures() for trial in trials]
    for key, (title, style) in _FIGURES.items():
        if any(spreads := [each.get(key) for each in figures]):
            yield from _plot(title, style, names, spreads)


def _plot(
    title: str, style: str, names: Sequence[str], spreads: Sequence[Spread | None]
) -> Iterator[str]:
    scale = _BAR / (max(spread.high for spread in spreads if spread) or 1)
    yield f"<h2>{title}</h2><table>"
    for name, spread in zip(names, spreads, strict=True):
        if spread:
            bar = f'<rect width="{scale * spread.mean:.1f}" height="16" fill="{MOVERS[4]}"/>'
            line = (
                f'<path d="M{scale * spread.low:.1f} 8H{scale * spread.high:.1f}" stroke="#000"/>'
            )
            yield _row(name, bar + line, style.format(spread.mean))
    yield "</table>"


def _row(name: str, shapes: str, words: str) -> str:
    picture = f'<svg width="{_BAR}" height="16" viewBox="0 0 {_BAR} 16" aria-hidden="true">'
    return f'<tr><th scope="row">{name}</th><td>{picture}{shapes}</svg> {words}</td></tr>'


def _times(names: Sequence[str], trials: Sequence[Trial]) -> Iterator[str]:
    keys = (f'<span style="color: {colour}">■</span> {each}' for each, colour in _COLOURS.items())
    yield f"<h2>How robots spend their time</h2><p>{' '.join(keys)}</p>"
    shares = [trial.shares() for trial in trials]
    for vehicle_type in dict.fromkeys(name for each in shares for name in each):
        yield f"<h3>{as_text(vehicle_type)}</h3><table>" if vehicle_type else "<table>"
        for name, by_type in zip(names, shares, strict=True):
            if own := by_type.get(vehicle_type):
                left, bars = 0.0, ""
                for activity, share in own.items():
                    place = f'x="{left:.1f}" width="{_BAR * share:.1f}" height="16"'
                    title = f"<title>{activity}: {share:.0%}</title>"
                    bars += f'<rect {place} fill="{_COLOURS[activity]}">{title}</rect>'
                    left += _BAR * share
                yield _row(name, bars, f"waiting {own['waiting']:.0%}, idle {own['idle']:.0%}")
        yield "</table>"
