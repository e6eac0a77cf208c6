"""The names that users give to what moves."""

from collections.abc import Iterable

from lockstep.errors import InputError, ordinal, quoted

MAX_ID_LENGTH = 200
_MAX_NAMED = 8


def name_of(agent_id: str) -> str:
    """An id as it stands in a sentence."""
    plain = agent_id.isprintable() and 0 < len(agent_id) <= 40 and " " not in agent_id
    return agent_id if plain else quoted(agent_id)


def listed(ids: Iterable[str]) -> str:
    """`a, b and c`, cut short if they are many."""
    names = list(map(name_of, ids))
    if len(names) > _MAX_NAMED + 1:
        names[_MAX_NAMED:] = [f"{len(names) - _MAX_NAMED:,} others"]
    return " and ".join(filter(None, [", ".join(names[:-1]), names[-1]]))


def check_ids(ids: Iterable[str], noun: str) -> None:
    names = list(ids)
    lengths = set(map(len, names))
    if len(set(names)) == len(names) and all(0 < length <= MAX_ID_LENGTH for length in lengths):
        return
    seen = set()
    for index, name in enumerate(names):
        pointer = f"/{noun}s/{index}/id"
        if not 0 < len(name) <= MAX_ID_LENGTH:
            detail = (
                f"the id of the {ordinal(index)} {noun} must have 1 to {MAX_ID_LENGTH} characters"
            )
            raise InputError(detail, pointer)
        if name in seen:
            raise InputError(f"two {noun}s have the id {name_of(name)}", pointer)
        seen.add(name)
