"""Numba's dispatchers, cut down to what kernels need. This halves the time to compile.

As it comes, Numba makes optimised machine code of every function, and again inside each caller.
Here a function that kernels call is only lowered to LLVM's IR.
"""

from collections.abc import Callable
from functools import cached_property
from typing import Annotated, Any, Self, get_args, get_origin, get_type_hints

from numba import types
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler
from numba.core.compiler_lock import global_compiler_lock
from numba.core.registry import CPUDispatcher

from lockstep.engine.runtime.clock import paused
from lockstep.engine.runtime.kernels.store import Entry

# Without Numba's runtime there are no reference counts, which would cost more than the hot loops.
_OPTIONS = {"nopython": True, "_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}


class _Library(JITCodeLibrary):  # type: ignore[misc]
    is_callable = True

    def _optimize_functions(self, module: Any) -> None:
        module.data_layout = self._codegen._data_layout

    def _optimize_final_module(self) -> None:
        if self.is_callable:
            passes, builder = self._codegen._module_pass_manager()
            passes.run(self._final_module, builder)

    def _finalize_final_module(self) -> None:
        if self.is_callable:
            super()._finalize_final_module()
        self._finalized = True


class _Pipeline(Compiler):  # type: ignore[misc]
    def compile_extra(self, function: Callable[..., Any]) -> Any:
        state = self.state
        state.library = _Library(state.targetctx.codegen(), function.__qualname__)
        state.library.enable_object_caching()
        state.flags.no_compile = state.flags.no_cpython_wrapper
        state.library.is_callable = not state.flags.no_compile
        return super().compile_extra(function)


class Inner(CPUDispatcher):  # type: ignore[misc]
    """A function as kernels call it. With no `signature`, it takes whatever types they have."""

    def __init__(self, function: Callable[..., Any], signature: tuple[Any, ...] = ()) -> None:
        options = {"no_cpython_wrapper": True, "forceinline": not signature, **_OPTIONS}
        super().__init__(function, targetoptions=options, pipeline_class=_Pipeline)
        self._declared = signature

    def compile(self, asked: Any) -> None:
        super().compile(self._declared or asked)

    def add_overload(self, result: Any) -> None:
        result = self.overloads[result.signature.args] = result._replace(entry_point=object())
        self.targetctx.insert_user_function(result.entry_point, result.fndesc, [result.library])

    def _make_finalizer(self) -> Callable[[], None]:
        return lambda: None


class Kernel(CPUDispatcher):  # type: ignore[misc]
    """A function as Python calls it: compiled from its annotations, or loaded, on first use."""

    def __init__(self, function: Callable[..., Any]) -> None:
        options = {"nogil": True, **_OPTIONS}
        super().__init__(function, targetoptions=options, pipeline_class=_Pipeline)
        self._cache = self.entry = Entry(self)

    @cached_property
    def signature(self) -> tuple[Any, ...]:
        hints = get_type_hints(self.py_func, include_extras=True)
        return tuple(_numba_type(hint) for name, hint in hints.items() if name != "return")

    @cached_property
    def _inner(self) -> Inner:
        return Inner(self.py_func, self.signature)

    @property
    def _numba_type_(self) -> Any:
        return self._inner._numba_type_

    def load(self) -> Self:
        with paused(), global_compiler_lock:
            if not self.overloads:
                self.compile(self.signature)
                self.disable_compile()
        return self

    def _compile_for_args(self, *_: object) -> Self:
        return self.load()


def _numba_type(hint: Any) -> Any:
    if get_origin(hint) is Annotated:
        return get_args(hint)[1]
    if hasattr(hint, "_fields"):
        members = get_type_hints(hint, include_extras=True).values()
        return types.BaseTuple.from_types([_numba_type(member) for member in members], hint)
    return {int: types.int64, bool: types.boolean, float: types.float64}[hint]
