"""Writes a recording from a thread that spends its time in compression and I/O, off the GIL."""

import logging
import os
import threading
import time
from contextlib import suppress
from queue import SimpleQueue
from typing import BinaryIO, NamedTuple

import msgspec
import zstandard
from mcap.writer import IndexType, Writer

from calibration.profile import Profile, encode
from edge.settings import Settings
from hw.camera import CameraMode, Frame
from pupilwire import Sample
from tools.recording import layout

QUEUE_BYTES = 32 << 20
"""Two seconds of 320x240 at 200 a second, to ride out an SD card's pauses."""
SYNC_INTERVAL_S = 1.0

log = logging.getLogger(__name__)


class _Job(NamedTuple):
    frame: layout.StoredFrame | None
    """With its pixels not yet compressed. None for the second eye of the frame before."""
    sample: Sample
    settings: Settings


class Recorder:
    """`add` never waits. Once `failure` is set, nothing more is written."""

    def __init__(
        self,
        file: BinaryIO,
        mode: CameraMode,
        *,
        roi_only: bool,
        profile: Profile | None = None,
        queue_bytes: int = QUEUE_BYTES,
    ) -> None:
        self.written = self.dropped = 0
        self.failure: OSError | None = None
        self._file = file
        self._mode = mode
        self._roi_only = roi_only
        self._profile = profile
        self._queue_bytes = queue_bytes
        # Each counter has one writing thread, so their difference needs no lock.
        self._bytes_put = self._bytes_done = 0
        self._unreported_drops = self._unreported_camera_drops = 0
        self._jobs: SimpleQueue[_Job | None] = SimpleQueue()
        self._thread = threading.Thread(target=self._run, name="recorder", daemon=True)
        self._thread.start()

    def add(self, frame: Frame, sample: Sample, settings: Settings) -> None:
        if sample.eye:
            if not self._unreported_drops:
                self._jobs.put(_Job(None, sample, settings))
            return
        height, width = frame.image.shape
        roi = settings.tracker.roi if self._roi_only else None
        x, y, across, down = (roi.x, roi.y, roi.width, roi.height) if roi else (0, 0, width, height)
        self._unreported_camera_drops += frame.dropped
        if self.failure or self._bytes_put - self._bytes_done + across * down > self._queue_bytes:
            self.dropped += 1
            self._unreported_drops += 1
            return
        stored = layout.StoredFrame(
            frame.capture_time_us,
            frame.exposure_us,
            frame.gain,
            self._unreported_camera_drops,
            self._unreported_drops,
            (width, height),
            (x, y, across, down),
            frame.image[y : y + down, x : x + across].tobytes(),
        )
        self._unreported_drops = self._unreported_camera_drops = 0
        self._bytes_put += across * down
        self._jobs.put(_Job(stored, sample, settings))

    def close(self) -> None:
        """Write what is waiting, then close the file."""
        self._jobs.put(None)
        self._thread.join()

    def _run(self) -> None:
        try:
            self._write_all()
        except OSError as error:
            self.failure = error
            log.error("recording has stopped: %s", error.strerror)
        with suppress(OSError):  # Only what has already failed can be left to flush.
            self._file.close()

    def _write_all(self) -> None:
        # No chunks: the writer would keep an index entry for each, and a kill would lose one.
        writer = Writer(self._file, index_types=IndexType.NONE, use_chunking=False)
        writer.start()
        about = {"version": str(layout.VERSION), "fps": repr(self._mode.fps)}
        if self._profile:
            about["profile"] = encode(self._profile)
        writer.add_metadata(layout.METADATA_NAME, about)
        channels = {
            topic: writer.register_channel(topic, encoding, schema_id=0)
            for topic, encoding in layout.ENCODINGS.items()
        }
        compressor = zstandard.ZstdCompressor(level=1, write_checksum=True)
        settings, synced_s = None, time.monotonic()
        while job := self._jobs.get():
            messages = {}
            if job.settings != settings:
                settings = job.settings
                messages[layout.SETTINGS] = msgspec.json.encode(settings)
            if job.frame:
                packed = msgspec.structs.replace(
                    job.frame, pixels=compressor.compress(job.frame.pixels)
                )
                messages[layout.FRAMES] = msgspec.msgpack.encode(packed)
            messages[layout.SAMPLES] = msgspec.json.encode(job.sample)
            time_ns = max(job.sample.capture_time_us, 0) * 1000
            for topic, data in messages.items():
                writer.add_message(channels[topic], time_ns, data, time_ns, job.sample.sequence)
            self._file.flush()
            if job.frame:
                self.written += 1
                self._bytes_done += len(job.frame.pixels)
            if time.monotonic() - synced_s >= SYNC_INTERVAL_S:
                os.fsync(self._file.fileno())
                synced_s = time.monotonic()
        writer.finish()  # type: ignore[no-untyped-call]
        self._file.flush()
        os.fsync(self._file.fileno())
