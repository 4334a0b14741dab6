"""Keeps one camera's picture of the eye well exposed."""

from math import inf

from edge.exposure_ladder import Exposure, Ladder
from edge.led import Led
from edge.metering import brightness, window_around
from edge.settings import CameraSettings, Roi
from hw.camera import Camera, Frame
from pupilwire import Sample

TARGET = 140
"""The grey of skin and sclera: the iris stands well above the pupil, and glints above all."""
START_ERROR = 1.25
STOP_ERROR = 1.08
"""Ratios of grey. Control starts beyond the first and rests within the second, so never hunts."""
BLIND_START_ERROR = 1.6
"""With no pupil in view: more than a closed lid changes the reading, less than 4x the light."""
BLIND_RISE = 4.0
"""With no pupil in view, darkness may be an empty headset: stay near what last showed an eye."""
RESPONSE = 1.5
"""Light is grey to the power of 1 to 2.4, by camera. This one converges for them all."""
MAX_STEP = 4.0
CLIPPED = 250
METER_INTERVAL_US = 40_000
CONTROL_DELAY_US = 100_000
CONTROL_DELAY_FRAMES = 10
"""A camera that does not confirm a change is taken to have made it after the longer of these."""


class ExposureControl:
    """Call `observe` for each frame at or after `due_us`."""

    settings: CameraSettings
    automatic: bool
    due_us: float
    _ladder: Ladder
    _now: Exposure
    _before: Exposure
    _with_eye: Exposure

    def __init__(self, camera: Camera, led: Led, settings: CameraSettings, eye: int = 0) -> None:
        self._camera = camera
        self._led = led
        self._eye = eye
        self._period_us = 1e6 / camera.mode.fps
        self._delay_us = max(CONTROL_DELAY_US, CONTROL_DELAY_FRAMES * self._period_us)
        self._whole_frame = Roi(0, 0, camera.mode.width, camera.mode.height)
        self._window: Roi | None = None
        self._adjusting = self._was_off_target = False
        self._confirm_by_us = -inf
        self._start_from(settings)

    @property
    def exposure_us(self) -> int:
        return round(self._now.time_us)

    @property
    def gain(self) -> float:
        return self._now.gain

    def configure(self, settings: CameraSettings) -> bool:
        """Return False, having changed nothing, if the camera has no such control."""
        if not self._camera.set_exposure(int(self._usual(settings).time_us), settings.gain):
            return False
        self._start_from(settings)
        return True

    def observe(self, frame: Frame, sample: Sample, roi: Roi | None) -> None:
        now_us = frame.capture_time_us
        if not self._shows_present_setting(frame):
            return
        self.due_us = now_us + METER_INTERVAL_US
        bounds = roi or self._whole_frame
        if sample.found:
            assert sample.x_px is not None and sample.y_px is not None and sample.radius_px
            self._window = window_around(sample.x_px, sample.y_px, sample.radius_px, bounds)
            self._with_eye = self._now
        grey = max(brightness(frame.image, self._window or bounds), 1)
        if self._needs_change(max(grey / TARGET, TARGET / grey), sample.found):
            step = 1 / MAX_STEP if grey >= CLIPPED else min((TARGET / grey) ** RESPONSE, MAX_STEP)
            ceiling = inf if sample.found else self._with_eye.product * BLIND_RISE
            self._change(self._ladder.at(min(self._now.product * step, ceiling)), now_us)

    def _usual(self, settings: CameraSettings) -> Exposure:
        return Exposure(min(settings.exposure_us, int(self._period_us)), settings.gain)

    def _start_from(self, settings: CameraSettings) -> None:
        self.settings = settings
        self.automatic = settings.auto_exposure
        self.due_us = -inf if self.automatic else inf
        self._now = self._before = self._with_eye = self._usual(settings)
        self._ladder = Ladder(self._now, int(self._period_us), has_led=self._led.cap > 0)
        self._led.dim(1.0, self._eye)

    def _shows_present_setting(self, frame: Frame) -> bool:
        """Metering a frame from before a change would make that change twice."""
        began_us = frame.capture_time_us - frame.exposure_us / 2
        if self._led.resting or began_us < self._led.changed_us:
            return False
        if frame.capture_time_us >= self._confirm_by_us:
            return True
        # Sensors round what they are told, so ask only which setting is nearer.
        reported = (frame.exposure_us, frame.gain)
        return frame.exposure_us > 0 and all(
            abs(got - new) <= abs(got - old)
            for got, new, old in zip(reported, self._now, self._before, strict=False)
        )

    def _needs_change(self, error: float, has_pupil: bool) -> bool:
        """It takes two readings in a row to start, so that a passing lid or flash does not."""
        if not has_pupil:
            limit = BLIND_START_ERROR
        else:
            limit = STOP_ERROR if self._adjusting else START_ERROR
        off_target = error > limit
        self._adjusting = off_target and self._was_off_target
        self._was_off_target = off_target
        return self._adjusting

    def _change(self, exposure: Exposure, now_us: int) -> None:
        if exposure == self._now:
            return
        if not self._camera.set_exposure(round(exposure.time_us), exposure.gain):
            self.automatic, self.due_us = False, inf
            return
        self._before, self._now = self._now, exposure
        self._confirm_by_us = now_us + self._delay_us
        self._led.dim(exposure.led_share, self._eye)
