"""The settings that commands can change, checked and applied."""

from collections.abc import Sequence

from msgspec.structs import replace

from edge.channel import Channel
from edge.feed import Feed
from edge.led import Led
from edge.methods import MIN_SIDE
from edge.settings import MAX_EXPOSURE_US, MAX_GAIN, MIN_EXPOSURE_US, Roi, Settings
from pupilwire import Config, Reason, Refused


class Controls:
    """Each setter raises Refused, and then has changed nothing."""

    def __init__(self, settings: Settings, feeds: Sequence[Feed], led: Led, port: Channel) -> None:
        self._initial = settings
        self._feeds = [feed for feed in feeds for _ in feed.pipelines]
        self._pipelines = [pipeline for feed in feeds for pipeline in feed.pipelines]
        """Both are indexed by eye."""
        self._led = led
        self._led_settings = settings.led
        self._port = port

    @property
    def settings(self) -> Settings:
        """Those in force now. What automatic exposure chooses is no setting."""
        initial, port = self._initial, self._port
        rois = dict(
            zip(("roi", "second_roi"), (each.roi for each in self._pipelines), strict=False)
        )
        return replace(
            initial,
            camera=self._feeds[0].exposure.settings,
            tracker=replace(initial.tracker, **rois),
            led=self._led_settings,
            link=replace(initial.link, stream=port.streaming, rate_hz=port.rate_hz),
        )

    def config(self, command_id: int, channel: Channel, eye: int = 0) -> Config:
        mode, exposure = self._feeds[eye].camera.mode, self._feeds[eye].exposure
        roi = self._pipelines[eye].region(mode.width, mode.height)
        return Config(
            command_id,
            channel.streaming,
            channel.rate_hz,
            roi.x,
            roi.y,
            roi.width,
            roi.height,
            exposure.exposure_us,
            exposure.gain,
            self._led.level,
            self._led.cap,
            exposure.automatic,
            eye,
        )

    def set_roi(self, roi: Roi | None, eye: int) -> None:
        mode = self._feeds[eye].camera.mode
        if roi and min(roi.width, roi.height) < MIN_SIDE:
            raise Refused(Reason.ROI_TOO_SMALL)
        if roi and not roi.fits(mode.width, mode.height):
            raise Refused(Reason.ROI_OUTSIDE_FRAME)
        self._pipelines[eye].set_roi(roi)

    def set_exposure(self, exposure_us: int, gain: float, eye: int) -> None:
        """An exposure of 0 asks for automatic control; any other ends it."""
        feed = self._feeds[eye]
        wanted = replace(feed.exposure.settings, auto_exposure=not exposure_us)
        if exposure_us:
            longest_us = min(MAX_EXPOSURE_US, 1e6 / feed.camera.mode.fps)
            if not (MIN_EXPOSURE_US <= exposure_us <= longest_us and 1 <= gain <= MAX_GAIN):
                raise Refused(Reason.OUT_OF_RANGE)
            wanted = replace(wanted, exposure_us=exposure_us, gain=gain)
        if not feed.exposure.configure(wanted):
            raise Refused(Reason.UNSUPPORTED)

    def set_led(self, level: float) -> None:
        self._led.set_level(level)
        self._led_settings = replace(self._led_settings, level=level)
