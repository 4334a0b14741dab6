"""From a frame to its sample."""

from collections.abc import Sequence
from functools import lru_cache
from typing import TYPE_CHECKING

from calibration.mapping import Mapping, Placement
from calibration.records import MAX_LEDS, Optics, Point
from edge.gaze.report import CLOSED, EVENTS, HAS_GAZE, HAS_PUPIL
from edge.gaze.workspace import OUTPUT
from edge.methods import MIN_SIDE
from edge.pupil import Clusters
from edge.settings import BothEyes, GazeSettings, Roi, Settings
from hw.camera import CameraMode, Frame, Image, Interlude
from hw.errors import PupiledgeError
from pupilwire import Event, Method, Sample, State
from pupilwire.sample import EPOCH_MODULUS, SEQUENCE_MODULUS

if TYPE_CHECKING:
    from edge.methods import Detector

_WIRE_METHODS = {method.value: method for method in Method}
_EVENTS = tuple(Event(bits) for bits in range(EVENTS + 1))
_TRACKING = State.TRACKING
_OUTPUT_UNIT = 1 / OUTPUT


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
        gaze: GazeSettings | None = None,
    ) -> None:
        # Not before the detector was made, which has these kernels compiled in a child process.
        from edge.gaze.estimator import GazeEstimator

        self.eye = eye
        self._detector = detector
        self._roi = roi
        self._both_eyes = both_eyes
        self._boot_epoch = boot_epoch
        self._gaze = GazeEstimator(gaze or GazeSettings())
        self._sequence = -1
        self._calibration_epoch = self._left = self._top = 0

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

    @property
    def sees_pupil(self) -> bool:
        return self._gaze.sees_pupil

    @property
    def placement(self) -> Placement | None:
        return self._gaze.placement

    def spots_px(self, frame: Frame) -> list[Point]:
        """Every small highlight around the pupil of the frame just measured."""
        return self._gaze.spots_px(self._cropped(frame.image)) if self.sees_pupil else []

    def glints_px(self, frame: Frame) -> list[Point]:
        """Until a calibration tells glints from other highlights, those nearest the pupil."""
        return (
            self._gaze.glints_px() if self._gaze.follows_glints else self.spots_px(frame)[:MAX_LEDS]
        )

    def calibrate(self, mapping: Mapping | None, placement: Placement | None = None) -> None:
        self._gaze.calibrate(mapping, placement)
        self._calibration_epoch = (self._calibration_epoch + 1) % EPOCH_MODULUS

    def set_roi(self, roi: Roi | None) -> None:
        if roi != self._roi:
            self._roi = roi
            self._move_to(0, 0)
            self.reset()

    def reset(self) -> None:
        """Forget where the pupil was."""
        self._detector.reset()
        self._gaze.reset()

    def measure(self, frame: Frame) -> Sample:
        """Coordinates are those of the full frame, whatever the ROI."""
        if frame.interlude:
            self._repeat(frame.interlude)
        image, time_us = frame.image, frame.capture_time_us
        if self._roi or self._both_eyes:
            image = self._cropped(image)
        pupil = self._detector.update(image)
        flags, yaw, pitch, diameter, openness = self._gaze.update(image, time_us, pupil)
        if not flags & HAS_PUPIL:
            state = State.EYE_CLOSED if flags & CLOSED else State.LOST
            return self.without_pupil(state, time_us, _EVENTS[flags & EVENTS])
        has_gaze = flags & HAS_GAZE
        return Sample(  # By position, which is the quicker.
            self._next_sequence(),
            time_us,
            _TRACKING,
            0,
            self.eye,
            _WIRE_METHODS[pupil.method],
            pupil.confidence,
            pupil.x_px + self._left,
            pupil.y_px + self._top,
            pupil.radius_px,
            pupil.semi_major_px,
            pupil.semi_minor_px,
            pupil.angle_deg,
            yaw * _OUTPUT_UNIT if has_gaze else None,
            pitch * _OUTPUT_UNIT if has_gaze else None,
            diameter * _OUTPUT_UNIT if diameter else None,
            openness * _OUTPUT_UNIT,
            _EVENTS[flags & EVENTS],
            self._boot_epoch,
            self._calibration_epoch,
        )

    def without_pupil(self, state: State, time_us: int, events: Event = _EVENTS[0]) -> Sample:
        return Sample(
            self._next_sequence(),
            time_us,
            state,
            eye=self.eye,
            openness=0.0 if state is State.EYE_CLOSED else None,
            events=events,
            boot_epoch=self._boot_epoch,
            calibration_epoch=self._calibration_epoch,
        )

    def _repeat(self, interlude: Interlude) -> None:
        if interlude.camera_failed:
            self.reset()
        if self.eye in interlude.new_rois:
            box = interlude.new_rois[self.eye]
            self.set_roi(Roi(*box) if box else None)

    def _cropped(self, image: Image) -> Image:
        roi = self.region(image.shape[1], image.shape[0])
        if roi.x != self._left or roi.y != self._top:
            self._move_to(roi.x, roi.y)
        return image[roi.y : roi.y + roi.height, roi.x : roi.x + roi.width]

    def _move_to(self, left: int, top: int) -> None:
        self._left, self._top = left, top
        self._gaze.move_to(left, top)

    def _next_sequence(self) -> int:
        self._sequence = (self._sequence + 1) % SEQUENCE_MODULUS
        return self._sequence


def pipelines_for(
    settings: Settings, detectors: Sequence["Detector"], boot_epoch: int = 0
) -> list[Pipeline]:
    """One for each detector."""
    tracker = settings.tracker
    return [
        Pipeline(detector, tracker.rois[eye], boot_epoch, eye, tracker.both_eyes, settings.gaze)
        for eye, detector in enumerate(detectors)
    ]


def optics_of(gaze: GazeSettings, mode: CameraMode, eye: int) -> Optics:
    leds_mm = gaze.second_leds_mm if eye and gaze.second_leds_mm else gaze.leds_mm
    return Optics(mode.width, mode.height, gaze.focal_length_px, leds_mm, mode.crop)
