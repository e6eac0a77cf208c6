"""A matrix in which 1 is a wall: nested lists, or a row a line with any separator or none."""

import re
from collections.abc import Iterator

import numpy as np

from lockstep.errors import InvalidFile, counted, quoted
from lockstep.formats.rows import check_size
from lockstep.formats.text import Lines
from lockstep.model.cells import Mask
from lockstep.settings import Settings

_VALUE = r"""(?:"?(?:[01](?:\.0*+)?(?:e[-+]?0++)?|true|false)"?)"""
_SEPARATOR = r"(?:\s*+[,;]\s*+|\s++)"
_VALUES = re.compile(rf"\s*+(?:{_VALUE}(?:{_SEPARATOR}|\Z))*+", re.IGNORECASE)
ROW = re.compile(rf"[01]++|{_VALUE}(?:{_SEPARATOR}{_VALUE})*+[,;]?", re.IGNORECASE)
NESTED = re.compile(r"\s*+\[\s*+\[")
_COMMENT = re.compile(r"#.{0,99}?[^\W\d_]")  # with no letter, it could be a row of walls
_HEADING = re.compile(r"(?=.{0,199}?[^\W\d_]{2}).*+|[,;\s]++")  # some word, or an empty row
_MOST_HEADING_LINES = 20
_INNER_LIST = re.compile(r"\s*+\[([^][]*+)\]\s*+,?")
_ONLY_DIGITS = bytes.maketrans(b"01fFtT", b"\0\1\0\0\1\1")
_NO_DIGITS = bytes(code for code in range(256) if code not in b"01fFtT")
_FRACTION = re.compile(r"\.0*+|[eE][-+]?0++")


def read_matrix(lines: Lines, limits: Settings) -> Mask:
    cells, rows, cols = bytearray(), 0, 0
    for line, text in _listed(lines.rest()) if NESTED.match(lines.rest()) else _by_line(lines):
        row = _read_row(text, line)
        rows, cols = rows + 1, cols or len(row)
        if len(row) != cols:
            cause = f"row {rows - 1} has {counted(len(row), 'cell')}, but row 0 has {cols:,}"
            raise InvalidFile(f"line {line}: {cause}")
        check_size(rows, cols, line, limits)
        cells += row
    return np.ndarray((rows, cols), np.bool_, cells)


def skip_heading(lines: Lines) -> None:
    """Pass the lines above the rows: Excel's `sep=`, a title, and NumPy's comments."""
    for _ in range(_MOST_HEADING_LINES):
        if not _HEADING.fullmatch(line := lines.ahead(1)[0]) or ROW.match(line):
            return
        lines.take_filled()


def _by_line(lines: Lines) -> Iterator[tuple[int, str]]:
    skip_heading(lines)
    while (text := lines.take_filled()) is not None:
        is_empty = not text.strip(",; \t")  # a spreadsheet saves an empty row as its separators
        if not (is_empty or _COMMENT.match(text)):
            yield lines.number, text


def _listed(text: str) -> Iterator[tuple[int, str]]:
    position, line, counted_to = text.index("[") + 1, 1, 0
    while inner := _INNER_LIST.match(text, position):
        line += text.count("\n", counted_to, inner.start(1))
        position, counted_to = inner.end(), inner.start(1)
        yield line, inner[1].strip()
    if not counted_to or text[position:].strip() != "]":
        rest = text[position:].lstrip()
        line = text.count("\n", 0, len(text.rstrip()) - len(rest.rstrip())) + 1
        found = f"found {quoted(rest)}" if "]" in rest else "the file is cut short"
        raise InvalidFile(f"line {line}: expected a row such as [0, 1], or the last ], but {found}")


def _read_row(text: str, line: int) -> bytes:
    if not ROW.fullmatch(text):
        sound = _VALUES.match(text)
        stranger = quoted(text[sound.end() if sound else 0 :], 12)
        raise InvalidFile(
            f"line {line}: expected 0 for floor or 1 for a wall, but found {stranger}"
        )
    return _FRACTION.sub("", text).encode().translate(_ONLY_DIGITS, _NO_DIGITS)
