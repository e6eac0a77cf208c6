"""A Lagrangian bound on the sum of costs.

Each rule of the form "at most one agent may do this then" gets a toll. Every agent takes its
cheapest route alone, tolls included. A legal plan pays each toll at most once, so the sum of those
costs less the sum of all tolls is a bound, for any tolls from zero up. Costs and tolls are whole
numbers of UNIT, so nothing in that sum is rounded.
"""
