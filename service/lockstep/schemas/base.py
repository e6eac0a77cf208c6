"""marshmallow, made strict and quick to refuse.

marshmallow takes 17 µs for each nested object, which is seconds for a large fleet. So a list is
read a column at a time: each field checks all its values at once, by its own type and validators.
Only if that fails are the items loaded one by one, to find the places of the faults.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from contextvars import ContextVar
from difflib import get_close_matches
from functools import partial
from itertools import chain, islice
from typing import Any

from marshmallow import Schema, ValidationError, fields, post_load, validate

from lockstep.errors import MAX_FAULTS, Fault, InputError, InvalidField, OverLimit, quoted
from lockstep.settings import Settings

active_limits: ContextVar[Settings] = ContextVar("limits")
_PRESENCE: dict[str, Any] = {"required": "is missing", "null": "is missing"}
_LARGEST_INTEGER = 2**31 - 1
_CHUNK = 1_000  # items; a fault sends only so many down the slow way


def load(schema: Schema, document: Any, limits: Settings) -> Any:
    """What the schema makes of a document. Raises InputError."""
    token = active_limits.set(limits)
    try:
        return schema.load(document)
    except ValidationError as error:
        faults = list(islice(_faults(error.messages, []), MAX_FAULTS))
        raise InvalidField(faults[0].detail, faults=faults) from None
    finally:
        active_limits.reset(token)


def _faults(messages: Any, path: list[str | int]) -> Iterator[Fault]:
    if isinstance(messages, dict):
        for key, inner in messages.items():
            is_whole = key == "_schema" and not isinstance(inner[0], _Unknown)
            yield from _faults(inner, path if is_whole else [*path, key])
        return
    steps = [str(step)[:100].replace("~", "~0").replace("/", "~1") for step in path]
    dotted = "".join(f"[{step}]" if isinstance(step, int) else f".{step}" for step in path)
    name = dotted.removeprefix(".")
    subject = quoted(name, 60) if isinstance(messages[0], _Unknown) else name or "the document"
    yield Fault("".join(f"/{step}" for step in steps), f"{subject} {messages[0]}")


class _Unknown(str):
    """The message for a field that a schema does not have."""


class Strict(Schema):
    """Refuses unknown fields by name, reads null as absent, and leaves None out of replies."""

    def _deserialize(self, data: Any, *, error_store: Any, **options: Any) -> Any:
        if not isinstance(data, dict):
            error_store.store_error(["must be an object"])
            return {}
        values = {}
        for key in islice((key for key in data if key not in self.load_fields), MAX_FAULTS):
            error_store.errors[key] = [self._unknown(key)]
        for name, field in self.load_fields.items():
            if field.required or data.get(name) is not None:
                try:
                    values[name] = field.deserialize(data.get(name), name, data)
                except ValidationError as error:
                    error_store.errors[name] = error.messages
        return values

    def _unknown(self, key: str) -> _Unknown:
        close = get_close_matches(key[:40], list(self.load_fields), n=1)
        hint = f"did you mean {close[0]}?" if close else f"expected {', '.join(self.load_fields)}"
        return _Unknown(f"is an unknown field: {hint}")

    def _serialize(self, obj: Any, *, many: bool = False) -> Any:
        if many:
            return [self._serialize(item) for item in obj]
        read = obj.get if isinstance(obj, dict) else partial(getattr, obj)
        return {
            name: field._serialize(value, name, obj)
            for name, field in self.dump_fields.items()
            if (value := read(name, None)) is not None
        }


def _require(values: Sequence[Any], *kinds: type) -> None:
    if not set(map(type, values)).issubset(kinds):
        raise ValidationError("must all be of one type")


class Record(Strict):
    """An object that a request may have very many of."""

    build: Callable[..., Any]
    """Takes the fields in their order, with None for one that is absent."""

    @post_load
    def _build(self, data: dict[str, Any], **_: Any) -> Any:
        return self.build(*map(data.get, self.load_fields))

    def read_column(self, items: list[Any]) -> list[Any]:
        _require(items, dict)
        keys = set(chain.from_iterable(items))
        if not keys <= self.load_fields.keys():
            raise ValidationError("has an unknown field")
        columns = [
            _column_of(items, name, field)
            if field.required or name in keys
            else [None] * len(items)
            for name, field in self.load_fields.items()
        ]
        return list(map(self.build, *columns))


def _column_of(items: list[dict[str, Any]], name: str, field: Any) -> list[Any]:
    values = [item.get(name) for item in items]
    if field.required or None not in values:
        return field.read_column(values)
    read = iter(field.read_column([value for value in values if value is not None]))
    return [None if value is None else next(read) for value in values]


def about(
    description: str, *, required: bool = True, nullable: bool = True, **more: Any
) -> dict[str, Any]:
    """The options that all our fields share. An optional field of a request may be null."""
    return {
        "required": required,
        "allow_none": nullable and not required,
        "metadata": {"description": description, **more},
    }


def if_it_applies(description: str, **more: Any) -> dict[str, Any]:
    """The options of a reply's field that is left out where it does not apply."""
    return about(description, required=False, nullable=False, **more)


class Text(fields.String):
    default_error_messages = {**_PRESENCE, "invalid": "must be text"}

    def read_column(self, values: list[Any]) -> list[Any]:
        _require(values, str)
        if self.validators:
            for text in self._extremes(values):
                self._validate(text)
        return values

    def _extremes(self, texts: list[str]) -> set[str]:
        """Those that pass only if all do."""
        return {min(texts, key=len), max(texts, key=len)} if texts else set()


class Choice(Text):
    def __init__(self, choices: tuple[str, ...], **options: Any) -> None:
        check = validate.OneOf(choices, error="must be one of: {choices}")
        super().__init__(validate=check, **options)

    def _extremes(self, texts: list[str]) -> set[str]:
        return set(texts)


class Whole(fields.Integer):
    default_error_messages = {**_PRESENCE, "invalid": "must be a whole number"}

    def __init__(self, least: int, most: int = _LARGEST_INTEGER, **options: Any) -> None:
        check = validate.Range(least, most, error="must be from {min} to {max}")
        super().__init__(strict=True, validate=check, **options)

    def read_column(self, values: list[Any]) -> list[Any]:
        _require(values, int)
        if values:
            self._validate(min(values))
            self._validate(max(values))
        return values


class Number(fields.Float):
    default_error_messages = _PRESENCE

    def __init__(self, least: float = 0, most: float | None = None, **options: Any) -> None:
        error = "must be {min} or more" if most is None else "must be from {min:g} to {max:g}"
        super().__init__(validate=validate.Range(least, most, error=error), **options)

    def _deserialize(self, value: Any, attr: str | None, data: Any, **options: Any) -> float:
        if type(value) not in (int, float):
            raise ValidationError("must be a number")
        return float(value)

    def read_column(self, values: list[Any]) -> list[Any]:
        _require(values, int, float)
        if values:
            self._validate(min(values))
            self._validate(max(values))
        return values


class Flag(fields.Boolean):
    def _deserialize(self, value: Any, attr: str | None, data: Any, **options: Any) -> bool:
        if not isinstance(value, bool):
            raise ValidationError("must be true or false")
        return value

    def read_column(self, values: list[Any]) -> list[Any]:
        _require(values, bool)
        return values


class Part(fields.Nested):
    default_error_messages = _PRESENCE

    def _deserialize(self, value: Any, attr: str | None, *args: Any, **options: Any) -> Any:
        try:
            return super()._deserialize(value, attr, *args, **options)
        except InputError as error:
            raise error.within(f"/{attr}" if attr else "") from None

    def read_column(self, values: list[Any]) -> list[Any]:
        if not isinstance(self.schema, Record):
            raise ValidationError("must be read one by one")
        return self.schema.read_column(values)


class Items(fields.List[Any]):
    """A list whose length is checked before its items, and that stops after a few faults.

    `limit` is its bound, or names the setting that is.
    """

    default_error_messages = _PRESENCE
    inner: Any

    def __init__(
        self, item: fields.Field[Any], *, limit: str | int | None = None, **options: Any
    ) -> None:
        super().__init__(item, **options)
        self.limit = limit

    def most(self, limits: Settings) -> int | None:
        return getattr(limits, self.limit) if isinstance(self.limit, str) else self.limit

    def read_column(self, lists: list[Any]) -> list[Any]:
        _require(lists, list)
        lengths = list(map(len, lists))
        if (most := self.most(active_limits.get())) and max(lengths, default=0) > most:
            raise ValidationError("has too many items")
        items = iter(self.inner.read_column(list(chain.from_iterable(lists))))
        return [list(islice(items, length)) for length in lengths]

    def _deserialize(self, value: Any, attr: str | None, data: Any, **options: Any) -> list[Any]:
        if not isinstance(value, list):
            raise ValidationError("must be a list")
        if (most := self.most(active_limits.get())) and len(value) > most:
            detail = f"{attr} has {len(value):,} items, over the limit of {most:,}"
            raise OverLimit(detail, f"/{attr}")
        items: list[Any] = []
        faults: dict[int, Any] = {}
        for first in range(0, len(value), _CHUNK):
            chunk = value[first : first + _CHUNK]
            with suppress(ValidationError):
                items += self.inner.read_column(chunk)
                continue
            for index, item in enumerate(chunk, first):
                try:
                    items.append(self.inner.deserialize(item))
                except InputError as error:
                    raise error.within(f"/{attr}/{index}") from None
                except ValidationError as error:
                    faults[index] = error.messages
                    if len(faults) == MAX_FAULTS:
                        raise ValidationError(faults) from None
        if faults:
            raise ValidationError(faults)
        return items


class Written(fields.List[Any]):
    """A list in a reply that is JSON already, because marshmallow would take too long over it."""

    def _serialize(self, value: Any, attr: str | None, obj: Any, **_: Any) -> Any:
        return value
