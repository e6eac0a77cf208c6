"""What all messages have: a topic, a version and a header."""

import re
from datetime import UTC, datetime
from typing import Literal, NamedTuple, get_args

from lockstep.model.layouts import Json

Version = Literal["2.0", "2.1", "3.0"]
VERSIONS: tuple[Version, ...] = get_args(Version)
_USUAL_INTERFACES = "uagv", "vda5050"  # those that the texts of 2.1 and of 3.0 suggest


class Address(NamedTuple):
    """How a vehicle is spoken to."""

    prefix: str
    version: Version


def prefixes_for(setting: str | None) -> list[str]:
    """Those under which a vehicle may be heard. A setting may leave out the major version."""
    if setting and re.search(r"/v\d+$", setting):
        return [setting]
    interfaces = [setting] if setting else _USUAL_INTERFACES
    return [f"{interface}/{major}" for interface in interfaces for major in ("v2", "v3")]


def version_named(text: str) -> Version | None:
    """A later minor version only adds to an earlier one, so it is spoken to in the last we know."""
    text = text.removeprefix("v")
    if text.startswith("2.0"):
        return "2.0"
    if text.startswith("2."):
        return "2.1"
    return "3.0" if text.startswith("3.") else None


def header_for(name: str, version: Version, number: int) -> Json:
    manufacturer, _, serial_number = name.partition("/")
    return {
        "headerId": number,
        "timestamp": datetime.now(UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z"),
        "version": f"{version}.0",
        "manufacturer": manufacturer,
        "serialNumber": serial_number,
    }
