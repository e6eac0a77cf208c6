#!/usr/bin/env python3
"""Print seeded random maps in the contest formats.

generate.py ghost-maze|ghost-tunnel|ghost-tiny|body COUNT SEED
generate.py body-large SIDE BODY_SIDE SEED
"""

import random
import sys

Cell = tuple[int, int]


def around(cell: Cell) -> list[Cell]:
    row, col = cell
    return [(row - 1, col), (row + 1, col), (row, col - 1), (row, col + 1)]


def opens_a_square(floor: set[Cell], cell: Cell) -> bool:
    row, col = cell
    return any(
        {(row + dr, col), (row, col + dc), (row + dr, col + dc)} <= floor
        for dr in (-1, 1)
        for dc in (-1, 1)
    )


def carve(rng: random.Random, side: int, loops: float, straggle: float) -> set[Cell]:
    """Connected corridors inside a border, with a wall in every 2x2 square."""
    first = (rng.randrange(1, side - 1), rng.randrange(1, side - 1))
    floor, tips = {first}, [first]
    while tips:
        tip = tips[-1] if rng.random() < straggle else rng.choice(tips)
        options = [
            cell
            for cell in around(tip)
            if cell not in floor
            and min(cell) > 0
            and max(cell) < side - 1
            and not opens_a_square(floor, cell)
            and (sum(n in floor for n in around(cell)) == 1 or rng.random() < loops)
        ]
        if options:
            tips.append(rng.choice(options))
            floor.add(tips[-1])
        else:
            tips.remove(tip)
    return floor


def by_distance(floor: set[Cell], origin: Cell) -> list[Cell]:
    order, seen = [origin], {origin}
    for cell in order:
        fresh = [n for n in around(cell) if n in floor and n not in seen]
        seen.update(fresh)
        order += fresh
    return order


def ghost_text(
    rows: int, cols: int, floor: set[Cell], starts: list[Cell], goals: list[Cell]
) -> str:
    marks = dict.fromkeys(floor, " ") | dict(zip(starts, "abc")) | dict(zip(goals, "ABC"))
    grid = ["".join(marks.get((r, c), "#") for c in range(cols)) for r in range(rows)]
    return "\n".join([f"{cols} {rows} {len(starts)}", *grid])


def ghost_maze(rng: random.Random) -> str:
    """A full-size contest map with the ghosts placed anywhere."""
    floor = carve(rng, 16, loops=rng.choice([0, 0.1, 1]), straggle=rng.choice([0, 0.7, 1]))
    spots = rng.sample(sorted(floor), 6)
    return ghost_text(16, 16, floor, spots[:3], spots[3:])


def ghost_tunnel(rng: random.Random) -> str:
    """A full-size contest map whose ghosts start and end in the far ends of one long tunnel."""
    floor = carve(rng, 16, loops=0, straggle=1)
    from_one_end = by_distance(floor, by_distance(floor, min(floor))[-1])
    near, far = (
        rng.sample(from_one_end[:4], 3),
        rng.sample(by_distance(floor, from_one_end[-1])[:4], 3),
    )
    if rng.random() < 0.5:
        near[0], far[0] = far[0], near[0]
    return ghost_text(16, 16, floor, near, far)


def ghost_tiny(rng: random.Random) -> str:
    """A cramped map outside the contest's promises: it may be open, split or unsolvable."""
    while True:
        rows, cols, ghosts = rng.randint(3, 7), rng.randint(4, 8), rng.randint(1, 3)
        floor = {
            (r, c) for r in range(1, rows - 1) for c in range(1, cols - 1) if rng.random() < 0.72
        }
        if len(floor) >= 2 * ghosts:
            spots = rng.sample(sorted(floor), 2 * ghosts)
            return ghost_text(rows, cols, floor, spots[:ghosts], spots[ghosts:])


def body_text(grid: list[list[str]]) -> str:
    return "\n".join([f"{len(grid)} {len(grid[0])}", *map("".join, grid)])


def body(rng: random.Random) -> str:
    """A contest map. The body has up to 20 cells, and may have holes or loose parts."""
    rows, cols = (rng.choice([rng.randint(2, 12), rng.randint(60, 70), 100]) for _ in range(2))
    height, width = rng.randint(1, min(5, rows - 1)), rng.randint(1, min(5, cols - 1))
    density = rng.uniform(0, 0.5) / (height * width) ** 0.8
    grid = [["O" if rng.random() < density else "." for _ in range(cols)] for _ in range(rows)]
    top, left = rng.randint(0, rows - height), rng.randint(0, cols - width)
    box = [(top + r, left + c) for r in range(height) for c in range(width)]
    cells = rng.sample(box, rng.randint(1, min(20, len(box))))
    others = [(r, c) for r in range(rows) for c in range(cols) if (r, c) not in cells]
    for mark, spots in ("D", cells), ("Q", rng.sample(others, rng.choice([1, 1, 2, 3]))):
        for r, c in spots:
            grid[r][c] = mark
    return body_text(grid)


def body_large(rng: random.Random, side: int, body_side: int) -> str:
    """A round body that crosses a square map, corner to corner, among scattered obstacles."""
    grid = [["."] * side for _ in range(side)]
    for _ in range(side * side // (6 * body_side * body_side)):
        r, c = rng.randrange(side), rng.randrange(side)
        if 3 * body_side < max(r, c) and min(r, c) < side - 3 * body_side:
            grid[r][c] = "O"
    radius = body_side / 2
    for r in range(body_side):
        for c in range(body_side):
            if (r + 0.5 - radius) ** 2 + (c + 0.5 - radius) ** 2 <= radius**2:
                grid[r][c] = "D"
    grid[side - body_side][side - body_side] = "Q"
    return body_text(grid)


if __name__ == "__main__":
    kind, *numbers, seed = sys.argv[1:]
    rng, sizes = random.Random(int(seed)), [int(n) for n in numbers]
    if kind == "body-large":
        print(body_large(rng, *sizes))
    else:
        make = {
            "ghost-maze": ghost_maze,
            "ghost-tunnel": ghost_tunnel,
            "ghost-tiny": ghost_tiny,
            "body": body,
        }[kind]
        for _ in range(sizes[0]):
            print(make(rng))
    print("0 0" if kind.startswith("body") else "0 0 0")
