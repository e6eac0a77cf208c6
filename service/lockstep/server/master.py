"""The gunicorn master: it compiles, builds the app, and forks the workers."""

import ctypes
import gc
import logging
import os
from collections.abc import Callable
from contextlib import suppress

from flask import Flask
from gunicorn.app.base import BaseApplication
from gunicorn.glogging import Logger

from lockstep.api import create_app
from lockstep.engine.runtime.kernels import compile_all
from lockstep.formats.grid import read_body_grid, read_fleet_grid, read_ghost_grid
from lockstep.logs import log_as_json
from lockstep.model.advances import Call
from lockstep.model.cells import Cell
from lockstep.model.problems import Problem
from lockstep.model.requests import Request
from lockstep.model.robots import Robot
from lockstep.server.capacity import THREADS, allow_connections, default_workers
from lockstep.settings import Settings
from lockstep.solving.advancing import advance
from lockstep.solving.solver import Solver

GRACE_SECONDS = 20
_M_ARENA_MAX = -8
_KEEPALIVE_SECONDS = 75  # longer than a load balancer's, so that it is the one to hang up


class _JsonLogger(Logger):  # type: ignore[misc]
    def setup(self, cfg: object) -> None:
        super().setup(cfg)
        log_as_json("gunicorn.error")


class _Server(BaseApplication):  # type: ignore[misc]
    def __init__(self, app: Flask, options: dict[str, object]) -> None:
        self._app, self._options = app, options
        super().__init__()

    def load_config(self) -> None:
        for name, value in self._options.items():
            self.cfg.set(name, value)

    def load(self) -> Flask:
        return self._app


def serve(settings: Settings, bind: str, workers: int | None) -> bool:
    """Serve until stopped, and return whether all went well.

    The app is built before the port opens, so workers are born with their kernels loaded.
    """
    logging.captureWarnings(True)  # a library's warning would be a line that is not JSON
    log_as_json("lockstep", "py.warnings")  # first, since compiling says so

    workers = workers or default_workers(settings)
    compile_all()
    app = create_app(settings, slots=workers)
    _rehearse()
    return run_to_the_end(app, bind, workers, post_worker_init=lambda _: _rehearse())


def run_to_the_end(app: Flask, bind: str, workers: int, **more: Callable[[object], None]) -> bool:
    master = os.getpid()
    try:
        run(app, bind, workers, **more)
    except SystemExit as end:
        if os.getpid() != master:
            raise  # workers leave through here too, and the master reads their codes
        return not end.code
    return True


def run(app: Flask, bind: str, workers: int, **more: str | Callable[[object], None]) -> None:
    options = {
        "bind": bind,
        "workers": workers,
        "worker_class": "lockstep.server.worker.Worker",
        "threads": THREADS,
        "worker_connections": allow_connections(),
        "keepalive": _KEEPALIVE_SECONDS,
        "graceful_timeout": GRACE_SECONDS,
        "logger_class": _JsonLogger,
        "control_socket_disable": True,
    }
    _share_one_heap()
    gc.freeze()  # else each full collection would walk all of Numba, and stall a request
    gc.set_threshold(100_000)  # with 700, collecting takes a third of the time of a large request
    _Server(app, options | more).run()


def _share_one_heap() -> None:
    """glibc gives threads heaps of their own, and each keeps the most that it has ever held."""
    with suppress(AttributeError):  # other C libraries have no such setting
        ctypes.CDLL(None).mallopt(_M_ARENA_MAX, 1)


def _rehearse() -> None:
    """Take the first call of each common kernel, and its page faults, before a client does."""
    limits = Settings()
    grids = (["aA"], ["aB", "bA"], ["abcCBA", ".#.###"], ["abcd", "DCBA"])
    problems: list[Problem] = [read_ghost_grid(grid, None, limits) for grid in grids]
    problems.append(read_body_grid(["DQ"], None, None, limits))
    for problem in problems:
        for algorithm in ("auto", "bfs"):
            Solver(limits).solve(Request(problem, algorithm, time_limit_ms=50))
    robots = [Robot(str(n), Cell(0, n), Cell(0, 1 - n), drive="forward") for n in range(2)]
    request = Request(read_fleet_grid(["..", ".."], robots, (), (), True, limits), time_limit_ms=50)
    Solver(limits).solve(request)
    advance(Call(request, 5), limits)
