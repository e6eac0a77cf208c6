"""A NURBS curve as a polyline.

Each span is turned into a rational Bézier curve, which lies inside the hull of its control points.
It is halved until those are all near its chord, so the tolerance holds everywhere, and not only at
some samples (Piegl and Tiller 1997).
"""

import cmath
import math
from collections.abc import Iterator
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from lockstep.formats.layouts.draft import Place

MOST_DEGREE = 10
_TOLERANCE = 0.0048  # metres; rounding the points takes the rest of 5 mm
_BEND = math.radians(5)  # between a chord and the curve; more might count as a turn on the spot
_MOST_HALVINGS, _MOST_FOR_BENDS = 10, 6


class _TooWide(Exception):
    """A span of the curve would need over a thousand points."""


class _Weighted(NamedTuple):
    """A control point in homogeneous coordinates."""

    moment: complex
    weight: float

    @property
    def point(self) -> complex:
        return self.moment / self.weight

    def towards(self, other: "_Weighted", share: float) -> "_Weighted":
        moment = (1 - share) * self.moment + share * other.moment
        return _Weighted(moment, (1 - share) * self.weight + share * other.weight)


class Nurbs(NamedTuple):
    degree: int
    knots: tuple[float, ...]
    points: tuple[complex, ...]
    weights: tuple[float, ...]

    @property
    def is_sound(self) -> bool:
        return (
            1 <= self.degree <= min(MOST_DEGREE, len(self.points) - 1)
            and len(self.knots) == len(self.points) + self.degree + 1
            and all(one <= other for one, other in pairwise(self.knots))
            and self.knots[self.degree] < self.knots[len(self.points)]
            and all(1e-9 < weight < 1e9 for weight in self.weights)
        )


def bezier(*points: complex) -> Nurbs:
    count = len(points)
    return Nurbs(count - 1, (0,) * count + (1,) * count, points, (1,) * count)


@lru_cache(maxsize=16)  # each vehicle type of an edge repeats its curve
def _polyline(curve: Nurbs) -> tuple[complex, ...]:
    if curve.degree == 1:
        return curve.points
    points: list[complex] = []
    for span in range(curve.degree, len(curve.points)):
        first, last = curve.knots[span : span + 2]
        if first < last:
            controls = [
                _blossom(curve, span, [last] * count + [first] * (curve.degree - count))
                for count in range(curve.degree + 1)
            ]
            points = points or [controls[0].point]
            points += _flattened(controls, 0)
    return tuple(points)


def _blossom(curve: Nurbs, span: int, parameters: list[float]) -> _Weighted:
    """De Boor's algorithm, with a parameter of its own for each level."""
    first = span - curve.degree
    own = zip(curve.points[first : span + 1], curve.weights[first : span + 1], strict=True)
    controls = [_Weighted(point * weight, weight) for point, weight in own]
    for level, parameter in enumerate(parameters, 1):
        for index in range(curve.degree, level - 1, -1):
            low, high = curve.knots[first + index], curve.knots[span + 1 + index - level]
            share = (parameter - low) / (high - low)
            controls[index] = controls[index - 1].towards(controls[index], share)
    return controls[-1]


def _flattened(controls: list[_Weighted], halvings: int) -> Iterator[complex]:
    """The points after the first."""
    points = [each.point for each in controls]
    if _is_flat(points) and (halvings >= _MOST_FOR_BENDS or _is_straight(points)):
        yield points[-1]
        return
    if halvings == _MOST_HALVINGS:
        raise _TooWide
    left, right = [], []
    while controls:
        left.append(controls[0])
        right.append(controls[-1])
        controls = [one.towards(other, 0.5) for one, other in pairwise(controls)]
    yield from _flattened(left, halvings + 1)
    yield from _flattened(right[::-1], halvings + 1)


def _is_flat(points: list[complex]) -> bool:
    start, chord = points[0], points[-1] - points[0]
    for point in points[1:-1]:
        share = min(max(((point - start) / chord).real, 0), 1) if chord else 0
        if abs(start + share * chord - point) > _TOLERANCE:
            return False
    return True


def _is_straight(points: list[complex]) -> bool:
    chord = points[-1] - points[0]
    legs = (end - start for start, end in pairwise(points) if abs(end - start) > _TOLERANCE)
    return all(abs(cmath.phase(leg * chord.conjugate())) <= _BEND for leg in legs)


def polyline_of(curve: Nurbs, place: Place) -> list[complex]:
    try:
        return list(_polyline(curve))
    except _TooWide:
        raise place.error("the curve is too wide or too sharp to be followed to 5 mm") from None
