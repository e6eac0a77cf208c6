"""Robots that can all do the same orders, and the orders that none can do."""

from collections import defaultdict
from collections.abc import Collection, Hashable, Iterable, Mapping, Sequence
from typing import NamedTuple

from lockstep.engine.dispatch.atlas import Atlas
from lockstep.engine.dispatch.batteries import Energies, Energy
from lockstep.engine.dispatch.blame import Blame
from lockstep.engine.dispatch.goals import Goal, dwell_of
from lockstep.engine.dispatch.scene import Scene
from lockstep.engine.runtime.budget import Budget, Work
from lockstep.engine.search.assignment import mark_of
from lockstep.engine.space.site.distances import FAR
from lockstep.model.dispatches import SiteOrder, SiteStop

_TICKS_PER_ORDER = 200


class Team(NamedTuple):
    profile: int
    type: str | None
    state: int
    """Of one of them."""
    robots: list[int]
    ids: set[str]
    key: Hashable
    """The same in a later call, for robots that can reach the same."""


def teams_of(scene: Scene, numbers: Iterable[int]) -> Work[list[Team]]:
    """Each has one profile and one type, and stands in one component on the way to any order."""
    call, atlas = scene.call, scene.atlas
    firsts = {(tuple(order.stops[0].avoid or ()), order.stops[0].loaded) for order in call.orders}
    stops = [SiteStop(avoid=avoid, loaded=loaded) for avoid, loaded in sorted(firsts, key=repr)]
    by_profile = defaultdict(list)
    for number in numbers:
        by_profile[atlas.profile_of[number]].append(number)
    teams: dict[Hashable, Team] = {}
    for profile, members in by_profile.items():
        states = list(map(scene.start_of, members))
        rules = tuple(dict.fromkeys(atlas.way(profile, stop, True).rules for stop in stops))
        columns = []
        for each in rules:
            columns.append((yield from atlas.regions.components(each))[states].tolist())
        for number, components in zip(members, zip(*columns, strict=True), strict=True):
            robot = call.robots[number]
            if (team := teams.get((profile, robot.type, components))) is None:
                denied = atlas.profiles[profile].denied
                team = teams[profile, robot.type, components] = Team(
                    profile=profile,
                    type=robot.type,
                    state=scene.start_of(number),
                    robots=[],
                    ids=set(),
                    key=atlas.regions.answers.setdefault((rules, denied, components), object()),
                )
            team.robots.append(number)
            team.ids.add(robot.id)
    return list(teams.values())


def _errand_of(order: SiteOrder) -> list[Hashable]:
    """All of it that decides whether it can be done."""
    return [
        (stop.node, stop.zone, stop.avoid and tuple(stop.avoid), stop.loaded)
        for stop in order.stops
    ]


def can_do(atlas: Atlas, team: Team, order: SiteOrder) -> Work[bool]:
    """Whether any of them may take it, and could reach all its stops."""
    is_named = order.robots is None or not team.ids.isdisjoint(order.robots)
    if not (is_named and (order.types is None or team.type in order.types)):
        return False
    key = team.key, *_errand_of(order)
    if (answer := atlas.regions.answers.get(key)) is None:
        ways = atlas.ways_of(team.profile, order)
        answer = (yield from atlas.regions.count_served(team.state, ways)) == len(ways)
        atlas.regions.answers[key] = answer
        yield _TICKS_PER_ORDER * len(ways)
    return bool(answer)


def _fits_a_charge(atlas: Atlas, team: Team, energy: Energy, order: SiteOrder) -> Work[bool]:
    """From whichever charger the robot was last on, to the next."""
    key = team.key, atlas.profiles[team.profile].pace, energy.chargers, *_errand_of(order)
    if (steps := atlas.regions.answers.get(key)) is None:
        home = atlas.way_to_any(team.profile, energy.chargers)
        ways = atlas.ways_of(team.profile, order)
        outward = yield from atlas.steps_from(atlas.states_at(home), team.profile, ways[0])
        steps = int(outward[outward < FAR].max(initial=0))
        steps += yield from atlas.steps_through(team.profile, [*ways, home])
        atlas.regions.answers[key] = steps
    return bool(steps + sum(map(dwell_of, order.stops)) <= energy.full_spare)


def undoable_orders(
    scene: Scene,
    goals: Sequence[Goal],
    energies: Energies,
    blames: Mapping[int, Blame],
    flat: Collection[int],
    budget: Budget,
) -> dict[int, bool]:
    """Each with whether only batteries forbid it, as far as time allows. What is found out is kept,
    so a later call gets further."""
    undoable: dict[int, bool] = {}
    out = {*scene.standstills.out_of_action, *flat, *_held_up(scene, goals, blames)}
    begun = {goal.order for number, goal in enumerate(goals) if number not in out}

    def look() -> Work[None]:
        teams = yield from teams_of(scene, set(range(len(goals))) - out)
        strongest = [_strongest_of(team, energies) for team in teams]
        for index, order in enumerate(scene.call.orders):
            is_in_reach = False
            for team, energy in zip(teams, strongest, strict=True):
                if (yield from can_do(scene.atlas, team, order)):
                    is_in_reach = True
                    if energy is None or index in begun:
                        break
                    if (yield from _fits_a_charge(scene.atlas, team, energy, order)):
                        break
            else:
                undoable[index] = is_in_reach
                yield _TICKS_PER_ORDER * len(teams)

    if scene.call.orders:
        budget.try_to_run(look())
    return undoable


def _strongest_of(team: Team, energies: Energies) -> Energy | None:
    """None if one of them needs no charge, or has not been measured."""
    own = [energies.get(number) for number in team.robots]
    known = [energy for energy in own if energy and energy.to_charger is not None]
    return max(known, key=lambda each: each.full_spare) if len(known) == len(own) else None


def _held_up(scene: Scene, goals: Sequence[Goal], blames: Mapping[int, Blame]) -> Iterable[int]:
    """The robots that are stuck in their own work, or have tried all the orders that they could."""
    for number, blame in blames.items():
        goal = goals[number]
        if blame.cause == "waits":
            continue
        mark = None if goal.order is None else mark_of(scene.call.orders[goal.order].id)
        if goal.own or mark in scene.memos[number].notes.shunned:
            yield number
