"""Declares kernels, and compiles them all at once for a server.

A kernel has one signature. It allocates nothing: Python owns every array, and so can keep the
memory budget.
"""

import multiprocessing
import os
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar, cast

import numba

from lockstep.engine.runtime.kernels import store
from lockstep.engine.runtime.kernels.dispatchers import Inner, Kernel
from lockstep.errors import SettingError

if numba.config.DISABLE_JIT:
    raise SettingError("NUMBA_DISABLE_JIT is set, but the searches run only compiled: unset it")

Function = TypeVar("Function", bound=Callable[..., Any])

_MOST_COMPILERS = 4  # each holds some 300 MB
_kernels: list[Kernel] = []


def kernel(function: Function) -> Function:
    """A function for Python to call. It runs without the GIL."""
    _kernels.append(Kernel(function))
    return cast(Function, _kernels[-1])


def inline(function: Function) -> Function:
    """A function that is compiled into each kernel that calls it."""
    return cast(Function, Inner(function))


def view(function: Function) -> Function:
    """An inline function that returns a part of an array. Without reference counts, Numba allows
    that only if the function is pasted into its caller before either is typed."""
    pasted = Inner(function)
    pasted.targetoptions["inline"] = "always"
    return cast(Function, pasted)


def compile_all() -> None:
    """Get every imported kernel ready, on several cores if many are missing from the store."""
    missing = [each for each in _kernels if not each.entry.read()]
    if missing and store.is_writable():
        store.explain_the_wait()
        _compile_in_processes(missing)
    for each in _kernels:
        each.load()


def _compile_in_processes(kernels: list[Kernel]) -> None:
    """Each takes one folder after another, since the kernels of a folder share their helpers."""
    folder_of = {each: each.py_func.__module__.rpartition(".")[0] for each in kernels}
    folders = [folder for folder, _ in Counter(folder_of.values()).most_common()]
    tasks, feed = os.pipe()
    os.write(feed, bytes(range(len(folders))))
    os.close(feed)

    def work() -> None:
        with suppress(Exception):  # the parent will meet it again, and report it
            while task := os.read(tasks, 1):
                for each in (each for each in kernels if folder_of[each] == folders[task[0]]):
                    each.load()

    count = min(os.cpu_count() or 1, _MOST_COMPILERS)
    helpers = [multiprocessing.get_context("fork").Process(target=work) for _ in range(count)]
    for helper in helpers:
        helper.start()
    for helper in helpers:
        helper.join()
    os.close(tasks)
