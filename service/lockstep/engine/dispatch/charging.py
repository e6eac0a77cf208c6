"""Who charges, where, and for how long. The emptiest robot chooses first.

A robot charges when its battery allows it no work, and tops up when there is none. It keeps its
charger until it has enough, unless another would otherwise fall below its reserve.
"""

from collections.abc import Mapping, Sequence

from lockstep.engine.dispatch.batteries import (
    ENOUGH,
    FULL,
    SHORT_TURN,
    TOPPING_UP,
    Energies,
    Energy,
)
from lockstep.engine.dispatch.goals import Goal, count_reached
from lockstep.engine.dispatch.scene import Scene
from lockstep.engine.dispatch.spots import by_crow, nearest_of, steps_to_node
from lockstep.engine.runtime.budget import Budget, Work
from lockstep.engine.space.site.graph import STEP_SECONDS
from lockstep.model.dispatches import SiteStop

_TOPPING_UP_THERE = 0.93  # a level, below which a robot with no work stays on its charger
_HANDING_OVER = 200  # steps before the next robot comes, at which a charger is given up


def with_charging(
    scene: Scene, goals: Sequence[Goal], energies: Energies, budget: Budget
) -> list[Goal]:
    docked = {
        energy.dock: number
        for number, energy in energies.items()
        if energy.dock is not None and _stays(scene, number, goals[number], energy)
    }
    wanting = [
        number
        for number, energy in sorted(energies.items(), key=lambda item: item[1].spare)
        if _wants_charger(scene, number, goals[number], energy)
    ]
    claims = {
        number: spot
        for number in wanting
        if (spot := scene.memos[number].notes.spot) in energies[number].chargers
    }
    relieved_in: dict[int, int] = {}
    budget.try_to_run(_claim(scene, goals, energies, docked, wanting, claims, relieved_in))
    goals = list(goals)
    for number in wanting:
        energy = energies[number]
        charge = _stop_at(scene, claims[number], energy) if number in claims else None
        needs_charge = goals[number].needs_charge or bool(goals[number].own) or _is_urgent(energy)
        goals[number] = goals[number]._replace(charge=charge, needs_charge=needs_charge)
    for node, number in docked.items():
        if relieved_in.get(node, 1) > 0:
            charge = _stop_at(scene, node, energies[number], relieved_in.get(node))
            goals[number] = goals[number]._replace(charge=charge)
    return goals


def _stays(scene: Scene, number: int, goal: Goal, energy: Energy) -> bool:
    """On its charger, if no other robot needs that."""
    if number in scene.standstills.fixed or energy.to_charger is None:
        return True
    if energy.dock not in energy.chargers or energy.battery.level >= FULL or goal.order is not None:
        return False
    return not goal.own or energy.job + energy.after_job >= energy.allowance


def _wants_charger(scene: Scene, number: int, goal: Goal, energy: Energy) -> bool:
    is_busy = goal.order is not None or energy.dock is not None or number in scene.standstills.fixed
    if is_busy or energy.battery.level >= FULL:
        return False
    if energy.to_charger is None or not energy.lasts(energy.to_charger):
        return False
    notes = scene.memos[number].notes
    is_under_way = notes.spot in energy.chargers
    if not goal.own:
        is_there = scene.end_of(number) in energy.chargers
        is_low = energy.battery.level < (_TOPPING_UP_THERE if is_there else TOPPING_UP)
        return is_under_way or is_low or goal.needs_charge or not energy.has_enough
    stop = goal.own[0]
    is_working = count_reached(scene.call, scene.call.robots[number].end, goal.own) > 0
    if stop.loaded or is_working or notes.is_charged:
        return False
    # An order was given because it could be finished. Only a surprise interrupts it.
    most = energy.spare if stop.order else energy.allowance
    return is_under_way or energy.job + energy.after_job > most


def _is_urgent(energy: Energy) -> bool:
    return (energy.to_charger or 0) >= energy.limit


def _gives_way(holder: Energy, other: Energy) -> bool:
    if holder.has_enough and not other.has_enough:
        return True
    a_turn = SHORT_TURN * holder.battery.runtime / STEP_SECONDS
    return _is_urgent(other) and holder.spare >= other.spare + a_turn


def _claim(
    scene: Scene,
    goals: Sequence[Goal],
    energies: Energies,
    docked: Mapping[int, int],
    wanting: Sequence[int],
    claims: dict[int, int],
    relieved_in: dict[int, int],
) -> Work[None]:
    """Fill in each robot's charger, and the steps after which its holder must give it up."""
    holders = {node: number for number, node in claims.items()} | dict(docked)
    taken = {scene.end_of(number) for number in scene.standstills.fixed}
    for number in wanting:
        energy = energies[number]
        left = energy.chargers - taken
        free = {node for node in left if holders.get(node, number) == number}
        yielded = {node for node in left - free if _gives_way(energies[holders[node]], energy)}
        # One that has stops of its own cannot park, so it queues.
        choice = free or yielded or (energy.chargers if goals[number].own else frozenset())
        node = claims.get(number)
        if node not in choice:
            node = yield from nearest_of(scene, number, by_crow(scene, number, choice))
        if node is None or not energy.lasts(
            steps := (yield from steps_to_node(scene, number, node))
        ):
            claims.pop(number, None)
            continue
        claims[number] = node
        taken.add(node)
        if node in yielded and node in docked:
            relieved_in[node] = steps - _HANDING_OVER


def _stop_at(scene: Scene, node: int, energy: Energy, most_steps: int | None = None) -> SiteStop:
    battery = energy.battery
    level = FULL if energy.has_enough else battery.reserve + ENOUGH * (FULL - battery.reserve)
    seconds = max(level - battery.level, 0) * battery.charge_time
    if most_steps is not None:
        seconds = min(seconds, most_steps * STEP_SECONDS)
    return SiteStop(scene.site.lanes.names[node], dwell=seconds, charge=True)
