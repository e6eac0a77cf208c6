"""Numba kernels: how they are declared, compiled and kept."""

from lockstep.engine.runtime.kernels.compiler import compile_all, inline, kernel, view

__all__ = ["compile_all", "inline", "kernel", "view"]
