"""What a robot carries from one call to the next. Any text is safe: it is only ever a hint."""

import re
from typing import NamedTuple

from lockstep.engine.search.assignment import MOST_SHUNNED
from lockstep.engine.search.windowed.window import MOST_COUNTED, STEPS
from lockstep.model.moves import LETTERS

LONGEST_ROUTE = 20_000
_COUNT = "[0-9]{1,4}"
_MARK = "[0-9a-f]{8}"
_MEMO = re.compile(
    f"(?P<lost>{_COUNT}):(?P<moves>[{LETTERS}]{{0,{STEPS}}})"
    f"(?::(?P<stalled>{_COUNT}),(?P<behind>{_COUNT}),(?P<queued>{_COUNT})"
    f"(?::(?P<runs>(?:[{LETTERS}][0-9]{{0,5}}){{0,{LONGEST_ROUTE}}}+))?)?"
    f"(?:@(?P<order>{_MARK})(?:!(?P<shunned>(?:{_MARK}){{1,{MOST_SHUNNED}}}))?)?"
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
    shunned: tuple[str, ...] = ()
    """The marks of those that other robots have kept it from."""


def written(memo: Memo) -> str:
    lost, stalled, behind, queued = (
        min(count, MOST_COUNTED) for count in (memo.lost, memo.stalled, memo.behind, memo.queued)
    )
    text = f"{lost}:{memo.moves.rstrip('W')}"
    if memo.whole_route:
        runs = _REPEATS.sub(lambda run: f"{run[1]}{len(run[0])}", memo.whole_route)
        return f"{text}:{stalled},{behind},{queued}:{runs}"
    return f"{text}:{stalled},{behind},{queued}" if stalled or queued else text


def with_order(text: str, mark: str, shunned: tuple[str, ...]) -> str:
    suffix = f"!{''.join(shunned)}" if shunned else ""
    return f"{text or written(Memo())}@{mark}{suffix}"


def read_memo(text: str) -> Memo:
    if not (match := _MEMO.fullmatch(text)):
        return Memo()
    return Memo(
        lost=int(match["lost"]),
        stalled=int(match["stalled"] or 0),
        behind=int(match["behind"] or 0),
        queued=int(match["queued"] or 0),
        moves=match["moves"],
        whole_route=_unpacked(match["runs"]) if match["runs"] else "",
        order=match["order"] or "",
        shunned=tuple(re.findall(_MARK, match["shunned"])) if match["shunned"] else (),
    )


def _unpacked(runs: str) -> str:
    if sum(int(count) for _, count in _RUN.findall(runs)) > LONGEST_ROUTE:
        return ""
    return _RUN.sub(lambda run: run[1] * int(run[2]), runs)
