"""Infrared LEDs on one of a Raspberry Pi's hardware PWM pins, through sysfs."""

from contextlib import suppress
from pathlib import Path

from hw.errors import LedError

PERIOD_NS = 20_000
"""50 kHz: an exposure of 500 us spans 25 periods, so frames neither flicker nor band.

deploy/system/led-off knows the LED's channel by this period.
"""
_EARLIER_CHANNELS = {12: 0, 18: 0, 13: 1, 19: 1}
HEADER_CHANNELS = {
    "1f00098000.pwm": {12: 0, 13: 1, 18: 2, 19: 3},  # Pi 5 and CM5
    "fe20c000.pwm": _EARLIER_CHANNELS,  # Pi 4 and CM4
    "3f20c000.pwm": _EARLIER_CHANNELS,  # Zero 2 W
}
"""By device, since chip numbers change with the kernel and one chip drives the Pi 5's fan."""


def find_channel(pin: int, root: Path = Path("/")) -> tuple[Path, int]:
    """The folder of the chip that reaches this GPIO, and the channel's number."""
    for chip in (root / "sys/class/pwm").glob("pwmchip*"):
        if channels := HEADER_CHANNELS.get((chip / "device").resolve().name):
            return chip, channels[pin]
    raise LedError(f"no hardware PWM reaches GPIO{pin}; `pupiledge doctor` gives the fix")


class PwmLed:
    """It takes the pin at the first call, and again after a failure.

    udev grants access to a channel a moment after its export, so a first call may fail.
    """

    def __init__(self, pin: int, root: Path = Path("/")) -> None:
        self._pin = pin
        self._root = root
        self._channel: Path | None = None
        self._running = False

    def set_level(self, level: float) -> None:
        try:
            channel = self._channel = self._channel or self._export()
            if not self._running:
                _start_dark(channel)
                self._running = True
            _write(channel / "duty_cycle", int(level * PERIOD_NS))  # Rounded down, for the cap.
        except OSError as error:
            self.close()
            raise LedError(
                f"cannot drive the LED on GPIO{self._pin}: {error.filename}: {error.strerror}"
            ) from error

    def close(self) -> None:
        """It stays enabled if it can: the kernel promises no level for a disabled pin."""
        if channel := self._channel:
            try:
                _write(channel / "duty_cycle", 0)
            except OSError:
                with suppress(OSError):
                    _write(channel / "enable", 0)
        self._channel, self._running = None, False

    def _export(self) -> Path:
        chip, number = find_channel(self._pin, self._root)
        channel = chip / f"pwm{number}"
        if not channel.exists():
            _write(chip / "export", number)
        return channel


def _start_dark(channel: Path) -> None:
    # The kernel refuses a duty longer than the period, and any setting while the period is 0.
    if int((channel / "period").read_text()):
        _write(channel / "duty_cycle", 0)
    _write(channel / "period", PERIOD_NS)
    _write(channel / "polarity", "normal")  # Inverted, a duty of 0 would be fully on.
    _write(channel / "enable", 1)


def _write(path: Path, value: int | str) -> None:
    try:
        path.write_text(str(value))
    except OSError as error:  # A refused value fails on closing, which names no file.
        raise OSError(error.errno, error.strerror, str(path)) from error
