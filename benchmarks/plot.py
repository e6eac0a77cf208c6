"""Draws how many problems each solver has proven, against time."""

import math

WIDTH, HEIGHT, LEFT, RIGHT, TOP, BOTTOM = 680, 360, 56, 570, 40, 310
COLOURS = ["#0072b2", "#d55e00"]


def proofs_against_time(times, total):
    """`times` holds each solver's milliseconds to proof. The axis runs from 1 ms to 10 s."""

    def x(milliseconds):
        return round(LEFT + (RIGHT - LEFT) * math.log10(min(max(milliseconds, 1), 1e4)) / 4, 1)

    def y(count):
        return round(BOTTOM - (BOTTOM - TOP) * count / total, 1)

    def label(left, top, text, style=""):
        return f'<text x="{left}" y="{top}" {style}>{text}</text>'

    parts = [label(LEFT, 22, f"Problems proven within a time, of {total}", 'font-weight="600"')]
    for count in [*range(0, total - 5, 20), total]:
        parts.append(f'<path d="M{LEFT} {y(count)}H{RIGHT}" stroke="#e3e6ea"/>')
        parts.append(label(LEFT - 8, y(count) + 4, count, 'text-anchor="end"'))
    for power, name in enumerate(["1 ms", "10 ms", "100 ms", "1 s", "10 s"]):
        parts.append(label(x(10**power), BOTTOM + 22, name, 'text-anchor="middle"'))
    for (solver, taken), colour in zip(times.items(), COLOURS, strict=True):
        stairs = "".join(f"H{x(ms)}V{y(count)}" for count, ms in enumerate(sorted(taken), 1))
        line = f'fill="none" stroke="{colour}" stroke-width="2.5"'
        parts.append(f'<path d="M{LEFT} {BOTTOM}{stairs}H{RIGHT}" {line}/>')
        parts.append(
            label(RIGHT + 8, y(len(taken)) + 4, f"{solver} {len(taken)}", f'fill="{colour}"')
        )
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {WIDTH} {HEIGHT}" width="{WIDTH}"'
        ' font-family="sans-serif" font-size="14" fill="#333">'
        f'<rect width="100%" height="100%" fill="#fff"/>{"".join(parts)}</svg>\n'
    )
