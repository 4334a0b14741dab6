"""The frame loop: wait for a frame, measure it, write the sample, answer commands."""

import logging
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, NamedTuple, Self

from edge import budget
from edge.calibrator.profiles import FixedProfile, Profiles
from edge.calibrator.session import Calibrator
from edge.calibrator.worker import ChildWorker, Worker
from edge.channel import Channel
from edge.commands import CommandHandler
from edge.controls import Controls
from edge.exposure import ExposureControl
from edge.feed import Feed
from edge.health import Health
from edge.identity import FIRMWARE_VERSION, new_boot_id
from edge.led import Led
from edge.pipeline import Pipeline, optics_of, pipelines_for
from edge.saver import Saver
from edge.settings import Settings
from hw.board import Vitals
from hw.camera import Camera, CameraMode, EndOfFrames, Frame
from hw.clock import Clock
from hw.errors import PupiledgeError
from hw.illuminator import Illuminator
from hw.link import Link, Listener
from pupilwire import PROTOCOL_VERSION, Fault, Info, Sample, State
from pupilwire.sample import EPOCH_MODULUS

if TYPE_CHECKING:
    from edge.methods import Detector

Observer = Callable[[Frame, Sample], None]
"""Called after each eye's sample is written. It must not wait, nor keep the frame's image."""

POLL_US = 6000
"""The longest wait for a frame before commands are read; just over a frame at 200 a second."""
SYNC_POLL_US = 1000
SYNC_ATTENTION_US = 500_000
"""For this long after a client asks the time: a question left waiting tells it little."""
TURN_US = 500
"""While two cameras may each deliver, they are waited on in turns of this length."""
FAULT_INTERVAL_US = 50_000
ACCEPT_INTERVAL_US = 20_000
HEARTBEAT_INTERVAL_US = 250_000
MAX_LOCAL_CLIENTS = 8
DRAIN_US = 500_000

log = logging.getLogger(__name__)


class SecondEye(NamedTuple):
    detector: "Detector"
    camera: Camera | None = None
    """None if the first camera shows both eyes."""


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
        second_eye: SecondEye | None = None,
        observers: Sequence[Observer] = (),
        listener: Listener | None = None,
        save: Callable[[Settings], None] | None = None,
        profiles: Profiles | None = None,
        worker: Worker | None = None,
        boot_id: int | None = None,
        vitals: Callable[[], Vitals] = Vitals,
        heartbeat: Callable[[], None] = lambda: None,
    ) -> None:
        if settings.eyes == 2 and not second_eye:
            raise PupiledgeError("the settings ask for two eyes, and this command has only one")
        mode = camera.mode
        self.boot_id = new_boot_id() if boot_id is None else boot_id
        self._clock = clock
        self._observers = observers
        self._listener = listener
        self._heartbeat = heartbeat
        self._led = Led(illuminator, settings.led, clock, mode.fps)
        self._feeds = self._open_feeds(settings, camera, detector, second_eye)
        self._fps = [feed.camera.mode.fps for feed in self._feeds for _ in feed.pipelines]
        eyes = len(self._fps)

        text = settings.link.format == "text"
        self._port = Channel(link, clock, self._fps, text)
        self._port.set_stream(settings.link.stream, settings.link.rate_hz)
        self._channels = [self._port]
        rate_hz = self._port.sample_rate_hz
        if link.baud and (advice := budget.shortfall(link.baud, rate_hz, text, eyes)):
            log.warning("%s", advice)

        self._saver = Saver(save) if save else None
        self._controls = Controls(settings, self._feeds, self._led, self._port)
        info = Info(
            0,
            PROTOCOL_VERSION,
            *FIRMWARE_VERSION,
            self.boot_id,
            eyes,
            mode.width,
            mode.height,
            mode.fps,
        )
        shown = [
            (pipeline, feed.camera.mode) for feed in self._feeds for pipeline in feed.pipelines
        ]
        self.calibrator = Calibrator(
            [pipeline for pipeline, _ in shown],
            [optics_of(settings.gaze, its_mode, pipeline.eye) for pipeline, its_mode in shown],
            settings.gaze.profile,
            profiles or FixedProfile(),
            worker or ChildWorker(),
            clock,
        )
        self._commands = CommandHandler(self._controls, info, clock, self._saver, self.calibrator)

        now_us = clock.now_us()
        self.health = Health(self.boot_id, self._feeds, self._led, self._port, vitals, now_us)
        self._lit = True
        self._accept_due_us = now_us
        self._heartbeat_due_us = now_us

    @property
    def settings(self) -> Settings:
        """Those in force, with what commands have changed."""
        return self._controls.settings

    @property
    def mode(self) -> CameraMode:
        return self._feeds[0].camera.mode

    def __enter__(self) -> Self:
        self._led.allow(True)
        return self

    def __exit__(self, *_: object) -> None:
        self._led.allow(False)
        for channel in self._channels[1:]:
            channel.link.close()
        self.calibrator.close()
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
        """Wait briefly for a frame, and return its last sample if one came.

        Raises EndOfFrames or CameraLost, once that holds for every camera.
        """
        feed, wait_us = self._next_turn()
        frame = feed.capture(wait_us)
        sample = None
        if frame:
            sample = self._publish(feed, frame)
        else:
            self._go_without(feed, wait_us)
        self._serve(feed, frame)
        return sample

    def _open_feeds(
        self, settings: Settings, camera: Camera, detector: "Detector", second: SecondEye | None
    ) -> list[Feed]:
        detectors = [detector, second.detector] if second else [detector]
        pipelines = pipelines_for(settings, detectors, self.boot_id % EPOCH_MODULUS)
        views = [(camera, pipelines)]
        if second and second.camera:
            views = [(camera, pipelines[:1]), (second.camera, pipelines[1:])]
        feeds = []
        for index, (source, shown) in enumerate(views):
            for pipeline in shown:
                pipeline.check_size(source.mode.width, source.mode.height)
            exposure = ExposureControl(source, self._led, settings.camera, index)
            feeds.append(Feed(source, shown, exposure, self._clock))
        return feeds

    def _next_turn(self) -> tuple[Feed, int]:
        """The camera to wait on, and for how long."""
        if len(self._feeds) == 1:
            return self._feeds[0], self._wait_us()
        feed, other = sorted(self._feeds, key=lambda feed: feed.turn_us)
        return feed, min(max(other.turn_us - self._clock.now_us(), TURN_US), self._wait_us())

    def _wait_us(self) -> int:
        now_us = self._clock.now_us()
        syncing = now_us - self._commands.time_asked_us < SYNC_ATTENTION_US
        poll_us = SYNC_POLL_US if syncing else POLL_US
        due_us = self._port.outbox.due_us()
        return poll_us if due_us is None else min(max(due_us - now_us, 0), poll_us)

    def _publish(self, feed: Feed, frame: Frame) -> Sample:
        metered: tuple[Sample, Pipeline] | None = None
        for pipeline in feed.pipelines:
            sample = self._measure(pipeline, frame)
            if metered is None or (sample.found and not metered[0].found):
                metered = sample, pipeline
        assert metered
        if not self._lit:
            self._light(True)
        self._led.watch(metered[0].found, frame.capture_time_us)
        if frame.capture_time_us >= feed.exposure.due_us:
            height, width = frame.image.shape
            feed.exposure.observe(frame, metered[0], metered[1].region(width, height))
        return sample

    def _measure(self, pipeline: Pipeline, frame: Frame) -> Sample:
        began_us = self._clock.now_us()
        sample = pipeline.measure(frame)
        for channel in self._channels:
            channel.send(sample)
        for channel in self._channels:
            if frame.capture_time_us >= channel.inspector.due_us:
                channel.inspector.observe(frame, sample, pipeline, self._clock.now_us() - began_us)
        if self.calibrator.busy:
            self.calibrator.observe(frame, sample)
        for observer in self._observers:
            observer(frame, sample)
        return sample

    def _go_without(self, feed: Feed, wait_us: int) -> None:
        if feed.ended and all(each.ended for each in self._feeds):
            raise feed.ended
        if self._lit and all(each.fault is not None for each in self._feeds):
            self._light(False)
        now_us = self._clock.now_us()
        if feed.fault is not None and now_us >= feed.fault_sample_due_us:
            feed.fault_sample_due_us = now_us + FAULT_INTERVAL_US
            for pipeline in feed.pipelines:
                sample = pipeline.without_pupil(State.FAULT, now_us)
                for channel in self._channels:
                    channel.send(sample)
        if feed.ended or feed.fault is Fault.CAMERA_FAILED:  # Neither has waited.
            self._clock.sleep_us(wait_us)
            feed.turn_us = self._clock.now_us() + 1

    def _light(self, lit: bool) -> None:
        self._lit = lit
        self._led.allow(lit)

    def _serve(self, feed: Feed, frame: Frame | None) -> None:
        now_us = self._clock.now_us()
        if self._listener and now_us >= self._accept_due_us:
            self._accept_due_us = now_us + ACCEPT_INTERVAL_US
            self._update_local_clients(self._listener)
        if now_us >= self._heartbeat_due_us:
            self._heartbeat_due_us = now_us + HEARTBEAT_INTERVAL_US
            self._heartbeat()
            self._led.retry()
        if now_us >= self.health.status_due_us:
            self.health.report(self._channels, self.calibrator.state, now_us)
        if self.calibrator.busy:
            self.calibrator.poll()
        for channel in self._channels:
            self._commands.serve(channel)
            if (wanted := channel.previewer.waiting) and feed.shows(wanted.eye):
                if frame:
                    channel.previewer.take_snapshot(frame.image)
                elif feed.fault is not None:
                    channel.previewer.give_up()
            channel.inspector.send_more()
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
                self._channels.append(Channel(link, self._clock, self._fps))

    def _drain(self) -> None:
        """Let the last sample of a file out."""
        deadline_us = self._clock.now_us() + DRAIN_US
        while not self._port.outbox.empty and self._clock.now_us() < deadline_us:
            self._clock.sleep_us(self._wait_us())
            self._port.outbox.flush()
