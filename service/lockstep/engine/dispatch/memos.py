"""What a robot carries from one call to the next: its route beyond the release. It is checked."""

import binascii
import re
from typing import NamedTuple

MOST_MOVES = 4_000
_NUMBER = "([0-9]{1,6})"
_MEMO = re.compile(
    f"d1 ([0-9a-f]{{8}}) {_NUMBER} {_NUMBER} {_NUMBER} ([0-9a-f]{{8}}|-)"
    " ((?:[0-9]{1,6},){0,4}) ([A-Za-z0-9+/=]*)"
)


class Memo(NamedTuple):
    age: int = 0
    """Calls since its last stop."""
    failures: int = 0
    """Calls in a row that have found it no route."""
    order: str = "-"
    """The mark of the one that it heads for."""
    aims: tuple[int, ...] = ()
    """The nodes that it has chosen in zones."""
    moves: bytes = b""
    """Four bytes each: the move, and above it the step in which it was to begin."""


def written(memo: Memo, layout: str, node: int) -> str:
    age, failures = (min(count, 999_999) for count in memo[:2])
    aims = "".join(f"{aim}," for aim in memo.aims)
    moves = binascii.b2a_base64(memo.moves, newline=False).decode()
    return f"d1 {layout} {node} {age} {failures} {memo.order} {aims} {moves}"


def read_memo(text: str, layout: str, node: int) -> Memo:
    """It counts only on the layout and at the end of the release that it was written for."""
    match = _MEMO.fullmatch(text) if len(text) < 6 * MOST_MOVES else None
    if not match or match[1] != layout or int(match[2]) != node:
        return Memo()
    try:
        moves = binascii.a2b_base64(match[7])
    except binascii.Error:
        return Memo()
    aims = tuple(map(int, match[6].split(",")[:-1]))
    return Memo(
        age=int(match[3]),
        failures=int(match[4]),
        order=match[5],
        aims=aims,
        moves=moves[: len(moves) // 4 * 4],
    )
