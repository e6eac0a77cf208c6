"""The Moving AI benchmark files: a map, and a scenario with one agent a line."""

import re
from typing import NamedTuple

import numpy as np

from lockstep.errors import InputError, InvalidFile, OverLimit, counted, quoted
from lockstep.formats.text import Lines, whole_number
from lockstep.problem import Agent, Cell, GhostProblem, Mask, why_not_floor
from lockstep.settings import Settings

HEADER_WORDS = ("type", "height", "width")
_FLOOR, _WALLS = b".GS ", b"@OTW"
_IS_WALL = bytes(code in _WALLS for code in range(256))
_COLUMNS = "bucket, map, width, height, start x, start y, goal x, goal y and length"
_LENGTH = re.compile(r"-?(\d+([.,]\d*)?|\.\d+)(e[-+]?\d+)?", re.IGNORECASE)


class _Entry(NamedTuple):
    line: int
    start: Cell
    goal: Cell


def read_movingai(
    map_text: str, scenario_text: str, agent_count: int | None, limits: Settings
) -> GhostProblem:
    """The first `agent_count` agents of the scenario, or all of them, on the map."""
    try:
        walls = _read_map(Lines(map_text), limits)
    except InputError as error:
        raise type(error)(f"map {error.detail}", "/map") from None
    try:
        entries = _read_scenario(Lines(scenario_text), walls, agent_count, limits)
        _check_places(entries, walls)
    except InputError as error:
        raise type(error)(f"scenario {error.detail}", "/scenario") from None
    return GhostProblem(walls, tuple(Agent(str(n), e.start, e.goal) for n, e in enumerate(entries)))


def _read_map(lines: Lines, limits: Settings) -> Mask:
    rows, cols = _read_header(lines)
    try:
        limits.check_map_size(rows, cols)
    except OverLimit as error:
        raise OverLimit(f"line {lines.number}: {error.detail}") from None
    first_line = lines.number + 1
    text = "".join(lines.take_rows(rows, cols))
    data = text.encode("ascii", "replace")
    if strangers := data.translate(None, _FLOOR + _WALLS):
        index = data.index(strangers[0])
        cause = f"unknown character {quoted(text[index])} in column {index % cols + 1}"
        raise lines.error(
            f"{cause}: floor is . G S, and walls are @ O T W", first_line + index // cols
        )
    if lines.take_filled() is not None:
        raise lines.error(f"the map has more rows than the header's {rows:,}")
    return np.ndarray((rows, cols), np.bool_, data.translate(_IS_WALL))


def _read_header(lines: Lines) -> tuple[int, int]:
    values: dict[str, str] = {}
    while (line := lines.take_filled()) is not None and line.lower() != "map":
        name, *rest = line.lower().split(maxsplit=1) or [""]
        if name not in HEADER_WORDS:
            raise lines.error(
                f"expected `type`, `height`, `width` or `map`, but found {quoted(line)}"
            )
        if name in values:
            raise lines.error(f"the header gives `{name}` twice")
        values[name] = "".join(rest)
        if name != "type" and (whole_number(values[name]) or 0) < 1:
            raise lines.error(
                f"the {name} must be a whole number above 0, not {quoted(values[name])}"
            )
    if line is None:
        raise lines.error("the file is cut short: there is no `map` line")
    for name in ("height", "width"):
        if name not in values:
            raise lines.error(f"the header gives no `{name}`")
    return int(values["height"]), int(values["width"])


def _read_scenario(lines: Lines, walls: Mask, wanted: int | None, limits: Settings) -> list[_Entry]:
    entries: list[_Entry] = []
    line = lines.take_filled()
    if line and line.lower().startswith("version") and len(line.split(maxsplit=2)) <= 2:
        line = lines.take_filled()
    while line is not None and len(entries) != wanted:
        if len(entries) == limits.max_agents:
            cause = f"over the limit of {limits.max_agents:,} agents: ask for fewer"
            raise OverLimit(f"line {lines.number}: {cause}")
        entries.append(_read_entry(line, lines, walls))
        line = lines.take_filled()
    if not entries:
        raise lines.error("the file has no agent")
    if wanted and len(entries) < wanted:
        asked = counted(wanted, "agent")
        raise lines.error(f"{asked} were asked for, but the file has only {len(entries):,}")
    return entries


def _read_entry(line: str, lines: Lines, walls: Mask) -> _Entry:
    # The map's name may hold spaces, so columns are counted from the right, unless tabs mark them.
    front, *numbers = line.rsplit(maxsplit=7) or [""]
    has_too_many = line.count("\t") > 8 and len([w for w in line.split("\t", 99) if w.strip()]) > 9
    if len(numbers) < 7 or len(front.split(maxsplit=1)) < 2 or has_too_many:
        raise lines.error(f"expected nine columns ({_COLUMNS}); the line is cut short, or has more")
    values = [whole_number(word) for word in numbers[:6]]
    for name, word, value in zip(
        _COLUMNS.replace(" and", ",").split(", ")[2:], numbers, values, strict=False
    ):
        if value is None:
            raise lines.error(
                f"the {name} must be a whole number, not {quoted(word)} (columns: {_COLUMNS})"
            )
    if len(numbers[6]) > 100 or not _LENGTH.fullmatch(numbers[6]):
        raise lines.error(f"the length must be a number, not {quoted(numbers[6])}")
    width, height, start_x, start_y, goal_x, goal_y = map(int, numbers[:6])
    rows, cols = walls.shape
    if width not in (0, cols) or height not in (0, rows):
        sizes = f"{width} wide and {height} high, but this map is {cols} wide and {rows} high"
        raise lines.error(f"it is for a map of another size: {sizes}")
    return _Entry(lines.number, Cell(start_y, start_x), Cell(goal_y, goal_x))


def _check_places(entries: list[_Entry], walls: Mask) -> None:
    def swapped_fits(entry: _Entry) -> bool:
        return not any(why_not_floor(walls, Cell(col, row)) for row, col in entry[1:])

    strays = [e for e in entries if why_not_floor(walls, e.start) or why_not_floor(walls, e.goal)]
    owners: dict[tuple[str, Cell], int] = {}
    for agent, entry in enumerate(entries):
        for role, cell in (("start", entry.start), ("goal", entry.goal)):
            place = f"{role} (x {cell.col}, y {cell.row})"
            if fault := why_not_floor(walls, cell):
                cure = "; swapping x and y would cure every such line" * all(
                    map(swapped_fits, strays)
                )
                raise InvalidFile(
                    f"line {entry.line}: the {place} of agent {agent} is {fault}{cure}"
                )
            if (other := owners.setdefault((role, cell), agent)) != agent:
                raise InvalidFile(f"line {entry.line}: agents {other} and {agent} share a {place}")
