"""Problems drawn as rows of characters."""

from collections.abc import Sequence
from string import ascii_letters

import numpy as np

from lockstep.errors import InputError, counted, ordinal, quoted
from lockstep.model.cells import Cell, Mask, why_not_floor
from lockstep.model.fleet_checks import OnFault
from lockstep.model.problems import Agent, BodyProblem, FleetProblem, GhostProblem
from lockstep.model.robots import ARROWS, Closure, Robot, Zone
from lockstep.settings import Settings

_PLAIN = b"#@. "
_GHOST_HELP = "use # or @ for a wall, . or a space for floor, a-z for starts and A-Z for goals"
_FLEET_HELP = "use # or @ for a wall, . or a space for floor, and ^ v < > for one-way floor"
_BODY_HELP = "use O, # or @ for an obstacle, . or a space for floor, D for the body, Q for a target"


def _selector(characters: bytes) -> bytes:
    return bytes(code in characters for code in range(256))


_GHOST_WALLS, _BODY_WALLS, _BODY, _TARGETS = map(_selector, (b"#@", b"#@Oo", b"Dd", b"Qq"))


class _Picture:
    """A grid that is known to be a rectangle of allowed characters."""

    def __init__(self, grid: Sequence[str], marks: str, help_text: str, limits: Settings) -> None:
        self.shape = _shape_of(grid, limits)
        text = "".join(grid)
        self._data = text.encode("ascii", "replace")
        self.marks = self._data.translate(None, _PLAIN)
        if strangers := self.marks.translate(None, marks.encode()):
            index = self._data.index(strangers[0])
            cell = self.cell_at(index)
            detail = f"unknown character {quoted(text[index])} at {cell}: {help_text}"
            raise InputError(detail, f"/grid/{cell.row}")

    def cell_at(self, index: int) -> Cell:
        return Cell(*divmod(index, self.shape[1]))

    def first(self, mark: int) -> Cell:
        return self.cell_at(self._data.index(mark))

    def second(self, mark: int) -> Cell:
        return self.cell_at(self._data.index(mark, self._data.index(mark) + 1))

    def mask(self, selector: bytes) -> Mask:
        return np.ndarray(self.shape, np.bool_, self._data.translate(selector))


def _shape_of(grid: Sequence[str], limits: Settings) -> tuple[int, int]:
    if isinstance(grid, str):
        raise InputError("the grid must be a list of rows, not one text", "/grid")
    if not grid or not grid[0]:
        raise InputError("the grid is empty: it needs a row of one cell at least", "/grid")
    rows, cols = len(grid), len(grid[0])
    limits.check_map_size(rows, cols)
    if len(set(map(len, grid))) > 1:
        row = next(row for row, text in enumerate(grid) if len(text) != cols)
        detail = f"row {row} has {counted(len(grid[row]), 'cell')}, but row 0 has {cols:,}"
        raise InputError(detail, f"/grid/{row}")
    return rows, cols


def read_ghost_grid(
    grid: Sequence[str], agents: Sequence[Agent] | None, limits: Settings
) -> GhostProblem:
    picture = _Picture(grid, ascii_letters, _GHOST_HELP, limits)
    if agents is None:
        agents = _lettered_agents(picture)
    elif picture.marks:
        letter = picture.marks[0]
        place = f"the letter {chr(letter)} at {picture.first(letter)}"
        raise InputError(f"the grid has {place}, and agents are listed too: use one way", "/agents")
    limits.check_agent_count(len(agents))
    return GhostProblem(picture.mask(_GHOST_WALLS), tuple(agents))


def _lettered_agents(picture: _Picture) -> list[Agent]:
    cells: dict[str, Cell] = {}
    for mark in picture.marks:
        if chr(mark) in cells:
            again = picture.second(mark)
            detail = (
                f"the letter {chr(mark)} at {again} is used twice: it is at {cells[chr(mark)]} too"
            )
            raise InputError(detail, f"/grid/{again.row}")
        cells[chr(mark)] = picture.first(mark)
    for letter, cell in cells.items():
        if letter.swapcase() not in cells:
            missing = "goal" if letter.islower() else "start"
            cure = f"add a {letter.swapcase()} to the grid (its {letter} is at {cell})"
            raise InputError(
                f"agent {letter.lower()} has no {missing}: {cure}", f"/grid/{cell.row}"
            )
    return [
        Agent(name, cells[name], cells[name.upper()]) for name in sorted(cells) if name.islower()
    ]


def read_body_grid(
    grid: Sequence[str],
    body: Sequence[Cell] | None,
    targets: Sequence[Cell] | None,
    limits: Settings,
) -> BodyProblem:
    picture = _Picture(grid, "OoDdQq", _BODY_HELP, limits)
    walls = picture.mask(_BODY_WALLS)
    masks = []
    for name, letter, cells, selector in (
        ("body", "D", body, _BODY),
        ("targets", "Q", targets, _TARGETS),
    ):
        if cells is None:
            masks.append(picture.mask(selector))
        elif letter.encode() in picture.marks.upper():
            detail = f"the grid has the letter {letter}, and {name} is given too: use one way"
            raise InputError(detail, f"/{name}")
        else:
            masks.append(_mask_of(cells, name, walls))
    return BodyProblem(walls, *masks)


def _mask_of(cells: Sequence[Cell], name: str, walls: Mask) -> Mask:
    mask = np.zeros(walls.shape, np.bool_)
    for index, cell in enumerate(cells):
        if fault := why_not_floor(walls, cell):
            raise InputError(
                f"the {ordinal(index)} cell of the {name} ({cell}) is {fault}", f"/{name}/{index}"
            )
        mask[cell] = True
    return mask


def read_floor(grid: Sequence[str], limits: Settings) -> tuple[Mask, dict[str, Mask]]:
    """The walls; and for each move that some one-way cell forbids, those cells."""
    picture = _Picture(grid, "".join(ARROWS), _FLEET_HELP, limits)
    arrows = {
        move: picture.mask(_selector(mark.encode()))
        for mark, move in ARROWS.items()
        if mark.encode() in picture.marks
    }
    return picture.mask(_GHOST_WALLS), arrows


def read_fleet_grid(
    grid: Sequence[str],
    robots: Sequence[Robot],
    zones: Sequence[Zone],
    closures: Sequence[Closure],
    following: bool,
    limits: Settings,
    on_fault: OnFault = "refuse",
) -> FleetProblem:
    walls, arrows = read_floor(grid, limits)
    limits.check_agent_count(len(robots), "robots")
    return FleetProblem(
        walls=walls,
        robots=tuple(robots),
        arrows=arrows,
        zones=tuple(zones),
        closures=tuple(closures),
        following=following,
        on_fault=on_fault,
    )
