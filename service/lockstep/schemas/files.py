"""Files to convert, and the problems that they hold, as JSON."""

import base64
from typing import Any

from marshmallow import ValidationError, fields, post_load

from lockstep.errors import InvalidField
from lockstep.schemas.base import (
    Flag,
    Number,
    Strict,
    Text,
    Whole,
    Written,
    WrittenPart,
    about,
    if_it_applies,
)
from lockstep.schemas.layout import LayoutSchema
from lockstep.schemas.problem import ProblemSchema
from lockstep.schemas.survey import VehicleTypeSchema


class _Base64(Text):
    def _deserialize(self, value: Any, *args: Any, **options: Any) -> Any:
        text = "".join(super()._deserialize(value, *args, **options).split())
        try:
            return base64.b64decode(text, validate=True)
        except ValueError:
            raise ValidationError("must be base64, with no `data:` before it") from None


class FilesSchema(Strict):
    """Files, as text."""

    map = Text(**about("A map or a problem, in any format that Lockstep reads.", required=False))
    scenario = Text(
        **about("For a map with no agents: a scenario, a list, YAML or a plan.", required=False)
    )
    agent_count = Whole(
        1, **about("How many agents to take, from the first. Default: all.", required=False)
    )
    map_name = Text(
        **about("The name of the map's file, to compare with a scenario's lines.", required=False)
    )
    image = _Base64(
        **about("In base64: the picture that a ROS map names, or a map itself.", required=False)
    )
    cell_size = Number(
        **about("In metres, to merge a picture's pixels.", required=False, format="double")
    )
    fleet = Text(
        **about(
            "Take only one type's lanes: a LIF vehicle type, an Open-RMF graph or an openTCS"
            " routing group. Default: all.",
            required=False,
        )
    )
    allow_bare_map = Flag(
        **about("Gives a map with no agents as `grid`. Default: it is refused.", required=False)
    )

    @post_load
    def _refuse_none(self, data: dict[str, Any], **_: Any) -> dict[str, Any]:
        if "map" not in data and "image" not in data:
            raise InvalidField("map is missing", "/map")
        return data


class ProblemsSchema(Strict):
    """The problems that files hold."""

    problems = Written(fields.Nested(ProblemSchema), **about("Each is ready to be solved."))
    grid = Written(fields.String(), **if_it_applies("The rows of a map that has no agents."))
    layout = WrittenPart(
        LayoutSchema, **if_it_applies("Of a site's file, a ROS map or a picture: for dispatch.")
    )
    vehicles = Written(
        fields.Nested(VehicleTypeSchema), **if_it_applies("Those that a site's file describes.")
    )
    warnings = Written(
        fields.String(),
        **if_it_applies("With `map_name`, a ROS map or a layout: what looks amiss."),
    )
