"""Draws solvers' results against time, or against the density of a fleet."""

import math
from collections.abc import Callable
from typing import NamedTuple

WIDTH, HEIGHT, LEFT, RIGHT, TOP, BOTTOM = 720, 360, 56, 570, 40, 310
COLOURS = ["#0072b2", "#d55e00", "#009e73"]


class Axis(NamedTuple):
    labels: dict
    share_of: Callable


def proofs_against_time(times, total):
    """`times` holds each solver's milliseconds to proof."""
    lines = {
        f"{solver} {len(taken)}": [
            (0.001, 0),
            *((ms / 1000, count) for count, ms in enumerate(sorted(taken), 1)),
            (10, len(taken)),
        ]
        for solver, taken in times.items()
    }
    return _chart(
        f"Problems proven within a time, of {total}",
        lines,
        _time_from(-3),
        [*range(0, total - 5, 20), total],
    )


def delay_against_time(times, curves):
    """`curves` holds each solver's median ratio at those times. What is off the top is left out."""
    lines = {
        f"{solver} {ratios[-1]:.2f}": [
            point for point in zip(times, ratios, strict=True) if point[1] <= 3
        ]
        for solver, ratios in curves.items()
    }
    return _chart(
        "Median delay ÷ that of the better peer after 10 s", lines, _time_from(-1), [0, 1, 2, 3]
    )


def _time_from(first_power):
    def share_of(seconds):
        power = math.log10(min(max(seconds, 10**first_power), 10))
        return (power - first_power) / (1 - first_power)

    return Axis({10**power: f"{10**power:g} s" for power in range(first_power, 2)}, share_of)


def _chart(title, lines, axis, marks):
    def x(value):
        return round(LEFT + (RIGHT - LEFT) * axis.share_of(value), 1)

    def y(value):
        return round(BOTTOM - (BOTTOM - TOP) * value / marks[-1], 1)

    def label(left, top, text, style=""):
        return f'<text x="{left}" y="{top}" {style}>{text}</text>'

    parts, free = [label(LEFT, 22, title, 'font-weight="600"')], 0
    for value in marks:
        parts.append(f'<path d="M{LEFT} {y(value)}H{RIGHT}" stroke="#e3e6ea"/>')
        parts.append(label(LEFT - 8, y(value) + 4, value, 'text-anchor="end"'))
    for value, text in axis.labels.items():
        parts.append(label(x(value), BOTTOM + 22, text, 'text-anchor="middle"'))
    drawn = [
        (y(points[-1][1]), name, points, colour)
        for (name, points), colour in zip(lines.items(), COLOURS, strict=False)
        if points
    ]
    for end, name, points, colour in sorted(drawn):
        stairs = "".join(f"H{x(along)}V{y(value)}" for along, value in points)
        style = f'fill="none" stroke="{colour}" stroke-width="2.5"'
        parts.append(f'<path d="M{x(points[0][0])} {y(points[0][1])}{stairs}" {style}/>')
        parts.append(f'<circle cx="{RIGHT}" cy="{end}" r="4" fill="{colour}"/>')
        free = max(free + 16, end + 4)
        parts.append(label(RIGHT + 10, free, name, f'fill="{colour}"'))
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {WIDTH} {HEIGHT}" width="{WIDTH}"'
        ' font-family="sans-serif" font-size="14" fill="#333">'
        f'<rect width="100%" height="100%" fill="#fff"/>{"".join(parts)}</svg>\n'
    )
