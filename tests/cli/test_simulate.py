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
