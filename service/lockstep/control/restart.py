"""What the control begins with: its store, fitted to settings that may have changed since."""

from collections.abc import Mapping
from itertools import pairwise
from pathlib import Path
from typing import Any, NamedTuple

import orjson

from lockstep.control.configuration import Configuration
from lockstep.control.order_book import Closures, Entry, check_order
from lockstep.control.rules.vehicle import Base, Hold, Kept, Pose, Profile, Tracked
from lockstep.control.rules.work import Change, News, taken_away, without_work
from lockstep.control.store import Store
from lockstep.errors import InputError, InvalidFile, quoted
from lockstep.model.dispatches import SiteOrder, SiteStop
from lockstep.model.layouts import Layout


class Beginning(NamedTuple):
    fleet: dict[str, Tracked]
    news: list[News]
    closures: Closures


def beginning_of(store: Store, configuration: Configuration) -> Beginning:
    layout = configuration.layout
    faults = {each.order.id: _fault_in(each.order, layout) for each in store.unfinished()}
    news = [News(order, "failed", fault) for order, fault in faults.items() if fault]
    fleet = {name: Tracked(name, profile) for name, profile in configuration.vehicles.items()}
    for name, kept in store.vehicles().items():
        vehicle = Tracked(name, configuration.vehicles.get(name, Profile()), kept)
        if fault := faults.get(vehicle.order or ""):
            vehicle = without_work(vehicle, "failed", fault).vehicle
        vehicle, more = _fitted(vehicle, layout) if name in fleet else taken_away(vehicle)
        fleet[name] = vehicle
        news += more
    stored = store.closures()
    closures = Closures(
        [name for name in stored.closed_nodes if name in layout.numbers],
        [ends for ends in stored.closed_edges if all(name in layout.numbers for name in ends)],
    )
    return Beginning(fleet, news, closures)


def _fault_in(order: SiteOrder, layout: Layout) -> str | None:
    try:
        check_order(order, layout)
    except InputError as error:
        return error.detail
    return None


def _fitted(vehicle: Tracked, layout: Layout) -> Change:
    """If the site no longer has its way, it must say again where it is."""
    kept = vehicle.kept
    lanes = layout.lanes_for(vehicle.profile.type)
    way = kept.hold.way if kept.hold else []
    is_known = all(name in layout.numbers for name in way)
    has_level = not kept.seen or kept.seen.level in layout.levels
    if not (is_known and has_level and all(ends in lanes for ends in pairwise(way))):
        vehicle, news = taken_away(vehicle)
        return Change(vehicle.keeping(is_away=False), news)
    if kept.hold and kept.hold.came_from not in layout.numbers:
        vehicle = vehicle.keeping(hold=kept.hold._replace(came_from=None))
    return Change(vehicle)


def take_over(memory: Path, store: Store, layout: Layout) -> None:
    """Copy the memory file of release 0.3.0's example into a new store, and leave the file be."""
    try:
        saved = orjson.loads(memory.read_bytes())
        vehicles = {name: _kept_of(each, layout) for name, each in saved["vehicles"].items()}
        entries = _entries_of(saved, vehicles)
    except (OSError, ValueError, LookupError, TypeError, AttributeError) as error:
        cause = f"{type(error).__name__}: {error}"
        detail = f"the memory file {quoted(str(memory), 200)} cannot be taken over ({cause})"
        raise InvalidFile(detail, "/memory") from None
    store.save(vehicles, entries)


def _kept_of(saved: dict[str, Any], layout: Layout) -> Kept:
    robot, update = saved["robot"], saved["update"]
    node = layout.node(robot["at"])
    base = None
    if update:
        base = Base(
            message=update,
            count=saved["sent"],
            actions=[saved["action"]] if saved["action"] else [],
            is_accepted=saved["is_accepted"],
        )
        base = base._replace(sequence=base.last_node["sequenceId"] - 2 * base.count)
    return Kept(
        hold=Hold(robot["at"], robot["released"], heading=robot.get("heading")),
        stops=[SiteStop(**stop) for stop in robot["stops"]],
        base=base,
        seen=Pose(node.x, node.y, node.level, robot.get("heading")),
        has_begun=bool(robot["stops"]),  # the file does not say
    )


def _entries_of(saved: dict[str, Any], vehicles: Mapping[str, Kept]) -> list[Entry]:
    """The file has only the ids of finished orders, and only the stops that are left of others."""
    entries = {
        name: Entry(SiteOrder(name, []), "failed", detail="the memory file has only its id")
        for name in saved["known"]
    }
    entries |= {name: Entry(SiteOrder(name, []), "finished") for name in saved["finished"]}
    for order in saved["open"]:
        stops = [SiteStop(**stop) for stop in order["stops"]]
        entries[order["id"]] = Entry(SiteOrder(**order | {"stops": stops}))
    for name, kept in vehicles.items():
        if kept.stops and (order_id := kept.stops[0].order):
            entries[order_id] = Entry(SiteOrder(order_id, kept.stops), "running", name)
    return list(entries.values())
