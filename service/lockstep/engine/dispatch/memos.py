"""What a robot carries from one call to the next. Any text is safe: it is only ever a hint."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from lockstep.engine.search.assignment import MOST_SHUNNED
from lockstep.engine.space.site.graph import STEP_SECONDS
from lockstep.model.dispatches import DispatchCall, Vehicle
from lockstep.model.layouts import Area, Layout

CALL_STEPS = 5
"""Between two calls, where the client gives no clock."""
LONGEST_ROUTE = 40_000
"""Characters, of which a move takes about two."""
_MOST_COUNTED = 9_999_999
_LONGEST_GAP = 600  # steps between two calls; after more, the clock has been set
_MOST_DENIED = 16
_COUNT = "[0-9]{1,7}"
_MARK = "[0-9a-f]{8}"
_NOTES = re.compile(
    f"(?:o(?P<order>{_MARK});)?"
    f"(?:s(?P<shunned>(?:{_MARK}){{1,{MOST_SHUNNED}}});)?"
    f"(?:p(?P<oldest>{_MARK})(?P<passes>{_COUNT});)?"
    f"(?:g(?P<spot>{_COUNT});)?"
    "(?P<is_charged>c;)?"
    f"(?:w(?P<awaited>{_COUNT}),(?P<permit_wait>{_COUNT});)?"
    f"(?:d(?P<denied>(?:{_COUNT},){{1,{_MOST_DENIED}}})(?P<denied_for>{_COUNT});)?"
)
_MEMO = re.compile(
    f"d2 (?P<layout>{_MARK}) (?P<at>{_COUNT}) (?P<end>{_COUNT}) (?P<clock>{_COUNT}) "
    f"(?P<age>{_COUNT}) (?P<since>{_COUNT}) (?P<failures>{_COUNT}) (?P<notes>[^ ]{{0,800}}) "
)
_FIRST_VERSION = re.compile(
    f"d1 {_MARK} {_COUNT} (?P<calls>{_COUNT}) {_COUNT} (?P<order>{_MARK}|-) "
)


class Notes(NamedTuple):
    """The parts that few robots need."""

    order: str | None = None
    """The mark of the one that it heads for."""
    shunned: tuple[str, ...] = ()
    """The marks of those that other robots have kept it from."""
    oldest: str | None = None
    """The mark of the oldest that it could have taken instead,"""
    passes: int = 0
    """and how many it has been given while that one waited."""
    spot: int | None = None
    """The charger or the parking place that it heads for."""
    is_charged: bool = False
    """Whether it has been full on the way to its next stop."""
    awaited: int | None = None
    """The next zone that it asks for,"""
    permit_wait: int = 0
    """and the steps for which no permit has come."""
    denied: tuple[int, ...] = ()
    """The zones whose permits it has given up on,"""
    denied_for: int = 0
    """and the steps until it tries those again."""


NO_NOTES = Notes()


class Memo(NamedTuple):
    """Its times are in steps, and have been brought up to the present call."""

    age: int = 0
    """Since its last stop."""
    since: int | None = None
    """Since it reached its node, or set off from it."""
    failures: int = 0
    """Calls in a row that have found it no route."""
    notes: Notes = NO_NOTES
    route: str = ""
    """Beyond its release."""
    elapsed: int = 0
    """Since the last call."""


def _clock_of(call: DispatchCall) -> int:
    """0 if there is none."""
    return 0 if call.now is None else 1 + round(call.now / STEP_SECONDS) % _MOST_COUNTED


def read_memos(call: DispatchCall) -> list[Memo]:
    """A route counts only on its own layout, and from the end of its own release."""
    tag = call.layout.digest[:8]
    numbers = call.layout.numbers
    now = _clock_of(call)
    memos = []
    for robot in call.robots:
        if not (match := _MEMO.match(robot.memo)):
            memos.append(_migrated(robot.memo))
            continue
        layout, at, end, clock, age, since, failures, text = match.groups()
        elapsed = CALL_STEPS
        if now and clock != "0":
            elapsed = min((now - int(clock)) % _MOST_COUNTED, _LONGEST_GAP)
        notes = _read_notes(text, call.layout, robot) if text else NO_NOTES
        if layout != tag:
            notes = notes._replace(spot=None, awaited=None, denied=())
            memos.append(Memo(int(age) + elapsed, notes=notes))
            continue
        has_stayed = int(at) == numbers[robot.at]
        is_current = int(end) == numbers[robot.end]
        memos.append(
            Memo(
                age=int(age) + elapsed,
                since=int(since) + elapsed if has_stayed else elapsed // 2,
                failures=int(failures),
                notes=notes,
                route=robot.memo[match.end() :][:LONGEST_ROUTE] if is_current else "",
                elapsed=elapsed,
            )
        )
    return memos


def _migrated(text: str) -> Memo:
    """One of the first version keeps its age and its order. Its route is found again."""
    if not (match := _FIRST_VERSION.match(text)):
        return Memo()
    order = None if match["order"] == "-" else match["order"]
    return Memo(age=CALL_STEPS * int(match["calls"]), notes=Notes(order=order))


def _read_notes(text: str, layout: Layout, robot: Vehicle) -> Notes:
    """A zone is no longer denied once its permit has come."""
    if not (match := _NOTES.fullmatch(text)):
        return NO_NOTES
    awaited = _gates_in(match["awaited"], layout) if match["awaited"] else []
    denied = _gates_in(match["denied"], layout) if match["denied"] else []
    return Notes(
        order=match["order"],
        shunned=tuple(re.findall(_MARK, match["shunned"])) if match["shunned"] else (),
        oldest=match["oldest"],
        passes=int(match["passes"] or 0),
        spot=int(match["spot"]) if match["spot"] else None,
        is_charged=bool(match["is_charged"]),
        awaited=awaited[0] if awaited else None,
        permit_wait=int(match["permit_wait"] or 0),
        denied=tuple(each for each in denied if not _is_let_in(layout.zones[each], robot)),
        denied_for=int(match["denied_for"] or 0),
    )


def _gates_in(text: str, layout: Layout) -> list[int]:
    zones = (zone for zone in map(int, re.findall(_COUNT, text)) if zone < len(layout.zones))
    return [zone for zone in zones if layout.zones[zone].permit_seconds is not None]


def _is_let_in(zone: Area, robot: Vehicle) -> bool:
    return zone.id in (robot.permits or ()) or robot.end in zone.nodes


def _notes_text(notes: Notes) -> str:
    text = ""
    if notes.order:
        text += f"o{notes.order};"
    if notes.shunned:
        text += f"s{''.join(notes.shunned)};"
    if notes.oldest:
        text += f"p{notes.oldest}{min(notes.passes, _MOST_COUNTED)};"
    if notes.spot is not None:
        text += f"g{notes.spot};"
    if notes.is_charged:
        text += "c;"
    if notes.awaited is not None:
        text += f"w{notes.awaited},{min(notes.permit_wait, _MOST_COUNTED)};"
    if notes.denied:
        text += f"d{','.join(map(str, notes.denied[-_MOST_DENIED:]))},{notes.denied_for};"
    return text


def written(call: DispatchCall, robots: Sequence[Vehicle], memos: Sequence[Memo]) -> list[str]:
    """`robots` have their new releases."""
    head = f"d2 {call.layout.digest[:8]}"
    numbers = call.layout.numbers
    clock = _clock_of(call)
    most = _MOST_COUNTED
    return [
        f"{head} {numbers[robot.at]} {numbers[robot.end]} {clock}"
        f" {min(memo.age, most)} {min(memo.since or 0, most)} {min(memo.failures, most)}"
        f" {'' if memo.notes is NO_NOTES else _notes_text(memo.notes)} {memo.route}"
        for robot, memo in zip(robots, memos, strict=True)
    ]
