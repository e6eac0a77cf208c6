"""A NURBS curve as a polyline, by de Boor's algorithm (de Boor 1972)."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

MOST_DEGREE = 10
_TOLERANCE = 0.005  # metres between the curve and the polyline
_FEWEST_HALVINGS, _MOST_HALVINGS = 2, 6  # of a span; an S has its middle on its chord


class Nurbs(NamedTuple):
    degree: int
    knots: Sequence[float]
    points: Sequence[complex]
    weights: Sequence[float]

    @property
    def is_sound(self) -> bool:
        return (
            1 <= self.degree <= min(MOST_DEGREE, len(self.points) - 1)
            and len(self.knots) == len(self.points) + self.degree + 1
            and all(one <= other for one, other in pairwise(self.knots))
            and self.knots[self.degree] < self.knots[len(self.points)]
            and all(1e-9 < weight < 1e9 for weight in self.weights)
        )

    def polyline(self) -> list[complex]:
        if self.degree == 1:
            return list(self.points)
        knots = self.knots
        spans = [n for n in range(self.degree, len(self.points)) if knots[n] < knots[n + 1]]
        rest = (point for n in spans for point in self._along(n, knots[n], knots[n + 1], 0))
        return [self._at(spans[0], knots[spans[0]]), *rest]

    def _along(self, span: int, first: float, last: float, halvings: int) -> Iterator[complex]:
        middle = (first + last) / 2
        end = self._at(span, last)
        error = abs(self._at(span, middle) - (self._at(span, first) + end) / 2)
        if halvings == _MOST_HALVINGS or (halvings >= _FEWEST_HALVINGS and error <= _TOLERANCE):
            yield end
        else:
            yield from self._along(span, first, middle, halvings + 1)
            yield from self._along(span, middle, last, halvings + 1)

    def _at(self, span: int, parameter: float) -> complex:
        first = span - self.degree
        weights = list(self.weights[first : span + 1])
        points = [each * weights[n] for n, each in enumerate(self.points[first : span + 1])]
        for level in range(1, self.degree + 1):
            for n in range(self.degree, level - 1, -1):
                low = self.knots[first + n]
                share = (parameter - low) / (self.knots[span + 1 + n - level] - low)
                points[n] = (1 - share) * points[n - 1] + share * points[n]
                weights[n] = (1 - share) * weights[n - 1] + share * weights[n]
        return points[-1] / weights[-1]
