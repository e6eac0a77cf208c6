"""The checks of a dispatch. Safety rests on these files alone, which share no planner code."""

from lockstep.verifier.site.reach import Reach
from lockstep.verifier.site.releases import fault_in

__all__ = ["Reach", "fault_in"]
