"""YAML as plain text, lists and mappings that know their lines.

It is built from the parser's events, so no tag can make an object, and nesting and aliases are
measured before they cost anything.
"""

from collections.abc import Iterator
from contextlib import suppress
from typing import Any, NamedTuple

import yaml

from lockstep.errors import InvalidFile, OverLimit, quoted
from lockstep.formats.text import whole_number

_LOADER = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
_MAX_DEPTH = 16
_LARGEST = 1e100  # so that no product of a few overflows
OFF, ON = ("0", "false", "no", "n", "off"), ("1", "true", "yes", "y", "on")
_NULLS = ("", "~", "null", "Null", "NULL")
_TAGS = {
    f"tag:yaml.org,2002:{name}" for name in ("str", "int", "seq", "map", "null", "python/tuple")
}


class Node(NamedTuple):
    line: int
    value: str | list["Node"] | dict[str, "Node"] | None

    def error(self, cause: str) -> InvalidFile:
        return InvalidFile(f"line {self.line}: {cause}")

    def fields(self, what: str, *required: str) -> dict[str, "Node"]:
        if not isinstance(self.value, dict):
            raise self.error(f"{what} must have keys, such as {', '.join(required) or 'names'}")
        for key in required:
            if key not in self.value:
                raise self.error(f"{what} has no `{key}`; is the file cut short?")
        return self.value

    def items(self, what: str) -> list["Node"]:
        if not isinstance(self.value, list | None):
            raise self.error(f"{what} must be a list")
        return self.value or []

    def at_least(self, count: int, what: str) -> list["Node"]:
        if len(items := self.items(what)) < count:
            raise self.error(f"{what} must list {count} values; is the file cut short?")
        return items

    def get(self, key: str) -> "Node":
        """What a key holds, or null."""
        if isinstance(self.value, dict) and key in self.value:
            return self.value[key]
        if self.value and not isinstance(self.value, dict):
            raise self.error(f"this must have keys, such as {key}")
        return Node(self.line, None)

    def text(self, what: str, default: str | None = None) -> str:
        text = default if self.value is None else self.value
        if not isinstance(text, str):
            raise self.error(f"{what} must be text")
        return str(text)

    def number(self, what: str, default: float | None = None) -> float:
        if self.value is None and default is not None:
            return default
        with suppress(ValueError):
            if isinstance(self.value, str) and abs(number := float(self.value)) < _LARGEST:
                return number
        raise self.error(f"{what} must be a number")

    def flag(self, what: str) -> bool:
        if (word := self.text(what, "false").lower()) not in OFF + ON:
            raise self.error(f"{what} must be true or false")
        return word in ON

    def whole_number(self) -> int | None:
        return whole_number(self.value) if isinstance(self.value, str) else None


def read_tree(text: str) -> Node:
    try:
        return _Builder(yaml.parse(text, _LOADER), most_nodes=len(text) + 100).document()
    except yaml.MarkedYAMLError as error:
        mark = error.problem_mark
        cause = f"broken YAML: {error.problem}"
        if mark and mark.index >= len(text.rstrip()):
            cause += "; the file may be cut short"
        elif mark and text[mark.index] == "\t":
            cause = "broken YAML: a tab cannot indent a line; use spaces"
        elif mark:
            cause += f" (at {quoted(text[mark.index :][:20].partition(chr(10))[0])})"
        line = min(mark.line + 1 if mark else 1, text.rstrip("\n").count("\n") + 1)
        raise InvalidFile(f"line {line}: {cause}") from None
    except (yaml.YAMLError, UnicodeError):
        stranger = yaml.reader.Reader.NON_PRINTABLE.search(text)
        line = text.count("\n", 0, stranger.start() if stranger else 0) + 1
        character = quoted(stranger[0] if stranger else "")
        raise InvalidFile(f"line {line}: unknown character {character}") from None


class _Builder:
    def __init__(self, events: Iterator[Any], most_nodes: int) -> None:
        self._events, self._most_nodes, self._nodes = events, most_nodes, 0
        self._anchors: dict[str, tuple[Node, int]] = {}

    def document(self) -> Node:
        next(self._events)
        if isinstance(next(self._events), yaml.StreamEndEvent):
            return Node(1, None)
        root = self._node(next(self._events), 0)
        next(self._events)
        after = next(self._events)
        if type(after) is not yaml.StreamEndEvent:
            raise InvalidFile(f"line {after.start_mark.line + 1}: a second YAML document begins")
        return root

    def _node(self, event: Any, depth: int) -> Node:
        line, before = event.start_mark.line + 1, self._nodes
        if isinstance(event, yaml.AliasEvent):
            return self._alias(str(event.anchor), line)
        if event.tag and event.tag not in _TAGS:
            raise InvalidFile(f"line {line}: the tag {quoted(event.tag, 70)} is not allowed")
        if depth > _MAX_DEPTH:
            raise OverLimit(f"line {line}: the YAML is nested more than {_MAX_DEPTH} deep")
        self._nodes += 1
        if isinstance(event, yaml.ScalarEvent):
            node = Node(line, None if not event.style and event.value in _NULLS else event.value)
        else:
            children = []
            while not isinstance(child := next(self._events), yaml.CollectionEndEvent):
                children.append(self._node(child, depth + 1))
            is_list = isinstance(event, yaml.SequenceStartEvent)
            node = Node(line, children if is_list else _paired(children))
        if event.anchor:
            self._anchors[event.anchor] = node, self._nodes - before
        return node

    def _alias(self, anchor: str, line: int) -> Node:
        if anchor not in self._anchors:
            raise InvalidFile(f"line {line}: the alias {quoted(anchor)} has no anchor above it")
        node, size = self._anchors[anchor]
        self._nodes += size
        if self._nodes > self._most_nodes:
            raise OverLimit(f"line {line}: aliases multiply this file to many times its size")
        return Node(line, node.value)


def _paired(children: list[Node]) -> dict[str, Node]:
    mapping = {}
    for key, value in zip(children[::2], children[1::2], strict=True):
        if not isinstance(key.value, str):
            raise key.error("a key must be plain text")
        if key.value in mapping:
            raise key.error(f"the key {quoted(key.value)} is repeated")
        mapping[key.value] = Node(key.line, value.value)
    return mapping
