"""XML as elements that know their lines. With no DOCTYPE, it can name no entity and no file."""

from collections.abc import Iterator
from typing import NamedTuple
from xml.parsers import expat

from lockstep.errors import InvalidFile
from lockstep.formats.yaml_tree import Node


class Element(NamedTuple):
    tag: str
    attributes: Node
    children: list["Element"]

    def all(self, tag: str) -> Iterator["Element"]:
        return (child for child in self.children if child.tag == tag)

    def text(self, name: str) -> str:
        """Of an attribute that it must have."""
        return self.attributes.fields(f"<{self.tag}>", name)[name].text(f"`{name}`")


def read_xml(text: str) -> Element:
    parser = expat.ParserCreate()
    blank_lines = text[: len(text) - len(text.lstrip())].count("\n")
    open_elements = [Element("", Node(0, None), [])]

    def begin(tag: str, attributes: dict[str, str]) -> None:
        line = blank_lines + parser.CurrentLineNumber
        values = {name: Node(line, value) for name, value in attributes.items()}
        open_elements[-1].children.append(element := Element(tag, Node(line, values), []))
        open_elements.append(element)

    def refuse_doctype(*_: object) -> None:
        line = blank_lines + parser.CurrentLineNumber
        raise InvalidFile(f"line {line}: a DOCTYPE is not allowed, since it could define entities")

    parser.StartElementHandler = begin
    parser.EndElementHandler = lambda _: open_elements.pop()
    parser.StartDoctypeDeclHandler = refuse_doctype
    try:
        parser.Parse(text.lstrip().encode(errors="replace").decode(), True)
    except expat.ExpatError as error:
        line = blank_lines + error.lineno
        cause = expat.ErrorString(error.code)
        if line > text.rstrip().count("\n"):
            cause += "; the file may be cut short"
        raise InvalidFile(f"line {line}: broken XML: {cause}") from None
    return open_elements[0].children[0]
