"""A USB (UVC) eye camera, through OpenCV's V4L2 backend."""

import os
import threading
from pathlib import Path

import cv2
import numpy as np

from hw.camera import CameraMode, Frame, frames_missed
from hw.clock import Clock
from hw.errors import CameraError

_MANUAL_EXPOSURE = 1
_EXPOSURE_UNIT_US = 100
_OLDEST_STAMP_US = 1_000_000
"""A driver's timestamp any older, or in the future, is on some other clock."""


class UsbCamera:
    """A thread reads and decodes, off the GIL, since OpenCV's read has no usable timeout.

    UVC gives gain no unit, so it is left as it is.
    """

    def __init__(self, path: Path, wanted: CameraMode, exposure_us: int, clock: Clock) -> None:
        self._path = path
        self._clock = clock
        self._video = video = _open(path)
        # Eye cameras reach their high rates only in MJPEG. A camera without it keeps its format.
        video.set(cv2.CAP_PROP_FOURCC, cv2.VideoWriter.fourcc(*"MJPG"))
        video.set(cv2.CAP_PROP_FRAME_WIDTH, wanted.width)
        video.set(cv2.CAP_PROP_FRAME_HEIGHT, wanted.height)
        video.set(cv2.CAP_PROP_FPS, wanted.fps)
        fps = video.get(cv2.CAP_PROP_FPS)
        self.mode = CameraMode(
            int(video.get(cv2.CAP_PROP_FRAME_WIDTH)),
            int(video.get(cv2.CAP_PROP_FRAME_HEIGHT)),
            fps if 0 < fps < np.inf else wanted.fps,
        )
        self._has_exposure = video.set(cv2.CAP_PROP_AUTO_EXPOSURE, _MANUAL_EXPOSURE)
        self._wanted_us = exposure_us
        self._news = threading.Condition()
        self._newest: Frame | None = None
        self._failure: str | None = None
        self._closing = False
        self._delivered_us: int | None = None
        self._reader = threading.Thread(target=self._read_all, name="usb-camera", daemon=True)
        self._reader.start()

    def capture(self, timeout_us: int) -> Frame | None:
        with self._news:
            self._news.wait_for(lambda: self._newest or self._failure, timeout_us / 1e6)
            frame, self._newest = self._newest, None
        if frame is None:
            if self._failure:
                raise CameraError(self._failure)
            return None
        time_us = frame.capture_time_us
        dropped = frames_missed(self._delivered_us, time_us, 1e6 / self.mode.fps)
        self._delivered_us = time_us
        # The camera does not say which frame first had a new exposure, so it stays unknown.
        return Frame(frame.image, time_us, dropped=dropped)

    def set_exposure(self, exposure_us: int, gain: float) -> bool:
        self._wanted_us = exposure_us
        return self._has_exposure

    def close(self) -> None:
        self._closing = True
        self._reader.join()

    def _read_all(self) -> None:
        units = 0
        try:
            while not self._closing:
                wanted_us = min(self._wanted_us, 1e6 / self.mode.fps)
                wanted = max(int(wanted_us / _EXPOSURE_UNIT_US), 1) if self._has_exposure else 0
                if wanted != units:
                    # A USB transfer of its own, which is why the loop does not make it.
                    self._video.set(cv2.CAP_PROP_EXPOSURE, units := wanted)
                if not self._video.grab():
                    break
                if frame := self._decode(units * _EXPOSURE_UNIT_US):
                    with self._news:
                        self._newest = frame
                        self._news.notify()
        finally:
            with self._news:
                self._failure = f"{self._path} has stopped; it may have been unplugged"
                self._news.notify()
            self._video.release()

    def _decode(self, exposure_us: int) -> Frame | None:
        """None for a damaged frame, which then counts as dropped."""
        arrived_us = self._clock.now_us()
        try:
            decoded, colour = self._video.retrieve()
        except cv2.error:
            return None
        if not decoded or colour.shape[:2] != (self.mode.height, self.mode.width):
            return None
        stamp_us = round(self._video.get(cv2.CAP_PROP_POS_MSEC) * 1000)
        if not 0 <= arrived_us - stamp_us < _OLDEST_STAMP_US:
            stamp_us = arrived_us
        grey = cv2.cvtColor(colour, cv2.COLOR_BGR2GRAY).astype(np.uint8, copy=False)
        return Frame(grey, stamp_us - exposure_us // 2)


def _open(path: Path) -> cv2.VideoCapture:
    try:
        os.close(os.open(path, os.O_RDWR | os.O_NONBLOCK))  # OpenCV would not say why it failed.
    except OSError as error:
        raise CameraError(f"cannot open the camera {path}: {error.strerror}") from error
    video = cv2.VideoCapture(str(path), cv2.CAP_V4L2)
    if not video.isOpened():
        raise CameraError(f"cannot open the camera {path}: it is in use, or gives no video")
    return video
