"""The settings that commands can change, checked and applied."""

from msgspec.structs import replace

from edge.channel import Channel
from edge.led import Led
from edge.pipeline import Pipeline
from edge.settings import MAX_EXPOSURE_US, MAX_GAIN, MIN_EXPOSURE_US, MIN_SIDE_PX, Roi, Settings
from hw.camera import Camera
from pupilwire import Config, Reason, Refused
from pupilwire.messages import LED_UNITS


class Controls:
    """Each setter raises Refused, and then has changed nothing."""

    def __init__(
        self, settings: Settings, camera: Camera, pipeline: Pipeline, led: Led, port: Channel
    ) -> None:
        self._initial = settings
        self._camera = camera
        self._pipeline = pipeline
        self._led = led
        self._port = port
        self._exposure_us = settings.camera.exposure_us
        self._gain = settings.camera.gain

    @property
    def settings(self) -> Settings:
        """Those in force now."""
        initial, port = self._initial, self._port
        return Settings(
            replace(initial.camera, exposure_us=self._exposure_us, gain=self._gain),
            replace(initial.tracker, roi=self._pipeline.roi),
            replace(initial.led, level=self._led.level),
            replace(initial.link, stream=port.streaming, rate_hz=port.rate_hz),
        )

    def config(self, command_id: int, channel: Channel) -> Config:
        mode = self._camera.mode
        roi = self._pipeline.roi or Roi(0, 0, mode.width, mode.height)
        # Rounded down, so that asking for the reported cap is never refused.
        cap = int(round(self._led.cap * LED_UNITS, 6)) / LED_UNITS
        return Config(
            command_id,
            channel.streaming,
            channel.rate_hz,
            roi.x,
            roi.y,
            roi.width,
            roi.height,
            self._exposure_us,
            self._gain,
            min(self._led.level, cap),
            cap,
        )

    def set_roi(self, roi: Roi | None) -> None:
        mode = self._camera.mode
        if roi and min(roi.width, roi.height) < MIN_SIDE_PX:
            raise Refused(Reason.ROI_TOO_SMALL)
        if roi and not roi.fits(mode.width, mode.height):
            raise Refused(Reason.ROI_OUTSIDE_FRAME)
        self._pipeline.set_roi(roi)

    def set_exposure(self, exposure_us: int, gain: float) -> None:
        longest_us = min(MAX_EXPOSURE_US, 1e6 / self._camera.mode.fps)
        if not (MIN_EXPOSURE_US <= exposure_us <= longest_us and 1 <= gain <= MAX_GAIN):
            raise Refused(Reason.OUT_OF_RANGE)
        if not self._camera.set_exposure(exposure_us, gain):
            raise Refused(Reason.UNSUPPORTED)
        self._exposure_us, self._gain = exposure_us, gain

    def set_led(self, level: float) -> None:
        self._led.set_level(level)
