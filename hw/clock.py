"""Time is injected, so that tests and the simulator can run without waiting."""

import time
from typing import Protocol


class Clock(Protocol):
    def now_us(self) -> int:
        """Never steps, whatever the wall clock does."""

    def sleep_us(self, duration_us: int) -> None:
        """Return at once if the duration is not positive."""


class SystemClock:
    """CLOCK_MONOTONIC, which camera drivers also use for their timestamps."""

    def now_us(self) -> int:
        return time.monotonic_ns() // 1000

    def sleep_us(self, duration_us: int) -> None:
        if duration_us > 0:
            time.sleep(duration_us / 1e6)


class VirtualClock:
    """Moves only when something sleeps on it."""

    def __init__(self, start_us: int = 0) -> None:
        self._now_us = start_us

    def now_us(self) -> int:
        return self._now_us

    def sleep_us(self, duration_us: int) -> None:
        self._now_us += max(duration_us, 0)
