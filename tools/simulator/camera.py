"""A camera that looks at the simulated world."""

from collections import deque

import numpy as np

from edge.settings import CameraSettings
from hw.camera import CameraMode, Frame
from hw.clock import Clock
from hw.errors import CameraError
from tools.simulator import cues
from tools.simulator.subject import EyeState
from tools.simulator.truth import Truth
from tools.simulator.world import World

BUFFERED_FRAMES = 3
"""How far the host may fall behind before frames are skipped, and counted as dropped."""
CONTROL_DELAY_FRAMES = 6
"""A change of exposure waits behind queued requests, and then in the sensor."""


class SimulatedCamera:
    """It draws the next frame while the loop waits for it, so drawing adds no latency."""

    def __init__(self, world: World, settings: CameraSettings, clock: Clock) -> None:
        self.mode = CameraMode(*world.renderer.size, settings.fps)
        self._world = world
        self._clock = clock
        self._period_us = 1e6 / settings.fps
        self._clock_offset_us = clock.now_us() - world.now_us()
        self._index = int(world.now_us() / self._period_us) + 1
        self._dropped = 0
        self._next: Frame | None = None
        self._state = EyeState()
        self._exposure_us = min(settings.exposure_us, int(self._period_us))
        self._gain = settings.gain
        self._changes: deque[tuple[int, int, float]] = deque()

    def truth(self) -> Truth:
        """Of the frame just captured."""
        return self._world.renderer.truth(self._state)

    def scenario_time_us(self, frame: Frame) -> int:
        return frame.capture_time_us - self._clock_offset_us

    def capture(self, timeout_us: int) -> Frame | None:
        world = self._world
        deadline_us = world.now_us() + timeout_us
        if world.during(cues.CameraLoss, world.now_us()):
            self._next = None
            self._skip(int(world.now_us() / self._period_us) + 1 - self._index)
            raise CameraError("the simulated camera has been unplugged")
        while self._next is None and self._ready_us() <= deadline_us:
            self._next = self._expose()
        if self._ready_us() > deadline_us:
            self._clock.sleep_us(deadline_us - world.now_us())
            return None
        self._clock.sleep_us(self._ready_us() - world.now_us())
        frame, self._next, self._dropped = self._next, None, 0
        self._index += 1
        return frame

    def set_exposure(self, exposure_us: int, gain: float) -> bool:
        due = self._index + CONTROL_DELAY_FRAMES
        self._changes.append((due, min(exposure_us, int(self._period_us)), gain))
        return True

    def close(self) -> None:
        self._next = None

    def _ready_us(self) -> int:
        return round(self._index * self._period_us)

    def _skip(self, count: int) -> None:
        self._index += max(count, 0)
        self._dropped += max(count, 0)

    def _expose(self) -> Frame | None:
        behind = int(self._world.now_us() / self._period_us) - self._index
        if behind >= BUFFERED_FRAMES:
            self._skip(behind)
        if self._is_lost():
            self._skip(1)
            return None
        while self._changes and self._changes[0][0] <= self._index:
            _, self._exposure_us, self._gain = self._changes.popleft()
        middle_us = self._ready_us() - self._exposure_us // 2
        image, self._state = self._world.photograph(middle_us, self._exposure_us, self._gain)
        time_us = middle_us + self._clock_offset_us
        return Frame(image, time_us, self._exposure_us, self._gain, self._dropped)

    def _is_lost(self) -> bool:
        world, ready_us = self._world, self._ready_us()
        if dropping := world.during(cues.DropFrames, ready_us):
            draw = np.random.default_rng([world.scenario.seed, 6, self._index]).random()
            if draw < dropping.share:
                return True
        return world.during(cues.CameraStall, ready_us) is not None
