"""Dispatch: every robot has a route, and robots pass each place in the order of those.

A stretch is released once all who come before have left it. That order has no cycle, so the first
move in it can always be made, however late any robot runs (Hönig et al. 2019).
"""

from lockstep.engine.dispatch.call import Outcome, plan_call, unprepared
from lockstep.engine.dispatch.kinds import site_for_robots

__all__ = ["Outcome", "plan_call", "site_for_robots", "unprepared"]
