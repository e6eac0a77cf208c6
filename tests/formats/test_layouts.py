import base64
import io
import math
import random
import re
from itertools import pairwise
from pathlib import Path

import pytest
from PIL import Image

import lockstep
from tests.support.server import ROOT
from tests.support.service import refusal

FOLDER = Path(__file__).parents[1] / "cases/layouts"
FLEETS = {"tower.building.yaml": "0", "bend.lif.json": "tug"}
NAMES = ["bend.lif.json", "plant.xml", "routes.geojson", "tower.building.yaml", "tower_nav.yaml"]


@pytest.fixture
def convert(client):
    def convert(name, change=lambda text: text, **fields):
        body = {"map": change((FOLDER / name).read_text()), "fleet": FLEETS.get(name)}
        return client.post("/v1/convert", json=body | fields)

    return convert


def brief(reply):
    assert reply.json["problems"] == []
    parts = (reply.json["layout"][name] for name in ("nodes", "edges", "zones"))
    return [
        [tuple(value for key, value in each.items() if key != "lif") for each in part]
        for part in parts
    ]


def test_a_building_in_pixels_with_a_turned_level_and_a_lift(convert):
    reply = convert("tower.building.yaml")
    assert brief(reply) == [
        [
            ("café", 0, -2, "ground"),
            ("ground-1", 10, -2, "ground", True),
            ("ground-2", 10, -6, "ground"),
            ("roof-0", 10, -6, "roof"),
            ("garden", 0, -6, "roof"),
        ],
        [
            ("café", "ground-1", True, 0.5),
            ("ground-1", "ground-2"),
            ("roof-0", "garden", True),
            ("ground-2", "roof-0", True, 15),
        ],
        [
            ("till", ["café"]),
            ("hall", ["ground-1", "ground-2"], True),
            ("goods", ["ground-2", "roof-0"], True, 10),
            ("front", ["ground-1"], 5),
        ],
    ]
    assert any(
        re.match("a robot needs a permit at each door.*: front", each)
        for each in reply.json["warnings"]
    )


def test_a_building_in_wgs_84_keeps_its_distances(client):
    text = """coordinate_system: wgs84\nname: x\nlevels: {L1: {lanes: [[0, 1], [0, 2]],
        vertices: [[10, 60, 0, a], [10.001, 60, 0, b], [10, 60.001, 0, c]]}}"""
    nodes, *_ = brief(client.post("/v1/convert", json={"map": text}))
    assert [node[1:3] for node in nodes] == [
        (0, 0),
        (pytest.approx(55.80, abs=0.01), 0),
        (0, pytest.approx(111.41, abs=0.01)),
    ]


def test_a_nav_graph_whose_levels_share_a_name(convert):
    _, edges, zones = brief(convert("tower_nav.yaml"))
    assert edges == [
        ("dock ground-0", "ground-1", 0.5),
        ("ground-1", "dock ground-0"),
        ("roof-0", "dock roof-1"),
        ("ground-1", "roof-0", True, 15),
    ]
    assert [zone[0] for zone in zones] == ["bridge", "goods", "front"]


@pytest.mark.parametrize("old", [False, True])
def test_a_plant_in_millimetres(convert, old):
    def aged(text):
        return text.replace("positionX", "xPosition").replace("positionY", "yPosition")

    reply = convert("plant.xml", aged if old else str)
    assert brief(reply) == [
        [("a", 0, 0), ("b", 4.5, 0, True), ("Süd", 4.5, -3)],
        [("a", "b", 1.2, "ab"), ("b", "Süd", 1, "bs"), ("b", "a", 0.3, 180, "ab")],
        [("parking", ["a"], True), ("oven", ["Süd"]), ("neck", ["a", "b"], True)],
    ]
    assert reply.json["warnings"] == [
        "locked paths are left out: sa",
        "1 station cannot be left: oven",
    ]


def test_a_route_graph_takes_only_absolute_speed_limits(convert):
    reply = convert("routes.geojson")
    assert [edge.get("max_speed") for edge in reply.json["layout"]["edges"]] == [0.4, None]
    assert reply.json["warnings"][0].endswith(": 2>1")


def test_a_trajectory_that_is_a_quarter_circle(convert):
    reply = convert("bend.lif.json")
    (edge,) = reply.json["layout"]["edges"]
    points = [2, *(complex(*point.values()) for point in edge["via"]), 2j]
    assert list(map(abs, points)) == pytest.approx([2] * len(points), abs=1e-3)
    assert min(abs(a + b) / 2 for a, b in pairwise(points)) > 1.995
    assert (edge["max_speed"], edge["loaded"]) == (0.7, False)


def test_only_the_chosen_fleets_lanes_are_taken(convert):
    assert brief(convert("bend.lif.json", fleet="fork")) == [
        [("east", 2, 0, "0")],
        [],
        [("dock", ["east"])],
    ]
    assert brief(convert("tower.building.yaml", fleet="3"))[1] == [("ground-2", "café", True)]


@pytest.mark.parametrize(("name", "listed"), [*zip(FLEETS, ["0, 3", "fork, tug"], strict=True)])
def test_an_unknown_fleet_is_told_the_files_own(convert, name, listed):
    (fault,) = refusal(convert(name, fleet="other"))["errors"]
    assert fault["pointer"] == "/fleet"
    assert fault["detail"].endswith(listed)


@pytest.mark.parametrize(
    ("name", "old", "new", "line", "cause"),
    [
        ("plant.xml", "<model", '<!DOCTYPE m [<!ENTITY e SYSTEM "x">]><model', 2, "DOCTYPE"),
        ("plant.xml", 'destinationPoint="b"', 'destinationPoint="q"', 6, "no node q"),
        ("plant.xml", '"-3000"', '"NaN"', 5, "must be a number"),
        ("plant.xml", 'member name="ab"', 'member name="q"', 10, "nothing named q"),
        ("routes.geojson", '"endid": 1', '"endid": 9', 4, "no node 9"),
        ("routes.geojson", '{"id": 2}', '{"id": 1}', 7, "two nodes"),
        ("bend.lif.json", '"endNodeId": "north"', '"endNodeId": "q"', 8, "no node q"),
        ("bend.lif.json", '"maxSpeed": 0.7', '"maxSpeed": -1', 9, "maxSpeed"),
        ("tower.building.yaml", "[1, 2, {", "[1, 7, {", 11, "no number '7'"),
        ("tower.building.yaml", "[3, 10]", "[3, 0]", 14, "must have a length"),
    ],
)
def test_damage_gets_its_line_and_cause(convert, name, old, new, line, cause):
    detail = refusal(convert(name, lambda text: text.replace(old, new)))["detail"]
    assert detail.startswith(f"line {line}: ")
    assert cause in detail


@pytest.mark.parametrize("name", sorted(set(NAMES) - {"tower_nav.yaml"}))
def test_a_cut_file_is_refused_with_a_line(convert, name):
    length = len((FOLDER / name).read_text())
    for end in range(60, length - 12, 7):
        assert "line " in refusal(convert(name, lambda text, end=end: text[:end]))["detail"]


@pytest.mark.parametrize("name", NAMES)
def test_no_damage_is_a_fault_of_ours(convert, name):
    rng = random.Random(1)
    values = ["null", "[]", "{}", '""', "-1", "0", "1e99", "[[]]", '"x"', "true"]

    def damaged(text):
        patterns = r"-?[\d.]+", r'"\w*"', r"\[[^][]*\]", r"\{[^{}]*\}"
        value = rng.choice([found for each in patterns for found in re.finditer(each, text)])
        return text[: value.start()] + rng.choice(values) + text[value.end() :]

    assert {convert(name, damaged).status_code for _ in range(400)} == {200, 422}


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.filterwarnings("ignore")
def test_lif_that_is_written_reads_back(name, tmp_path):
    layout = lockstep.read_layout(FOLDER / name, fleet=FLEETS.get(name))
    lockstep.write_lif(layout, tmp_path / "site.json")
    again = lockstep.read_layout(tmp_path / "site.json")

    def said(site):
        nodes = {(node.id, node.point, node.level) for node in site.nodes}
        stations = [(zone.id, zone.nodes) for zone in site.zones if zone.is_station]
        lanes = site.lanes_for(None)
        ways = {ends: (each.max_speed, each.via, each.orientation) for ends, each in lanes.items()}
        return nodes, stations, ways

    assert said(again) == said(layout)


def test_a_ros_map_gives_a_layout_in_its_own_metres(client):
    Image.new("L", (4, 2), 255).save(picture := io.BytesIO(), "PNG")
    body = {
        "map": f"image: m.png\nresolution: 0.25\norigin: [10, 20, {math.pi / 2}]",
        "image": base64.b64encode(picture.getvalue()).decode(),
        "cell_size": 0.5,
    }
    layout = client.post("/v1/convert", json=body).json["layout"]
    assert layout == {"grid": [".."], "cell_size": 0.5, "origin": {"x": 10, "y": 20, "angle": 90}}
    robot = {"id": "tug", "at": "0,0", "stops": [{"node": "0,1"}]}
    assert lockstep.dispatch(layout, [robot]).routes[0].seconds == [pytest.approx(0.5, abs=0.1)]


def test_the_example_is_the_playgrounds_depot():
    ours = lockstep.read_layout(ROOT / "service/lockstep/api/static/site/depot.json")
    example = lockstep.read_layout(ROOT / "examples/depot.lif.json")
    assert [node._replace(map_id=None) for node in example.nodes] == ours.nodes
    assert example.zones == ours.zones
    assert ours.lanes_for(None).keys() == example.lanes_for(None).keys()
