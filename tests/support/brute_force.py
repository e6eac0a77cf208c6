"""The rules as plainly as they can be written. Slow, and independent of the engine."""

from itertools import product

from tests.support.maps import floor_cells

STEPS = [(0, 0), (-1, 0), (1, 0), (0, -1), (0, 1)]


def _fewest_steps(start, successors, is_goal):
    seen, layer, steps = {start}, {start}, 0
    while layer:
        if any(map(is_goal, layer)):
            return steps
        layer = {after for state in layer for after in successors(state)} - seen
        seen |= layer
        steps += 1
    return None


def ghost_steps(grid, trips):
    floor = set(floor_cells(grid))
    near = {
        (r, c): [(r + dr, c + dc) for dr, dc in STEPS if (r + dr, c + dc) in floor]
        for r, c in floor
    }
    starts, goals = zip(*trips, strict=True)

    def successors(state):
        for after in product(*(near[place] for place in state)):
            if len(set(after)) == len(after):
                moves = {(a, b) for a, b in zip(state, after, strict=True) if a != b}
                if not any((b, a) in moves for a, b in moves):
                    yield after

    return _fewest_steps(starts, successors, lambda state: state == goals)


def body_steps(grid, body, targets):
    floor = set(floor_cells(grid))

    def successors(cells):
        shifted = (frozenset((r + dr, c + dc) for r, c in cells) for dr, dc in STEPS)
        return [after for after in shifted if after <= floor]

    return _fewest_steps(frozenset(body), successors, lambda cells: cells & set(targets))
