"""Runs the rounds and the API in one gunicorn worker, which gunicorn starts again if it fails."""

import ipaddress
import logging
import os
import threading
import time
from contextlib import closing, suppress

from flask import Flask

from lockstep.control.configuration import Configuration
from lockstep.control.master import Master
from lockstep.control.restart import take_over
from lockstep.control.store import Store
from lockstep.control.web.app import create_app
from lockstep.engine.runtime.kernels import compile_all
from lockstep.errors import SettingError
from lockstep.logs import log_as_json, write_line
from lockstep.server.master import run_to_the_end
from lockstep.settings import Settings

_BETWEEN_ROUNDS = 0.05  # seconds


def control(configuration: Configuration, limits: Settings) -> bool:
    """Run until stopped, and return whether all went well."""
    if not (limits.api_keys or _is_loopback(configuration.bind)):
        raise SettingError(f"to listen on {configuration.bind}, set LOCKSTEP_API_KEYS")
    logging.captureWarnings(True)
    log_as_json("lockstep", "py.warnings")
    with closing(Store(configuration.store)) as store:
        if store.is_new and configuration.memory and configuration.memory.exists():
            take_over(configuration.memory, store, configuration.layout)
            write_line("info", "the memory file has been taken over")
        for warning in configuration.site.warnings:
            write_line("warning", f"the layout: {warning}")
        if not configuration.lockstep:
            compile_all()
    app = create_app(limits, configuration.bind)
    parent = os.getpid()
    return run_to_the_end(
        app,
        configuration.bind,
        workers=1,
        post_worker_init=lambda _: _begin(app, configuration, limits, parent),
    )


def _is_loopback(bind: str) -> bool:
    host = bind.rpartition(":")[0].strip("[]")
    with suppress(ValueError):
        return ipaddress.ip_address(host).is_loopback
    return host == "localhost"


def _begin(app: Flask, configuration: Configuration, limits: Settings, parent: int) -> None:
    master = app.extensions["master"] = Master(configuration, limits)
    master.broker.start()
    threading.Thread(target=_run_rounds, args=(master, parent), daemon=True).start()


def _run_rounds(master: Master, parent: int) -> None:
    """A worker whose rounds have ended must not go on acknowledging orders."""
    try:
        while os.getppid() == parent:
            master.run_round()
            time.sleep(_BETWEEN_ROUNDS)
    except Exception:
        logging.getLogger("lockstep").exception("a round failed")
        time.sleep(1)
    os._exit(1)
