"""The frame loop: wait for a frame, measure it, write the sample, answer commands."""

import logging
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Self

from edge import budget
from edge.channel import Channel
from edge.commands import CommandHandler
from edge.controls import Controls
from edge.exposure import ExposureControl
from edge.health import Health
from edge.identity import FIRMWARE_VERSION, new_boot_id
from edge.led import Led
from edge.pipeline import Pipeline, RoiError
from edge.saver import Saver
from edge.settings import Settings
from hw.board import Vitals
from hw.camera import Camera, CameraMode, EndOfFrames, Frame
from hw.clock import Clock
from hw.errors import CameraError
from hw.illuminator import Illuminator
from hw.link import Link, Listener
from pupilwire import PROTOCOL_VERSION, Fault, Info, Sample, State
from pupilwire.sample import EPOCH_MODULUS

if TYPE_CHECKING:
    from edge.methods import Detector

Observer = Callable[[Frame, Sample], None]
"""Called after the sample is written. It must not wait, nor keep the frame's image."""

POLL_US = 6000
"""The longest wait for a frame before commands are read; just over a frame at 200 a second."""
SYNC_POLL_US = 1000
SYNC_ATTENTION_US = 500_000
"""For this long after a client asks the time: a question left waiting tells it little."""
STALL_US = 200_000
STALL_FRAMES = 3
"""The camera has stalled after the longer of these two."""
FIRST_FRAME_US = 1_000_000
FAULT_INTERVAL_US = 50_000
ACCEPT_INTERVAL_US = 20_000
HEARTBEAT_INTERVAL_US = 250_000
MAX_LOCAL_CLIENTS = 8
DRAIN_US = 500_000

log = logging.getLogger(__name__)


class FrameLoop:
    """Call `run`, or `step` inside a `with` block. The caller closes what it passed in."""

    def __init__(
        self,
        settings: Settings,
        *,
        camera: Camera,
        illuminator: Illuminator,
        link: Link,
        clock: Clock,
        detector: "Detector",
        observers: Sequence[Observer] = (),
        listener: Listener | None = None,
        save: Callable[[Settings], None] | None = None,
        boot_id: int | None = None,
        vitals: Callable[[], Vitals] = Vitals,
        heartbeat: Callable[[], None] = lambda: None,
    ) -> None:
        mode, roi = camera.mode, settings.tracker.roi
        if roi and not roi.fits(mode.width, mode.height):
            raise RoiError(roi, mode.width, mode.height)
        self.boot_id = new_boot_id() if boot_id is None else boot_id
        self._camera = camera
        self._clock = clock
        self._observers = observers
        self._listener = listener
        self._heartbeat = heartbeat
        self._led = Led(illuminator, settings.led, clock, mode.fps)
        self._exposure = ExposureControl(camera, self._led, settings.camera)
        self._pipeline = Pipeline(detector, roi, self.boot_id % EPOCH_MODULUS)

        text = settings.link.format == "text"
        self._port = Channel(link, clock, mode.fps, text)
        self._port.set_stream(settings.link.stream, settings.link.rate_hz)
        self._channels = [self._port]
        if link.baud and (advice := budget.shortfall(link.baud, self._port.sample_rate_hz, text)):
            log.warning("%s", advice)

        self._saver = Saver(save) if save else None
        self._controls = Controls(
            settings, camera, self._pipeline, self._exposure, self._led, self._port
        )
        info = Info(
            0,
            PROTOCOL_VERSION,
            *FIRMWARE_VERSION,
            self.boot_id,
            1,
            mode.width,
            mode.height,
            mode.fps,
        )
        self._commands = CommandHandler(self._controls, info, clock, self._saver)

        now_us = clock.now_us()
        self.health = Health(self.boot_id, self._led, self._port, vitals, now_us)
        self._stall_us = max(STALL_US, round(STALL_FRAMES * 1e6 / mode.fps))
        self._frame_deadline_us = now_us + FIRST_FRAME_US + self._stall_us
        self._fault_due_us = now_us
        self._accept_due_us = now_us
        self._heartbeat_due_us = now_us

    @property
    def settings(self) -> Settings:
        """Those in force, with what commands have changed."""
        return self._controls.settings

    @property
    def mode(self) -> CameraMode:
        return self._camera.mode

    def __enter__(self) -> Self:
        self._led.allow(True)
        return self

    def __exit__(self, *_: object) -> None:
        self._led.allow(False)
        for channel in self._channels[1:]:
            channel.link.close()
        if self._saver:
            self._saver.close()

    def run(self, should_stop: Callable[[], bool] = lambda: False) -> None:
        """Run until told to stop or the frames end. The LED is off afterwards, come what may."""
        with self:
            try:
                while not should_stop():
                    self.step()
            except EndOfFrames:
                self._led.allow(False)
                self._drain()

    def step(self) -> Sample | None:
        """Wait briefly for a frame, and return its sample if one came. Raises EndOfFrames."""
        sample = None
        if frame := self._capture():
            sample = self._publish(frame)
        self._serve(frame)
        return sample

    def _capture(self) -> Frame | None:
        wait_us = self._wait_us()
        try:
            frame = self._camera.capture(wait_us)
        except CameraError as error:
            self._on_camera_fault(Fault.CAMERA_FAILED, str(error))
            self._clock.sleep_us(wait_us)
            return None
        if frame is None and self._clock.now_us() >= self._frame_deadline_us:
            self._on_camera_fault(Fault.CAMERA_STALLED, "the camera has stopped sending frames")
        return frame

    def _wait_us(self) -> int:
        now_us = self._clock.now_us()
        syncing = now_us - self._commands.time_asked_us < SYNC_ATTENTION_US
        poll_us = SYNC_POLL_US if syncing else POLL_US
        due_us = self._port.outbox.due_us()
        return poll_us if due_us is None else min(max(due_us - now_us, 0), poll_us)

    def _publish(self, frame: Frame) -> Sample:
        sample = self._pipeline.measure(frame)
        for channel in self._channels:
            channel.send(sample)
        health = self.health
        health.frames += 1
        health.camera_drops += frame.dropped
        self._frame_deadline_us = self._clock.now_us() + self._stall_us
        if health.camera_fault is not None:
            log.info("the camera is back")
            health.camera_fault = None
            self._led.allow(True)
        self._led.watch(sample.found, frame.capture_time_us)
        if frame.capture_time_us >= self._exposure.due_us:
            self._exposure.observe(frame, sample, self._pipeline.roi)
        for observer in self._observers:
            observer(frame, sample)
        return sample

    def _on_camera_fault(self, fault: Fault, cause: str) -> None:
        if self.health.camera_fault is None:
            self._led.allow(False)
            self._pipeline.reset()
            log.error("%s", cause)
        self.health.camera_fault = fault
        now_us = self._clock.now_us()
        if now_us >= self._fault_due_us:
            self._fault_due_us = now_us + FAULT_INTERVAL_US
            sample = self._pipeline.without_pupil(State.FAULT, now_us)
            for channel in self._channels:
                channel.send(sample)

    def _serve(self, frame: Frame | None) -> None:
        now_us = self._clock.now_us()
        if self._listener and now_us >= self._accept_due_us:
            self._accept_due_us = now_us + ACCEPT_INTERVAL_US
            self._update_local_clients(self._listener)
        if now_us >= self._heartbeat_due_us:
            self._heartbeat_due_us = now_us + HEARTBEAT_INTERVAL_US
            self._heartbeat()
            self._led.retry()
        if now_us >= self.health.status_due_us:
            self.health.report(self._channels, self._camera.mode, now_us)
        for channel in self._channels:
            self._commands.serve(channel)
            if frame:
                channel.previewer.take_snapshot(frame.image)
            elif self.health.camera_fault is not None:
                channel.previewer.give_up()
            channel.outbox.flush()

    def _update_local_clients(self, listener: Listener) -> None:
        for channel in self._channels[1:]:
            if not channel.link.connected:
                channel.link.close()
                self._channels.remove(channel)
        if link := listener.accept():
            if len(self._channels) > MAX_LOCAL_CLIENTS:
                link.close()
            else:
                self._channels.append(Channel(link, self._clock, self._camera.mode.fps))

    def _drain(self) -> None:
        """Let the last sample of a file out."""
        deadline_us = self._clock.now_us() + DRAIN_US
        while not self._port.outbox.empty and self._clock.now_us() < deadline_us:
            self._clock.sleep_us(self._wait_us())
            self._port.outbox.flush()
