"""Lowers a serial port's sample rate for a while, to leave room for pictures."""

import threading

from pupilwire import Device

LOW_RATE_HZ = 25


class Throttle:
    def __init__(self, device: Device) -> None:
        self._device = device
        self._lock = threading.RLock()
        self._own_rate_hz: int | None = None
        """The device's, while it is lowered."""

    def holds(self, rate_hz: int) -> bool:
        """Given the rate in force, which a reboot puts back."""
        return self._own_rate_hz is not None and rate_hz == LOW_RATE_HZ

    def apply(self) -> None:
        with self._lock:
            rate_hz = self._device.config().rate_hz
            if rate_hz == 0 or rate_hz > LOW_RATE_HZ:
                self._own_rate_hz = rate_hz
                self._device.set_rate(LOW_RATE_HZ)

    def release(self) -> None:
        with self._lock:
            if self._own_rate_hz is not None:
                self._device.set_rate(self._own_rate_hz)
                self._own_rate_hz = None

    def save_settings(self) -> None:
        """The device saves its port's rate too, and a robot must not inherit the lowered one."""
        with self._lock:
            was_lowered = self.holds(self._device.config().rate_hz)
            self.release()
            try:
                self._device.save_settings()
            finally:
                if was_lowered:
                    self.apply()
