"""Where compiled kernels are kept between runs: one checksummed file each.

Numba's own cache will not do. It misses an edit to a function that a kernel calls from another
file, mixes checked and unchecked builds, cannot use a read-only folder, and trusts damaged files.
"""

import dis
import hashlib
import logging
import os
import pickle
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import cache, cached_property
from pathlib import Path
from typing import Any

import numba
import numpy as np
from numba.core import config, registry, serialize
from numba.core.compiler import CompileResult

from lockstep.settings import user_cache_folder

_CHECKSUM_BYTES = 32


class Entry:
    """One kernel's file. Numba calls `load_overload` before it compiles, `save_overload` after."""

    def __init__(self, kernel: Any) -> None:
        self._kernel = kernel

    @cached_property
    def _path(self) -> Path:
        stamp = _digest(_toolchain(), _describe(self._kernel))
        return _folder() / f"{self._kernel.py_func.__module__}.{self._kernel.__name__}-{stamp}"

    def read(self) -> bytes | None:
        with suppress(OSError):
            stored = self._path.read_bytes()
            if stored[:_CHECKSUM_BYTES] == hashlib.sha256(stored[_CHECKSUM_BYTES:]).digest():
                return stored[_CHECKSUM_BYTES:]
        return None

    def load_overload(self, _signature: Any, context: Any) -> Any:
        context.refresh()
        if data := self.read():
            return CompileResult._rebuild(context, *pickle.loads(data))
        explain_the_wait()
        return None

    def save_overload(self, _signature: Any, result: Any) -> None:
        data = serialize.dumps(result._reduce())
        draft = Path(f"{self._path}.{os.getpid()}")
        with suppress(OSError):  # then the next run compiles it again
            draft.parent.mkdir(parents=True, exist_ok=True)
            draft.write_bytes(hashlib.sha256(data).digest() + data)
            draft.replace(self._path)


def is_writable() -> bool:
    with suppress(OSError):
        _folder().mkdir(parents=True, exist_ok=True)
    return os.access(_folder(), os.W_OK)


def _folder() -> Path:
    return Path(config.CACHE_DIR or user_cache_folder() / "kernels")


def _digest(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:16]


@cache
def _toolchain() -> str:
    """All that shapes machine code besides a kernel's own source. Our intrinsics lie next door."""
    ours = [file.read_bytes() for file in sorted(Path(__file__).parent.glob("*.py"))]
    processor = registry.cpu_target.target_context.codegen().magic_tuple()
    return _digest(ours, sys.version, numba.__version__, processor, bool(config.BOUNDSCHECK))


@cache
def _fingerprint(function: Callable[..., Any]) -> str:
    """A digest of a function, and of every function and constant that it uses."""
    code = function.__code__
    scope = function.__globals__
    names = {each.argval for each in dis.get_instructions(code) if each.opname == "LOAD_GLOBAL"}
    used = [_describe(scope[name]) for name in sorted(names) if name in scope]
    return _digest(code.co_code, code.co_consts, code.co_names, used)


def _describe(value: Any) -> object:
    if hasattr(value, "py_func"):
        return _fingerprint(value.py_func), list(map(_spelled, getattr(value, "signature", ())))
    if isinstance(value, np.ndarray):
        return value.dtype.str, value.tolist()
    return value.__name__ if hasattr(value, "__name__") else value, getattr(value, "_fields", ())


def _spelled(kind: Any) -> object:
    """A type, with the names of its fields, which Numba's own spelling leaves out."""
    if not hasattr(kind, "fields"):
        return str(kind)
    return kind.instance_class.__module__, kind.name, kind.fields, list(map(_spelled, kind.types))


@cache
def explain_the_wait() -> None:
    logging.getLogger("lockstep").warning(
        "Compiling search kernels for this machine. This takes about a minute, and only once."
    )
