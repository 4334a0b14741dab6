"""Keeps a fault that comes and goes from filling the log."""

import logging
from collections.abc import Callable
from dataclasses import dataclass
from time import monotonic

WINDOW_S = 60.0
BURST = 5
_REMEMBERED = 64
_DEVICE_PACKAGES = ("edge.", "hw.")


@dataclass
class _Window:
    start_s: float
    count: int = 0


class RepeatLimit(logging.Filter):
    """Each of the firmware's messages passes a few times a minute, so none can hide another."""

    def __init__(self, now_s: Callable[[], float] = monotonic) -> None:
        super().__init__()
        self._now_s = now_s
        self._windows: dict[str, _Window] = {}

    def filter(self, record: logging.LogRecord) -> bool:
        if not record.name.startswith(_DEVICE_PACKAGES):
            return True
        text, now_s = record.getMessage(), self._now_s()
        window = self._windows.pop(text, None) or _Window(now_s)
        if now_s - window.start_s >= WINDOW_S:
            if window.count > BURST:
                record.msg, record.args = "%s (%d repeats not shown)", (text, window.count - BURST)
            window = _Window(now_s)
        window.count += 1
        self._windows[text] = window
        if len(self._windows) > _REMEMBERED:
            del self._windows[next(iter(self._windows))]
        return window.count <= BURST
