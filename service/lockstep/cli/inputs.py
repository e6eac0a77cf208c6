"""Problems and plans from the files that a command names."""

from collections.abc import Sequence
from typing import Any, BinaryIO

import click

from lockstep.errors import InvalidFile
from lockstep.files.disk import file_of, files_of
from lockstep.files.problems import Contents, read_contents
from lockstep.formats.kinds import is_our_json
from lockstep.formats.strict_json import read_json_file
from lockstep.schemas.base import load
from lockstep.schemas.plan import PlanSchema
from lockstep.settings import Settings


def read_each(
    file: BinaryIO,
    scenario: BinaryIO | None,
    agent_counts: Sequence[int | None],
    cell_size: float | None,
    limits: Settings,
) -> list[Contents]:
    """The files' contents, once for each count of agents."""
    texts = file_of(file, limits), file_of(scenario, limits) if scenario else None
    readings = [read_contents(files_of(*texts, count, cell_size), limits) for count in agent_counts]
    warn(readings[0].warnings)
    if not (readings[0].found or readings[0].is_bare_map):
        raise InvalidFile("the file holds no problem")
    return readings


def read_problem_and_plan(stream: BinaryIO, limits: Settings) -> dict[str, Any]:
    """The body of a request to /v1/verify."""
    file = file_of(stream, limits)
    if not is_our_json(file):
        raise InvalidFile("give a plan too, or one JSON file with `problem` and `paths`")
    return load(PlanSchema(), read_json_file(file, limits), limits)


def read_document(stream: BinaryIO, limits: Settings) -> dict[str, Any]:
    document = read_json_file(file_of(stream, limits), limits)
    if not isinstance(document, dict):
        raise InvalidFile("the file must hold one JSON object")
    return document


def warn(messages: Sequence[str]) -> None:
    for message in messages:
        click.echo(f"lockstep: warning: {message}", err=True)
