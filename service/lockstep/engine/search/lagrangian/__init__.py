"""A Lagrangian bound on the sum of costs of ghosts.

Each rule of the form "at most one agent may do this then" gets a price, its multiplier. Every agent
takes its cheapest route alone, prices included. A legal plan pays each price at most once, so the
sum of those costs less the sum of all multipliers is a bound, for any multipliers from zero up.
All are whole numbers of UNIT, so nothing in that sum is rounded.
"""
