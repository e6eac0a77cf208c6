"""All that a site's file says of traffic is honoured, or is named in a warning."""

import json
import math
import random
import warnings
from pathlib import Path

import pytest
import shapely

import lockstep
from tests.support.calls import dispatch
from tests.support.service import refusal
from tests.support.sites import vehicle

FOLDER = Path(__file__).parents[1] / "cases/layouts"


@pytest.fixture
def convert(client):
    def convert(source, **fields):
        is_a_name = isinstance(source, str) and "<" not in source and "\n" not in source
        text = (FOLDER / source).read_text() if is_a_name else source
        body = {"map": text if isinstance(text, str) else json.dumps(text), **fields}
        reply = client.post("/v1/convert", json=body)
        assert reply.status_code == 200, reply.json
        return {"warnings": []} | reply.json

    return convert


def warns(reply, *words):
    return all(any(word in warning for warning in reply["warnings"]) for word in words)


def lif(nodes, edges, stations=()):
    """A node is (id, x, y, properties by type), then perhaps its level and its map."""
    layouts = {}
    for name, x, y, uses, *place in nodes:
        level, map_id = place or ("0", "hall")
        layout = layouts.setdefault(level, {"layoutId": level or "all", "nodes": [], "edges": []})
        layout |= {"layoutLevelId": level} if level else {}
        layout["nodes"].append(
            {"nodeId": name, "mapId": map_id, "nodePosition": {"x": x, "y": y}}
            | {"vehicleTypeNodeProperties": typed(uses)}
        )
    first = next(iter(layouts.values()))
    first["stations"] = list(stations)
    first["edges"] = [
        {"edgeId": start + end, "startNodeId": start, "endNodeId": end}
        | {"vehicleTypeEdgeProperties": typed(uses)}
        for start, end, uses in edges
    ]
    return {"metaInformation": {"lifVersion": "1.0.0"}, "layouts": list(layouts.values())}


def typed(uses):
    return [{"vehicleTypeId": name} | properties for name, properties in uses.items()]


def doing(name):
    return {
        "actions": [{"actionType": name, "requirementType": "REQUIRED", "blockingType": "HARD"}]
    }


BOTH, TUG = {"fork": {}, "tug": {}}, {"tug": {}}
BACKING_OUT = {"vehicleOrientation": math.pi, "rotationAtStartNodeAllowed": "NONE", "maxHeight": 2}
WORKS = lif(
    [
        ("a", 0, 0, BOTH),
        ("b", 5, 0, BOTH),
        ("bay", 5, 4, {"fork": {"theta": math.pi / 2} | doing("pick")}),
        ("gate", 10, 0, TUG),
        ("car", 15, 0, TUG),
        ("plug", 0, 5, {"tug": doing("startCharging")}),
        ("top", 15, 0, TUG, "1", "loft"),
    ],
    [
        ("a", "b", BOTH),
        ("b", "a", {"fork": {"maxSpeed": 0.5}, "tug": {}}),
        ("b", "bay", {"fork": {"loadRestriction": {"unloaded": True, "loaded": False}}}),
        ("bay", "b", {"fork": BACKING_OUT}),
        *((*ends, {"tug": doing("openDoor")}) for ends in [("b", "gate"), ("gate", "b")]),
        *(
            (*ends, TUG)
            for pair in ["gate car", "car top", "a plug"]
            for ends in [pair.split(), pair.split()[::-1]]
        ),
    ],
    [{"stationId": "rack", "interactionNodeIds": ["bay"], "stationHeight": 1.2}],
)


def test_one_conversion_has_all_types_with_their_own_rules(convert):
    edges = convert(WORKS)["layout"]["edges"]
    assert [(edge["id"], edge["types"], edge.get("max_speed")) for edge in edges[:3]] == [
        ("ab", ["fork", "tug"], None),
        ("ba", ["fork"], 0.5),
        ("ba", ["tug"], None),
    ]
    assert edges[3].items() >= {"loaded": False, "end_heading": 90}.items()
    assert edges[4].items() >= {"orientation": 180, "turn_before": "none"}.items()


def test_actions_tell_chargers_and_doors_and_a_lift_is_one_zone_with_a_ride(convert):
    layout = convert(WORKS)["layout"]
    assert [zone for zone in layout["zones"] if zone["id"] != "rack"] == [
        {"id": "lift car", "nodes": ["car", "top"], "exclusive": True, "permit_seconds": 10},
        {"id": "chargers", "nodes": ["plug"], "charging": True},
        {"id": "door b", "nodes": ["gate"], "permit_seconds": 5},
    ]
    assert {edge["id"] for edge in layout["edges"] if edge.get("seconds")} == {"cartop", "topcar"}


@pytest.mark.parametrize(
    "source", [WORKS, "ids.lif.json", "parallel.lif.json", "zeroes.lif.json", "ramp.lif.json"]
)
def test_lif_that_is_written_again_says_the_same(source, tmp_path):
    original = json.loads((FOLDER / source).read_text()) if isinstance(source, str) else source
    (file := tmp_path / "site.json").write_text(json.dumps(original))
    with warnings.catch_warnings(action="ignore"):
        layout = lockstep.read_layout(file)
    lockstep.write_lif(layout, file)

    def parts(document):
        found = {}
        for each in document["layouts"]:
            for kind in ("nodes", "edges", "stations"):
                for part in each.get(kind, ()):
                    for own in part.get("vehicleTypeEdgeProperties", ()):
                        own.setdefault("rotationAllowed", False)
                        if "vehicleOrientation" in own:
                            own.setdefault("orientationType", "TANGENTIAL")
                    found[kind, part[f"{kind[:-1]}Id"]] = part
        return found

    assert parts(json.loads(file.read_text())) == parts(json.loads(json.dumps(original)))


@pytest.mark.parametrize("name", ["level_on_one_layout.lif.json", "ramp.lif.json"])
def test_robots_are_not_released_across_each_other(convert, name):
    robots = [vehicle("east", "w", "e"), vehicle("north", "s", "n")]
    reply = dispatch({"layout": convert(name)["layout"], "robots": robots})
    assert sorted(len(robot["released"]) for robot in reply["robots"]) == [0, 1]


@pytest.mark.parametrize(("other", "levels"), [("tug", 2), ("fork", 1)])
def test_maps_are_levels_only_if_one_type_has_several(convert, other, levels):
    site = lif([("a", 0, 0, TUG, "", "one"), ("b", 0, 0, {other: {}}, "", "two")], [])
    assert len({node.get("level") for node in convert(site)["layout"]["nodes"]}) == levels


def test_zero_is_a_value(convert):
    text = (FOLDER / "zeroes.lif.json").read_text()
    closed = convert(json.loads(text))
    assert closed["layout"]["edges"] == []
    assert warns(closed, "`maxSpeed` of 0")
    site = json.loads(text)
    site["layouts"][0]["edges"][0]["vehicleTypeEdgeProperties"][0]["maxSpeed"] = 1
    (edge,) = convert(site)["layout"]["edges"]
    assert (edge["heading"], edge["end_heading"]) == (0, 0)


@pytest.mark.parametrize(
    ("name", "fields"),
    [
        ("ids.lif.json", {"id": "E-17"}),
        ("parallel.lif.json", {"max_speed": 0.3, "loaded": None}),
        ("speed_dropped.building.yaml", {"max_speed": 0.2}),
        ("path_length.xml", {"length": 30}),
        ("dropped.xml", {"orientation": 180, "length": 40}),
        ("dropped.geojson", {"seconds": 60}),
        ("untyped_edge.lif.json", {"id": "ab"}),
        ("version2.lif.json", {"start": "a"}),
        ("nameless_nav.yaml", {"start": "a"}),
    ],
)
def test_the_first_edge_keeps_what_the_file_says(convert, name, fields):
    edge = convert(name)["layout"]["edges"][0]
    assert {key: edge.get(key) for key in fields} == fields


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("dropped.xml", ["maxVehicleBoundingBox", "Infinity"]),
        ("dropped.building.yaml", ["is_holding_point", "merge_radius", "demo_mock_lift_name"]),
        ("dropped.geojson", ["penalty", "class", "dock"]),
        ("untyped_edge.lif.json", ["name no type"]),
        ("version2.lif.json", ["draft"]),
    ],
)
def test_what_is_not_honoured_is_named(convert, name, words):
    assert warns(convert(name), *words)


def test_a_cost_of_nothing_needs_no_warning(convert):
    assert convert("zero_cost.geojson")["warnings"] == []


def test_envelopes_keep_robots_apart(convert):
    robots = [vehicle("one", "w", "e"), vehicle("other", "s", "n")]
    reply = dispatch({"layout": convert("envelope.xml")["layout"], "robots": robots})
    assert not all(robot["released"] for robot in reply["robots"])


def test_the_curve_of_an_old_plant_is_in_its_picture(convert):
    (edge,) = convert("old_curve.xml")["layout"]["edges"]
    assert min(point["y"] for point in edge["via"]) == -1.5


PLANT = """<model version="7.0.0" name="m">
<point name="a" positionX="0" positionY="0"/>
<point name="b" positionX="4000" positionY="0">
  <maxVehicleBoundingBox length="1500" width="1500" height="1500"/></point>
<point name="c" positionX="0" positionY="4000"/>
<path name="ab" sourcePoint="a" destinationPoint="b" maxVelocity="900"/>
<path name="ac" sourcePoint="a" destinationPoint="c" maxVelocity="900" maxReverseVelocity="900">
  <peripheralOperation completionRequired="true" locationName="shutter" name="Open"/>
  <pathLayout connectionType="POLYPATH"><controlPoint x="20" y="-40"/></pathLayout>
  <property name="tcs:routingCostReverselong" value="Infinity"/></path>
<vehicle name="1" maxVelocity="1200" maxReverseVelocity="300"/>
<vehicle name="2" maxVelocity="800">
  <boundingBox length="2000" width="1000" height="900" referenceOffsetX="-500"/>
  <property name="tcs:routingGroup" value="long"/></vehicle>
<locationType name="plug"><allowedOperation name="CHARGE"/></locationType>
<location name="socket" type="plug"><link point="b"/></location>
</model>"""


def test_routing_groups_are_types_and_vehicles_bring_their_sizes(convert):
    reply = convert(PLANT)
    edges = reply["layout"]["edges"]
    assert [(edge["start"], edge["end"], edge["types"], edge["max_speed"]) for edge in edges] == [
        ("a", "b", ["default"], 0.9),
        ("a", "c", ["default", "long"], 0.9),
        ("c", "a", ["default"], 0.3),
    ]
    assert edges[1]["via"] == [{"x": 1, "y": 2}]
    assert reply["layout"]["zones"] == [
        {"id": "socket", "nodes": ["b"], "charging": True},
        {"id": "shutter", "nodes": ["c"], "permit_seconds": 5},
    ]
    short, long = reply["vehicles"]
    assert (short["speed"], long["speed"], long["type"]) == (1.2, 0.8, "long")
    assert sorted({corner["x"] for corner in long["footprint"]}) == [-0.5, 1.5]


def test_a_building_has_all_its_graphs_and_a_lane_keeps_its_orientation(convert):
    text = (FOLDER / "tower.building.yaml").read_text()
    edges = convert(text.replace("[2, 3]}", "[2, 3], orientation: [1, backward]}"))["layout"][
        "edges"
    ]
    assert {name for edge in edges for name in edge["types"]} == {"0", "3"}
    assert [edge["orientation"] for edge in edges if edge["types"] == ["3"]] == [180, 0]


def bent(curve):
    start, *_, end = curve["controlPoints"]
    nodes = [("a", start["x"], start["y"], TUG), ("b", end["x"], end["y"], TUG)]
    return lif(nodes, [("a", "b", {"tug": {"trajectory": curve}})])


@pytest.mark.parametrize("seed", range(20))
def test_a_curve_keeps_to_five_millimetres(convert, seed):
    rng = random.Random(seed)
    degree, size = rng.randint(2, 5), rng.choice([1, 10, 100])
    controls = [
        {"x": rng.uniform(0, size), "y": rng.uniform(0, size), "weight": rng.uniform(0.3, 5)}
        for _ in range(degree + 1)
    ]
    curve = {"degree": degree, "knotVector": [0] * (degree + 1) + [1] * (degree + 1)}
    (edge,) = convert(bent(curve | {"controlPoints": controls}))["layout"]["edges"]
    line = shapely.LineString([(p["x"], p["y"]) for p in (controls[0], *edge["via"], controls[-1])])
    for share in (step / 500 for step in range(501)):
        pulls = [
            math.comb(degree, n) * share**n * (1 - share) ** (degree - n) * control["weight"]
            for n, control in enumerate(controls)
        ]
        point = [
            sum(p * c[axis] for p, c in zip(pulls, controls, strict=True)) / sum(pulls)
            for axis in "xy"
        ]
        assert line.distance(shapely.Point(point)) <= 0.005


def test_a_curve_that_would_need_too_many_points_is_refused(client):
    controls = [{"x": 0, "y": 0}, {"x": 1e8, "y": 1e8}, {"x": 2e8, "y": 0}]
    curve = {"degree": 2, "knotVector": [0, 0, 0, 1, 1, 1], "controlPoints": controls}
    reply = client.post("/v1/convert", json={"map": json.dumps(bent(curve))})
    assert "too wide or too sharp" in refusal(reply)["detail"]


def test_what_would_spoil_a_run_is_told_by_type(convert):
    site = json.loads(json.dumps(WORKS))
    edges = {
        edge["edgeId"]: edge["vehicleTypeEdgeProperties"][0] for edge in site["layouts"][0]["edges"]
    }
    del edges["bayb"]["vehicleOrientation"]
    edges["aplug"]["maxSpeed"] = 0.001
    assert warns(
        convert(site),
        "for fork, 1 station cannot be left: rack",
        "for fork, a turn is needed but forbidden at: bay",
        "for tug, lanes allow under",
    )
    assert not warns(convert(WORKS), "for fork")
