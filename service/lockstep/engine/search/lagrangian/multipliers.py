"""The multipliers and the users of each move of ghosts, from each cell at each time.

There are two kinds of rule. At most one agent is on a cell. And at most one crosses a side, either
way, or waits beside it: the wait-edge conflict (Lam et al. 2022), stronger than a ban on swaps.
"""

from typing import NamedTuple

from lockstep.engine.runtime.kernels import inline, kernel
from lockstep.engine.runtime.kernels.arrays import I64, U8, U16, signed, unsigned
from lockstep.engine.runtime.kernels.vectors import WIDTH
from lockstep.engine.space.grid import OPPOSITE, Plan, offset
from lockstep.engine.space.tiles import Tiles
from lockstep.model.moves import WAIT

MOVES = 5
ROW = 8
_LISTED = MOVES  # the entry of a row that has a bit for each of its rules that is listed
UNIT = 256
"""What a step costs."""
MOST_MULTIPLIER = 48 * UNIT  # five of them must fit 16 bits


class Multipliers(NamedTuple):
    """A rule's number is (cell × span + time) × ROW + move, with WAIT for that of the cell."""

    tiles: Tiles
    span: int
    prices: U16
    """(tiles, span, MOVES, 16), flat: the sums over the rules that each move falls under."""
    users: U8
    """(spots, span, ROW), flat. A count that wraps only misleads the ascent."""
    starts: I64
    goals: I64
    distances: I64
    routes: Plan
    """(agents, span)."""
    arrivals: I64


@inline
def price_entry(table: Multipliers, cell: int, time: int, move: int) -> int:
    spot = signed(table.tiles.spots[unsigned(cell)])
    return unsigned((((spot >> 4) * table.span + time) * MOVES + move) * WIDTH + (spot & 15))


@inline
def user_entry(table: Multipliers, cell: int, time: int, move: int) -> int:
    spot = signed(table.tiles.spots[unsigned(cell)])
    return unsigned((spot * table.span + time) * ROW + move)


@inline
def count_in(table: Multipliers, agent: int, end: int, change: int) -> None:
    """The route, up to a time."""
    cell = table.starts[agent]
    for time in range(end):
        move = signed(table.routes[agent, time])
        table.users[user_entry(table, cell, time, move)] += change
        cell += offset(table.tiles.grid, move)


@inline
def _users(table: Multipliers, cell: int, time: int, move: int) -> int:
    total = signed(table.users[user_entry(table, cell, time, WAIT)])
    if move == WAIT:
        for other in range(1, MOVES):
            total += table.users[user_entry(table, cell, time, other)]
        return total
    beyond = cell + offset(table.tiles.grid, move)
    total += table.users[user_entry(table, cell, time, move)]
    return total + table.users[user_entry(table, beyond, time, OPPOSITE[move])]


@inline
def _list(table: Multipliers, cell: int, time: int, move: int, rules: I64, count: int) -> int:
    marks = user_entry(table, cell, time, _LISTED)
    if table.users[marks] >> move & 1 or count == len(rules) or _users(table, cell, time, move) < 2:
        return count
    table.users[marks] |= 1 << move
    rules[count] = (cell * table.span + time) * ROW + move
    return count + 1


@kernel
def list_broken(table: Multipliers, first: int, end: int, rules: I64) -> int:
    """Those on the routes of some agents. Of two that meet, one at least has yet to arrive."""
    count = 0
    for agent in range(first, end):
        cell = table.starts[agent]
        for time in range(table.arrivals[agent]):
            move = signed(table.routes[agent, time])
            beyond = cell + offset(table.tiles.grid, move)
            if move != WAIT:
                count = _list(table, cell, time, move, rules, count)
                count = _list(table, beyond, time, OPPOSITE[move], rules, count)
            count = _list(table, beyond, time + 1, WAIT, rules, count)
            cell = beyond
    return count


@kernel
def count_users(table: Multipliers, rules: I64, users: I64) -> None:
    for index, rule in enumerate(rules):
        cell, time = divmod(rule // ROW, table.span)
        users[index] = _users(table, cell, time, rule % ROW)


@kernel
def charge(table: Multipliers, rules: I64, changes: I64) -> None:
    for index, rule in enumerate(rules):
        if changes[index]:
            cell, time = divmod(rule // ROW, table.span)
            move = rule % ROW
            table.prices[price_entry(table, cell, time, WAIT)] += changes[index]
            if move == WAIT:
                for other in range(1, MOVES):
                    table.prices[price_entry(table, cell, time, other)] += changes[index]
            else:
                beyond = cell + offset(table.tiles.grid, move)
                table.prices[price_entry(table, cell, time, move)] += changes[index]
                table.prices[price_entry(table, beyond, time, OPPOSITE[move])] += changes[index]
