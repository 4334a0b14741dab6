"""From a frame to its sample."""

from collections.abc import Sequence
from functools import lru_cache
from typing import TYPE_CHECKING

from edge.methods import MIN_SIDE
from edge.pupil import Clusters
from edge.settings import BothEyes, Roi, TrackerSettings
from hw.camera import Frame
from hw.errors import PupiledgeError
from pupilwire import Method, Sample, State
from pupilwire.sample import SEQUENCE_MODULUS

if TYPE_CHECKING:
    from edge.methods import Detector

_WIRE_METHODS = {method.value: method for method in Method}


class RoiError(PupiledgeError):
    """The settings do not suit the size of the frames."""


@lru_cache(maxsize=4)
def _share_of_frame(both_eyes: BothEyes | None, eye: int, width: int, height: int) -> Roi:
    if both_eyes == "side_by_side":
        return Roi(eye * (width // 2), 0, width // 2, height)
    if both_eyes == "stacked":
        return Roi(0, eye * (height // 2), width, height // 2)
    return Roi(0, 0, width, height)


class Pipeline:
    """One eye's."""

    def __init__(
        self,
        detector: "Detector",
        roi: Roi | None = None,
        boot_epoch: int = 0,
        eye: int = 0,
        both_eyes: BothEyes | None = None,
    ) -> None:
        self.eye = eye
        self._detector = detector
        self._roi = roi
        self._both_eyes = both_eyes
        self._boot_epoch = boot_epoch
        self._sequence = -1

    @property
    def roi(self) -> Roi | None:
        return self._roi

    def region(self, width: int, height: int) -> Roi:
        """Where the pupil is sought in a frame of this size."""
        return self._roi or _share_of_frame(self._both_eyes, self.eye, width, height)

    def check_size(self, width: int, height: int) -> None:
        roi = self.region(width, height)
        if not roi.fits(width, height):
            raise RoiError(
                f"tracker.{'second_roi' if self.eye else 'roi'} ({roi.width}x{roi.height} at "
                f"{roi.x}, {roi.y}) reaches outside the {width}x{height} frame; it must lie "
                f"within it, at least {MIN_SIDE} px a side"
            )
        if min(roi.width, roi.height) < MIN_SIDE:
            raise RoiError(f"tracker.both_eyes: half of a {width}x{height} frame is too small")

    def clusters(self) -> Clusters:
        return self._detector.clusters()

    def glints_px(self) -> Sequence[tuple[float, float]]:
        return ()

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
        if self._roi or self._both_eyes:
            roi = self.region(image.shape[1], image.shape[0])
            left, top = roi.x, roi.y
            image = image[top : top + roi.height, left : left + roi.width]
        pupil = self._detector.update(image)
        if not pupil.found:
            return self.without_pupil(State.LOST, frame.capture_time_us)
        return Sample(
            self._next_sequence(),
            frame.capture_time_us,
            State.TRACKING,
            eye=self.eye,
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
        return Sample(
            self._next_sequence(), time_us, state, eye=self.eye, boot_epoch=self._boot_epoch
        )

    def _next_sequence(self) -> int:
        self._sequence = (self._sequence + 1) % SEQUENCE_MODULUS
        return self._sequence


def pipelines_for(
    tracker: TrackerSettings, detectors: Sequence["Detector"], boot_epoch: int = 0
) -> list[Pipeline]:
    """One for each detector."""
    rois = (tracker.roi, tracker.second_roi)
    return [
        Pipeline(detector, rois[eye], boot_epoch, eye, tracker.both_eyes)
        for eye, detector in enumerate(detectors)
    ]
