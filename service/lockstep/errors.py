"""The errors that Lockstep raises on purpose."""

from collections.abc import Sequence
from typing import NamedTuple, Self

MAX_FAULTS = 20


class Fault(NamedTuple):
    """One thing wrong with a request, and the JSON pointer to it."""

    pointer: str
    detail: str


class InputError(ValueError):
    """Input that Lockstep refuses. `detail` names the place and the cause."""

    code = "invalid_problem"

    def __init__(self, detail: str, pointer: str = "", faults: Sequence[Fault] = ()) -> None:
        super().__init__(detail)
        self.detail = detail
        self.faults = list(faults[:MAX_FAULTS]) or [Fault(pointer, detail)]

    def within(self, pointer: str) -> Self:
        """The same error, as seen from a document that holds the input at `pointer`."""
        faults = [Fault(pointer + fault.pointer, fault.detail) for fault in self.faults]
        return type(self)(self.detail, faults=faults)

    def in_file(self, pointer: str) -> "InputError":
        """The same error, as seen from a document that holds the input as text at `pointer`."""
        kind = type(self) if isinstance(self, OverLimit | NotProven) else InvalidFile
        return kind(self.detail, faults=[Fault(pointer, fault.detail) for fault in self.faults])


class InvalidJson(InputError):
    code = "invalid_json"


class InvalidField(InputError):
    """A field is missing, unknown, or of the wrong type."""

    code = "invalid_field"


class InvalidFile(InputError):
    code = "invalid_file"


class OverLimit(InputError):
    code = "over_limit"


class UnknownLayout(InputError):
    """No layout is kept under the hash that a call gives."""

    code = "unknown_layout"


class NotProven(InputError):
    """A limit came before an answer that the caller cannot do without."""

    code = "not_proven"


class NoLegalMoves(InputError):
    """Commitments and closures leave a fleet no way to go on."""

    code = "no_legal_moves"
    robots: Sequence[int] = ()
    """Those that are to blame."""


class SettingError(ValueError):
    """An environment variable that Lockstep cannot start with."""


class EngineFault(RuntimeError):
    """A search made a plan that breaks the rules. This is a bug in Lockstep."""


def quoted(text: str, longest: int = 40) -> str:
    """A user's text for a message: short, and with control characters escaped."""
    return repr(text if len(text) <= longest else text[:longest] + "…")


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def ordinal(index: int) -> str:
    """`1st` for index 0. A bare number would not say where the count begins."""
    place = index + 1
    is_teen = place % 100 in (11, 12, 13)
    suffix = "th" if is_teen else {1: "st", 2: "nd", 3: "rd"}.get(place % 10, "th")
    return f"{place:,}{suffix}"
