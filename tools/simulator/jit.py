"""How the renderer's kernels are compiled."""

from collections.abc import Callable
from contextlib import suppress
from typing import ParamSpec, TypeVar, cast

import numba

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")


def kernel(function: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
    compiled = numba.njit(nogil=True, fastmath=True, error_model="numpy", forceinline=True)(
        function
    )
    with suppress(RuntimeError):  # nowhere to write a cache: compile on each start instead
        compiled.enable_caching()
    return cast(Callable[Arguments, Result], compiled)
