"""The safety check of dispatch: each rule alone, and beside the reference rules."""

import random

import pytest

from lockstep.model.dispatches import Ask, Dispatch, Forecast
from lockstep.schemas.base import load
from lockstep.verifier.site import fault_in
from tests.reference.layout import Layout
from tests.reference.releases import check
from tests.reference.replay import BrokenRule
from tests.support.calls import DISPATCH, SETTINGS
from tests.support.effort import cases
from tests.support.sites import layout, vehicle
from tests.support.wild_sites import wild_site

UP, DOWN = {"level": "1"}, {"level": "0"}
BAR = [{"x": x, "y": y} for x in (-1.5, 1.5) for y in (-0.2, 0.2)]


def fault_of(request, robots, asks=None):
    call = load(DISPATCH, request, SETTINGS)
    after = load(DISPATCH, request | {"robots": robots}, SETTINGS).robots
    routes = [Forecast(each.id, [], [], asks=(asks or {}).get(each.id)) for each in after]
    return fault_in(call, Dispatch(tuple(after), (), tuple(routes)))


def corner(edge=None, last=None, zone=None, **places):
    """East from a to b, with the fields in `edge`; then north to c, with those in `last`."""
    site = layout("abc", **{"a": (0, 0), "b": (6, 0), "c": (6, 6)} | places)
    site["edges"][0] |= edge or {}
    site["edges"][1] |= last or {}
    return site | {"zones": [{"id": "z", "nodes": ["b", *places]} | (zone or {})]}


def rule(words, site, released="b", other=None, own=None, safe=None, **more):
    """The tug is released from `a`. With `safe` changed in the request, that breaks no rule."""
    robots = [
        vehicle("tug", "a", **own or {}),
        *([vehicle("other", "p", **other)] if other is not None else []),
    ]
    return pytest.param(
        words, {"layout": site, "robots": robots} | more, list(released), safe, id=words
    )


def apart(site, x=40, y=40):
    return {
        "layout": site
        | {
            "nodes": [
                each | {"x": x, "y": y} if each["id"] == "p" else each for each in site["nodes"]
            ]
        }
    }


BENT = corner({"via": [{"x": 3, "y": -4}]}, p=(3, -4.5))
LIFT = corner({"seconds": 5}, a=(0, 0, DOWN), b=(6, 0, UP), c=(6, 6, UP), p=(6.5, 0, UP))
LIFT_FOOT = corner({"seconds": 5}, a=(0, 0, DOWN), b=(6, 0, UP), c=(6, 6, UP), p=(0, 0, DOWN))
RAMP = corner(a=(0, 0, DOWN), b=(6, 0, UP), c=(6, 6, UP), p=(5, 0.5, DOWN))
WIDE_EDGE = corner({"envelope": [{"x": 3, "y": 0}, {"x": 3, "y": -4}]}, p=(3, -4.5))
WIDE_NODE = corner(b=(6, 0, {"envelope": [{"x": 6, "y": 0}, {"x": 9, "y": 0}]}), p=(9.5, 0))
SWEPT = corner(p=(7.3, 1.3))
TURNED_AT_END = corner({"end_heading": 90}, p=(7.3, 1.3))
CROSSED = corner(p=(3, -3), q=(3, 3))
CROSSED["edges"].append({"start": "p", "end": "q"})
JOINED = corner(p=(9, 0), q=(6, -3))
JOINED["edges"] += [{"start": "p", "end": "b"}, {"start": "b", "end": "q"}]
SLIT = {"grid": [".#.", "...", ".#."], "cell_size": 0.5}
PLAIN = {"layout": corner()}
RULES = [
    rule(
        "taken back", corner(), "", own={"released": ["b"]}, safe={"robots": [vehicle("tug", "a")]}
    ),
    rule("halted", corner(), own={"halted": True}, safe={"robots": [vehicle("tug", "a")]}),
    rule("where none may", corner(b=(6, 0, {"pass_through": True})), safe=PLAIN),
    rule("no edge", corner({"types": ["fork"]}), safe=PLAIN),
    rule("closed", corner(), closed_nodes=["b"], safe={"closed_nodes": ["a"]}),
    rule(
        "closed",
        corner(),
        closed_edges=[{"start": "a", "end": "b"}],
        safe={"closed_edges": [{"start": "b", "end": "a"}]},
    ),
    rule(
        "turn so",
        corner({"turn_after": "right"}),
        "bc",
        safe={"layout": corner({"turn_after": "left"})},
    ),
    rule("turn so", corner(last={"turn_before": "none"}), "bc", safe=PLAIN),
    rule("turn so", corner(), "bc", own={"turn_speed": 0}, safe={"layout": corner(c=(12, 2))}),
    rule("its load", corner({"loaded": True}), safe={"layout": corner({"loaded": False})}),
    rule(
        "past its next stop",
        corner(),
        "bc",
        own={"stops": [{"zone": "z"}]},
        safe={"layout": corner(zone={"nodes": ["c"]})},
    ),
    rule(
        "must avoid", corner(), own={"avoid": ["z"]}, safe={"layout": corner(zone={"nodes": ["c"]})}
    ),
    rule(
        "hold b",
        JOINED,
        other={"released": ["b", "q"], "radius": 0},
        own={"radius": 0},
        safe={"robots": [vehicle("tug", "a"), vehicle("other", "p")]},
    ),
    rule(
        "exclusive",
        corner(zone={"exclusive": True}, p=(40, 40)),
        other={},
        safe={"layout": corner(p=(40, 40))},
    ),
    rule(
        "would touch",
        CROSSED,
        other={"released": ["q"]},
        safe={"robots": [vehicle("tug", "a"), vehicle("other", "p")]},
    ),
    *(
        rule("would touch", site, other={}, safe=apart(site))
        for site in (BENT, LIFT, LIFT_FOOT, WIDE_EDGE, WIDE_NODE)
    ),
    rule("would touch", RAMP, other={}, safe={"layout": RAMP | {"edges": LIFT["edges"]}}),
    rule(
        "would touch",
        SWEPT,
        "bc",
        other={},
        own={"footprint": BAR, "heading": 0, "radius": 0},
        safe=apart(SWEPT, 7.3, -1.3),
    ),
    rule(
        "would touch",
        TURNED_AT_END,
        other={},
        own={"footprint": BAR, "heading": 0, "radius": 0},
        safe={"layout": SWEPT},
    ),
    rule("would touch", corner(p=(0.3, 0.6)), other={}, safe={"layout": corner(p=(-0.3, 0.6))}),
    rule(
        "touch box",
        corner(),
        obstacles=[{"id": "box", "x": 3, "y": 1, "radius": 0.7}],
        safe={"obstacles": [{"id": "box", "x": -1, "y": 0, "radius": 0.7}]},
    ),
    rule("a wall", SLIT, ["1,1"], safe={"layout": SLIT | {"cell_size": 0.8}}),
]


@pytest.mark.parametrize(("words", "request_", "released", "safe"), RULES)
def test_each_rule_alone(words, request_, released, safe):
    def fault(request):
        tug, *others = request["robots"]
        tug = tug | {"at": "1,0"} if "grid" in request["layout"] else tug
        return fault_of(
            request | {"robots": [tug, *others]}, [tug | {"released": released}, *others]
        )

    assert words in fault(request_)
    assert fault(request_ | safe) is None


def test_the_rules_of_permits():
    site = corner(zone={"permit_seconds": 3, "exclusive": True})
    tug, other = vehicle("tug", "a", permits=["z"]), vehicle("other", "c")
    request = {"layout": site, "robots": [tug, other]}
    after = [tug | {"released": ["b"]}, other]
    ask = [Ask("z", "b")]
    assert fault_of(request, after, {"tug": ask}) is None
    assert "without a permit" in fault_of(
        request | {"robots": [vehicle("tug", "a"), other]}, after, {"tug": ask}
    )
    assert "given up" in fault_of(request, after)
    assert "two robots ask" in fault_of(request, after, {"tug": ask, "other": ask})


def is_safe(rules, request, robots):
    try:
        check(rules, request, {"robots": robots})
    except BrokenRule:
        return False
    return True


def extended(rng, rules, robot):
    way = [robot["at"], *robot.get("released", [])]
    while rng.random() < 0.45:
        onward = [end for start, end in rules.edges(robot["type"]) if start == way[-1]]
        way += rng.sample(onward, min(len(onward), 1))
    return robot | {"released": way[1:]}


def test_it_agrees_with_the_reference_on_random_releases():
    faults = []
    for seed in range(cases(200, 2_000)):
        rng = random.Random(seed)
        request = wild_site(seed) | {"orders": []}
        rules = Layout(request["layout"])
        for robot in request["robots"]:
            robot["halted"] = rng.random() < 0.03
            robot["stops"] = [stop for stop in robot["stops"] if "node" in stop]
        for _ in range(6):
            robots = [extended(rng, rules, each) for each in request["robots"]]
            faults.append(fault_of(request, robots))
            assert (faults[-1] is None) == is_safe(rules, request, robots), (seed, faults[-1])
            if faults[-1] is None:
                request["robots"] = robots
    assert 0.2 < faults.count(None) / len(faults) < 0.8
    for words in (
        "touch r",
        "touch box",
        "exclusive",
        "closed",
        "halted",
        "past its",
        "avoid",
        "turn",
        "load",
        "wall",
    ):
        assert any(words in fault for fault in faults if fault), words
