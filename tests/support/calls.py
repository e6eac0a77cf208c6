"""Documents in and out, through the schemas but with no HTTP and no log."""

import orjson

import lockstep
from lockstep.schemas.advance import AdvanceRequestSchema, AdvanceSchema, advance_document
from lockstep.schemas.base import load
from lockstep.schemas.dispatch import DispatchRequestSchema, DispatchSchema, dispatch_document
from lockstep.schemas.problem import ProblemSchema
from lockstep.settings import Settings
from lockstep.solving import advancing, dispatching

SETTINGS, ASKED, MOVED = Settings(), AdvanceRequestSchema(), AdvanceSchema()
DISPATCH, DISPATCHED = DispatchRequestSchema(), DispatchSchema()


def solve(document, **options):
    return lockstep.solve(load(ProblemSchema(), document, SETTINGS).problem, **options)


def advance(body):
    call = load(ASKED, body, SETTINGS)
    reply = MOVED.dump(advance_document(advancing.advance(call, SETTINGS), call))
    return orjson.loads(orjson.dumps(reply))


def dispatch(body):
    call = load(DISPATCH, body, SETTINGS)
    reply = DISPATCHED.dump(dispatch_document(dispatching.dispatch(call, SETTINGS, waits=True)))
    return orjson.loads(orjson.dumps(reply))
