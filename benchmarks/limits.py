"""`make bench-limits`: every limit of a fleet at its largest, alone and in pairs, over HTTP.

Each request must be answered within its time limit, plus 10%, plus 100 ms, plus MS_PER_MEGABYTE for
each megabyte of the request and the reply.
"""

import argparse
import random
import time
from itertools import combinations

import orjson

from benchmarks.report import print_machine, print_row
from lockstep.model import robots as limits
from tests.support.maps import cell
from tests.support.server import Server

MS_PER_MEGABYTE = 300
SIDE = 1_100


class Fleet:
    """A few plain robots, until limits are raised. Robots stand in the top left of the floor."""

    def __init__(self, names):
        self.rng, self.side, self.count, self.shapes = random.Random(1), SIDE, 4, [["x"]]
        self.stops, self.dwell, self.committed, self.zones, self.closures = 1, 0, 0, 0, 0
        self.steps, self.is_late = 5, False
        for name in names:
            LIMITS[name](self)

    def odd_shapes(self, side, count):
        marks = "".join(self.rng.choices("xx.", k=side * side * count))
        rows = [f"x{marks[first + 1 : first + side]}" for first in range(0, len(marks), side)]
        self.shapes = [rows[first : first + side] for first in range(0, len(rows), side)]
        self.count = max(self.count, count)

    def place(self):
        return cell(*(self.rng.randrange(SIDE - 300, SIDE - 50) for _ in range(2)))

    def problem(self):
        area = len(self.shapes[0]) ** 2
        count, pitch = min(self.count, limits.MAX_AREA // area), len(self.shapes[0]) + 1
        moves = min(self.committed, limits.MAX_COMMITTED_AREA // (area * count))
        stops = min(self.stops, 300_000 // count)  # what fits a request
        robots = [
            {
                "start": cell(50 + n // (780 // pitch) * pitch, 50 + n % (780 // pitch) * pitch),
                "shape": self.shapes[n % len(self.shapes)],
                "drive": "free",
                "committed": ("LR" * moves)[:moves],
                "stops": [
                    {"cell": self.place(), "dwell": self.dwell // stops} for _ in range(stops)
                ],
            }
            | ({"goal_zone": str(n % self.zones)} if self.zones else {})
            for n in range(count)
        ]
        closures = [
            {"cell": self.place(), "first_step": 1 + n % 900, "last_step": limits.MAX_STEP - n}
            for n in range(self.closures)
        ]
        if self.is_late:
            closures[:1] = [{"cell": robots[0]["start"], "first_step": 990, "last_step": 999}]
        zones = [{"id": str(n), "cells": [self.place(), self.place()]} for n in range(self.zones)]
        grid = ["." * self.side] * self.side
        return {
            "mode": "fleet",
            "grid": grid,
            "robots": robots,
            "closures": closures,
            "zones": zones,
        }


LIMITS = {
    "cells": lambda fleet: setattr(fleet, "side", 4_096),
    "robots": lambda fleet: setattr(fleet, "count", 10_000),
    "large shapes": lambda fleet: fleet.odd_shapes(32, limits.MAX_SHAPES_AREA // 32**2),
    "many shapes": lambda fleet: fleet.odd_shapes(11, limits.MAX_SHAPES),
    "stops": lambda fleet: setattr(fleet, "stops", limits.MAX_STOPS),
    "dwells": lambda fleet: setattr(fleet, "dwell", limits.MAX_DWELL),
    "commitments": lambda fleet: setattr(fleet, "committed", limits.MAX_COMMITTED),
    "zones": lambda fleet: setattr(fleet, "zones", limits.MAX_ZONES),
    "closures": lambda fleet: setattr(fleet, "closures", limits.MAX_CLOSURES),
    "steps": lambda fleet: vars(fleet).update(steps=1_000, is_late=True),
}


def measure(server, route, fleet, problem, limit_ms):
    """The share of its allowance that a request took, and a line about it."""
    problem = problem | {"time_limit_ms": limit_ms}
    body = orjson.dumps(problem if route == "solve" else {"problem": problem, "steps": fleet.steps})
    began = time.perf_counter()
    reply = server.post(f"/v1/{route}", data=body, headers={"Content-Type": "application/json"})
    took = 1000 * (time.perf_counter() - began)
    allowed = 1.1 * limit_ms + 100 + MS_PER_MEGABYTE * (len(body) + len(reply.content)) / 1e6
    said = reply.json().get("code") or reply.json().get("status") or "moves"
    assert reply.status_code in (200, 422), reply.text
    return took / allowed, f"{route}, {limit_ms} ms: {said} in {took:,.0f} of {allowed:,.0f} ms"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("only", nargs="*", help="only these limits, alone and in pairs")
    names = parser.parse_args().only or list(LIMITS)
    print_machine()
    with Server() as server:
        for chosen in [*combinations(names, 1), *combinations(names, 2)]:
            fleet = Fleet(chosen)
            problem = fleet.problem()
            share, worst = max(
                measure(server, route, fleet, problem, limit_ms)
                for route in ("solve", "advance")
                for limit_ms in (1, 500)
            )
            print_row(" and ".join(chosen), worst, "in time", share <= 1)


if __name__ == "__main__":
    main()
