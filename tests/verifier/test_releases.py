"""The verifier of releases beside the reference rules."""

import random

from lockstep.schemas.base import load
from lockstep.verifier.releases import fault_in
from tests.reference.layout import Layout, check
from tests.reference.replay import BrokenRule
from tests.support.calls import DISPATCH, SETTINGS
from tests.support.small_sites import small_site


def test_it_agrees_on_random_releases():
    faults = set()
    for seed in range(1500):
        rng = random.Random(seed)
        request = small_site(seed)
        rules = Layout(request["layout"], 1)
        request["closed_nodes"] = rng.sample(sorted(rules.nodes), rng.random() < 0.2)
        robots = []
        for robot in request["robots"]:
            robot["halted"] = rng.random() < 0.05
            robot["avoid"] = [zone for zone in rules.zones if rng.random() < 0.2]
            way = [robot["at"]]
            while rng.random() < 0.4:
                onward = [end for start, end in rules.edges if start == way[-1]]
                way.append(rng.choice(onward if onward and rng.random() < 0.9 else [*rules.nodes]))
            robots.append(robot | {"released": way[1:]})
        try:
            check(rules, request, {"robots": robots})
            is_safe = True
        except BrokenRule:
            is_safe = False
        call = load(DISPATCH, request, SETTINGS)
        fault = fault_in(call, load(DISPATCH, request | {"robots": robots}, SETTINGS).robots)
        assert (fault is None) == is_safe, seed
        faults.add(fault)
    for words in ("would touch", "exclusive", "closed", "halted", "past its", "must avoid"):
        assert any(words in fault for fault in faults if fault), words
    assert None in faults
