"""A log of the latest evictions. It tells the lower bounds where to look."""

from typing import Annotated, NamedTuple

import numpy as np

from lockstep.engine.runtime.kernels import kernel
from lockstep.engine.runtime.kernels.arrays import Counter, counter
from lockstep.engine.runtime.kernels.records import Rows, record, rows_of

_LENGTH = 1024  # about the evictions of one stall
_CONFLICT = record(winner=np.int64, loser=np.int64, cell=np.int64)


class ConflictLog(NamedTuple):
    log: Annotated[Rows, rows_of(_CONFLICT)]
    """A ring."""
    total: Counter


def new_conflict_log() -> ConflictLog:
    return ConflictLog(np.zeros(_LENGTH, _CONFLICT), counter())


@kernel
def log_conflict(conflicts: ConflictLog, winner: int, loser: int, cell: int) -> None:
    row = conflicts.log[conflicts.total[0] % _LENGTH]
    row.winner = winner
    row.loser = loser
    row.cell = cell
    conflicts.total[0] += 1


def latest(conflicts: ConflictLog) -> list[tuple[int, int, int]]:
    """Each winner, loser and cell."""
    return conflicts.log[: conflicts.total[0]].tolist()
