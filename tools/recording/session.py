"""Runs the firmware with a recorder watching."""

import logging
import time
from math import inf
from pathlib import Path

from msgspec.structs import replace

from edge.settings import Settings
from hw.camera import Frame
from hw.errors import PupiledgeError
from pupilwire import Sample
from tools.firmware import open_firmware
from tools.recording.writer import Recorder

log = logging.getLogger(__name__)


def record_to(
    path: Path, settings: Settings, *, port: str | None, seconds: float | None, roi_only: bool
) -> None:
    if path.exists():
        raise PupiledgeError(f"{path} exists, and a recording replaces nothing; choose a new name")
    if settings.camera.second_source:
        raise PupiledgeError("a recording holds one camera: use settings with no second_source")
    if roi_only and (settings.tracker.both_eyes or not settings.tracker.roi):
        raise PupiledgeError("--roi-only needs tracker.roi in the settings, and one eye")
    if port:
        settings = replace(settings, link=replace(settings.link, port=port))

    def record(frame: Frame, sample: Sample) -> None:
        recorder.add(frame, sample, loop.settings)

    with open_firmware(settings, observers=[record], with_port=bool(port)) as loop:
        recorder = Recorder(
            path.open("xb"), loop.mode, roi_only=roi_only, profile=loop.calibrator.profile
        )
        log.info("recording to %s", path)
        end_s = time.monotonic() + (seconds or inf)
        try:
            # A robot on the port must not lose its samples to a full disk.
            loop.run(lambda: time.monotonic() >= end_s or bool(recorder.failure and not port))
        finally:
            recorder.close()
            log.info(
                "wrote %d frames; the recorder dropped %d, and the camera %d",
                *(recorder.written, recorder.dropped, loop.health.camera_drops),
            )
    if recorder.failure:
        raise PupiledgeError(f"cannot write {path}: {recorder.failure.strerror}")
