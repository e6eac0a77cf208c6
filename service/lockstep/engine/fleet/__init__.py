"""Fleet mode: robots of any shape, with stops to serve."""

from lockstep.engine.fleet.advance import Advancer, NextMoves
from lockstep.engine.fleet.last_resort import with_legal_moves
from lockstep.engine.fleet.orders import WithOrders, advance_with_orders
from lockstep.engine.fleet.solve import solve_fleet

__all__ = [
    "Advancer",
    "NextMoves",
    "WithOrders",
    "advance_with_orders",
    "solve_fleet",
    "with_legal_moves",
]
