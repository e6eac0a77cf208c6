"""Sites are made in the background, each in a thread of its own, and kept between calls."""

import threading
from collections.abc import Hashable, Mapping
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress

from lockstep.engine.runtime.table_cache import TableCache
from lockstep.engine.space.site.building import site_of, with_stances
from lockstep.engine.space.site.networks import Kind, Stances
from lockstep.engine.space.site.site import Site
from lockstep.model.layouts import Layout

KEPT = TableCache(512 << 20)
_MOST_AT_ONCE = 8  # a stream of new layouts must not fill memory
_MOST_PARTS_AT_ONCE = 1_000_000  # nodes and lanes; a small layout is let in whatever these are
_SMALL = 10_000
_MOST_OF_A_LAYOUT = 4

_builders = ThreadPoolExecutor(_MOST_AT_ONCE, "layouts")  # its threads start on first use
_pending: dict[Hashable, tuple["Future[Site]", int]] = {}
_lock = threading.Lock()


def site_for(layout: Layout, kinds: set[Kind], radius: float, seconds: float | None) -> Site | None:
    """One that serves robots of these kinds, up to that radius. Raises OverLimit.

    None if it is not ready after so many seconds. It is then being made for a later call.
    """
    for key in KEPT.get(layout.digest) or ():
        site = KEPT.get(key)
        if site and site.widest_radius >= radius and kinds <= site.kinds.keys():
            return site
    key = layout.digest, frozenset(kinds), radius
    if future := _future_of(key, layout, kinds, radius, must_begin=seconds is None):
        with suppress(TimeoutError):
            return future.result(seconds)
    return None


def _future_of(
    key: Hashable, layout: Layout, kinds: set[Kind], radius: float, must_begin: bool
) -> "Future[Site] | None":
    size = len(layout.nodes) + len(layout.lanes)
    with _lock:
        if key in _pending and not (
            _pending[key][0].done() and _pending[key][0].exception() is None
        ):
            return _pending[key][0]
        for done in [other for other, (future, _) in _pending.items() if future.done()]:
            del _pending[done]
        in_hand = sum(parts for _, parts in _pending.values())
        has_room = size <= _SMALL or in_hand + size <= _MOST_PARTS_AT_ONCE
        if not (must_begin or (has_room and len(_pending) < _MOST_AT_ONCE)):
            return None
        _pending[key] = _builders.submit(_build, layout, kinds, radius), size
        return _pending[key][0]


def _build(layout: Layout, kinds: set[Kind], radius: float) -> Site:
    site = site_of(layout, sorted(kinds, key=repr), radius)
    KEPT.put(site.key, site, site.nbytes)
    with _lock:
        keys = site.key, *(KEPT.get(layout.digest) or ())
        KEPT.put(layout.digest, keys[:_MOST_OF_A_LAYOUT], 0)
    return site


def site_with(site: Site, stances: Mapping[Kind, Stances]) -> Site:
    """With some stances that are not usual. The last such site serves while it has them all."""
    key = "with stances", site.key
    last: Site | None = KEPT.get(key)
    if last and all(
        (last.kinds[kind].states_of(each) >= 0).all() for kind, each in stances.items()
    ):
        return last
    last = with_stances(site, stances)
    KEPT.put(key, last, sum(array.nbytes for array in last.graph))
    return last
