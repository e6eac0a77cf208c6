"""The YAML of a ROS occupancy map, which names a picture and says how to read it."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from PIL import Image

from lockstep.formats.picture import SAFE_FREE_THRESH, Shading
from lockstep.formats.text import clean
from lockstep.formats.yaml_tree import OFF, ON, Node, read_tree

_UNMAPPED_GREY = 205
_MODES = ("trinary", "scale", "raw")


class RosMap(NamedTuple):
    image: str
    resolution: float
    origin: tuple[float, float, float]
    shading: Shading


def read_ros(text: str) -> RosMap:
    fields = read_tree(clean(text)).fields("the file", "image", "resolution")
    image = fields["image"].value
    if not isinstance(image, str):
        raise fields["image"].error("`image` must name a file")
    resolution = fields["resolution"].number("the resolution")
    if resolution <= 0:
        raise fields["resolution"].error("the resolution must be above 0")
    return RosMap(image, resolution, _origin(fields.get("origin")), _shading(fields))


def _origin(node: Node | None) -> tuple[float, float, float]:
    if node is None:
        return 0.0, 0.0, 0.0
    if len(parts := node.items("the origin")) != 3:
        raise node.error("the origin must be [x, y, yaw]")
    # Some mappers save a yaw of nan, which ROS goes on to ignore.
    yaw = 0.0 if str(parts[2].value).endswith("nan") else parts[2].number("the origin's yaw")
    return parts[0].number("the origin's x"), parts[1].number("the origin's y"), yaw


def _shading(fields: dict[str, Node]) -> Shading:
    thresholds = {
        name: _share(fields[name], name)
        for name in ("free_thresh", "occupied_thresh")
        if name in fields
    }
    return Shading(
        free_thresh=thresholds.get("free_thresh", SAFE_FREE_THRESH),
        negate=_choice(fields, "negate", OFF + ON) in ON,
        is_raw=_choice(fields, "mode", _MODES) == "raw",
        is_clear_floor=False,
    )


def warnings_about(ros: RosMap, picture: Image.Image) -> Iterator[str]:
    """What ROS would do with this map that its owner may not expect."""
    shading = ros.shading
    is_usual = not (shading.is_raw or shading.negate)
    is_grey_free = not shading.walls_among(np.array([_UNMAPPED_GREY], float))[0]
    if is_usual and is_grey_free and picture.convert("L").histogram()[_UNMAPPED_GREY]:
        yield (
            f"a free_thresh of {shading.free_thresh:g} makes the grey of unknown pixels"
            f" ({_UNMAPPED_GREY}) free, so robots will cross unmapped floor:"
            f" set free_thresh to {SAFE_FREE_THRESH} to make it wall"
        )
    if ros.origin[2]:
        yield (
            f"the origin's yaw of {ros.origin[2]:g} turns the map, as Nav2's map server says,"
            " but Nav2's costmaps and AMCL ignore it: set it to 0 to get their metres"
        )


def _choice(fields: dict[str, Node], name: str, choices: Sequence[str]) -> str:
    word = str(fields[name].value).lower() if name in fields else choices[0]
    if word not in choices:
        raise fields[name].error(f"`{name}` must be one of: {', '.join(choices)}")
    return word


def _share(node: Node, name: str) -> float:
    if not 0 <= (share := node.number(f"`{name}`")) <= 1:
        raise node.error(f"`{name}` must be from 0 to 1")
    return share
