"""JSON as the same tree as YAML, so that a reader can name the line of what is wrong in it."""

import re
from typing import Any

import orjson

from lockstep.errors import InvalidFile, InvalidJson
from lockstep.formats.strict_json import read_json
from lockstep.formats.text import clean
from lockstep.formats.yaml_tree import Node
from lockstep.settings import Settings

_TOKEN = re.compile(r'"[^"\\]*+(?:\\.[^"\\]*+)*+"|[\[\]{}\n]|[^\s\[\]{},:"]++')


class _Literal(str):
    """A number, true or false, as it was written."""


def plain(node: Node) -> Any:
    """The value as JSON has it."""
    if isinstance(node.value, dict):
        return {key: plain(each) for key, each in node.value.items()}
    if isinstance(node.value, list):
        return list(map(plain, node.value))
    return orjson.loads(str(node.value)) if isinstance(node.value, _Literal) else node.value


def read_json_tree(text: str, limits: Settings) -> Node:
    text = clean(text)
    try:
        read_json(text.encode(errors="replace"), limits)
    except InvalidJson as error:
        raise InvalidFile(error.detail) from None
    line = 1
    open_nodes: list[tuple[int, list[Any]]] = [(line, [])]
    for token in _TOKEN.findall(text):
        if token == "\n":
            line += 1
        elif token in ("[", "{"):
            open_nodes.append((line, []))
        elif token in ("]", "}"):
            first_line, children = open_nodes.pop()
            keys = (key.value for key in children[::2])
            value: Any = children if token == "]" else dict(zip(keys, children[1::2], strict=True))
            open_nodes[-1][1].append(Node(first_line, value))
        elif token[0] == '"':
            open_nodes[-1][1].append(Node(line, orjson.loads(token.encode(errors="replace"))))
        else:
            open_nodes[-1][1].append(Node(line, None if token == "null" else _Literal(token)))
    return open_nodes[0][1][0]
