"""Compiled kernels on disk, never stale, and compiled outside the process that will run them."""

import hashlib
import os
import subprocess
import sys
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, cast

import numba
import numpy as np
from platformdirs import user_cache_path

from edge.vision.jit import OPTIONS, target

NOTICE = "Compiling the tracker's kernels. This takes a minute or so on a PC, longer on a Pi, and happens once."
ENTRY = "edge.vision.entry"
_SOURCES = Path(__file__).resolve().parent


@cache
def cache_folder() -> Path | None:
    """One folder for each state of the sources and the compiler; None if it cannot be written.

    numba itself checks only the file that defines an entry point, not the kernels that it calls.
    """
    setup = (
        _SOURCES,
        sys.version,
        numba.__version__,
        np.__version__,
        target(),
        numba.config.BOUNDSCHECK,
    )
    digest = hashlib.sha256(repr(setup).encode())
    for source in sorted(_SOURCES.glob("*.py")):
        digest.update(source.read_bytes())
    folder = (
        Path(numba.config.CACHE_DIR or user_cache_path("pupiledge"))
        / f"kernels-{digest.hexdigest()[:16]}"
    )
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError:
        return None
    return folder if os.access(folder, os.W_OK) else None


def compile_cached(function: Callable[..., Any], arguments: tuple[Any, ...]) -> Callable[..., Any]:
    """The compiled function itself. It skips numba's dispatch, so the caller must check types."""
    folder, usual = cache_folder(), numba.config.CACHE_DIR
    numba.config.CACHE_DIR = str(folder)
    try:
        dispatcher = numba.njit(**OPTIONS, cache=folder is not None)(function)
    finally:
        numba.config.CACHE_DIR = usual
    compiled = dispatcher.compile(arguments)
    _DISPATCHERS.append(dispatcher)
    if folder:
        (folder / function.__module__).touch()
    return cast(Callable[..., Any], compiled)


_DISPATCHERS: list[Any] = []
"""They own the machine code."""


def ensure_compiled(notify: Callable[[str], None], module: str = ENTRY) -> None:
    """Fill the cache in a child process, which takes the compiler's memory away with it.

    If that fails, or nothing can be written, importing the module compiles it instead.
    """
    folder = cache_folder()
    if module in sys.modules or (folder and (folder / module).exists()):
        return
    notify(NOTICE)
    if folder:
        environment = os.environ | {"PYTHONPATH": str(_SOURCES.parents[1])}
        subprocess.run(
            [sys.executable, "-P", "-c", f"import {module}"], env=environment, capture_output=True
        )
