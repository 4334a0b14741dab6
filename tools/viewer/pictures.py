"""Fetches pictures and diagnostics, in the best way that the link allows."""

import time
from collections import deque
from typing import Generic, NamedTuple, TypeVar

import cv2
import numpy as np

from edge.settings import Roi
from pupilwire import Device, Diagnostics, Preview, Reason, Refused, Sample, WireError
from tools.viewer.quality import Quality, measure

FRAME_RATE_HZ = 25
FRAME_SIDE = 640
"""Larger frames are thinned: the device pays for each byte between two of its frames."""
SERIAL_DIAGNOSTICS_HZ = 2
PREVIEW_SIDE = 80
_JPEG_QUALITY = 92
_READINGS_KEPT = 12
_NO_ROOM = "The stream leaves this port no room for a picture. Tick “Favour the picture”."

T = TypeVar("T")


class Picture(NamedTuple):
    number: int
    eye: int
    taken_s: float
    width: int
    height: int
    step: int
    jpeg: bytes
    sample: Sample | None
    """Of this frame, or for a preview of one just before it."""
    is_preview: bool


class Recent(Generic[T]):
    """The last few readings, which expire."""

    def __init__(self) -> None:
        self._readings: deque[tuple[float, int, T]] = deque(maxlen=_READINGS_KEPT)

    def add(self, eye: int, reading: T) -> None:
        self._readings.append((time.monotonic(), eye, reading))

    def within(self, seconds: float, eye: int) -> list[T]:
        oldest_s = time.monotonic() - seconds
        kept = list(self._readings)
        return [
            reading for came_s, its_eye, reading in kept if its_eye == eye and came_s > oldest_s
        ]


class Pictures:
    """One thread calls `fetch`; any may read the attributes."""

    def __init__(self, device: Device) -> None:
        self.whole_frames: bool | None = None
        """Whether this link carries them; None until the device has said."""
        self.latest: Picture | None = None
        self.diagnostics = Recent[Diagnostics]()
        self.qualities = Recent[Quality]()
        self.problem: str | None = None
        self._device = device

    def fetch(self, eye: int, roi: Roi) -> bool:
        """Wait for one picture. False if it is not worth asking again at once."""
        try:
            if self.whole_frames is False:
                self._fetch_preview(eye, roi)
            else:
                self._fetch_frame(eye, roi)
        except WireError as error:
            reason = error.reason if isinstance(error, Refused) else None
            if reason == Reason.UNSUPPORTED and self.whole_frames is None:
                self.whole_frames = False
                return True
            crowded = reason in (Reason.NO_BANDWIDTH, Reason.BUSY)
            self.problem = _NO_ROOM if crowded else f"No picture: {error}"
            return False
        self.problem = None
        return True

    def _fetch_frame(self, eye: int, roi: Roi) -> None:
        found = self._device.inspect(FRAME_RATE_HZ, FRAME_SIDE, eye, timeout_s=0.5)
        self.whole_frames = True
        if found:
            sample, about, pixels = found
            now_s = time.monotonic()
            self.diagnostics.add(eye, about)
            self._keep(
                Preview(about.width, about.height, about.step, pixels), eye, now_s, roi, sample
            )

    def _fetch_preview(self, eye: int, roi: Roi) -> None:
        try:
            if found := self._device.inspect(SERIAL_DIAGNOSTICS_HZ, 0, eye):
                self.diagnostics.add(eye, found.diagnostics)
        except Refused as refusal:
            # A line too busy for diagnostics may still have room for a few pixels at a time.
            if refusal.reason != Reason.NO_BANDWIDTH:
                raise
        asked_s, sample = time.monotonic(), self._device.latest(eye=eye)
        self._keep(self._device.preview(PREVIEW_SIDE, eye), eye, asked_s, roi, sample)

    def _keep(
        self, picture: Preview, eye: int, taken_s: float, roi: Roi, sample: Sample | None
    ) -> None:
        width, height, step, pixels = picture
        if min(width, height) < 2 or not step:
            raise WireError("the device sent an empty picture")
        image = np.frombuffer(pixels, np.uint8, width * height).reshape(height, width)
        quality = measure(image, step, roi, sample)
        is_preview = not self.whole_frames
        if is_preview:  # Its pixels are too far apart to show an edge.
            quality = quality._replace(edge_px=None)
        self.qualities.add(eye, quality)
        jpeg = cv2.imencode(".jpg", image, [cv2.IMWRITE_JPEG_QUALITY, _JPEG_QUALITY])[1].tobytes()
        number = self.latest.number + 1 if self.latest else 1
        self.latest = Picture(number, eye, taken_s, width, height, step, jpeg, sample, is_preview)
