"""Sites as their owners' tools save them. A file's format is told from its text."""

import re
from collections.abc import Callable

from lockstep.formats.json_tree import read_json_tree
from lockstep.formats.kinds import is_json_object
from lockstep.formats.layouts.draft import Draft, LayoutReading
from lockstep.formats.layouts.lif import read_lif
from lockstep.formats.layouts.nav2 import read_nav2
from lockstep.formats.layouts.opentcs import read_opentcs
from lockstep.formats.layouts.rmf import read_rmf
from lockstep.formats.text import File, clean
from lockstep.formats.yaml_tree import read_tree
from lockstep.settings import Settings

__all__ = ["LayoutReading", "is_layout_file", "read_layout_file"]

_LIF = re.compile(r'"(layouts|origins|metaInformation)"\s*+:')
_GEOJSON = re.compile(r'"features"\s*+:|:\s*+"FeatureCollection"')
_XML = re.compile(r"[\ufeff\s]*+(```.*+\s*+)?<(\?xml|!|model\b)")
_RMF = re.compile(r"(^\ufeff?|[\r\n])(levels|building_name|coordinate_system|crowd_sim):")


def is_layout_file(file: File) -> bool:
    return _reader_of(file) is not None


def read_layout_file(file: File, fleet: str | None, limits: Settings) -> LayoutReading:
    reader = _reader_of(file)
    assert reader
    draft = Draft(fleet)
    reader(draft, limits)
    return draft.finished()


def _reader_of(file: File) -> Callable[[Draft, Settings], None] | None:
    text = file.text
    if is_json_object(file):
        if _LIF.search(text):
            return lambda draft, limits: read_lif(read_json_tree(text, limits), draft)
        if _GEOJSON.search(text):
            return lambda draft, limits: read_nav2(read_json_tree(text, limits), draft)
    elif _XML.match(text) and "<model" in text:
        return lambda draft, _: read_opentcs(clean(text), draft)
    elif _RMF.search(text):
        return lambda draft, _: read_rmf(read_tree(clean(text)), draft)
    return None
