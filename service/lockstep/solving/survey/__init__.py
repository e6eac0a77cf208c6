"""Where on a site each type of vehicle can stand and work, and what will hurt it there."""

from lockstep.solving.survey.placing import placed
from lockstep.solving.survey.ranges import Range, ranges_of, stations_of
from lockstep.solving.survey.warnings import (
    warnings_for_layout,
    warnings_for_random_stops,
    warnings_of,
)

__all__ = [
    "Range",
    "placed",
    "ranges_of",
    "stations_of",
    "warnings_for_layout",
    "warnings_for_random_stops",
    "warnings_of",
]
