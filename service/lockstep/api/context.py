"""What a route may ask of the running service."""

from flask import current_app

from lockstep.solver import Solver


def current_solver() -> Solver:
    return current_app.extensions["solver"]
