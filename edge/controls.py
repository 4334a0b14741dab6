"""The settings that commands can change, checked and applied."""

from msgspec.structs import replace

from edge.channel import Channel
from edge.exposure import ExposureControl
from edge.led import Led
from edge.methods import MIN_SIDE
from edge.pipeline import Pipeline
from edge.settings import MAX_EXPOSURE_US, MAX_GAIN, MIN_EXPOSURE_US, Roi, Settings
from hw.camera import Camera
from pupilwire import Config, Reason, Refused


class Controls:
    """Each setter raises Refused, and then has changed nothing."""

    def __init__(
        self,
        settings: Settings,
        camera: Camera,
        pipeline: Pipeline,
        exposure: ExposureControl,
        led: Led,
        port: Channel,
    ) -> None:
        self._initial = settings
        self._camera = camera
        self._pipeline = pipeline
        self._exposure = exposure
        self._led = led
        self._led_settings = settings.led
        self._port = port

    @property
    def settings(self) -> Settings:
        """Those in force now. What automatic exposure chooses is no setting."""
        initial, port = self._initial, self._port
        return replace(
            initial,
            camera=self._exposure.settings,
            tracker=replace(initial.tracker, roi=self._pipeline.roi),
            led=self._led_settings,
            link=replace(initial.link, stream=port.streaming, rate_hz=port.rate_hz),
        )

    def config(self, command_id: int, channel: Channel) -> Config:
        mode = self._camera.mode
        roi = self._pipeline.roi or Roi(0, 0, mode.width, mode.height)
        return Config(
            command_id,
            channel.streaming,
            channel.rate_hz,
            roi.x,
            roi.y,
            roi.width,
            roi.height,
            self._exposure.exposure_us,
            self._exposure.gain,
            self._led.level,
            self._led.cap,
            self._exposure.automatic,
        )

    def set_roi(self, roi: Roi | None) -> None:
        mode = self._camera.mode
        if roi and min(roi.width, roi.height) < MIN_SIDE:
            raise Refused(Reason.ROI_TOO_SMALL)
        if roi and not roi.fits(mode.width, mode.height):
            raise Refused(Reason.ROI_OUTSIDE_FRAME)
        self._pipeline.set_roi(roi)

    def set_exposure(self, exposure_us: int, gain: float) -> None:
        """An exposure of 0 asks for automatic control; any other ends it."""
        wanted = replace(self._exposure.settings, auto_exposure=not exposure_us)
        if exposure_us:
            longest_us = min(MAX_EXPOSURE_US, 1e6 / self._camera.mode.fps)
            if not (MIN_EXPOSURE_US <= exposure_us <= longest_us and 1 <= gain <= MAX_GAIN):
                raise Refused(Reason.OUT_OF_RANGE)
            wanted = replace(wanted, exposure_us=exposure_us, gain=gain)
        if not self._exposure.configure(wanted):
            raise Refused(Reason.UNSUPPORTED)

    def set_led(self, level: float) -> None:
        self._led.set_level(level)
        self._led_settings = replace(self._led_settings, level=level)
