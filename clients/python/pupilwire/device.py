"""The client."""

import os
import random
import threading
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple, Self

from pupilwire import messages
from pupilwire.calibrating import CalibrationCalls, R
from pupilwire.connection import Connection, now_us
from pupilwire.errors import WireError
from pupilwire.inspection import Inspection, Subscribe
from pupilwire.messages import Command, Config, Info, PreviewChunk, Status
from pupilwire.sample import Sample

DEFAULT_BAUD = 115_200
_RENEWAL_US = 1_000_000
"""Far inside a subscription's lease, so that it also resumes soon after a reboot."""


class Preview(NamedTuple):
    width: int
    height: int
    step: int
    """Preview pixel (x, y) is frame pixel (x * step, y * step)."""
    pixels: bytes
    """8-bit grey, row after row."""


class Counters(NamedTuple):
    """Totals since connecting."""

    bytes: int
    messages: int
    samples: int
    rejected: int
    text_lines: int
    overflowed: int
    """Samples that `samples()` lost because its caller fell far behind."""
    reboots: int


class Device(CalibrationCalls):
    """Made by `connect`. Commands raise Refused or Timeout, and may come from any thread."""

    def __init__(self, connection: Connection, timeout_s: float) -> None:
        self._connection = connection
        self._session = connection.session
        self._timeout_s = timeout_s
        self._random = random.Random()
        self._synchroniser: threading.Thread | None = None
        self._subscription: Subscribe | None = None
        self._renewal_due_us = 0

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._connection.close()
        if self._synchroniser:
            self._synchroniser.join()

    @property
    def connected(self) -> bool:
        return self._connection.connected

    @property
    def status(self) -> Status | None:
        """The last status received from the device's present boot."""
        return self._session.status

    @property
    def counters(self) -> Counters:
        session = self._session
        with self._connection.changed:
            return Counters(
                session.bytes_received,
                session.messages_received,
                session.samples_received,
                session.rejected,
                session.text_lines_received,
                self._connection.overflowed,
                session.reboots,
            )

    def samples(self, timeout_s: float | None = None) -> Iterator[Sample]:
        """Yield every sample since connecting, in order, until the device is closed.

        Raises Timeout after a silence of `timeout_s`.
        """
        while sample := self._connection.next_sample(timeout_s):
            yield sample

    def latest(self, max_age_s: float = 0.1, eye: int = 0) -> Sample | None:
        """Return the newest sample at once, or None if it was captured too long ago."""
        with self._connection.changed:
            return self._session.latest(now_us(), max_age_s * 1e6, eye)

    def sync_clock(self, timeout_s: float = 30.0) -> None:
        """Wait until `host_time` works, which takes about 3 s, and keep it right from then on."""
        connection = self._connection
        with connection.changed:
            if self._synchroniser is None:
                self._synchroniser = threading.Thread(target=self._synchronise, daemon=True)
                self._synchroniser.start()
            connection.changed.wait_for(
                lambda: self._session.clock.locked or connection.ended.is_set(), timeout_s
            )
            if not self._session.clock.locked:
                raise connection.failure("too few time replies", timeout_s)

    def host_time(self, sample: Sample) -> float | None:
        """Return when the sample was captured, on the clock of `time.monotonic()`.

        None before `sync_clock`, and for a few seconds after the device reboots.
        """
        with self._connection.changed:
            host_us = self._session.host_time_us(sample)
        return None if host_us is None else host_us / 1e6

    def info(self) -> Info:
        return self._request(messages.GetInfo(0), Info)

    def config(self, eye: int = 0) -> Config:
        return self._configure(messages.GetConfig(0, eye))

    def start_stream(self) -> Config:
        return self._configure(messages.StartStream(0))

    def stop_stream(self) -> Config:
        return self._configure(messages.StopStream(0))

    def set_rate(self, rate_hz: int) -> Config:
        """Limit this link's samples a second; 0 sends one for every frame."""
        return self._configure(messages.SetRate(0, rate_hz))

    def set_roi(self, x: int, y: int, width: int, height: int, eye: int = 0) -> Config:
        return self._configure(messages.SetRoi(0, x, y, width, height, eye))

    def clear_roi(self, eye: int = 0) -> Config:
        return self._configure(messages.ClearRoi(0, eye))

    def set_exposure(self, exposure_us: int, gain: float | None = None, eye: int = 0) -> Config:
        """0 asks for automatic exposure, and any other ends it. Without a gain, it stays."""
        if gain is None:
            gain = self.config(eye).gain
        return self._configure(messages.SetExposure(0, exposure_us, gain, eye))

    def set_led(self, level: float) -> Config:
        """Set the LED's duty, from 0 to `config().led_cap`."""
        return self._configure(messages.SetLed(0, level))

    def save_settings(self) -> Config:
        """Make the settings in force outlast a restart."""
        return self._configure(messages.SaveSettings(0))

    def preview(self, max_side: int = 80, eye: int = 0) -> Preview:
        """Fetch the next frame, thinned to at most `max_side` (16 to 255) pixels a side."""
        snapshot = self._random.getrandbits(16)
        pixels = b""
        while True:
            command = messages.GetPreview(
                0, snapshot, max_side, len(pixels), messages.MAX_PREVIEW_CHUNK, eye
            )
            chunk = self._request(command, PreviewChunk)
            if not chunk.pixels:
                raise WireError("the device sent an empty piece of preview")
            pixels += chunk.pixels
            if len(pixels) >= chunk.width * chunk.height:
                return Preview(chunk.width, chunk.height, chunk.step, pixels)

    def inspect(
        self, rate_hz: int = 10, max_side: int = 0, eye: int = 0, timeout_s: float = 1.0
    ) -> Inspection | None:
        """Wait for the next frame's diagnostics, or return None if none come in time.

        It subscribes, so keep calling. With `max_side`, which only the local socket allows, the
        frame comes too, thinned to at most that many pixels a side.
        """
        wanted = Subscribe(0, eye, rate_hz, max_side)
        if wanted != self._subscription or now_us() >= self._renewal_due_us:
            self._configure(wanted)
            self._subscription, self._renewal_due_us = wanted, now_us() + _RENEWAL_US
        end_us = now_us() + timeout_s * 1e6
        while found := self._connection.next_inspection(max(end_us - now_us(), 0) / 1e6):
            if found.sample.eye == eye:
                return found
        return None

    def _configure(self, command: Command) -> Config:
        return self._request(command, Config)

    def _request(self, command: Command, expected: type[R]) -> R:
        return self._connection.request(command, expected, self._timeout_s)

    def pause(self, seconds: float) -> None:
        self._connection.ended.wait(seconds)

    def _synchronise(self) -> None:
        while True:
            mean_s = self._session.clock.mean_pause_s
            # Random, so that commands do not always reach the device at one phase of its frame.
            if self._connection.ended.wait(self._random.uniform(0, 2 * mean_s)):
                return
            with suppress(WireError):
                self._connection.request(messages.SyncTime(0), messages.Time, self._timeout_s / 4)


def connect(
    port: str | os.PathLike[str],
    baud: int = DEFAULT_BAUD,
    *,
    timeout_s: float = 2.0,
    reconnect: bool = True,
) -> Device:
    """Open a serial port, a pyserial URL or the device's local socket. Nothing is sent.

    `timeout_s` bounds each command. A port that goes away is reopened when it returns; without
    `reconnect`, calls raise Disconnected instead.
    """
    return Device(Connection(os.fspath(port), baud, reconnect), timeout_s)
