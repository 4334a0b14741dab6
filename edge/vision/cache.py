"""Compiled kernels on disk, never stale, and compiled outside the process that will run them."""

# numba's extension interface is largely untyped.
# mypy: disable-error-code="attr-defined"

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

NOTICE = "Compiling the tracker's kernels, once: about 20 s on a PC, and longer on a Pi."
ENTRY = "edge.vision.entry"
GAZE_ENTRY = "edge.gaze.entry"
_SOURCES = Path(__file__).resolve().parent


@cache
def cache_folder(module: str = ENTRY) -> Path | None:
    """One folder for each state of the sources and the compiler; None if it cannot be written.

    numba itself checks only the file that defines an entry point, not the kernels that it calls.
    Those are in the module's own package, or in this one.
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
    package = _SOURCES.parents[1].joinpath(*module.split(".")[:-1])
    for source in sorted({*_SOURCES.glob("*.py"), *package.glob("*.py")}):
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
    folder, usual = cache_folder(function.__module__), numba.config.CACHE_DIR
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


def ensure_compiled(notify: Callable[[str], None], *modules: str) -> None:
    """Fill the cache in a child process, which takes the compiler's memory away with it.

    If that fails, or nothing can be written, importing the modules compiles them instead.
    """
    folders = {module: cache_folder(module) for module in modules or (ENTRY,)}
    missing = [
        module
        for module, folder in folders.items()
        if module not in sys.modules and not (folder and (folder / module).exists())
    ]
    if missing:
        notify(NOTICE)
    if missing and all(folders.values()):
        environment = os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)}
        command = [sys.executable, "-P", "-c", f"import {', '.join(missing)}"]
        subprocess.run(command, env=environment, capture_output=True)
