"""A plan as a self-contained, animated SVG with no script. One unit is one cell."""

import re
from collections.abc import Iterable, Iterator, Sequence
from html import escape
from typing import assert_never

import numpy as np

from lockstep.errors import OverLimit, counted
from lockstep.formats.palette import BAD, FLOOR, INKS, MOVERS, WALL
from lockstep.model.cells import Cell, Mask
from lockstep.model.moves import HEADINGS, LETTERS, STEPS, TURNS
from lockstep.model.problems import BodyProblem, FleetProblem, GhostProblem, Problem
from lockstep.model.robots import ARROWS, Robot
from lockstep.model.solutions import Solution
from lockstep.model.verdicts import GivenPath, Verdict, moves_in_order

MAX_RUNS = 500_000
"""Of walls, body or targets: a run is an unbroken stretch of one row."""
MAX_LEGS = 500_000
"""Of all paths: a leg is an unbroken stretch of one move, or of waiting."""

_LONGEST_SIDE, _LARGEST_CELL, _LABELLED_CELL = 900, 28, 16  # pixels
_MOST_TRAILS = 30
_STEPS_PER_SECOND, _LONGEST_SECONDS, _PAUSE_SECONDS = 3.5, 30, 1
_LEG = re.compile("|".join(f"{move}+" for move in LETTERS))
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def memory_to_draw(problem: Problem) -> int:
    """About how many bytes the map's picture takes. Raises OverLimit if it is too intricate."""
    masks = [problem.walls]
    if isinstance(problem, BodyProblem):
        masks += [problem.body, problem.targets]
    if isinstance(problem, FleetProblem):
        masks += problem.arrows.values()
    runs = int(
        sum(np.count_nonzero(m[:, 1:] > m[:, :-1]) + np.count_nonzero(m[:, 0]) for m in masks)
    )
    if isinstance(problem, FleetProblem):
        runs += sum(len(robot.offsets()) + len(robot.stops) for robot in problem.robots)
        runs += sum(len(zone.cells) for zone in problem.zones) + len(problem.closures)
    if runs > MAX_RUNS:
        raise OverLimit(
            f"the map has {runs:,} runs of cells, over a picture's limit of {MAX_RUNS:,}"
        )
    return 2 * problem.walls.size + 300 * runs


def draw_solution(problem: Problem, solution: Solution) -> str:
    moves = [path.moves for path in solution.paths or ()]
    return draw(
        problem,
        moves,
        f"{solution.status}: {solution.detail or counted(solution.steps or 0, 'step')}",
    )


def draw_plan(problem: Problem, paths: Sequence[GivenPath], verdict: Verdict) -> str:
    moves, violation = moves_in_order(problem, paths), verdict.violation
    if violation:
        return draw(problem, moves, f"invalid: {violation.detail}", violation.cell)
    return draw(problem, moves, "A plan")


def draw(problem: Problem, moves: Sequence[str], title: str, marked: Cell | None = None) -> str:
    """`moves` has one string per mover, of any lengths. With none, the picture stands still."""
    memory_to_draw(problem)
    motion = _Motion(moves or [""] * len(problem.movers))
    rows, cols = problem.walls.shape
    pixels = min(_LARGEST_CELL, _LONGEST_SIDE / max(rows, cols))
    width, height = max(1, round(cols * pixels)), max(1, round(rows * pixels))
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}"'
        f' viewBox="0 0 {cols} {rows}" role="img"><title>{as_text(title)}</title>',
        f'<rect width="{cols}" height="{rows}" fill="{FLOOR}"/>',
        f'<path fill="{WALL}" shape-rendering="crispEdges" d="{_outline(problem.walls)}"/>',
    ]
    match problem:
        case GhostProblem():
            parts += _agents(problem, motion, pixels)
        case BodyProblem():
            parts += _body(problem, motion, pixels)
        case FleetProblem():
            parts += _fleet(problem, motion, pixels)
        case _:
            assert_never(problem)
    if marked:
        parts.append(
            f'<circle class="violation" cx="{marked.col + 0.5}" cy="{marked.row + 0.5}"'
            f' r="{max(0.46, 9 / pixels):.2f}" fill="{BAD}" fill-opacity=".2" stroke="{BAD}"'
            f' stroke-width="{3 / pixels:.2f}"><title>{as_text(title)}</title></circle>'
        )
    return "\n".join([*parts, "</svg>\n"])


class _Motion:
    """The paths, with a key frame only where a mover turns, stops or sets off."""

    def __init__(self, moves: Sequence[str]) -> None:
        self._moves, self._steps = moves, max(map(len, moves))
        legs = 0
        for path in moves:
            letters = np.frombuffer(path.encode(), np.uint8)
            legs += int(np.count_nonzero(letters[1:] != letters[:-1])) + 1
        if legs > MAX_LEGS:
            raise OverLimit(f"the paths have {legs:,} legs, over a picture's limit of {MAX_LEGS:,}")
        rate = max(_STEPS_PER_SECOND, self._steps / _LONGEST_SECONDS)
        self._pause = _PAUSE_SECONDS * rate
        self._seconds = self._steps / rate + 2 * _PAUSE_SECONDS

    def _corners(self, mover: int, start: Cell) -> Iterator[tuple[int, str]]:
        row, col = start
        yield 0, f"{col},{row}"
        for leg in _LEG.finditer(self._moves[mover].rstrip("W")):
            down, right = STEPS.get(leg[0][0], (0, 0))
            row, col = row + down * len(leg[0]), col + right * len(leg[0])
            yield leg.end(), f"{col},{row}"

    def animation(self, mover: int, start: Cell) -> str:
        return self._animated("translate", list(self._corners(mover, start)))

    def turning(self, mover: int, degrees: int) -> str:
        frames = [(0, str(degrees))]
        for leg in _LEG.finditer(self._moves[mover]):
            if quarters := TURNS.get(leg[0][0]):
                frames.append((leg.start(), str(degrees)))
                degrees += 90 * quarters * len(leg[0])
                frames.append((leg.end(), str(degrees)))
        return self._animated("rotate", frames)

    def _animated(self, kind: str, frames: list[tuple[int, str]]) -> str:
        if len(frames) == 1:
            return ""
        steps, values = zip(*frames, strict=True)
        whole, digits = self._steps + 2 * self._pause, len(str(self._steps)) + 2
        times = ";".join(f"{(self._pause + step) / whole:.{digits}f}" for step in steps)
        return (
            f'<animateTransform attributeName="transform" type="{kind}"'
            f' dur="{self._seconds:.2f}s" repeatCount="indefinite" keyTimes="0;{times};1"'
            f' values="{";".join([values[0], *values, values[-1]])}"/>'
        )

    def trail(self, mover: int, start: Cell, pixels: float) -> str:
        points = " ".join(place for _, place in self._corners(mover, start))
        tracks = min(len(self._moves), 5)
        aside = round(
            0.11 * (mover % tracks - (tracks - 1) / 2), 3
        )  # so that shared ways stay apart
        return (
            f'<polyline transform="translate({aside},{aside})" points="{points}" fill="none"'
            f' stroke="{_colour(mover)}" opacity=".45"'
            f' stroke-width="{max(0.06, 1.5 / pixels):.2f}" stroke-linejoin="round"/>'
        )


def _agents(problem: GhostProblem, motion: _Motion, pixels: float) -> Iterator[str]:
    agents, radius = problem.agents, max(0.34, 2.5 / pixels)
    yield (
        '<g transform="translate(.5,.5)" text-anchor="middle" font-family="sans-serif"'
        f' font-weight="600" font-size="40" stroke-width="{max(0.07, 0.8 / pixels):.2f}">'
    )
    for index, (_, start, goal) in enumerate(agents):
        if len(agents) <= _MOST_TRAILS:
            yield motion.trail(index, start, pixels)
        square = f"M{goal.col} {goal.row}m-.4-.4h.8v.8h-.8z"
        yield f'<path d="{square}" fill="none" stroke="{_colour(index)}"/>'
    for index, (name, start, _) in enumerate(agents):
        label = ""
        if pixels >= _LABELLED_CELL and (len(name) < 3 or index < 100):
            short = as_text(name) if len(name) < 3 else index
            # Drawn large and scaled down, since browsers round very small font sizes.
            ink = INKS[index % len(INKS)]
            label = f'<text transform="scale(.01)" y="14" fill="{ink}">{short}</text>'
        yield (
            f'<g transform="translate({start.col},{start.row})"><title>{as_text(name)}</title>'
            f'<circle r="{radius:.2f}" fill="{_colour(index)}"/>{label}'
            f"{motion.animation(index, start)}</g>"
        )
    yield "</g>"


def _body(problem: BodyProblem, motion: _Motion, pixels: float) -> Iterator[str]:
    yield f'<path fill="{_colour(1)}" d="{_outline(problem.targets)}"/>'
    yield f'<g transform="translate(.5,.5)">{motion.trail(0, problem.anchor, pixels)}</g>'
    shape = f'<path fill="{_colour(0)}" opacity=".85" d="{_outline(problem.body)}"/>'
    yield f"<g><title>body</title>{shape}{motion.animation(0, Cell(0, 0))}</g>"


def _fleet(problem: FleetProblem, motion: _Motion, pixels: float) -> Iterator[str]:
    for turn, move in enumerate(ARROWS[mark] for mark in "^>v<"):
        if move in problem.arrows:
            yield (
                f'<pattern id="no{move}" width="1" height="1" patternUnits="userSpaceOnUse">'
                f'<path d="M.3 .6l.2-.2l.2 .2" transform="rotate({90 * turn} .5 .5)" fill="none"'
                f' stroke="{WALL}" stroke-width=".07" opacity=".5"/></pattern>'
                f'<path fill="url(#no{move})" d="{_outline(problem.arrows[move])}"/>'
            )
    yield f'<g transform="translate(.5,.5)" stroke-width="{max(0.07, 0.8 / pixels):.2f}">'
    for name, cells in problem.zones:
        yield f'<path d="{_squares(cells, 1)}" opacity=".08"><title>{as_text(name)}</title></path>'
    crosses = "".join(
        f"M{col} {row}m-.3-.3l.6 .6m0-.6l-.6 .6" for (row, col), *_ in problem.closures
    )
    yield f'<path d="{crosses}" stroke="{WALL}" opacity=".5"/>'
    for index, robot in enumerate(problem.robots):
        goal, stops = (
            _squares(filter(None, [robot.goal]), 0.8),
            _squares((stop.cell for stop in robot.stops), 0.3),
        )
        yield f'<path d="{goal}" fill="none" stroke="{_colour(index)}"/>'
        yield f'<path d="{stops}" fill="{_colour(index)}" opacity=".6"/>'
    yield from (_robot(robot, index, motion) for index, robot in enumerate(problem.robots))
    yield "</g>"


def _robot(robot: Robot, index: int, motion: _Motion) -> str:
    degrees, colour = (
        90 * HEADINGS.index(robot.heading),
        WALL if robot.drive == "fixed" else _colour(index),
    )
    nose = (
        ""
        if robot.drive in ("slide", "fixed")
        else f'<path d="M0-.28l.24 .45h-.48z" fill="{INKS[index % len(INKS)]}"/>'
    )
    cells = set(robot.offsets())
    joints = [
        (row + down / 2, col + right / 2)
        for row, col in cells
        for down, right in ((0, 1), (1, 0))
        if (row + down, col + right) in cells
    ]
    return (
        f'<g transform="translate({robot.start.col},{robot.start.row})">'
        f"<title>{as_text(robot.id)}</title>"
        f'<g transform="rotate({degrees})">'
        f'<path d="{_squares([*sorted(cells), *sorted(joints)], 0.84)}" fill="{colour}"/>'
        f"{nose}{motion.turning(index, degrees)}</g>{motion.animation(index, robot.start)}</g>"
    )


def _squares(centres: Iterable[tuple[float, float]], side: float) -> str:
    return "".join(
        f"M{col - side / 2:.2f} {row - side / 2:.2f}h{side}v{side}h-{side}z" for row, col in centres
    )


def _outline(mask: Mask) -> str:
    """Path data for the marked cells. Equal runs in neighbouring rows make one rectangle."""
    rows, edges = np.diff(mask, axis=1, prepend=np.False_, append=np.False_).nonzero()
    runs = np.column_stack([edges[::2], edges[1::2], rows[::2]])
    runs = runs[np.lexsort(runs.T[::-1])]
    continues = (np.diff(runs, axis=0, prepend=[[-1, -1, -1]]) == (0, 0, 1)).all(axis=1)
    firsts = np.flatnonzero(~continues)
    boxes = zip(runs[firsts].tolist(), np.diff(firsts, append=len(runs)).tolist(), strict=True)
    return "".join(f"M{x} {y}H{end}v{height}H{x}z" for (x, end, y), height in boxes)


def _colour(index: int) -> str:
    return MOVERS[index % len(MOVERS)]


def as_text(text: str) -> str:
    return escape(_NOT_XML.sub("\ufffd", text))
