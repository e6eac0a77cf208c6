"""Reads the parts of a vehicle's message. Vehicles add fields, and send null for absent ones."""

from typing import Any

import orjson

from lockstep.errors import InputError
from lockstep.model.layouts import MAX_NUMBER

_KINDS = {str: "text", bool: "true or false", list: "a list", dict: "an object"}


class Fields:
    """One object of a message. Where versions name a field differently, give each name."""

    def __init__(self, value: Any, name: str) -> None:
        if not isinstance(value, dict):
            raise InputError(f"{name} is not an object")
        self._value = value
        self._name = name

    @classmethod
    def of(cls, payload: bytes) -> "Fields":
        try:
            return cls(orjson.loads(payload), "the message")
        except orjson.JSONDecodeError:
            raise InputError("the message is not JSON") from None

    def has(self, *keys: str) -> bool:
        return any(self._value.get(key) is not None for key in keys)

    def _get(self, keys: tuple[str, ...], default: Any) -> Any:
        values = (self._value[key] for key in keys if self.has(key))
        if (value := next(values, default)) is None:
            raise InputError(f"{self._name} has no `{keys[0]}`")
        return value

    def _typed(self, kind: type, keys: tuple[str, ...], default: Any = None) -> Any:
        if not isinstance(value := self._get(keys, default), kind):
            raise InputError(f"`{keys[0]}` is not {_KINDS[kind]}")
        return value

    def text(self, *keys: str, default: str | None = None) -> str:
        return self._typed(str, keys, default)

    def flag(self, *keys: str, default: bool | None = None) -> bool:
        return self._typed(bool, keys, default)

    def number(self, *keys: str, default: float | None = None, most: float = MAX_NUMBER) -> float:
        value = self._get(keys, default)
        if type(value) not in (int, float) or abs(value) > most:
            raise InputError(f"`{keys[0]}` is not a number of a likely size")
        return value

    def whole(self, *keys: str, default: int | None = None) -> int:
        return int(self.number(*keys, default=default, most=2**64))

    def loose_text(self, key: str) -> str:
        return str(self._value.get(key, ""))

    def texts(self, key: str) -> list[str]:
        return [str(each) for each in self._typed(list, (key,))]

    def part(self, *keys: str, is_optional: bool = False) -> "Fields":
        return Fields(self._typed(dict, keys, {} if is_optional else None), f"`{keys[0]}`")

    def parts(self, *keys: str, is_optional: bool = False) -> list["Fields"]:
        items = self._typed(list, keys, [] if is_optional else None)
        return [Fields(item, f"an item of `{keys[0]}`") for item in items]
