"""From a frame to its sample."""

from typing import TYPE_CHECKING

from edge.settings import MIN_SIDE_PX, Roi
from hw.camera import Frame
from hw.errors import PupiledgeError
from pupilwire import Method, Sample, State
from pupilwire.sample import SEQUENCE_MODULUS

if TYPE_CHECKING:
    from edge.methods import Detector

_WIRE_METHODS = {method.value: method for method in Method}


class RoiError(PupiledgeError):
    def __init__(self, roi: Roi, width: int, height: int) -> None:
        super().__init__(
            f"tracker.roi ({roi.width}x{roi.height} at {roi.x}, {roi.y}) reaches outside the "
            f"{width}x{height} frame; it must lie within it, at least {MIN_SIDE_PX} px a side"
        )


class Pipeline:
    def __init__(self, detector: "Detector", roi: Roi | None = None, boot_epoch: int = 0) -> None:
        self._detector = detector
        self._roi = roi
        self._boot_epoch = boot_epoch
        self._sequence = -1

    @property
    def roi(self) -> Roi | None:
        return self._roi

    def set_roi(self, roi: Roi | None) -> None:
        if roi != self._roi:
            self._roi = roi
            self.reset()

    def reset(self) -> None:
        """Forget where the pupil was."""
        self._detector.reset()

    def measure(self, frame: Frame) -> Sample:
        """Coordinates are those of the full frame, whatever the ROI."""
        image, left, top = frame.image, 0, 0
        if roi := self._roi:
            left, top = roi.x, roi.y
            image = image[top : top + roi.height, left : left + roi.width]
        pupil = self._detector.update(image)
        if not pupil.found:
            return self.without_pupil(State.LOST, frame.capture_time_us)
        return Sample(
            self._next_sequence(),
            frame.capture_time_us,
            State.TRACKING,
            method=_WIRE_METHODS[pupil.method],
            confidence=pupil.confidence,
            x_px=pupil.x_px + left,
            y_px=pupil.y_px + top,
            radius_px=pupil.radius_px,
            semi_major_px=pupil.semi_major_px,
            semi_minor_px=pupil.semi_minor_px,
            angle_deg=pupil.angle_deg,
            boot_epoch=self._boot_epoch,
        )

    def without_pupil(self, state: State, time_us: int) -> Sample:
        return Sample(self._next_sequence(), time_us, state, boot_epoch=self._boot_epoch)

    def _next_sequence(self) -> int:
        self._sequence = (self._sequence + 1) % SEQUENCE_MODULUS
        return self._sequence
