"""A few robots that are in each other's way, solved alone, bound the whole fleet."""

from collections.abc import Iterator
from contextlib import suppress

from lockstep.engine.runtime.budget import SLICE, OutOfMemory, Work
from lockstep.engine.runtime.scheduler import at_most
from lockstep.engine.search.bounds.groups import Group, tangled_groups
from lockstep.engine.search.conflict_log import ConflictLog
from lockstep.engine.search.incumbent import Incumbent
from lockstep.engine.search.joint.fleet_astar import fleet_astar
from lockstep.engine.space.fleet import Fleet

_FIRST_EFFORT = 1_000_000  # ticks: enough for most pairs


def bound_by_groups(
    fleet: Fleet, alone: list[int], conflicts: ConflictLog, best: Incumbent
) -> Work[None]:
    """Go on for as long as the caller lets it. Raises Unsolvable if some group has no plan."""
    efforts: dict[Group, int] = {}
    bounds: dict[Group, int] = {}
    while True:
        yield SLICE
        groups = [group for group in tangled_groups(conflicts) if efforts.get(group) != 0]
        if not groups:
            continue
        group = min(groups, key=lambda group: efforts.get(group, _FIRST_EFFORT) << len(group))
        effort = efforts.get(group, _FIRST_EFFORT)
        efforts[group] = 0
        own = Incumbent(best.objective)
        with suppress(OutOfMemory):
            if (
                yield from at_most(
                    effort, fleet_astar(fleet, list(group), own, fleet.budget.portion(0.5))
                )
            ) is None:
                efforts[group] = 4 * effort
        bounds[group] = max(own.bound, bounds.get(group, 0))
        # `alone` is filled in while this runs, so all that is read of it is read at one moment.
        extras = {each: bound - sum(alone[n] for n in each) for each, bound in bounds.items()}
        best.prove(
            own.bound if best.objective == "makespan" else sum(alone) + sum(_disjoint(extras))
        )


def _disjoint(extras: dict[Group, int]) -> Iterator[int]:
    """What groups that share no robot need beyond their lone routes."""
    taken: set[int] = set()
    for group, extra in sorted(extras.items(), key=lambda item: -item[1] / len(item[0])):
        if extra > 0 and taken.isdisjoint(group):
            taken.update(group)
            yield extra
