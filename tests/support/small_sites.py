"""Small untidy layouts, a brute-force search of them, and robots that drive what is released."""

import random
from functools import cache
from itertools import product

from tests.reference.layout import Layout, Neighbours, Piece, body_of
from tests.reference.releases import check


def small_site(seed):
    """A request whose robots stand anywhere that they fit."""
    rng = random.Random(seed)
    spots = rng.sample(list(product(range(4), range(3))), rng.randint(4, 9))
    nodes = [{"id": f"n{n}", "x": 2 * x, "y": 2 * y} for n, (x, y) in enumerate(spots)]
    names = [node["id"] for node in nodes]
    pairs = [(rng.choice(names[:n]), names[n]) for n in range(1, len(names))]
    pairs += [rng.sample(names, 2) for _ in range(rng.randint(0, 4))]
    edges = [{"start": start, "end": end, "two_way": rng.random() < 0.85} for start, end in pairs]
    zones = [{"id": "lift", "nodes": rng.sample(names, 2), "exclusive": True}][: rng.random() < 0.3]
    if rng.random() < 0.3:
        nodes[-1]["pass_through"] = True
        names.pop()
    fields = {"nodes": nodes, "edges": edges, "zones": zones}
    layout = Layout(fields)
    robots = []
    for name in rng.sample(names, min(rng.randint(2, 4), len(names) - 1)):
        stops = [{"node": node} for node in rng.sample(names, rng.randint(0, 2))]
        robot = {"id": f"r{name}", "at": name, "radius": rng.choice([0, 0.2, 0.45]), "stops": stops}
        if all(_is_clear(layout, (name, name), robot, other, other["at"]) for other in robots):
            robots.append(robot)
    return {"layout": fields, "robots": robots}


def _is_clear(layout, piece, robot, other, place):
    own = Piece(body_of(robot), None, *piece)
    return not _touch(layout, own, Piece(body_of(other), None, place, place))


@cache
def _touch(layout, piece, other):
    return any(True for _ in Neighbours(layout, [other]).touched_by(piece))


def can_finish(request):
    """Whether moving one robot at a time, by legal releases, can serve every stop."""
    layout = Layout(request["layout"])
    robots = request["robots"]

    def served(robot, node, stage):
        while robot["stops"][stage : stage + 1] == [{"node": node}]:
            stage += 1
        return node, stage

    def ends_of(state, number):
        robot = robots[number]
        others = [(robots[n], node) for n, (node, _) in enumerate(state) if n != number]
        line = [state[number][0]]
        for here in line:
            for start, end in layout.edges(None):
                if start == here and all(
                    _is_clear(layout, (start, end), robot, *other) for other in others
                ):
                    if not layout.nodes[end].get("pass_through"):
                        yield end
                    elif end not in line:
                        line.append(end)

    line = [tuple(served(robot, robot["at"], 0) for robot in robots)]
    seen = set(line)
    for state in line:
        if all(
            stage == len(robot["stops"]) for robot, (_, stage) in zip(robots, state, strict=True)
        ):
            return True
        for number, robot in enumerate(robots):
            for end in ends_of(state, number):
                after = (
                    *state[:number],
                    served(robot, end, state[number][1]),
                    *state[number + 1 :],
                )
                if after not in seen:
                    seen.add(after)
                    line.append(after)
    return False


def drive(dispatch, request, least_calls=0, rng=None, between=lambda request, call: None):
    """The last reply, once no work is left but that of stuck robots. Every reply is checked.

    Between calls each robot drives a random part of its release, and `between` may interfere.
    """
    rng = rng or random.Random(0)
    request = {"time_limit_ms": 50} | request
    layouts = {}
    for call in range(300):
        between(request, call)
        key = id(request["layout"])
        if key not in layouts:
            layouts[key] = Layout(request["layout"]), request["layout"]
        reply = dispatch(request)
        check(layouts[key][0], request, reply)
        check_no_silence(reply)
        stuck = {each["id"] for each in reply["stuck"]}
        is_moving = any(each["released"] and not each["halted"] for each in reply["robots"])
        has_work = any(each["stops"] and each["id"] not in stuck for each in reply["robots"])
        reported = {each["id"] for each in reply["stuck_orders"]}
        reported |= {route.get("order") for route in reply["routes"] if route["id"] in stuck}
        has_orders = any(order["id"] not in reported for order in reply["orders"])
        if not (call < least_calls or is_moving or has_work or has_orders):
            return reply
        request |= {"robots": [_driven(each, rng) for each in reply["robots"]]}
        request |= {"orders": reply["orders"]}
    raise AssertionError(f"stalled in silence: {reply}")


def check_no_silence(reply):
    """A robot with work and nothing released is at its stop, or says why it waits, or is stuck."""
    stuck = {each["id"] for each in reply["stuck"]}
    for robot, route in zip(reply["robots"], reply["routes"], strict=True):
        stops = robot["stops"]
        is_working = bool(stops) and stops[0].get("node") == robot["at"]
        if (stops or "order" in route) and not (robot["released"] or is_working):
            assert "waiting" in route or robot["id"] in stuck, (robot, route)


def _driven(robot, rng):
    if robot["halted"]:
        return robot
    count = rng.randint(0, len(robot["released"]))
    way = [robot["at"], *robot["released"]]
    at, *released = way[count:]
    stops = robot["stops"]
    if not released and stops and stops[0].get("node") == at:
        stops = stops[1:]
    came_from = {"came_from": way[count - 1]} if count else {}
    return robot | came_from | {"at": at, "released": released, "stops": stops}


def has_work(reply):
    return any(robot["stops"] for robot in reply["robots"])
