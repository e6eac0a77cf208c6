"""One vehicle's side of VDA 5050: its `state` in, and `order` updates out.

The release is the base, and the rest of the route is the horizon. Only one update is under way at
a time, and it is sent again until the vehicle's state names it.
"""

import math
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Any
from uuid import uuid4

Json = dict[str, Any]
_DEVIATION = 0.1  # metres from a node, at which a vehicle has reached it


class Site:
    """A layout, as VDA 5050 names its parts."""

    def __init__(self, layout: Json) -> None:
        self.layout = layout
        self.nodes = {node["id"]: node for node in layout["nodes"]}
        self._edges = {(edge["start"], edge["end"]): edge for edge in layout["edges"]}
        for edge in layout["edges"]:
            if edge.get("two_way"):
                self._edges[edge["end"], edge["start"]] = edge | {"via": edge.get("via", [])[::-1]}

    def position(self, name: str) -> Json:
        node = self.nodes[name]
        return {"x": node["x"], "y": node["y"], "mapId": node.get("level", "map")}

    def node(self, name: str, sequence: int, released: bool) -> Json:
        return {
            "nodeId": name,
            "sequenceId": sequence,
            "released": released,
            "nodePosition": self.position(name) | {"allowedDeviationXy": _DEVIATION},
            "actions": [],
        }

    def edge(self, start: Json, end: Json) -> Json:
        """Between two nodes of an order."""
        ends = start["nodeId"], end["nodeId"]
        ours = self._edges[ends]
        edge = {
            "edgeId": ">".join(ends),
            "sequenceId": start["sequenceId"] + 1,
            "released": end["released"],
            "startNodeId": ends[0],
            "endNodeId": ends[1],
            "actions": [],
        }
        if "max_speed" in ours:
            edge["maxSpeed"] = ours["max_speed"]
        if ours.get("via"):
            points = [self.nodes[ends[0]], *ours["via"], self.nodes[ends[1]]]
            edge["trajectory"] = {
                "degree": 1,
                "knotVector": [0, *(n / (len(points) - 1) for n in range(len(points))), 1],
                "controlPoints": [{"x": point["x"], "y": point["y"]} for point in points],
            }
        return edge


def action_for(stop: Json) -> Json:
    """Change this to your vehicles' actions, such as pick and drop."""
    return {
        "actionId": str(uuid4()),
        "actionType": "noop",
        "blockingType": "HARD",
        "actionParameters": [{"key": "duration", "value": stop.get("dwell", 0)}],
    }


@dataclass
class Vehicle:
    """All of this is saved before any update is sent."""

    robot: Json
    """As /v1/dispatch takes it."""
    update: Json | None = None
    """The last one."""
    is_accepted: bool = True
    sent: int = 0
    """How many of the released nodes are in its base."""
    action: str | None = None
    """The id of that for its next stop, once it is sent."""
    is_idle: bool = True
    errors: list[str] = field(default_factory=list)

    def hear(self, state: Json) -> Json | None:
        """Returns a stop that has been served, if any."""
        self.errors = [
            error.get("errorDescription", error["errorType"]) for error in state["errors"]
        ]
        self.robot["halted"] = (
            state["operatingMode"] not in ("AUTOMATIC", "SEMIAUTOMATIC")
            or state["safetyState"]["eStop"] != "NONE"
            or any(error["errorLevel"] == "FATAL" for error in state["errors"])
        )
        if "agvPosition" in state:
            self.robot["heading"] = math.degrees(state["agvPosition"]["theta"])
        statuses = {each["actionId"]: each["actionStatus"] for each in state["actionStates"]}
        is_idle = not state["nodeStates"] and set(statuses.values()) <= {"FINISHED", "FAILED"}
        if self.update and all(
            state[key] == self.update[key] for key in ("orderId", "orderUpdateId")
        ):
            self.is_accepted = True
            self.is_idle = is_idle
            # The first node of an order is listed until the vehicle has seen that it stands there.
            ahead = [
                node for node in state["nodeStates"] if node["released"] and node["sequenceId"]
            ]
            self._pass(self.sent - len(ahead), state["lastNodeId"])
            if statuses.get(self.action) == "FINISHED":
                self.action = None
                return self.robot["stops"].pop(0)
        elif self.is_accepted and self.update and is_idle:
            self._begin_again(state["lastNodeId"])
        return None

    def _pass(self, count: int, last_node: str) -> None:
        way = [self.robot["at"], *self.robot["released"]]
        if count >= 0 and way[count] == last_node:
            self.robot |= {"at": last_node, "released": way[count + 1 :]}
            self.sent -= count

    def _begin_again(self, last_node: str) -> None:
        """It has forgotten its order, as after being switched off."""
        way = [self.robot["at"], *self.robot["released"]]
        if last_node in way:
            self._pass(way.index(last_node), last_node)
            self.update = self.action = None
            self.sent = 0
            self.is_idle = True

    def plan_update(self, route: list[str], site: Site) -> None:
        """`route` has the nodes after `at`, the released ones first."""
        way = [self.robot["at"], *self.robot["released"]]
        stops = self.robot["stops"]
        needs_action = bool(stops) and stops[0].get("node") == way[-1] and not self.action
        fresh = way[self.sent + 1 :]
        if not self.is_accepted or not (fresh or needs_action):
            return
        if self.is_idle:
            header = {"orderId": str(uuid4()), "orderUpdateId": 0}
            first = 0
        else:
            assert self.update
            if not fresh:
                # An action cannot be added to a node of the base. A new order will carry it, once
                # this one is over; and it is over only when it has no horizon.
                needs_action = False
                if self.update["nodes"][-1]["released"]:
                    return
            header = {
                "orderId": self.update["orderId"],
                "orderUpdateId": self.update["orderUpdateId"] + 1,
            }
            first = max(node["sequenceId"] for node in self.update["nodes"] if node["released"])
        names = [way[self.sent], *fresh, *(route[len(way) - 1 :] if fresh else ())]
        nodes = [site.node(name, first + 2 * n, n <= len(fresh)) for n, name in enumerate(names)]
        if needs_action:
            nodes[len(fresh)]["actions"] = [action := action_for(stops[0])]
            self.action = action["actionId"]
        self.update = header | {
            "nodes": nodes,
            "edges": [site.edge(*ends) for ends in pairwise(nodes)],
        }
        self.sent = len(way) - 1
        self.is_accepted = self.is_idle = False
