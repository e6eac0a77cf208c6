"""marshmallow, made strict and quick to refuse.

marshmallow takes 17 µs for each nested object, which is seconds for a large fleet. So each field
reads a whole column of values at once, by its own type and validators, and a single value is a
column of one. Only a list that has a fault is read item by item, to find its place.
"""

import math
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from contextvars import ContextVar
from difflib import get_close_matches
from functools import partial
from itertools import chain, islice, pairwise, repeat
from operator import setitem
from typing import Any, ClassVar

from marshmallow import Schema, ValidationError, fields, post_load, validate

from lockstep.errors import MAX_FAULTS, Fault, InputError, InvalidField, OverLimit, quoted
from lockstep.model.ids import name_of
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
        faults = list(islice(_faults(error.messages, [], document), MAX_FAULTS))
        raise InvalidField(faults[0].detail, faults=faults) from None
    finally:
        active_limits.reset(token)


def _faults(messages: Any, path: list[str | int], document: Any) -> Iterator[Fault]:
    if isinstance(messages, dict):
        for key, inner in messages.items():
            is_whole = key == "_schema" and not isinstance(inner[0], _Unknown)
            yield from _faults(inner, path if is_whole else [*path, key], document)
        return
    steps = [str(step)[:100].replace("~", "~0").replace("/", "~1") for step in path]
    dotted = "".join(f"[{step}]" if isinstance(step, int) else f".{step}" for step in path)
    name = dotted.removeprefix(".")
    subject = quoted(name, 60) if isinstance(messages[0], _Unknown) else name or "the document"
    detail = f"{subject} {messages[0]}{_owner_at(path, document)}"
    yield Fault("".join(f"/{step}" for step in steps), detail)


def _owner_at(path: list[str | int], document: Any) -> str:
    """The name of the listed thing that has the fault, since an index is hard to find by eye."""
    owner = ""
    part = document
    for list_name, step in pairwise(["", *path[:-1]]):
        part = part[step]
        if isinstance(step, int) and isinstance(part, dict):
            names = [part.get("start"), part.get("end")] if "end" in part else [part.get("id")]
            texts = [name_of(name) for name in names if isinstance(name, str)]
            if len(texts) == len(names):
                owner = f" ({str(list_name).removesuffix('s')} {' to '.join(texts)})"
    return owner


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


class Record(Strict):
    """An object that a request may have very many of."""

    model: ClassVar[Any]
    """The named tuple that it is read as. Their fields are paired by name."""

    @post_load
    def _build(self, data: dict[str, Any], **_: Any) -> Any:
        (built,) = self.build({name: [value] for name, value in data.items()}, 1)
        return built

    def read_column(self, items: list[Any]) -> list[Any]:
        if not set(map(type, items)) <= {dict}:
            raise ValidationError("must be an object")
        names = set(chain.from_iterable(items))
        if not names <= self.load_fields.keys():
            raise ValidationError("has an unknown field")
        columns = {
            name: _column_of(items, name, field)
            for name, field in self.load_fields.items()
            if field.required or name in names
        }
        return self.build(columns, len(items))

    def build(self, columns: dict[str, list[Any]], count: int) -> list[Any]:
        """A column has None where an object lacks that field."""
        defaults = self.model._field_defaults
        filled = [
            _filled(columns.get(name), defaults.get(name), count) for name in self.model._fields
        ]
        return list(map(partial(tuple.__new__, self.model), zip(*filled, strict=True)))


def _column_of(items: list[dict[str, Any]], name: str, field: Any) -> list[Any]:
    values = list(map(dict.get, items, repeat(name)))
    if field.required or None not in values:
        return field.read_column(values)
    read = iter(field.read_column([value for value in values if value is not None]))
    return [None if value is None else next(read) for value in values]


def _filled(column: list[Any] | None, default: Any, count: int) -> Iterable[Any]:
    if column is None:
        return repeat(default, count)
    if default is None or None not in column:
        return column
    return [default if value is None else value for value in column]


def given(item: Any) -> dict[str, Any]:
    """The fields of a named tuple that are not None."""
    named = zip(item._fields, item, strict=True)
    return {name: value for name, value in named if value is not None}


def all_given(
    items: Sequence[Any], **writers: Callable[[list[Any]], list[Any]]
) -> list[dict[str, Any]]:
    """The same for many of one type, column by column, which is three times as quick. A writer
    turns a field's values, but for None, into JSON."""
    documents: list[dict[str, Any]] = [{} for _ in items]
    columns = zip(items[0]._fields, zip(*items, strict=True), strict=True) if items else ()
    for name, column in columns:
        if column.count(None) == len(column):
            continue
        holders, values = documents, list(column)
        if None in column:
            holders = [
                each for each, value in zip(documents, column, strict=True) if value is not None
            ]
            values = [value for value in column if value is not None]
        if name in writers:
            values = writers[name](values)
        deque(map(setitem, holders, repeat(name), values), maxlen=0)
    return documents


def lists_given(lists: list[Sequence[Any]]) -> list[list[dict[str, Any]]]:
    """A writer for lists of named tuples."""
    documents = iter(all_given(list(chain.from_iterable(lists))))
    return [list(islice(documents, len(each))) for each in lists]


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


class _Plain(fields.Field[Any]):
    """A value that is taken as JSON gives it, if it has the right type."""

    kinds: ClassVar[set[type]]
    fault: ClassVar[str]
    default_error_messages = _PRESENCE

    def _deserialize(self, value: Any, attr: str | None, data: Any, **options: Any) -> Any:
        self._check_kinds([value])
        return value

    def read_column(self, values: list[Any]) -> list[Any]:
        self._check_kinds(values)
        for value in self._extremes(values) if self.validators and values else ():
            self._validate(value)
        return values

    def _check_kinds(self, values: list[Any]) -> None:
        if not set(map(type, values)) <= self.kinds:
            raise ValidationError(self.fault)

    def _extremes(self, values: list[Any]) -> Iterable[Any]:
        """Those that pass the validators only if all do."""
        return min(values), max(values)


class Text(_Plain, fields.String):
    kinds = {str}
    fault = "must be text"

    def _extremes(self, values: list[Any]) -> Iterable[Any]:
        return min(values, key=len), max(values, key=len)


class Choice(Text):
    def __init__(self, choices: tuple[str, ...], **options: Any) -> None:
        check = validate.OneOf(choices, error="must be one of: {choices}")
        super().__init__(validate=check, **options)

    def _extremes(self, values: list[Any]) -> Iterable[Any]:
        return set(values)


class Whole(_Plain, fields.Integer):
    kinds = {int}
    fault = "must be a whole number"

    def __init__(self, least: int, most: int = _LARGEST_INTEGER, **options: Any) -> None:
        check = validate.Range(least, most, error="must be from {min} to {max}")
        super().__init__(validate=check, **options)


class Number(_Plain, fields.Float):
    kinds = {int, float}
    fault = "must be a number"

    def __init__(
        self, least: float = 0, most: float | None = None, *, above: bool = False, **options: Any
    ) -> None:
        """If it must be `above` the least, that is no value of it."""
        error = "must be {min} or more" if most is None else "must be from {min:g} to {max:g}"
        checks: list[Any] = [validate.Range(least, most, error=error)]
        if above:
            checks.append(validate.NoneOf([least], error="must be above {values}"))
            options["metadata"] = {**options.get("metadata", {}), "exclusiveMinimum": True}
        super().__init__(validate=checks, **options)

    def _check_kinds(self, values: list[Any]) -> None:
        super()._check_kinds(values)
        if any(map(math.isnan, values)):  # from the library; no range would refuse it
            raise ValidationError(self.fault)


class Flag(_Plain, fields.Boolean):
    kinds = {bool}
    fault = "must be true or false"


class Opaque(_Plain, fields.Dict):
    """Any JSON object. Lockstep only passes it on."""

    kinds = {dict}
    fault = "must be an object"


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
        if not set(map(type, lists)) <= {list}:
            raise ValidationError("must be a list")
        lengths = list(map(len, lists))
        if (most := self.most(active_limits.get())) and max(lengths, default=0) > most:
            raise ValidationError("has too many items")
        for extreme in (
            (min(lists, key=len), max(lists, key=len)) if self.validators and lists else ()
        ):
            self._validate(extreme)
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


class WrittenPart(fields.Nested):
    """The same for an object."""

    def _serialize(self, value: Any, attr: str | None, obj: Any, **_: Any) -> Any:  # type: ignore[override]
        return value
