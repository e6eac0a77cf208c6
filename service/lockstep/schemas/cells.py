"""A cell as JSON."""

from typing import Any

from marshmallow import validate

from lockstep.model.cells import Cell
from lockstep.model.ids import MAX_ID_LENGTH
from lockstep.schemas.base import Items, Part, Record, Whole, about

ID_LENGTH = validate.Length(1, MAX_ID_LENGTH, error="must have {min} to {max} characters")


class CellSchema(Record):
    """A place on the map, zero-based from the top left."""

    row = Whole(0, **about("Counted down from 0."))
    col = Whole(0, **about("Counted to the right from 0."))

    model = Cell

    def _serialize(self, obj: Any, *, many: bool = False) -> Any:
        return {"row": obj.row, "col": obj.col}


def cell_list(description: str, required: bool = False) -> Items:
    options = about(description, required=required)
    return Items(Part(CellSchema), limit="max_cells", **options)
