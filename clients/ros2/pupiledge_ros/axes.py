"""The wearer's gaze in the axes of REP 103: x forward, y left, z up, in radians."""

from math import cos, radians, sin
from typing import NamedTuple, Self

from pupilwire import Sample


class Gaze(NamedTuple):
    yaw_rad: float
    """About z, so positive to the left."""
    pitch_rad: float
    """About the turned y, so positive down."""

    @classmethod
    def of(cls, sample: Sample) -> Self | None:
        if sample.yaw_deg is None or sample.pitch_deg is None:
            return None
        return cls(-radians(sample.yaw_deg), -radians(sample.pitch_deg))

    def direction(self) -> dict[str, float]:
        yaw, pitch = self
        return {"x": cos(pitch) * cos(yaw), "y": cos(pitch) * sin(yaw), "z": -sin(pitch)}

    def quaternion(self) -> dict[str, float]:
        """Turns x onto the line of sight, with no roll."""
        yaw, pitch = self.yaw_rad / 2, self.pitch_rad / 2
        return {
            "x": -sin(yaw) * sin(pitch),
            "y": cos(yaw) * sin(pitch),
            "z": sin(yaw) * cos(pitch),
            "w": cos(yaw) * cos(pitch),
        }
