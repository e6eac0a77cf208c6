"""The least total rise in costs that satisfies one side of every split: CBS's heuristic."""

from functools import lru_cache

Choice = tuple[int, int, int, int]
"""An agent and its rise, or else another and its rise."""

_MOST_CHOICES = 16  # the search doubles with each; leaving some out keeps the result a lower bound


def least_rise(choices: list[Choice]) -> int:
    """Choices that share no agent are covered apart."""
    knots: list[tuple[set[int], list[Choice]]] = []
    for choice in sorted(choices, key=lambda choice: -min(choice[1::2])):
        agents = {choice[0], choice[2]}
        members = [choice]
        joined = [knot for knot in knots if knot[0] & agents]
        if sum(len(knot[1]) for knot in joined) < _MOST_CHOICES:
            for knot in joined:
                knots.remove(knot)
                agents = agents | knot[0]
                members = knot[1] + members
            knots.append((agents, members))
    return sum(_cover(tuple(members)) for _, members in knots)


@lru_cache(maxsize=4096)
def _cover(choices: tuple[Choice, ...]) -> int:
    if not choices:
        return 0
    one, rise, other, other_rise = choices[0]
    return min(
        rise + _cover(_left(choices, one, rise)),
        other_rise + _cover(_left(choices, other, other_rise)),
    )


def _left(choices: tuple[Choice, ...], agent: int, paid: int) -> tuple[Choice, ...]:
    """What remains to be chosen once an agent's cost has risen."""
    lowered = ((a, p - paid * (a == agent), b, q - paid * (b == agent)) for a, p, b, q in choices)
    return tuple(choice for choice in lowered if choice[1] > 0 and choice[3] > 0)
