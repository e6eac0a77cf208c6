"""What it costs to read and write a call for 1,000 robots, from bytes to bytes."""

import random
import statistics
import timeit
from functools import partial

import orjson

from benchmarks.report import print_row
from lockstep.formats.strict_json import read_json
from lockstep.schemas.advance import advance_document
from lockstep.schemas.base import load
from lockstep.schemas.dispatch import DispatchRequestSchema, dispatch_document
from lockstep.solving import advancing, dispatching
from tests.reference import large, shift, workday
from tests.support import calls
from tests.support.calls import SETTINGS


def report_documents(_):
    _report("dispatch", *_of_dispatch())
    _report("advance", *_of_advance())


def _of_dispatch():
    bodies = []
    site = large.open_floor(random.Random(1))
    workday.workday(_recording(calls.dispatch, bodies), site, 1, 0.2, checked=False)
    layout = load(calls.DISPATCH, bodies[-1], SETTINGS).layout
    body = bodies[-1] | {"layout": None, "layout_hash": layout.digest}
    read = partial(_read, DispatchRequestSchema(lambda _: layout), orjson.dumps(body))
    reply = dispatching.dispatch(read(), SETTINGS)
    return read, lambda: orjson.dumps(calls.DISPATCHED.dump(dispatch_document(reply)))


def _of_advance():
    bodies = []
    shift.shift(_recording(calls.advance, bodies), ["." * 100] * 100, 1000, 1, 10)
    read = partial(_read, calls.ASKED, orjson.dumps(bodies[-1]))
    reply = advancing.advance(call := read(), SETTINGS)
    return read, lambda: orjson.dumps(calls.MOVED.dump(advance_document(reply, call)))


def _recording(call, bodies):
    def record(body):
        bodies.append(body)
        return call(body)

    return record


def _read(schema, data):
    return load(schema, read_json(data, SETTINGS), SETTINGS)


def _report(route, read, write):
    reading, writing = _median_ms(read), _median_ms(write)
    figures = f"{reading:.1f} ms to read, {writing:.1f} ms to write"
    print_row(f"1,000 robots in {route}", figures, "15 ms", reading + writing <= 15)


def _median_ms(action):
    """timeit collects no garbage, and the server seldom does within a call of this size."""
    return 1000 * statistics.median(timeit.repeat(action, number=1, repeat=50))
