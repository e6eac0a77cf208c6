"""Compiles the kernels once, with bounds checks, so that the test processes need not each do it."""

import importlib
import os

if __name__ == "__main__":
    os.environ.setdefault("NUMBA_BOUNDSCHECK", "1")
    importlib.import_module("lockstep.api")  # and with it every kernel
    importlib.import_module("lockstep.engine.runtime.kernels").compile_all()
