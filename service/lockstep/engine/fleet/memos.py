"""What a robot carries from one call to the next. Any text is safe: it is only ever a hint."""

import re
from typing import NamedTuple

from lockstep.engine.search.windowed.window import MOST_COUNTED, STEPS
from lockstep.model.moves import LETTERS

LONGEST_ROUTE = 20_000
_COUNT = "([0-9]{1,4})"
_MEMO = re.compile(
    f"{_COUNT}:([{LETTERS}]{{0,{STEPS}}})"
    f"(?::{_COUNT},{_COUNT},{_COUNT}(?::((?:[{LETTERS}][0-9]{{0,5}}){{0,{LONGEST_ROUTE}}}+))?)?"
    "(?:@([0-9a-f]{8}))?"
)
_RUN = re.compile(f"([{LETTERS}])([0-9]+)")
_REPEATS = re.compile(r"(.)\1{2,}")


class Memo(NamedTuple):
    """The counts are those of the window. Version 1 had only `lost` and `moves`."""

    lost: int = 0
    stalled: int = 0
    behind: int = 0
    queued: int = 0
    moves: str = ""
    """What was left of its window."""
    whole_route: str = ""
    order: str = ""
    """The mark of the one that it heads for."""


def written(memo: Memo) -> str:
    lost, stalled, behind, queued = (min(count, MOST_COUNTED) for count in memo[:4])
    text = f"{lost}:{memo.moves.rstrip('W')}"
    if memo.whole_route:
        runs = _REPEATS.sub(lambda run: f"{run[1]}{len(run[0])}", memo.whole_route)
        return f"{text}:{stalled},{behind},{queued}:{runs}"
    return f"{text}:{stalled},{behind},{queued}" if stalled or queued else text


def read_memo(text: str) -> Memo:
    if not (match := _MEMO.fullmatch(text)):
        return Memo()
    lost, moves, stalled, behind, queued, runs, _ = match.groups("0")
    route = ""
    if match[6] and sum(int(count) for _, count in _RUN.findall(runs)) <= LONGEST_ROUTE:
        route = _RUN.sub(lambda run: run[1] * int(run[2]), runs)
    return Memo(
        lost=int(lost),
        stalled=int(stalled),
        behind=int(behind),
        queued=int(queued),
        moves=moves,
        whole_route=route,
        order=match[7] or "",
    )
