"""Tells from its text what kind of file a map or a list of agents is."""

import re
from typing import Literal

from lockstep.formats import matrix
from lockstep.formats.comma import COUNT
from lockstep.formats.contest import first_header, mode_of
from lockstep.formats.movingai import HEADER_WORDS
from lockstep.formats.plans import is_plan
from lockstep.formats.rows import SIZE
from lockstep.formats.scenario import is_scenario
from lockstep.formats.text import File, Lines

MapKind = Literal["ghost", "body", "movingai", "course", "comma", "kiva", "matrix", "yaml", "ros"]
AgentsKind = Literal["scenario", "list", "yaml", "plan"]

MAP_KINDS = (
    "its own JSON, contest text (UVa 1601, HDU 2531), Moving AI and League maps, MAPF YAML,"
    " course instances, comma maps, Kiva maps, 0/1 matrices, ROS maps, PNG, PGM or BMP pictures,"
    " and the layouts of LIF, Open-RMF, openTCS and Nav2"
)
AGENTS_KINDS = "Moving AI scenarios, counted lists of row, col, row, col, MAPF YAML, and plans"

_NUMBERS = re.compile(r"[-\d\s,;]++")
_BODY_LETTER = re.compile("[DdQqOo]")
_JSON_START = re.compile(r"[\ufeff\s]*+(```.*+\s*+)?\{")
_OUR_JSON_KEY = re.compile(r'"(mode|grid|problems?)"\s{0,99}:')
_DIMENSIONS, _IMAGE, _ROS_KEY, _MAP, _AGENTS = (
    re.compile(rf"""\b({key})['"]?\s*+:""")
    for key in ("dimensions", "image", "resolution|origin|negate|free_thresh", "map", "agents")
)
_OUTERMOST_IMAGE = re.compile(r"""^[\ufeff{'"]*+image\b""", re.MULTILINE)


def is_json_object(file: File) -> bool:
    return bool(_JSON_START.match(file.text))


def is_our_json(file: File) -> bool:
    return is_json_object(file) and bool(_OUR_JSON_KEY.search(file.text))


def kind_of_map(file: File) -> MapKind | None:
    lines = Lines(file.text)
    if matrix.NESTED.match(lines.rest()):
        return "matrix"
    header = first_header(lines) or ""
    (second,) = lines.ahead(1)
    if "".join(header[:20].lower().split()[:1]) in HEADER_WORDS:
        return "movingai"
    if _is_matrix(header, second):
        return "matrix"
    if size := SIZE.fullmatch(header):
        return _kind_under_a_size(bool(size[2]), second, lines)
    if mode := mode_of(header):
        return "ghost" if mode == "ghost" else "body"
    if _DIMENSIONS.search(file.text):
        return "yaml"
    # A Compose file names images too, but deeper down.
    if _IMAGE.search(file.text) and (
        _ROS_KEY.search(file.text) or _OUTERMOST_IMAGE.search(file.text)
    ):
        return "ros"
    if _MAP.search(file.text):
        return "yaml"
    is_damaged_matrix = matrix.ROW.fullmatch(second) and not COUNT.fullmatch(header)
    return "matrix" if is_damaged_matrix or _has_rows_under_a_heading(file) else None


def _has_rows_under_a_heading(file: File) -> bool:
    matrix.skip_heading(lines := Lines(file.text))
    return bool(matrix.ROW.fullmatch(lines.ahead(1)[0]))


def kind_of_agents(file: File) -> AgentsKind | None:
    first, second = Lines(file.text).ahead(2)
    if is_scenario(first):
        return "scenario"
    if COUNT.fullmatch(first):
        return None if COUNT.fullmatch(second) else "list"
    if is_plan(file):
        return "plan"
    return "yaml" if _AGENTS.search(file.text) and not is_our_json(file) else None


def _is_matrix(first: str, second: str) -> bool:
    if not matrix.ROW.fullmatch(first):
        return False
    if not (mode_of(first) or SIZE.fullmatch(first)):
        return True
    if not second:
        return "1" in first or not mode_of(first)  # zeros alone are a contest input with no case
    return bool(_NUMBERS.fullmatch(second))


def _kind_under_a_size(has_comma: bool, second: str, lines: Lines) -> MapKind | None:
    if has_comma:
        return "kiva" if COUNT.fullmatch(second) else "comma"
    if not second or _BODY_LETTER.search(lines.rest()):
        return "body"
    return None if _NUMBERS.fullmatch(second) and not matrix.ROW.fullmatch(second) else "course"
