"""What the frame loop needs from a camera."""

from typing import Protocol

import msgspec
import numpy as np
import numpy.typing as npt

Image = npt.NDArray[np.uint8]


class Interlude(msgspec.Struct, frozen=True):
    """What a recorded device went through between two frames, for a replay to repeat."""

    camera_failed: bool
    new_rois: dict[int, tuple[int, int, int, int] | None]
    """The x, y, width and height, for each eye whose ROI changed."""


class Frame(msgspec.Struct, frozen=True, gc=False):
    image: Image
    """2-D, and possibly a view of the camera's buffer: valid only until the next capture."""
    capture_time_us: int
    """The middle of the exposure, on the loop's Clock."""
    exposure_us: int = 0
    """What this frame really had; 0 if unknown."""
    gain: float = 1.0
    dropped: int = 0
    """Frames that the sensor made, or should have made, since the one delivered before."""
    interlude: Interlude | None = None


class CameraMode(msgspec.Struct, frozen=True):
    """What the camera really delivers, which may not be what was asked for."""

    width: int
    height: int
    fps: float
    crop: tuple[int, ...] = ()
    """The part of the sensor that its mode reads, where the driver says: x, y, width, height."""

    def __str__(self) -> str:
        return f"{self.width}x{self.height} at {self.fps:g} frames a second"


def frames_missed(earlier_us: int | None, later_us: int, period_us: float) -> int:
    """From the gap between two frames' times, since drivers give no frame number."""
    return 0 if earlier_us is None else max(round((later_us - earlier_us) / period_us) - 1, 0)


class EndOfFrames(Exception):
    """A file has been played to its end."""


class Camera(Protocol):
    @property
    def mode(self) -> CameraMode: ...

    def capture(self, timeout_us: int) -> Frame | None:
        """Wait for the newest undelivered frame, or return None once the time is up.

        Raises EndOfFrames, or CameraError, after which the loop keeps asking.
        """

    def set_exposure(self, exposure_us: int, gain: float) -> bool:
        """Apply to later frames. Return False if this camera has no such control."""

    def close(self) -> None: ...
