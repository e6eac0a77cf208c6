"""What is sent keeps the words of the site's own file, and of each version of the standard."""

import json
import math
import os
import re
from pathlib import Path

import jsonschema_rs
import pytest
from virtual_site import vehicles_for

import lockstep
from tests.support.plant import job
from tests.support.server import ROOT

SETTINGS = json.loads((ROOT / "examples/control/settings.json").read_text())
BEEP = {"actionType": "beep", "requirementType": "REQUIRED", "blockingType": "NONE"}
SCHEMAS = os.environ.get("VDA5050_SCHEMAS")
"""If it is set, a folder with the standard's `json_schemas` of each version, as `2.1.0/`."""


def check_against_the_standard(topic, message):
    file = Path(SCHEMAS, message["version"], f"{topic.rpartition('/')[2]}.schema")
    text = re.sub(r",(\s*[}\]])", r"\1", file.read_text())  # that of 3.0 has a comma too many
    jsonschema_rs.validate(json.loads(text), message)


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("version", ["2.0", "2.1", "3.0"])
def test_a_forklift_is_sent_the_files_ids_curves_orientations_and_actions(
    plant_of, tmp_path, version
):
    document = json.loads((ROOT / "examples/factory.lif.json").read_text())
    (floor,) = document["layouts"]
    for edge in floor["edges"]:
        edge["edgeId"] = f"lane {edge['edgeId']}"
        for properties in edge["vehicleTypeEdgeProperties"]:
            properties["actions"] = [*properties.get("actions", []), BEEP]
    file = tmp_path / "site.lif.json"
    file.write_text(json.dumps(document))
    traits = SETTINGS["vehicles"]["demo/forklift-1"] | {"version": version}
    (start,) = vehicles_for(lockstep.read_layout(file), {"acme/r": traits})
    plant = plant_of(file, {"r": start}, {"r": traits})
    plant.add(job("there", "dock-1", "rack-2"), job("back", "rack-1", "dock-2"))
    plant.finish("there", "back")

    edges = {edge["edgeId"]: edge for edge in floor["edges"]}
    sent = [edge for order in plant.orders_to("r") for edge in order["edges"]]
    for edge in sent:
        listed = edges[edge["edgeId"]]["vehicleTypeEdgeProperties"]
        (own,) = [each for each in listed if each["vehicleTypeId"] == "forklift"]
        assert edge.get("trajectory") == own.get("trajectory")
        assert edge.get("orientation", 0) == pytest.approx(
            own.get("vehicleOrientation", 0), abs=1e-4
        )
        assert "beep" in [action["actionType"] for action in edge["actions"]]
        assert ("startNodeId" in edge) == (version != "3.0")
    assert any("trajectory" in edge for edge in sent)
    assert any(abs(edge.get("orientation", 0)) > math.pi - 0.01 for edge in sent)
    position = plant.orders_to("r")[0]["nodes"][1]["nodePosition"]
    deviation = {"a": 0.1, "b": 0.1, "theta": 0} if version == "3.0" else 0.1
    assert (position["mapId"], position["allowedDeviationXY"]) == ("hall", deviation)

    plant.change("r", paused=True)
    plant.run(1)
    for topic, message in plant.sent if SCHEMAS else ():
        if not topic.endswith("/ask"):
            check_against_the_standard(topic, message)
