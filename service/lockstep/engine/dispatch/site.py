"""All that is worked out once for a layout and its kinds of robot, and kept by its hash."""

import math
import threading
from collections.abc import Callable, Hashable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from typing import NamedTuple, TypeVar

from lockstep.engine.runtime.budget import Budget
from lockstep.engine.runtime.table_cache import TableCache
from lockstep.engine.space.motions import Motions
from lockstep.engine.space.regions import traps_of
from lockstep.engine.space.site.lanes import Lanes
from lockstep.engine.space.site.site_claims import SiteClaims
from lockstep.engine.space.site.site_motions import Kind, motions_on
from lockstep.model.cells import Mask
from lockstep.model.dispatches import Vehicle
from lockstep.model.layouts import Layout

_T = TypeVar("_T")
_MOST_SIZES = 6  # with more radii, some robots are planned as larger than they are
_MOST_KINDS = 12  # with more speeds, near ones are planned alike
_BYTES_PER_PIECE = 1_500
_KEPT = TableCache(512 << 20)
_preparer = ThreadPoolExecutor(1, "layouts")  # its thread starts with the first layout
_pending: dict[Hashable, "Future[Site]"] = {}
_lock = threading.Lock()


class Site(NamedTuple):
    key: Hashable
    lanes: Lanes
    claims: SiteClaims
    motions: dict[Kind, Motions]
    is_trap: Mask
    """Per node."""


def site_for(
    layout: Layout, robots: Sequence[Vehicle], seconds: float | None
) -> tuple[Site, list[Kind]] | None:
    """With each robot's kind; or None if it is not ready in time, and is being made meanwhile."""
    radii, kinds = _kinds_of(robots)
    key = layout.digest, radii, frozenset(kinds)
    if site := _KEPT.get(key):
        return site, kinds
    with _lock:
        # Only one waits behind the one in hand, or a stream of new layouts would fill memory.
        if key not in _pending and (
            seconds is None or sum(not each.done() for each in _pending.values()) < 2
        ):
            for done in [other for other, each in _pending.items() if each.done()]:
                del _pending[done]
            _pending[key] = _preparer.submit(_prepare, key, layout, radii, set(kinds))
        future = _pending.get(key)
    if future:
        with suppress(TimeoutError):
            return future.result(seconds), kinds
    return None


def _kinds_of(robots: Sequence[Vehicle]) -> tuple[tuple[float, ...], list[Kind]]:
    exact = sorted({robot.radius for robot in robots})
    radii = tuple(exact[:: -math.ceil(len(exact) / _MOST_SIZES)][::-1])
    sizes = {each: next(n for n, radius in enumerate(radii) if radius >= each) for each in exact}
    traits = [(robot.radius, robot.speed, robot.turn_speed or math.inf) for robot in robots]
    kinds = {each: Kind(sizes[each[0]], *each[1:]) for each in set(traits)}
    ratio = 1.1
    while len(set(kinds.values())) > _MOST_KINDS:
        kinds = {
            each: Kind(kind.size, _rounded(each[1], ratio), _rounded(each[2], ratio))
            for each, kind in kinds.items()
        }
        ratio *= ratio
    return radii, [kinds[each] for each in traits]


def _rounded(speed: float, ratio: float) -> float:
    return speed if speed == math.inf else ratio ** round(math.log(speed, ratio))


def _kept(key: Hashable, size: int, make: Callable[[], _T]) -> _T:
    if (made := _KEPT.get(key)) is None:
        _KEPT.put(key, made := make(), size)
    return made


def _prepare(key: Hashable, layout: Layout, radii: tuple[float, ...], kinds: set[Kind]) -> Site:
    size = _BYTES_PER_PIECE * (len(layout.nodes) + len(layout.edges))
    lanes = _kept(layout.digest, size // 2, lambda: Lanes(layout))
    claims = _kept((layout.digest, radii), len(radii) * size // 2, lambda: SiteClaims(lanes, radii))
    motions = {kind: motions_on(lanes, claims.sizes[kind.size], kind) for kind in kinds}
    budget = Budget(math.inf, _KEPT.capacity)
    steps = motions_on(lanes, claims.sizes[0], Kind(0, math.inf, math.inf))
    site = Site(key, lanes, claims, motions, budget.run(traps_of(steps, budget)))
    _KEPT.put(key, site, sum(each.edges.nbytes for each in site.motions.values()))
    return site
