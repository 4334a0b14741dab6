"""The board, its supply and the libraries on it."""

import importlib
from collections.abc import Iterator
from pathlib import Path

from hw.board import read_vitals
from tools.doctor.finding import Finding

_SUPPORTED = ("4", "5", "Compute Module 4", "Compute Module 5", "Zero 2")
_LIBRARIES = ("numpy", "numba", "cv2", "serial")
_REINSTALL = "run deploy/install again, or in an environment of your own, `pip install .`"


def check_model(model: str | None) -> Finding:
    if model is None:
        return Finding(
            "computer",
            "this is not a Raspberry Pi, so camera, UART, console and PWM are not checked",
            "run this on the Pi; `pupiledge demo` needs no hardware",
        )
    if not model.removeprefix("Raspberry Pi ").startswith(_SUPPORTED):
        return Finding("computer", model, "use a Pi 4, Pi 5, CM4, CM5 or Zero 2 W")
    return Finding("computer", model)


def check_power(root: Path) -> Finding:
    vitals = read_vitals(root)
    heat = "" if vitals.temperature_c is None else f", at {vitals.temperature_c:.0f} C"
    if vitals.under_voltage:
        return Finding("power", f"under-voltage{heat}", "use a stronger supply or a shorter cable")
    if vitals.throttled:
        return Finding("power", f"throttled{heat}", "fit a heat sink or a fan")
    return Finding("power", f"well supplied and not throttled{heat}")


def check_libraries() -> Iterator[Finding]:
    versions = []
    for name in _LIBRARIES:
        try:
            versions.append(f"{name} {importlib.import_module(name).__version__}")
        except (ImportError, OSError, ValueError) as error:
            yield Finding("libraries", f"cannot load {name}: {error}", _REINSTALL)
    if versions:
        yield Finding("libraries", ", ".join(versions))
