"""What a robot carries from one call to the next. Any text is safe: it is only ever a hint."""

import re
from typing import NamedTuple

from lockstep.engine.search.windowed.planner import MOST_LOST
from lockstep.engine.search.windowed.window import STEPS
from lockstep.model.moves import LETTERS

_MEMO = re.compile(f"([0-9]{{1,4}}):([{LETTERS}]{{0,{STEPS}}})")


class Memo(NamedTuple):
    lost: int = 0
    """Steps, since its last stop."""
    moves: str = ""
    """What was left of its window."""

    def __str__(self) -> str:
        return f"{min(self.lost, MOST_LOST)}:{self.moves.rstrip('W')}"


def read_memo(text: str) -> Memo:
    match = _MEMO.fullmatch(text)
    return Memo(int(match[1]), match[2]) if match else Memo()
