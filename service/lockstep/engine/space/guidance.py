"""Extra steps that some moves count, so that routes keep to the ways that flow best.

Aisles one cell wide get a direction each, by turns, so that robots seldom meet head on; a crowded
floor gets directions everywhere. A cell that stays closed for long is gone round. All that only
adds to distances, so a robot with no other way still goes.
"""

import hashlib
from typing import NamedTuple

import numpy as np

from lockstep.engine.runtime.budget import Work
from lockstep.engine.runtime.table_cache import BETWEEN_CALLS
from lockstep.engine.space import traffic_flow
from lockstep.engine.space.motions import Motions, Surcharges
from lockstep.engine.space.running_fleet import RunningFleet
from lockstep.model.cells import Mask
from lockstep.model.moves import DOWN, LEFT, RIGHT, UP

_MOST_PLACES = 20_000  # for the flows
_SOON = 30  # steps; a closure that ends within these is waited for
_CLOSED = np.array([[0, 200, 200, 200, 200, 0, 0, 0]], np.uint8)
_AGAINST = (np.arange(32)[:, None] >> np.arange(8) & 1).astype(np.uint8)
"""An aisle's kind has the bits of the moves that go against it."""


class Guidance(NamedTuple):
    key: bytes
    """Differs if the guidance of two like floors does."""
    surcharges: Surcharges


def learn_flows(fleet: RunningFleet, motions: Motions) -> Work[None]:
    """This can take several calls. `motions` are those of the first robot."""
    if fleet.is_dense and fleet.places <= _MOST_PLACES and fleet.robots[0].drive != "fixed":
        key = fleet.keys[0], "flows"
        flows = BETWEEN_CALLS.get(key) or traffic_flow.no_flows(fleet.places)
        while flows.rounds < traffic_flow.ROUNDS:
            flows = yield from traffic_flow.one_more_round(flows, motions, fleet.cols, fleet.budget)
            BETWEEN_CALLS.put(key, flows, flows.entering.nbytes)


def guidance_of(fleet: RunningFleet) -> Guidance:
    flows = BETWEEN_CALLS.get((fleet.keys[0], "flows")) if fleet.is_dense else None
    if flows and flows.rounds == traffic_flow.ROUNDS:
        source = fleet.keys[0]
        kinds = np.arange(fleet.places, dtype=np.uint16)
        extras = traffic_flow.extras_of(flows, fleet.cols)
    else:
        source = b""
        kinds = _against_aisles(fleet.obstacles).reshape(-1)
        extras = _AGAINST
    closures = fleet.closures
    closed = np.unique(
        closures["place"][(closures["first"] <= _SOON) & (closures["last"] > 2 * _SOON)]
    )
    kinds[closed] = len(extras)
    surcharges = Surcharges(kinds, np.concatenate([extras, _CLOSED]))
    return Guidance(hashlib.sha256(source + closed.tobytes()).digest(), surcharges)


def _against_aisles(walls: Mask) -> np.typing.NDArray[np.uint16]:
    against = np.zeros(walls.shape, np.uint16)
    framed = np.pad(walls, 1, constant_values=True)
    for marks, around, moves in (
        (against, framed, (LEFT, RIGHT)),
        (against.T, framed.T, (UP, DOWN)),
    ):
        is_aisle = around[:-2, 1:-1] & around[2:, 1:-1] & ~around[1:-1, 1:-1]
        bits = np.take(np.left_shift(1, moves).astype(np.uint8), is_aisle.any(axis=1).cumsum() % 2)
        marks |= is_aisle * bits[:, None]
    return against
