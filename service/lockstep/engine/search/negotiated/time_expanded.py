"""The cheapest route for one agent: one for each move, plus the price of each place it takes.

Dynamic programming goes back through the time-expanded graph and works out the cost to go from
every place, a tile at a time: about a hundred times quicker per place than a priority queue.
"""

from typing import Annotated, NamedTuple

import numpy as np

from lockstep.engine.runtime.budget import Budget
from lockstep.engine.runtime.kernels import inline, kernel
from lockstep.engine.runtime.kernels import vectors as v
from lockstep.engine.runtime.kernels.arrays import I32, U16, U32, U64, signed, unsigned
from lockstep.engine.runtime.kernels.records import Rows, record, rows_of
from lockstep.engine.runtime.kernels.vectors import TOP, WIDTH
from lockstep.engine.runtime.rng import new_rng, random_below
from lockstep.engine.search.negotiated.prices import MOVE_BITS, MOVE_MASK, Prices, aligned, entry
from lockstep.engine.space.grid import OPPOSITE, can_move, offset
from lockstep.engine.space.tiles import Tiles
from lockstep.model.moves import DOWN, LEFT, RIGHT, UP, WAIT

_WINDOW = record(
    first=np.int32,  # the span of time that matters; `last` is negative if there is none
    last=np.int32,
    base=np.int32,  # where in `costs` its time 0 would lie
    next=np.int32,  # another tile with the same `last`
)


class CostsToGo(NamedTuple):
    windows: Annotated[Rows, rows_of(_WINDOW)]
    """Per tile."""
    opening: I32
    """Per moment, the first of the tiles whose window ends there."""
    active: U32
    costs: U16
    latest: U16
    """(2, tiles, 16), flat: the costs at the last even and the last odd moment."""
    rng: U64


def new_costs_to_go(tiles: int, span: int, seed: int, budget: Budget) -> CostsToGo:
    latest = aligned(2 * tiles, budget)
    latest.fill(TOP)
    return CostsToGo(
        windows=np.zeros(tiles, _WINDOW),
        opening=np.zeros(span, np.int32),
        active=np.zeros(tiles, np.uint32),
        costs=aligned(tiles * span, budget),
        latest=latest,
        rng=new_rng(seed),
    )


@inline
def _close(to_go: CostsToGo, tile: int) -> None:
    if to_go.windows[tile].last >= 0:
        v.store(to_go.latest, tile, v.splat(TOP))
        v.store(to_go.latest, len(to_go.windows) + tile, v.splat(TOP))
    to_go.windows[tile].last = -1


@inline
def _open(to_go: CostsToGo, tile: int, first: int, last: int, used: int) -> int:
    window = to_go.windows[tile]
    window.last = last
    window.base = used - first
    window.first = first
    window.next = to_go.opening[last]
    to_go.opening[last] = tile
    return used + last - first + 1


@inline
def open_windows(tiles: Tiles, to_go: CostsToGo, agent: int, horizon: int, detour: int) -> int:
    """Choose the tiles and times that the agent could use, within `detour` steps of its shortest
    paths. Returns how many pairs those are."""
    reach = tiles.reach[agent]
    used = 0
    for tile in range(len(to_go.windows)):
        first = signed(reach[tile].from_start)
        last = horizon - reach[tile].to_goal
        _close(to_go, tile)
        if reach[tile].detour <= detour and first <= last:
            used = _open(to_go, tile, first, last, used)
    return used


@inline
def open_tube(prices: Prices, to_go: CostsToGo, agent: int, horizon: int, leeway: int) -> int:
    """As `open_windows`, but only the tiles at and beside the route that the agent has in mind,
    and only within `leeway` steps of its times."""
    tiles = prices.tiles
    windows = to_go.windows
    used = 0
    for tile in range(len(windows)):
        _close(to_go, tile)
    cell = prices.starts[agent]
    for time in range(horizon + 1):
        cell += offset(tiles.grid, prices.routes[agent, time - 1]) if time else 0
        own = signed(tiles.spots[cell]) >> 4
        for side in range(5):
            window = windows[signed(tiles.around[own, side]) if side < 4 else own]
            if window.last < 0:
                window.first = max(time - leeway, 0)
            window.last = min(time + leeway, horizon - 1)
    windows[0].last = -1
    windows[tiles.spots[cell] >> 4].last = horizon  # only the goal's tile
    for tile in range(len(windows)):
        if windows[tile].last >= 0:
            used = _open(to_go, tile, windows[tile].first, windows[tile].last, used)
    return used


@inline
def activate(to_go: CostsToGo, time: int, count: int) -> int:
    """Add the tiles whose windows end at a time to so many active ones. Returns the new count."""
    tile = to_go.opening[time]
    to_go.opening[time] = 0
    end = count
    while tile:
        to_go.active[end] = tile
        end += 1
        tile = to_go.windows[tile].next
    return end


@kernel
def fill_costs(prices: Prices, to_go: CostsToGo, agent: int, horizon: int) -> None:
    """Fill in the costs of the open windows."""
    tiles = prices.tiles
    tolls = prices.tolls
    latest = to_go.latest
    windows = to_go.windows
    goal = signed(tiles.spots[prices.goals[agent]])
    count = 0
    for time in range(horizon, -1, -1):
        now = (time & 1) * len(windows)
        later = (~time & 1) * len(windows)
        count = activate(to_go, time, count)
        if time == horizon:
            latest[now * WIDTH + goal] = 0
            v.store(to_go.costs, windows[goal >> 4].base + time, v.load(latest, now + (goal >> 4)))
            continue
        kept = 0
        for own in to_go.active[:count]:
            to_go.active[unsigned(kept)] = own
            if time >= windows[own].first - 1:
                kept += 1
            if time < windows[own].first:  # it stays until both of its latest costs are wiped
                v.store(latest, now + own, v.splat(TOP))
                continue
            here = own * prices.span + time
            near = tiles.around[own]
            v.prefetch(tolls, here - 4)
            # Whoever enters this cell next would swap with an agent that leaves the way it comes.
            toll = v.load(tolls, here + 1)
            came = v.masked(toll, v.splat(MOVE_MASK))
            swap = v.shifted_down(toll, v.splat(MOVE_BITS))
            stay = v.load(latest, later + own)
            up = v.add(
                v.above(stay, v.load(latest, later + near[0])),
                v.where_equal(came, v.splat(DOWN), swap),
            )
            down = v.add(
                v.below(stay, v.load(latest, later + near[1])),
                v.where_equal(came, v.splat(UP), swap),
            )
            left = v.add(
                v.to_left(stay, v.load(latest, later + near[2])),
                v.where_equal(came, v.splat(RIGHT), swap),
            )
            right = v.add(
                v.to_right(stay, v.load(latest, later + near[3])),
                v.where_equal(came, v.splat(LEFT), swap),
            )
            onward = v.least(
                stay, v.add(v.least(v.least(up, down), v.least(left, right)), v.splat(1))
            )
            price = v.add(
                v.shifted_down(v.load(tolls, here), v.splat(MOVE_BITS)), v.load(tiles.walls, own)
            )
            v.store(
                to_go.costs,
                windows[own].base + time,
                v.store(latest, now + own, v.add(onward, price)),
            )
        count = kept


@inline
def cost_from(tiles: Tiles, to_go: CostsToGo, cell: int, time: int) -> int:
    spot = signed(tiles.spots[cell])
    window = to_go.windows[spot >> 4]
    if not window.first <= time <= window.last:
        return TOP
    return signed(to_go.costs[(window.base + time) * WIDTH + (spot & 15)])


@kernel
def follow(prices: Prices, to_go: CostsToGo, agent: int, horizon: int, eager: bool) -> None:
    """Write down a cheapest route. At equal cost an eager agent moves, and a lazy one waits."""
    grid = prices.tiles.grid
    cell = prices.starts[agent]
    for time in range(1, horizon + 1):
        toll = signed(prices.tolls[entry(prices, cell, time)])
        best = WAIT
        cheapest = 2 * cost_from(prices.tiles, to_go, cell, time) + (1 if eager else 0)
        first = random_below(to_go.rng, 4)
        for turn in range(4):
            move = UP + (first + turn & 3)
            if can_move(grid, cell, move):
                swap = toll >> MOVE_BITS if toll & MOVE_MASK == OPPOSITE[move] else 0
                cost = 2 * (
                    1 + swap + cost_from(prices.tiles, to_go, cell + offset(grid, move), time)
                )
                if cost < cheapest:
                    best = move
                    cheapest = cost
        prices.routes[agent, time - 1] = best
        cell += offset(grid, best)
