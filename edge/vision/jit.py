"""How every kernel is compiled."""

# numba's extension interface is largely untyped.
# mypy: disable-error-code="no-untyped-call, untyped-decorator"

from collections.abc import Callable
from functools import cache, wraps
from typing import Any, TypeAlias, TypeVar, cast

import numba
import numpy as np
from numba.core import codegen, compiler
from numba.core.registry import cpu_target
from numba.core.typing.templates import AbstractTemplate, infer_global
from numba.extending import lower_builtin

Array: TypeAlias = np.ndarray[Any, np.dtype[Any]]
Record: TypeAlias = Any
Function = TypeVar("Function", bound=Callable[..., Any])

# Without numba's runtime a kernel cannot allocate, and passes arrays without counting references.
# The numpy error model drops the zero test before each division; divisors are kept positive.
OPTIONS: dict[str, Any] = {
    "nogil": True,
    "_nrt": False,
    "error_model": "numpy",
    "no_cfunc_wrapper": True,
}

FRAME = numba.types.Array(numba.uint8, 2, "A", readonly=True)
"""Takes contiguous, strided, writable and read-only frames alike, so none compiles again."""


class _LinkOnly(codegen.JITCodeLibrary):
    """IR that is optimised and assembled once, as part of the entry point that calls it.

    numba would do both for all of a function's callees at each level of the call tree, which
    makes the tracker take several times as long to compile.
    """

    def _optimize_functions(self, module: Any) -> None:
        module.data_layout = self._codegen._data_layout

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalized = True


def _stage(function: Function, inline: bool) -> Function:
    @cache
    def standalone() -> Any:
        return numba.njit(**OPTIONS)(function)

    @wraps(function)
    def call(*args: Any) -> Any:
        return standalone()(*args)

    @cache
    def linkable(*arguments: Any) -> Any:
        flags: Any = compiler.Flags()
        cpu_target.options.parse_as_flags(
            flags, {**OPTIONS, "nopython": True, "forceinline": inline}
        )
        flags.no_compile = flags.no_cpython_wrapper = True
        context = cpu_target.target_context
        library = _LinkOnly(context.codegen(), function.__qualname__)
        return compiler.compile_extra(
            cpu_target.typing_context, context, function, arguments, None, flags, {}, library
        )

    class _Typing(AbstractTemplate):
        key = staticmethod(call)

        def generic(self, args: Any, _keywords: Any) -> Any:
            return linkable(*map(numba.types.unliteral, args)).signature

    infer_global(call, numba.types.Function(_Typing))

    @lower_builtin(call, numba.types.VarArg(numba.types.Any))
    def _lower(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        compiled = linkable(*signature.args)
        context.add_linking_libs([compiled.library])
        return context.call_internal(builder, compiled.fndesc, signature, args)

    return cast(Function, call)


def kernel(function: Function) -> Function:
    """A stage, callable from other kernels and from Python."""
    return _stage(function, inline=False)


def inlined(function: Function) -> Function:
    """A step too small to be worth a call."""
    return _stage(function, inline=True)


def target() -> tuple[str, str, str]:
    """The triple, CPU name and CPU features that numba compiles for."""
    return cast(tuple[str, str, str], cpu_target.target_context.codegen().magic_tuple())
