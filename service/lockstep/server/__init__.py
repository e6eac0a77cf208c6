"""Runs the service behind gunicorn."""

import os

from flask import Flask
from gunicorn.app.base import BaseApplication

from lockstep.api import create_app
from lockstep.settings import Settings


class _Server(BaseApplication):  # type: ignore[misc]
    def __init__(self, app: Flask, options: dict[str, object]) -> None:
        self._app, self._options = app, options
        super().__init__()

    def load_config(self) -> None:
        for name, value in self._options.items():
            self.cfg.set(name, value)

    def load(self) -> Flask:
        return self._app


def serve(settings: Settings, bind: str, workers: int | None) -> None:
    """The app is built before the port opens, so workers are born with their kernels loaded."""
    run(create_app(settings), bind, workers)


def run(app: Flask, bind: str, workers: int | None) -> None:
    options = {
        "bind": bind,
        "workers": workers or len(os.sched_getaffinity(0)),
        "worker_class": "gthread",
        "threads": 8,
        "control_socket_disable": True,
    }
    _Server(app, options).run()
