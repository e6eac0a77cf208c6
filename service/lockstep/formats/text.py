"""Text files as people really save them: any usual encoding, any line ending."""

import json
import re
from copy import copy
from dataclasses import dataclass
from functools import cached_property

from charset_normalizer import from_bytes

from lockstep.errors import InvalidFile

_BLANKS = re.compile(r"[ \t\n]*")
_OPENING_FENCE = re.compile(r"\s*+```.*+(?=\n)")
_NO_BREAK_SPACES = "\u00a0\u2007\u202f"


def decode(data: bytes) -> str:
    # A map looks like noise, so no reading is refused as too chaotic, and few may compete.
    usual = [json.detect_encoding(data), "utf_8", "cp1252", "latin_1"]
    return str(from_bytes(data, cp_isolation=usual, threshold=100).best())


@dataclass(frozen=True)
class File:
    """The bytes of a file, or its text where the sender has decoded it."""

    content: str | bytes
    name: str | None = None

    @cached_property
    def text(self) -> str:
        return self.content if isinstance(self.content, str) else decode(self.content)

    @cached_property
    def data(self) -> bytes:
        content = self.content
        return content.encode(errors="replace") if isinstance(content, str) else content


def unfenced(text: str) -> str:
    """The text without the Markdown fence that it was pasted with. Lines keep their numbers."""
    fence = _OPENING_FENCE.match(text)
    if not (fence and text[-100:].rstrip().endswith("\n```")):
        return text
    return "\n" * fence[0].count("\n") + text[fence.end() : text.rindex("```")]


def clean(text: str) -> str:
    """The text with plain newlines and spaces, and no mark at either end."""
    text = text.lstrip("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
    if "\x1a" in text[-3:]:
        text = text.rstrip("\n").removesuffix("\x1a")
    for space in _NO_BREAK_SPACES:
        text = text.replace(space, " ")
    return unfenced(text)


def whole_number(word: str) -> int | None:
    """The value of a run of ASCII digits, with a minus sign or not."""
    digits = word.removeprefix("-")
    return int(word) if digits.isascii() and digits.isdigit() and len(digits) <= 100 else None


class Lines:
    """Reads a text line by line, and knows the number of the line that it read last."""

    def __init__(self, text: str) -> None:
        self._text = clean(text)
        self._position = 0
        self.number = 0
        self._before_rows = 0, 0

    @property
    def at_end(self) -> bool:
        return self._position >= len(self._text)

    def take(self) -> str | None:
        """The next line, or None at the end."""
        if self.at_end:
            return None
        end = self._text.find("\n", self._position)
        line = self._text[self._position : end if end >= 0 else None]
        self._position += len(line) + 1
        self.number += 1
        return line

    def take_filled(self) -> str | None:
        """The next line that is not blank, stripped; or None at the end."""
        blanks = _BLANKS.match(self._text, self._position)
        assert blanks
        self.number += self._text.count("\n", self._position, blanks.end())
        self._position = max(self._position, blanks.end())
        line = self.take()
        return line and line.rstrip(" \t")

    def ahead(self, count: int) -> list[str]:
        """The next lines that are not blank, and empty ones past the end. None is taken."""
        reader = copy(self)
        return [reader.take_filled() or "" for _ in range(count)]

    def rest(self) -> str:
        return self._text[self._position :]

    def take_rows(self, rows: int, cols: int, is_spaced: bool = False) -> list[str]:
        """The rows of a map, less the blanks after each, or all blanks if `is_spaced`."""
        self._before_rows = self._position, self.number
        grid: list[str] = []
        while len(grid) < rows:
            line = self._take_row(cols, is_spaced)
            if line is None:
                raise self.error(
                    f"the file is cut short: the map has {len(grid):,} of {rows:,} rows"
                )
            if len(line) != cols:
                line = self._fitted(line, cols, grid)
            grid.append(line)
        return grid

    def line_of_row(self, row: int, cols: int, is_spaced: bool = False) -> int:
        """The number of the line that holds a row of the last map."""
        reader = copy(self)
        reader._position, reader.number = self._before_rows
        for _ in range(row + 1):
            reader._take_row(cols, is_spaced)
        return reader.number

    def _take_row(self, cols: int, is_spaced: bool) -> str | None:
        if is_spaced:
            line = self.take_filled()
            return line and line.replace(" ", "").replace("\t", "")
        while (line := self.take()) is not None and len(line) < cols and not line.strip(" \t"):
            pass  # web pages put a blank line after each; one of full width is a row of floor
        return line

    def _fitted(self, line: str, cols: int, above: list[str]) -> str:
        if len(line) > cols:
            if not line[cols:].strip(" \t"):
                return line[:cols]
            width = len(line.rstrip(" \t"))
            raise self.error(f"this row has {width:,} cells, longer than the header's {cols:,}")
        cause = f"this row has {len(line):,} cells, shorter than the header's {cols:,}"
        if self._position > len(self._text):
            cause += "; the file may be cut short"
        elif " " in line.strip() and not any("  " in row for row in [*above, line]):
            cause += (
                "; it seems that a web page collapsed the runs of spaces in this map:"
                " copy it from the page's source or from a plain text file"
            )
        raise self.error(cause)

    def error(self, cause: str, number: int | None = None) -> InvalidFile:
        return InvalidFile(f"line {max(1, number or self.number)}: {cause}")
