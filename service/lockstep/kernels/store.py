"""Where compiled kernels are kept between runs.

Numba's own choice of folder will not do: it misses an edit to a function that a kernel calls from
another file, it mixes checked and unchecked builds, and it cannot read from a read-only folder.
"""

import hashlib
import logging
import re
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, Self

import numba
from numba.core import config

from lockstep.settings import user_cache_folder

_IMPORT = re.compile(r"^from (lockstep[\w.]*) import", re.MULTILINE)


def compile_or_load(dispatcher: Any, signature: tuple[Any, ...]) -> None:
    usual_locators = config.CACHE_LOCATOR_CLASSES
    config.CACHE_LOCATOR_CLASSES = f"{__name__}.{Locator.__name__}"
    try:
        dispatcher.enable_caching()
    finally:
        config.CACHE_LOCATOR_CLASSES = usual_locators
    if not any(Path(dispatcher.stats.cache_path).glob(f"*.{dispatcher.__name__}-*")):
        _explain_the_wait()
    with suppress(OSError):  # the kernel is compiled, but the folder cannot keep it
        dispatcher.compile(signature)
    if not dispatcher.signatures:  # the folder cannot even be read
        dispatcher._cache.disable()
        dispatcher.compile(signature)
    dispatcher.disable_compile()


class Locator:
    """Numba's cache locator protocol: one folder per state of a module and all that it imports."""

    def __init__(self, function: Callable[..., Any]) -> None:
        self._module = function.__module__

    @classmethod
    def from_function(cls, function: Callable[..., Any], _file: str) -> Self:
        return cls(function)

    def get_source_stamp(self) -> str:
        return _stamp(self._module)

    def get_disambiguator(self) -> str:
        return "0"

    def get_cache_path(self) -> str:
        root = Path(config.CACHE_DIR or user_cache_folder() / "kernels")
        return str(root / f"{self._module}-{self.get_source_stamp()}")

    def ensure_cache_path(self) -> None:
        Path(self.get_cache_path()).mkdir(parents=True, exist_ok=True)


@cache
def _stamp(module: str) -> str:
    source = Path(sys.modules[module].__file__ or "").read_text(encoding="utf-8")
    imported = [_stamp(name) for name in _IMPORT.findall(source)]
    build = (source, imported, numba.__version__, bool(config.BOUNDSCHECK), config.CPU_NAME)
    return hashlib.sha256(repr(build).encode()).hexdigest()[:16]


@cache
def _explain_the_wait() -> None:
    logging.getLogger("lockstep").warning(
        "Compiling the search kernels for this machine. This takes under a minute, and only once."
    )
