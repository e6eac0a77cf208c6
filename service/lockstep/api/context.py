"""What a route may ask of the running service."""

from flask import current_app, request

from lockstep.api.admission import TICKET, Ticket
from lockstep.api.layout_shelf import LayoutShelf
from lockstep.solving.solver import Solver


def current_shelf() -> LayoutShelf:
    shelf: LayoutShelf = current_app.extensions["layouts"]
    return shelf


def current_solver() -> Solver:
    return current_app.extensions["solver"]


def current_ticket() -> Ticket:
    return request.environ[TICKET]
