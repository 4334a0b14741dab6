"""Runs the firmware with a recorder watching."""

import gc
import logging
from contextlib import ExitStack, closing
from math import inf
from pathlib import Path

from edge.loop import FrameLoop
from edge.settings import Settings
from hw.clock import SystemClock
from hw.errors import PupiledgeError
from hw.illuminator import ExternalLighting
from hw.link import Link
from hw.serial_link import SerialLink
from tools.detectors import load_detector
from tools.recording.writer import Recorder
from tools.sources import open_camera

log = logging.getLogger(__name__)


class _NoPort:
    baud = None
    connected = True

    def read(self, limit: int) -> bytes:
        return b""

    def write(self, data: bytes) -> int:
        return len(data)

    def close(self) -> None:
        pass


def record_to(
    path: Path, settings: Settings, *, port: str | None, seconds: float | None, roi_only: bool
) -> None:
    if path.exists():
        raise PupiledgeError(f"{path} exists, and a recording replaces nothing; choose a new name")
    if roi_only and not settings.tracker.roi:
        raise PupiledgeError("--roi-only needs tracker.roi in the settings")
    detector, clock = load_detector(settings.tracker.method), SystemClock()
    with ExitStack() as stack:
        camera = stack.enter_context(closing(open_camera(settings, clock)))
        link: Link = SerialLink(port, settings.link.baud, clock) if port else _NoPort()
        stack.callback(link.close)
        gc.freeze()
        loop: FrameLoop = FrameLoop(
            settings,
            camera=camera,
            illuminator=ExternalLighting(),
            link=link,
            clock=clock,
            detector=detector,
            observers=[lambda frame, sample: recorder.add(frame, sample, loop.settings)],
        )
        recorder = Recorder(path.open("xb"), camera.mode, roi_only=roi_only)
        log.info("recording to %s", path)
        end_us = clock.now_us() + (seconds or inf) * 1e6
        try:
            # A robot on the port must not lose its samples to a full disk.
            loop.run(lambda: clock.now_us() >= end_us or bool(recorder.failure and not port))
        finally:
            recorder.close()
            log.info(
                "wrote %d frames; the recorder dropped %d, and the camera %d",
                *(recorder.written, recorder.dropped, loop.health.camera_drops),
            )
    if recorder.failure:
        raise PupiledgeError(f"cannot write {path}: {recorder.failure.strerror}")
