"""A League problem from the files that lie beside it."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

from lockstep.errors import InputError, InvalidFile, quoted
from lockstep.files.disk import file_of
from lockstep.formats.league import League, league_of, read_cell_lists
from lockstep.formats.movingai import read_movingai
from lockstep.formats.text import Lines
from lockstep.settings import Settings

_T = TypeVar("_T")


def read_league(document: dict[str, Any], folder: Path, limits: Settings) -> League:
    def read(field: str, reader: Callable[[str], _T]) -> _T:
        if not isinstance(name := document.get(field), str):
            raise InvalidFile(f"a League problem needs `{field}`, the name of a file")
        try:
            with (folder / name).open("rb") as stream:
                return reader(file_of(stream, limits).text)
        except InputError as error:
            raise type(error)(f"{quoted(name, 200)}: {error.detail}") from None
        except (OSError, ValueError) as error:
            cause = getattr(error, "strerror", error)
            raise InvalidFile(f"the {field} {quoted(name, 200)}: {cause}") from None

    walls = read("mapFile", lambda text: read_movingai(Lines(text), limits))
    agents = read("agentFile", lambda text: read_cell_lists(text, walls))
    tasks = read("taskFile", lambda text: read_cell_lists(text, walls))
    return league_of(document, walls, agents, tasks)
