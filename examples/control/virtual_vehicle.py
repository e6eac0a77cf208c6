"""A simulated VDA 5050 vehicle, of version 2.0, 2.1 or 3.0. It drives only what it is sent."""

import cmath
import math
from datetime import UTC, datetime
from itertools import count

_STEERING = math.radians(20)  # a larger change of heading is a turn on the spot
_CURVE_POINTS = 60
_ACTION_SECONDS = 3
_OVER = "FINISHED", "FAILED"
_ERRORS_OF_3 = {
    "orderError": "OTHER_ORDER_ACTIVE",
    "orderUpdateError": "OUTDATED_ORDER_UPDATE",
    "noRouteError": "START_NODE_OUT_OF_RANGE",
    "validationError": "INVALID_ORDER_ACTION",
}


def point_of(position):
    return complex(position["x"], position["y"])


def curve_of(trajectory):
    """Points along a NURBS, by de Boor's algorithm."""
    controls = trajectory["controlPoints"]
    degree, knots = trajectory["degree"], trajectory["knotVector"]
    if degree == 1:
        return list(map(point_of, controls))

    def at(t):
        span = max(n for n in range(degree, len(controls)) if knots[n] <= t)
        near = controls[span - degree : span + 1]
        weights = [each.get("weight", 1) for each in near]
        points = [point_of(each) * weight for each, weight in zip(near, weights, strict=True)]
        for rank in range(1, degree + 1):
            for n in range(degree, rank - 1, -1):
                low, high = knots[span - degree + n], knots[span + 1 + n - rank]
                share = (t - low) / (high - low)
                points[n] = points[n - 1] + share * (points[n] - points[n - 1])
                weights[n] = weights[n - 1] + share * (weights[n] - weights[n - 1])
        return points[degree] / weights[degree]

    return [at(n / _CURVE_POINTS) for n in range(_CURVE_POINTS + 1)]


class VirtualVehicle:
    """`traits` are as in the control's settings. Places are complex numbers, and angles radians."""

    def __init__(self, name, traits, node, place, heading, map_id):
        self.name = name
        self.traits = traits
        self.version = traits.get("version", "2.1")[:3]
        self.place = place
        self.heading = heading
        self.map_id = map_id
        self.last_node = node
        self.level = traits.get("battery", {}).get("level", 1)
        self.mode = "AUTOMATIC"
        self.is_localised = True
        self.done = []
        """Each action of an order that it has finished, with its node or edge."""
        self.restart()

    def restart(self):
        self.order_id = ""
        self.update_id = 0
        self.last_sequence = 0
        self.errors = []
        self.is_paused = self.is_charging = self.is_driving = False
        self._headers = count()
        self._ahead = []  # pairs of an edge and the node after it
        self._end = None  # the last node of the base
        self._course = []
        self._actions = {}
        self._due = []  # pairs of an action and its node or edge
        self._worked = 0
        self._is_cancelled = False

    @property
    def prefix(self):
        return "vda5050/v3" if self.version == "3.0" else "uagv/v2"

    def clear_order(self):
        self._ahead, self._course, self._due = [], [], []
        self._worked = 0
        self._is_cancelled = True
        self.is_driving = False
        for state in self._actions.values():
            if state["actionStatus"] not in _OVER:
                state["actionStatus"] = "FAILED"

    def take_order(self, order):
        if (order["orderId"], order["orderUpdateId"]) == (self.order_id, self.update_id):
            return
        if fault := self.fault_in(order):
            self._refuse(order, *fault)
            return
        first, *rest = order["nodes"]
        if order["orderId"] != self.order_id:
            self._actions = {}
            self._is_cancelled = False
            self._announce([first])
            self._reach(first)
        self.order_id, self.update_id = order["orderId"], order["orderUpdateId"]
        self.errors = []
        self._ahead = [pair for pair in self._ahead if pair[1]["released"]]
        self._ahead += zip(order["edges"], rest, strict=True)
        self._announce(part for part in (*order["edges"], *rest) if part["released"])
        self._end = [node for node in order["nodes"] if node["released"]][-1]

    def fault_in(self, order):
        first = order["nodes"][0]
        if self.mode != "AUTOMATIC":
            return "orderError", "the vehicle is not in automatic mode"
        if order["orderId"] == self.order_id:
            is_next = order["orderUpdateId"] > self.update_id and not self._is_cancelled
            if not (is_next and first == self._end):
                return "orderUpdateError", "the update does not continue the base"
            return None
        if self._ahead or self._due:
            return "orderError", "another order is active"
        reach = first["nodePosition"]["allowedDeviationXY"]
        reach = reach["a"] if self.version == "3.0" else reach
        if order["orderUpdateId"] or abs(point_of(first["nodePosition"]) - self.place) > reach:
            return "noRouteError", "the order does not begin here"
        return None

    def _refuse(self, order, kind, description):
        keys = "orderId", "orderUpdateId"
        error = {
            "errorType": _ERRORS_OF_3[kind] if self.version == "3.0" else kind,
            "errorLevel": "WARNING",
            "errorDescription": description,
            "errorReferences": [
                {"referenceKey": key, "referenceValue": str(order[key])} for key in keys
            ],
        }
        self.errors = [error]

    def _announce(self, parts):
        for action in (action for part in parts for action in part["actions"]):
            named = {key: action[key] for key in ("actionId", "actionType")}
            self._actions[action["actionId"]] = named | {"actionStatus": "WAITING"}

    def take_instant(self, action):
        kind = action["actionType"]
        if kind == "cancelOrder":
            self.clear_order()
        elif kind in ("startPause", "stopPause"):
            self.is_paused = kind == "startPause"
        elif kind in ("startCharging", "stopCharging"):
            self.is_charging = kind == "startCharging"
        state = {"actionId": action["actionId"], "actionType": kind, "actionStatus": "FINISHED"}
        self._actions[action["actionId"]] = state

    def run(self, seconds):
        if battery := self.traits.get("battery"):
            rate = 1 / battery["charge_time"] if self.is_charging else -1 / battery["runtime"]
            self.level = min(max(self.level + rate * seconds, 0), 1)
        self.is_driving = False
        while seconds > 0 and self.mode == "AUTOMATIC" and not self.is_paused:
            if self._due:
                seconds = self._work(seconds)
            elif self._ahead and self._ahead[0][1]["released"]:
                self.is_driving = True
                seconds = self._drive(seconds)
            else:
                self.is_driving = False
                return

    def _work(self, seconds):
        action, where = self._due[0]
        state = self._actions[action["actionId"]]
        state["actionStatus"] = "RUNNING"
        self._worked += seconds
        left = self._worked - (0 if action["blockingType"] == "NONE" else _ACTION_SECONDS)
        if left >= 0:
            self._due.pop(0)
            self._worked = 0
            state.update(self.outcome_of(action, where))
        return left

    def outcome_of(self, action, where):
        self.done.append((action, where))
        return {"actionStatus": "FINISHED"}

    def _drive(self, seconds):
        """Returns the seconds that are left over."""
        edge, node = self._ahead[0]
        if not self._course:
            bends = curve_of(edge["trajectory"])[1:-1] if "trajectory" in edge else []
            self._course = [*bends, point_of(node["nodePosition"])]
        way = self._course[0] - self.place
        if abs(way) > 1e-6:
            along = 0 if edge.get("orientationType") == "GLOBAL" else cmath.phase(way)
            seconds = self._turn(along + edge.get("orientation", 0), seconds)
            limit = edge.get("maxSpeed", edge.get("maximumSpeed", math.inf))
            speed = min(self.traits.get("speed", 1), limit)
            driven = min(abs(way), speed * seconds)
            self.place += way / abs(way) * driven
            return seconds - driven / speed if driven == abs(way) else 0
        if len(self._course) == 1:
            seconds = self._turn(node["nodePosition"].get("theta", self.heading), seconds)
            if not seconds:
                return 0
            self._ahead.pop(0)
            self._due += [(action, edge["edgeId"]) for action in edge["actions"]]
            self._reach(node)
        self._course.pop(0)
        return seconds

    def _turn(self, heading, seconds):
        angle = math.remainder(heading - self.heading, math.tau)
        rate = math.radians(self.traits.get("turn_speed") or math.inf)
        if abs(angle) - rate * seconds <= _STEERING:
            self.heading = math.remainder(heading, math.tau)
            return seconds
        self.heading = math.remainder(self.heading + math.copysign(rate * seconds, angle), math.tau)
        return 0

    def _reach(self, node):
        self.last_node, self.last_sequence = node["nodeId"], node["sequenceId"]
        self.map_id = node["nodePosition"]["mapId"]
        self._due += [(action, node["nodeId"]) for action in node["actions"]]

    def header(self):
        manufacturer, serial_number = self.name.split("/")
        return {
            "headerId": next(self._headers),
            "timestamp": datetime.now(UTC).isoformat(timespec="milliseconds")[:-6] + "Z",
            "version": f"{self.version}.0",
            "manufacturer": manufacturer,
            "serialNumber": serial_number,
        }

    @property
    def news(self):
        """What the standard wants to be reported as soon as it changes."""
        statuses = [state["actionStatus"] for state in self._actions.values()]
        return self.last_sequence, self.is_driving, self.mode, self.is_localised, statuses

    def state(self):
        keys = "sequenceId", "released"
        state = self.header() | {
            "orderId": self.order_id,
            "orderUpdateId": self.update_id,
            "lastNodeId": self.last_node,
            "lastNodeSequenceId": self.last_sequence,
            "nodeStates": [
                {key: node[key] for key in ("nodeId", *keys)} for _, node in self._ahead
            ],
            "edgeStates": [
                {key: edge[key] for key in ("edgeId", *keys)} for edge, _ in self._ahead
            ],
            "actionStates": list(self._actions.values()),
            "driving": self.is_driving,
            "paused": self.is_paused,
            "operatingMode": self.mode,
            "errors": self.errors,
        }
        place = self.place
        position = {"x": place.real, "y": place.imag, "theta": self.heading, "mapId": self.map_id}
        if self.version == "3.0":
            return state | {
                "instantActionStates": [],
                "mobileRobotPosition": position | {"localized": self.is_localised},
                "powerSupply": {"stateOfCharge": 100 * self.level, "charging": self.is_charging},
                "safetyState": {"activeEmergencyStop": "NONE", "fieldViolation": False},
            }
        return state | {
            "agvPosition": position | {"positionInitialized": self.is_localised},
            "batteryState": {"batteryCharge": 100 * self.level, "charging": self.is_charging},
            "safetyState": {"eStop": "NONE", "fieldViolation": False},
        }
