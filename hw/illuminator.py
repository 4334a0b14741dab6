"""What the frame loop needs from the infrared LEDs."""

from typing import Protocol


class Illuminator(Protocol):
    def set_level(self, level: float) -> None:
        """Set the duty, from 0 (off) to 1, or raise LedError. The caller applies the cap."""


class ExternalLighting:
    """For rigs whose lighting the firmware does not drive."""

    def set_level(self, level: float) -> None:
        pass
