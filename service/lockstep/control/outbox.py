"""Any message may be lost, so each is sent again while it is wanted, ever more seldom."""

from collections.abc import Hashable, Iterable
from typing import NamedTuple

_FIRST_GAP = 0.5  # seconds
_LONGEST_GAP = 30
_OVERDUE = 10


class _Tries(NamedTuple):
    first_at: float
    next_at: float
    gap: float


class Outbox:
    def __init__(self, longest_gap: float = _LONGEST_GAP) -> None:
        self._longest_gap = longest_gap
        self._tries: dict[Hashable, _Tries] = {}

    def forget_all_but(self, wanted: Iterable[Hashable]) -> None:
        self._tries = {key: self._tries[key] for key in wanted if key in self._tries}

    def takes(self, key: Hashable, now: float) -> bool:
        """Whether to send it now. If so, that counts as a try."""
        tries = self._tries.get(key) or _Tries(now, now, _FIRST_GAP)
        if now < tries.next_at:
            return False
        gap = min(2 * tries.gap, self._longest_gap)
        self._tries[key] = _Tries(tries.first_at, now + tries.gap, gap)
        return True

    def is_overdue(self, key: Hashable, now: float) -> bool:
        return key in self._tries and now > self._tries[key].first_at + _OVERDUE
