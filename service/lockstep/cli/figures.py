"""The figures of a trial, as words, JSON and rows of CSV."""

from typing import Any

from lockstep.cli.outputs import as_cell
from lockstep.errors import counted
from lockstep.model.ids import name_of
from lockstep.model.scenarios import Scenario
from lockstep.model.workdays import ACTIVITIES, Spread, Trial

_WORDS = {
    "orders_per_hour": ("{:,.0f}", "{} orders an hour"),
    "on_time": ("{:.0%}", "{} on time"),
    "lead_time_s": ("{:,.0f} s", "a mean lead time of {}"),
    "lead_time_95_s": ("{:,.0f} s", "19 in 20 finished within {}"),
    "lowest_battery": ("{:.0%}", "the lowest battery at {}"),
}


def _stop_figures(trial: Trial) -> tuple[Spread, Spread]:
    stops = trial.spread(lambda day: day.stops_per_hour)
    waiting = trial.spread(lambda day: day.waiting_share)
    assert stops
    assert waiting
    return stops, waiting


def document_of(trial: Trial, scenario: Scenario | None) -> dict[str, Any]:
    stops, waiting = _stop_figures(trial)
    document: dict[str, Any] = {
        "robots": trial.size,
        "stops_per_hour": round(stops.mean, 1),
        "waiting_share": round(waiting.mean, 3),
        "stuck": [each.partition(": ")[2] for each in trial.stuck()],
        "worst_places": [
            {"node": node, "share": round(share, 3)} for node, share in trial.worst_places()
        ],
    }
    if len(trial.days) > 1:
        document["stops_per_hour_low"] = round(stops.low, 1)
        document["stops_per_hour_high"] = round(stops.high, 1)
    if scenario:
        figures = trial.figures()
        for name in _WORDS:
            for part in Spread._fields:
                value = round(getattr(figures[name], part), 3) if name in figures else None
                document[name if part == "mean" else f"{name}_{part}"] = value
        document["types"] = _types_of(trial, scenario)
    return document


def _types_of(trial: Trial, scenario: Scenario) -> list[dict[str, Any]]:
    shares = trial.shares()
    return [
        {
            "type": vehicle.type,
            "robots": count,
            "chargers": (trial.fleet.chargers or {}).get(vehicle.type or ""),
            **{
                each: round(shares[vehicle.type][each], 3) if count else None for each in ACTIVITIES
            },
        }
        for vehicle, count in zip(scenario.vehicles, trial.fleet.robots, strict=True)
    ]


def row_of(trial: Trial, scenario: Scenario | None) -> dict[str, Any]:
    row = document_of(trial, scenario)
    row["stuck"] = len(row["stuck"])
    row["worst_places"] = "; ".join(as_cell(place["node"]) for place in row["worst_places"])
    for own in row.pop("types", ()):
        name = own.pop("type")
        row |= {as_cell(f"{name}_{key}"): value for key, value in own.items()}
    return row


def _with_spread(spread: Spread, style: str) -> str:
    mean, low, high = map(style.format, spread)
    return mean if low == high else f"{mean} ({low} to {high})"


def words_of(trial: Trial, scenario: Scenario | None) -> str:
    stops, waiting = _stop_figures(trial)
    places = [f"{name_of(node)} ({share:.0%})" for node, share in trial.worst_places()]
    waits = f"waiting {waiting.mean:.0%} of the time"
    waits += f", most at {', '.join(places)}" if places else ""
    if scenario:
        figures = [
            _WORDS[name][1].format(_with_spread(spread, _WORDS[name][0]))
            for name, spread in trial.figures().items()
        ]
        lines = [f"{counted(trial.size, 'robot')} ({scenario.name_of(trial.fleet)})", *figures]
        for name, shares in trial.shares().items():
            parts = (f"{activity} {share:.0%}" for activity, share in shares.items())
            lines.append(f"{name}: {', '.join(parts)}")
        lines.append(waits)
    else:
        served = _with_spread(stops, "{:,.0f}")
        lines = [f"{counted(trial.size, 'robot')}: {served} stops an hour, {waits}"]
    return "\n  ".join([*lines, *trial.stuck()])
