"""Small random problems."""

import random

from hypothesis import assume
from hypothesis import strategies as st

from tests.support.brute_force import STEPS
from tests.support.maps import floor_cells


@st.composite
def grids(draw, rows, cols):
    width = draw(st.integers(1, cols))
    row = st.lists(st.sampled_from("...#"), min_size=width, max_size=width).map("".join)
    height = draw(st.integers(1, rows))
    grid = draw(st.lists(row, min_size=height, max_size=height))
    assume(floor_cells(grid))
    return grid


@st.composite
def ghost_cases(draw, agents=(1, 5), states=4_000, side=4):
    """A grid and its agents' trips, with at most `states` joint states."""
    return draw(_with_agents(draw(grids(side, side + 1)), agents, states))


@st.composite
def connected_cases(draw, agents, states, side=4):
    """As `ghost_cases`, on a floor that is grown from one cell and so is in one piece."""
    rng, size = (
        random.Random(draw(st.integers(0, 2**32))),
        draw(st.integers(3, side * side * 2 // 3)),
    )
    floor = [(rng.randrange(side), rng.randrange(side))]
    while len(floor) < size:
        (row, col), (down, right) = rng.choice(floor[-rng.choice([2, size]) :]), rng.choice(STEPS)
        place = row + down, col + right
        if min(place) >= 0 and max(place) < side and place not in floor:
            floor.append(place)
    grid = ["".join(".#"[(r, c) not in floor] for c in range(side)) for r in range(side)]
    return draw(_with_agents(grid, agents, states))


@st.composite
def _with_agents(draw, grid, agents, states):
    floor = floor_cells(grid)
    count, size = 0, 1
    wanted = draw(st.integers(*agents))
    while count < min(wanted, len(floor)) and size * (len(floor) - count) <= states:
        count, size = count + 1, size * (len(floor) - count)
    assume(count >= agents[0])
    starts, goals = (draw(st.permutations(floor))[:count] for _ in range(2))
    return grid, list(zip(starts, goals, strict=True))


@st.composite
def body_cases(draw):
    grid = draw(grids(9, 12))
    floor = floor_cells(grid)
    row, col = draw(st.sampled_from(floor))
    nearby = [(r, c) for r, c in floor if 0 <= r - row < 3 and abs(c - col) < 3]
    body = draw(st.lists(st.sampled_from(nearby), min_size=1, max_size=5, unique=True))
    return grid, body, draw(st.lists(st.sampled_from(floor), min_size=1, max_size=2))
