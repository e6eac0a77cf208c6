import csv
import json
import subprocess
from xml.etree import ElementTree

import pytest

from tests.support.server import LOCKSTEP, ROOT
from tests.support.sites import layout, vehicle

DEPOT = ROOT / "examples/depot.lif.json"
LINE = layout("ab", a=(0, 0), b=(10, 0))


def simulate(site, *options):
    text = json.dumps(site) if isinstance(site, dict) else site.read_text()
    command = [LOCKSTEP, "simulate", "-", *map(str, options)]
    return subprocess.run(command, input=text, capture_output=True, text=True)


def test_a_lone_punctual_robot_serves_what_arithmetic_says():
    options = "--robots", 1, "--lateness", 0, "--dwell", 3, "--minutes", 30, "--json"
    figures = json.loads(simulate(LINE, *options).stdout)
    assert figures["stops_per_hour"] == pytest.approx(3600 / (10 + 2 + 3), rel=0.04)
    assert figures["waiting_share"] < 0.04


def test_more_robots_serve_more_and_wait_more(tmp_path):
    done = simulate(DEPOT, "--robots", "1,5", "--minutes", 8, "--csv", "--svg", tmp_path / "p.svg")
    one, five = csv.DictReader(done.stdout.splitlines())
    assert float(five["stops_per_hour"]) > 2 * float(one["stops_per_hour"]) > 0
    assert float(five["waiting_share"]) > float(one["waiting_share"])
    picture = ElementTree.parse(tmp_path / "p.svg")
    assert len(picture.findall(".//{*}animateTransform")) == 5
    assert "Goods in" in {each.text for each in picture.findall(".//{*}text")}
    assert done.stderr == ""


def test_it_warns_of_what_will_hurt(tmp_path):
    site = layout("abc", a=(0, 0), b=(9, 0), c=(4, 0.5), pit=(0, 9), island=(9, 9))
    site["edges"].append({"start": "a", "end": "pit"})
    site["zones"].append({"id": "<script>", "nodes": ["a"]})
    done = simulate(site, "--robots", "1,9", "--minutes", 1, "--svg", tmp_path / "p.svg")
    for words in ("reached: island", "left: pit and island", "turns at: c", "room for 3"):
        assert words in done.stderr
    assert done.stdout.startswith("1 robot: ")
    assert "<script>" not in (tmp_path / "p.svg").read_text()


def test_a_site_may_bring_its_own_robots_and_places():
    places = [{"node": "a"}, {"node": "b"}]
    site = {"layout": LINE, "robots": [vehicle("fast", "a", speed=10)], "places": places}
    assert json.loads(simulate(site, "--minutes", 1, "--json").stdout)["stops_per_hour"] > 1000


def test_a_nodes_name_stays_text_in_a_spreadsheet():
    site = ROOT / "tests/cases/layouts/formulas.json"
    _, row = csv.reader(simulate(site, "--robots", 3, "--minutes", 3, "--csv").stdout.splitlines())
    names = row[-1].split("; ")
    assert len(names) == 3
    assert all(name.startswith("'") and name.isprintable() for name in names)


FACTORY = ROOT / "examples/factory.lif.json"
RING = layout(a=(0, 0), b=(10, 0), c=(20, 0), d=(20, 5), e=(10, 5), f=(0, 5))
RING["edges"] = [
    {"start": start, "end": end} for start, end in zip("abcdef", "bcdefa", strict=True)
]
CARTS = {
    "vehicles": [{"type": "cart", "radius": 0.3}],
    "flows": [{"pick_up": ["a"], "drop_off": ["d"], "per_hour": 80, "due_in": 120, "dwell": 2}],
}


@pytest.fixture
def saved(tmp_path):
    def saved(scenario):
        (file := tmp_path / "scenario.json").write_text(json.dumps(scenario))
        return file

    return saved


def test_the_example_factory_runs_all_three_types_and_is_reported(tmp_path, saved):
    scenario = json.loads((ROOT / "examples/factory.scenario.json").read_text())
    scenario["fleets"] = scenario["fleets"][2:]
    outputs = "--report", tmp_path / "r.html", "--svg", tmp_path / "p.svg"
    done = simulate(FACTORY, saved(scenario), "--minutes", 6, "--seeds", 2, "--json", *outputs)
    figures = json.loads(done.stdout)
    assert figures["stuck"] == []
    assert (
        figures["orders_per_hour_low"]
        < figures["orders_per_hour"]
        < figures["orders_per_hour_high"]
    )
    for own in figures["types"]:
        shares = [own[each] for each in ("driving", "working", "waiting", "charging", "idle")]
        assert sum(shares) == pytest.approx(1, abs=0.01)
    report = (tmp_path / "r.html").read_text()
    assert all(words in report for words in ("Orders an hour", "forklift", "s of waiting"))
    turning = ElementTree.parse(tmp_path / "p.svg").findall(
        ".//{*}animateTransform[@type='rotate']"
    )
    assert len(turning) == 4


def test_the_smallest_fleet_is_good_enough_and_one_fewer_is_not(saved):
    done = simulate(RING, saved(CARTS), "--on-time", 0.8, "--minutes", 20, "--seeds", 1, "--json")
    *tried, smallest = map(json.loads, done.stdout.splitlines())
    assert smallest["on_time"] >= 0.8
    assert {each["robots"]: each["on_time"] for each in tried}[smallest["robots"] - 1] < 0.8


def test_a_share_that_no_fleet_can_meet_is_said_to_be_so(saved):
    hurried = CARTS | {"flows": [CARTS["flows"][0] | {"due_in": 5}], "on_time": 0.9}
    done = simulate(RING, saved(hurried), "--minutes", 4, "--seeds", 1)
    assert done.returncode != 0
    assert "no fleet that was tried has 90%" in done.stderr


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"drop_off": ["island"]}, "island, in flows[0].drop_off, cannot be reached"),
        ({"pick_up": ["nowhere"]}, "nowhere, in flows[0].pick_up, is no station"),
        ({"types": ["tug"]}, "flows[0].types names tug"),
        ({"per_hour": 0}, "flows[0].per_hour must be above 0"),
    ],
)
def test_a_bad_flow_is_named(saved, change, words):
    site = RING | {"nodes": [*RING["nodes"], {"id": "island", "x": 50, "y": 50}]}
    assert words in simulate(site, saved(CARTS | {"flows": [CARTS["flows"][0] | change]})).stderr


def test_eight_robots_on_a_one_way_site_do_not_jam():
    site = ROOT / "tests/cases/layouts/one_way_site.json"
    done = simulate(site, "--robots", "6,8", "--minutes", 8, "--json")
    six, eight = map(json.loads, done.stdout.splitlines())
    assert eight["stuck"] == []
    assert eight["stops_per_hour"] >= 0.9 * six["stops_per_hour"]
