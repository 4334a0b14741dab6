"""Brings a failed or silent camera back, without ever making the frame loop wait for it."""

import logging
import threading
from collections.abc import Callable
from concurrent.futures import Future, wait
from contextlib import suppress
from typing import TypeVar

from msgspec.structs import replace

from hw.camera import Camera, Frame, frames_missed
from hw.clock import Clock
from hw.errors import CameraError, CameraLost

SILENCE_US = 500_000
SILENCE_FRAMES = 5
"""Reopen after the longer of these; by then the loop has switched the LED off."""
FIRST_FRAME_US = 1_500_000
FIRST_PAUSE_US = 250_000
LONGEST_PAUSE_US = 4_000_000
HANG_US = 15_000_000
MAX_ATTEMPTS = 150
"""About ten minutes. picamera2 leaks a descriptor at each failure, so it cannot try for ever."""
CLOSE_PATIENCE_S = 1.0

T = TypeVar("T")
log = logging.getLogger(__name__)


class ReopeningCamera:
    """`open_camera` takes an exposure and a gain. At most one thread at a time calls it."""

    def __init__(
        self,
        open_camera: Callable[[int, float], Camera],
        exposure_us: int,
        gain: float,
        clock: Clock,
    ) -> None:
        self._open = open_camera
        self._exposure = exposure_us, gain
        self._clock = clock
        camera = open_camera(exposure_us, gain)
        self.mode = camera.mode
        self._silence_us = max(SILENCE_US, round(SILENCE_FRAMES * 1e6 / self.mode.fps))
        self._camera: Camera | None = None
        self._broken: Camera | None = None
        self._deadline_us: int | None = None
        self._due_us = 0
        """Of the next attempt; during one, when it counts as hung."""
        self._attempt: Future[Camera] | None = None
        self._attempts = 0
        self._cause = ""
        self._last_capture_us: int | None = None
        self._adopt(camera)

    def capture(self, timeout_us: int) -> Frame | None:
        camera = self._camera or self._recover()
        try:
            frame = camera.capture(timeout_us)
            if frame is None:
                self._check_silence()
                return None
        except CameraError as error:
            # It is closed only at the next call, so that the LED goes off first.
            self._camera, self._broken = None, camera
            self._pause_after(error)
            raise
        self._deadline_us = None
        if self._attempts:
            self._attempts = 0
            missed = frames_missed(
                self._last_capture_us, frame.capture_time_us, 1e6 / self.mode.fps
            )
            frame = replace(frame, dropped=missed)
        self._last_capture_us = frame.capture_time_us
        return frame

    def set_exposure(self, exposure_us: int, gain: float) -> bool:
        """It also holds for a camera that is opened later."""
        self._exposure = exposure_us, gain
        return self._camera.set_exposure(exposure_us, gain) if self._camera else True

    def close(self) -> None:
        camera, self._camera, self._broken = self._camera or self._broken, None, None
        if self._attempt:
            self._attempt.add_done_callback(_close_if_opened)
        if camera:
            wait([_in_background(camera.close)], CLOSE_PATIENCE_S)

    def _adopt(self, camera: Camera) -> None:
        self._camera = camera
        self._deadline_us = self._clock.now_us() + FIRST_FRAME_US + self._silence_us

    def _check_silence(self) -> None:
        now_us = self._clock.now_us()
        if self._deadline_us is None:
            self._deadline_us = now_us + self._silence_us
        elif now_us >= self._deadline_us:
            raise CameraError("the camera sends no frames")

    def _pause_after(self, error: CameraError) -> None:
        if self._attempts and str(error) != self._cause:
            log.error("%s; still trying", error)
        self._cause = str(error)
        if self._attempts >= MAX_ATTEMPTS:
            raise CameraLost(f"gave up after {self._attempts} attempts: {error}") from error
        pause_us = min(FIRST_PAUSE_US * (2**self._attempts - 1), LONGEST_PAUSE_US)
        self._due_us = self._clock.now_us() + pause_us

    def _recover(self) -> Camera:
        """Raises CameraError until a camera is open."""
        now_us = self._clock.now_us()
        if self._attempt is None:
            if now_us >= self._due_us:
                broken, self._broken = self._broken, None
                self._attempt = _in_background(lambda: self._replace(broken))
                self._attempts += 1
                self._due_us = now_us + HANG_US
        elif self._attempt.done():
            attempt, self._attempt = self._attempt, None
            try:
                camera = attempt.result()
            except CameraError as error:
                self._pause_after(error)
            else:
                camera.set_exposure(*self._exposure)
                self._adopt(camera)
                return camera
        elif now_us >= self._due_us:
            raise CameraLost("the camera's driver has hung; if restarting does not help, reboot")
        raise CameraError(self._cause)

    def _replace(self, broken: Camera | None) -> Camera:
        if broken:
            with suppress(CameraError):
                broken.close()
        camera = self._open(*self._exposure)
        # The ROI and any calibration are in the old camera's pixels.
        if camera.mode != self.mode:
            camera.close()
            raise CameraError(f"the camera came back as {camera.mode}, not {self.mode}")
        return camera


def _close_if_opened(attempt: Future[Camera]) -> None:
    if not attempt.exception():
        attempt.result().close()


def _in_background(work: Callable[[], T]) -> Future[T]:
    """On a daemon thread: an executor's would keep the process alive behind a hung driver."""
    future: Future[T] = Future()

    def run() -> None:
        try:
            future.set_result(work())
        except Exception as error:  # noqa: BLE001 (raised again by whoever takes the result)
            future.set_exception(error)

    threading.Thread(target=run, name="camera-recovery", daemon=True).start()
    return future
