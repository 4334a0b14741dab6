"""Plays footage at its own rate, as a camera would deliver it."""

from msgspec.structs import replace

from hw.camera import CameraMode, EndOfFrames, Frame
from hw.clock import Clock
from hw.errors import InputError
from hw.footage import Footage


class FileCamera:
    """It never skips a frame: when the loop falls behind, playback slips instead."""

    def __init__(self, footage: Footage, clock: Clock) -> None:
        self._frames = footage.frames
        self._clock = clock
        self._period_us = 1e6 / footage.fps
        self._start_us: int | None = None
        _, first = next(self._frames)
        self._next: Frame | None = first
        self.mode = CameraMode(first.image.shape[1], first.image.shape[0], footage.fps)

    def capture(self, timeout_us: int) -> Frame | None:
        frame = self._next = self._next or self._read()
        now_us = self._clock.now_us()
        # Catching up would send a burst that the link must drop.
        if self._start_us is None or (
            now_us - self._start_us - frame.capture_time_us > self._period_us
        ):
            self._start_us = now_us - frame.capture_time_us
        due_us = self._start_us + frame.capture_time_us
        self._clock.sleep_us(min(due_us - now_us, timeout_us))
        if due_us - now_us > timeout_us:
            return None
        self._next = None
        return replace(frame, capture_time_us=due_us)

    def set_exposure(self, exposure_us: int, gain: float) -> bool:
        return False

    def close(self) -> None:
        self._frames.close()

    def _read(self) -> Frame:
        try:
            path, frame = next(self._frames)
        except StopIteration:
            raise EndOfFrames from None
        height, width = frame.image.shape
        if (width, height) != (self.mode.width, self.mode.height):
            raise InputError(
                f"{path} is {width}x{height}, but the frames before it were "
                f"{self.mode.width}x{self.mode.height}"
            )
        return frame
