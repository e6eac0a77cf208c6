"""Which level each node of a LIF file is on. In doubt it is the same one: robots on different
levels are released across each other."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import combinations
from typing import NamedTuple

from lockstep.formats.layouts.draft import Draft

_MOST_COMPARED = 200  # maps


class Whereabouts(NamedTuple):
    """All that the file says of where a node is."""

    stated_level: str
    map_id: str
    types: frozenset[str]


def levels_of(nodes: Sequence[Whereabouts], draft: Draft) -> list[str | None]:
    stated: dict[str, str] = {}
    types: defaultdict[str, set[str]] = defaultdict(set)
    for node in nodes:
        types[node.map_id] |= node.types
        if node.stated_level:
            stated.setdefault(node.map_id, node.stated_level)
    unstated = dict.fromkeys(node.map_id for node in nodes if not node.stated_level)
    # One vehicle has a map for each floor. Those of different makers each have their own of one.
    pairs = combinations(list(types.values())[:_MOST_COMPARED], 2)
    are_floors = all(one & other or not (one and other) for one, other in pairs)
    levels: dict[str, str | None] = {}
    for name in unstated:
        if name in stated:
            levels[name] = stated[name]
            draft.warn("a layout with no `layoutLevelId` is on the level of its map", name)
        elif len(types) > 1 and are_floors:
            levels[name] = name or None
            draft.warn("with no `layoutLevelId`, each map is taken to be a level", name)
        else:
            levels[name] = next(iter(stated.values()), None)
            if len(types) > 1:
                draft.warn("with no `layoutLevelId`, different types' maps are one level", name)
    return [node.stated_level or levels[node.map_id] for node in nodes]
