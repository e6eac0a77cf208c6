"""Tells a listener when the bound or the cost of a solve has improved."""

import math
from collections.abc import Callable

from lockstep.engine.runtime.clock import clock
from lockstep.model.solutions import Progress

OnProgress = Callable[[Progress], object]
_GAP_SECONDS = 0.1


class Reporter:
    def __init__(self, on_progress: OnProgress | None) -> None:
        self._on_progress = on_progress
        self._began = clock()
        self._due = math.inf
        self._told: tuple[int, int | None] = 0, None

    def follow(
        self,
        peek: Callable[[], tuple[int, int | None]],
        spell: Callable[[], list[str] | None] | None = None,
    ) -> None:
        """`peek` gives the bound and the best cost so far, and `spell` that plan's moves."""
        self._peek = peek
        self._spell = spell
        self._due = -math.inf

    def look(self) -> None:
        if self._on_progress and (now := clock()) >= self._due and self._peek() != self._told:
            _, cost_before = self._told
            bound, cost = self._told = self._peek()
            self._due = now + _GAP_SECONDS
            moves = self._spell() if self._spell and cost != cost_before else None
            self._on_progress(Progress(round(1000 * (now - self._began), 3), bound, cost, moves))
