"""A log of the latest evictions. It tells the lower bounds where to look."""

from typing import NamedTuple

import numpy as np

from lockstep.kernels import Counter, I64Table, counter, kernel

_LENGTH = 1024


class Fights(NamedTuple):
    log: I64Table
    """A ring of rows: the winner, the loser and the cell."""
    total: Counter


def new_fights() -> Fights:
    return Fights(np.zeros((_LENGTH, 3), np.int64), counter())


@kernel
def record(fights: Fights, winner: int, loser: int, cell: int) -> None:
    row = fights.log[fights.total[0] % _LENGTH]
    row[0], row[1], row[2] = winner, loser, cell
    fights.total[0] += 1


def latest(fights: Fights) -> list[list[int]]:
    return fights.log[: fights.total[0]].tolist()
