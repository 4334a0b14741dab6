"""The computer itself: which it is, how hot, and how well supplied."""

import threading
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

POLL_S = 1.0
_UNDER_VOLTAGE_NOW = 0x1
_SLOWED_NOW = 0x2 | 0x4 | 0x8
"""The firmware's bits for a capped clock, throttling and the soft temperature limit."""
_HOT_C = 80.0
"""Where every supported model starts to throttle."""


class Vitals(NamedTuple):
    temperature_c: float | None = None
    throttled: bool = False
    under_voltage: bool = False


def model_name(root: Path = Path("/")) -> str | None:
    """Such as "Raspberry Pi 5 Model B Rev 1.0"; None on any other computer."""
    with suppress(OSError):
        name = (root / "proc/device-tree/model").read_text().rstrip("\0\n")
        if name.startswith("Raspberry Pi"):
            return name
    return None


def read_vitals(root: Path = Path("/")) -> Vitals:
    system = root / "sys"
    millidegrees = _number(system / "class/thermal/thermal_zone0/temp")
    temperature_c = None if millidegrees is None else millidegrees / 1000
    flags = 0
    for path in system.glob("bus/platform/devices/*firmware/get_throttled"):
        flags = _number(path, base=16) or 0
    alarms = system.glob("class/hwmon/hwmon*/in0_lcrit_alarm")
    return Vitals(
        temperature_c,
        bool(flags & _SLOWED_NOW) or (temperature_c or 0) >= _HOT_C,
        bool(flags & _UNDER_VOLTAGE_NOW) or any(map(_number, alarms)),
    )


class VitalsMonitor:
    """Reads on a thread, since the Pi's firmware can take longer than a frame to answer."""

    def __init__(self, root: Path = Path("/")) -> None:
        self._root = root
        self._latest = read_vitals(root)
        self._closed = threading.Event()
        threading.Thread(target=self._poll, name="vitals", daemon=True).start()

    def latest(self) -> Vitals:
        return self._latest

    def close(self) -> None:
        self._closed.set()

    def _poll(self) -> None:
        while not self._closed.wait(POLL_S):
            self._latest = read_vitals(self._root)


def _number(path: Path, base: int = 10) -> int | None:
    with suppress(OSError, ValueError):
        return int(path.read_text(), base)
    return None
