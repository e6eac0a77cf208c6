"""A vehicle's `state` message, in the same words for every version."""

import math
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from lockstep.control.vda.parts import Fields

_OVER = "FINISHED", "FAILED"
_REFUSALS = {
    # Versions 2.0 and 2.1.
    "validationError",
    "orderError",
    "orderUpdateError",
    "noRouteError",
    # Version 3.0.
    "VALIDATION_FAILURE",
    "UNSUPPORTED_PARAMETER",
    "INVALID_ORDER_ACTION",
    "OUTDATED_ORDER_UPDATE",
    "SAME_ORDER_UPDATE_ID",
    "ORDER_UPDATE_FOLLOWING_CANCEL",
    "OTHER_ORDER_ACTIVE",
    "START_NODE_OUT_OF_RANGE",
    "NO_ROUTE_TO_TARGET",
    "MOBILE_ROBOT_NOT_AVAILABLE",
    "UNKNOWN_MAP_ID",
}
_INSTANT = {"cancelOrder", "startPause", "stopPause", "stateRequest", "factsheetRequest"}
_LONGEST_TEXT = 300


class Position(NamedTuple):
    x: float
    y: float
    heading: float
    """In degrees."""
    map_id: str


class ActionState(NamedTuple):
    type: str
    status: str
    result: str


class Error(NamedTuple):
    type: str
    level: str
    description: str
    references: Mapping[str, str]

    @property
    def is_refusal(self) -> bool:
        """Of an order. It lasts until the vehicle has accepted another."""
        return self.type in _REFUSALS

    @property
    def is_grave(self) -> bool:
        return self.level == "FATAL" or (self.level == "CRITICAL" and not self.is_refusal)

    def __str__(self) -> str:
        text = f"{self.type}: {self.description}" if self.description else self.type
        return text[:_LONGEST_TEXT]


class Report(NamedTuple):
    header_id: int
    timestamp: str
    version: str
    order_id: str
    update_id: int
    last_node: str
    last_sequence: int
    metres_since_node: float
    sequences_ahead: Sequence[int]
    """Of the nodes that it has yet to pass, in the base and the horizon."""
    actions: Mapping[str, ActionState]
    mode: str
    position: Position | None
    """A vehicle that follows a wire or a tape may never give one."""
    is_localised: bool
    is_driving: bool
    is_paused: bool
    is_stopped_for_safety: bool
    is_charging: bool
    battery: float | None
    """As a share of a full charge."""
    errors: Sequence[Error]

    @property
    def is_automatic(self) -> bool:
        return self.mode in ("AUTOMATIC", "SEMIAUTOMATIC")

    @property
    def is_working(self) -> bool:
        actions = (each for each in self.actions.values() if each.type not in _INSTANT)
        return any(each.status not in (*_OVER, "WAITING") for each in actions)

    @property
    def is_idle(self) -> bool:
        """Whether nothing is left of its order."""
        actions = (each for each in self.actions.values() if each.type not in _INSTANT)
        return not self.sequences_ahead and all(each.status in _OVER for each in actions)

    @property
    def has_cancelled(self) -> bool:
        return any(
            each.type == "cancelOrder" and each.status != "FAILED" for each in self.actions.values()
        )

    def is_behind(self, other: "Report") -> bool:
        """A vehicle that restarts counts its messages from 0 again, but its clock goes on."""
        return self.header_id < other.header_id and self.timestamp <= other.timestamp


def read_state(payload: bytes) -> Report:
    """Raises InputError."""
    state = Fields.of(payload)
    power = state.part("batteryState", "powerSupply", is_optional=True)
    position_keys = "agvPosition", "mobileRobotPosition"
    where = state.part(*position_keys, is_optional=True)
    is_localised = where.flag("positionInitialized", "localized", default=True)
    actions = state.parts("actionStates") + state.parts("instantActionStates", is_optional=True)
    return Report(
        header_id=state.whole("headerId", default=0),
        timestamp=state.text("timestamp", default=""),
        version=state.text("version", default=""),
        order_id=state.text("orderId", default=""),
        update_id=state.whole("orderUpdateId", default=0),
        last_node=state.text("lastNodeId"),
        last_sequence=state.whole("lastNodeSequenceId"),
        metres_since_node=state.number("distanceSinceLastNode", default=0),
        sequences_ahead=[node.whole("sequenceId") for node in state.parts("nodeStates")],
        actions={each.text("actionId"): _action_state(each) for each in actions},
        mode=state.text("operatingMode"),
        position=_position(where) if state.has(*position_keys) and is_localised else None,
        is_localised=is_localised,
        is_driving=state.flag("driving", default=False),
        is_paused=state.flag("paused", default=False),
        is_stopped_for_safety=(
            state.part("safetyState").text("eStop", "activeEmergencyStop") != "NONE"
        ),
        is_charging=power.flag("charging", default=False),
        battery=_battery(power),
        errors=list(map(_error, state.parts("errors"))),
    )


def _position(where: Fields) -> Position:
    return Position(
        x=where.number("x"),
        y=where.number("y"),
        heading=math.degrees(math.remainder(where.number("theta"), math.tau)),
        map_id=where.text("mapId", default=""),
    )


def _battery(power: Fields) -> float | None:
    keys = "batteryCharge", "stateOfCharge"
    return min(max(power.number(*keys) / 100, 0), 1) if power.has(*keys) else None


def _action_state(action: Fields) -> ActionState:
    return ActionState(
        type=action.text("actionType", default=""),
        status=action.text("actionStatus"),
        result=action.text("resultDescription", "actionResult", default="")[:_LONGEST_TEXT],
    )


def _error(error: Fields) -> Error:
    references = error.parts("errorReferences", is_optional=True)
    return Error(
        type=error.text("errorType"),
        level=error.text("errorLevel"),
        description=error.text("errorDescription", default=""),
        references={
            each.loose_text("referenceKey"): each.loose_text("referenceValue")
            for each in references
        },
    )


def says_online(payload: bytes) -> bool:
    """From a `connection` message. Raises InputError."""
    return Fields.of(payload).text("connectionState") == "ONLINE"
