"""The facts of one call, which all its steps read and none changes."""

from typing import NamedTuple

from lockstep.engine.dispatch.atlas import Atlas
from lockstep.engine.dispatch.holdings import Holdings, holdings_of
from lockstep.engine.dispatch.memos import Memo, read_memos
from lockstep.engine.dispatch.standstills import Standstills, standstills_of
from lockstep.engine.space.site.site import Site
from lockstep.model.dispatches import DispatchCall


class Scene(NamedTuple):
    """Robots are known by their numbers, which are their places in the call."""

    call: DispatchCall
    memos: list[Memo]
    holdings: Holdings
    standstills: Standstills
    atlas: Atlas
    seed: int

    @property
    def site(self) -> Site:
        return self.holdings.site

    def start_of(self, number: int) -> int:
        """The state in which its release leaves a robot."""
        return self.holdings.starts[number]

    def end_of(self, number: int) -> int:
        """The node of that state."""
        return self.call.layout.numbers[self.call.robots[number].end]

    def ready_of(self, number: int) -> int:
        """The step in which it should get there."""
        return self.holdings.arrivals[number]


def scene_of(call: DispatchCall, site: Site) -> Scene:
    memos = read_memos(call)
    holdings = holdings_of(call, site, memos)
    standstills = standstills_of(call, holdings, memos)
    # The memos change with every call, so a search that has failed is not repeated as it was.
    seed = call.seed + sum(memo.age + (memo.since or 0) for memo in memos)
    atlas = Atlas(call, holdings, memos, standstills.roads)
    return Scene(call, memos, holdings, standstills, atlas, seed)
