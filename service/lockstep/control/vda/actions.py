"""Actions: those of a stop, those that a site's file requires, and instant ones."""

from collections.abc import Sequence
from typing import Any, Literal
from uuid import NAMESPACE_URL, uuid4, uuid5

from lockstep.control.vda.envelopes import Version
from lockstep.model.dispatches import SiteStop
from lockstep.model.layouts import Json

Instant = Literal[
    "startPause",
    "stopPause",
    "cancelOrder",
    "startCharging",
    "stopCharging",
    "stateRequest",
    "factsheetRequest",
]


def instant_message(kind: Instant, version: Version) -> Json:
    is_mild = version == "3.0" or kind.endswith("Request")  # 3.0 allows no other blocking type
    action = {
        "actionId": str(uuid4()),
        "actionType": kind,
        "blockingType": "NONE" if is_mild else "HARD",
    }
    if version != "2.0":
        return {"actions": [action]}
    # The text of 2.0 and its schemas differ on both names, and vehicles follow either.
    action["actionName"] = kind
    return {"actions": [action], "instantActions": [action]}


def has_actions(stop: SiteStop) -> bool:
    return bool((stop.data or {}).get("actions"))


def actions_of(stop: SiteStop) -> list[Json]:
    """With new ids, since a vehicle takes a known id for an action that it has done."""
    return [_action(each, str(uuid4())) for each in (stop.data or {}).get("actions") or ()]


def required_in(properties: Json, occasion: str) -> list[Json]:
    """Of a node's or an edge's LIF properties. One `occasion` always gives the same ids."""
    listed: Sequence[Json] = properties.get("actions") or ()
    return [
        _action(each, str(uuid5(NAMESPACE_URL, f"{occasion}/{index}")))
        for index, each in enumerate(listed)
        if each.get("requirementType") == "REQUIRED"
    ]


def _action(given: Json, action_id: str) -> dict[str, Any]:
    action = {
        "actionId": action_id,
        "actionType": given.get("actionType"),
        "blockingType": given.get("blockingType") or "HARD",
    }
    if parameters := given.get("actionParameters"):
        action["actionParameters"] = parameters
    return action
