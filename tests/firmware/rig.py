"""The real frame loop between doubles, under a virtual clock."""

from collections import deque

import numpy as np

from edge.loop import FrameLoop
from edge.pupil import NO_PUPIL, Clusters, Method, Pupil
from edge.settings import CameraSettings, LedSettings, LinkSettings, Settings, TrackerSettings
from hw.camera import CameraMode, Frame
from hw.clock import VirtualClock
from pupilwire import Decoder, Sample, Status, encode
from pupilwire.messages import Reply

WIDTH, HEIGHT = 160, 120
SPOT = (100, 70)
LED_CAP = 0.25


class SpotDetector:
    """Takes the one black pixel of a frame for the pupil."""

    def __init__(self):
        self.resets = 0

    def update(self, frame):
        y, x = divmod(int(frame.argmin()), frame.shape[1])
        if frame[y, x]:
            return NO_PUPIL
        return Pupil(True, float(x), float(y), 10.0, 12.5, 8.0, 45.0, 0.8, Method.FCM)

    def reset(self):
        self.resets += 1

    def clusters(self):
        return Clusters(2.0, 100.0, (40, 20, *[0] * 13, 10), (5.0, 50.0, 90.0), 27.5)


class SteadyCamera:
    def __init__(self, clock, fps):
        self.mode = CameraMode(WIDTH, HEIGHT, fps)
        self.image = (np.arange(HEIGHT * WIDTH) % 251 + 1).astype(np.uint8).reshape(HEIGHT, WIDTH)
        self.image[SPOT[::-1]] = 0
        self.silent = False
        self.error = None
        self.exposure = None
        self._clock = clock
        self._period_us = round(1e6 / fps)
        self._due_us = clock.now_us()

    def capture(self, timeout_us):
        if self.error:
            raise self.error
        wait_us = self._due_us - self._clock.now_us()
        if self.silent or wait_us > timeout_us:
            self._clock.sleep_us(timeout_us)
            return None
        self._clock.sleep_us(wait_us)
        dropped = max(-wait_us, 0) // self._period_us
        captured_us = self._due_us + dropped * self._period_us
        self._due_us = captured_us + self._period_us
        return Frame(self.image, captured_us, dropped=dropped)

    def set_exposure(self, exposure_us, gain):
        self.exposure = (exposure_us, gain)
        return True


class LoggedLed:
    def __init__(self):
        self.level = 0.0
        self.highest = 0.0

    def set_level(self, level):
        self.level = level
        self.highest = max(self.highest, level)


class Uart:
    """Like a real one, it takes any amount at once and then sends it at the baud rate."""

    def __init__(self, clock, baud):
        self.baud = baud
        self.connected = True
        self.write_limit = None
        self.incoming = bytearray()
        self.sent = deque()
        """(time of the last byte's arrival, bytes)"""
        self._clock = clock
        self._free_us = 0

    def read(self, limit):
        data = bytes(self.incoming[:limit])
        del self.incoming[:limit]
        return data

    def write(self, data):
        data = data[: self.write_limit]
        self._free_us = max(self._free_us, self._clock.now_us()) + len(data) * 1e7 / self.baud
        if data:
            self.sent.append((self._free_us, data))
        return len(data)


class Rig:
    def __init__(
        self, fps=200, roi=None, clock=None, link=None, loop=None, both_eyes=None, **link_settings
    ):
        two_cameras = "second_eye" in (loop or {}) and not both_eyes
        self.settings = Settings(
            CameraSettings(auto_exposure=False, second_source="other" if two_cameras else None),
            TrackerSettings(roi=roi, both_eyes=both_eyes),
            LedSettings(level=0.1, intensity_mw_sr=8, count=2, distance_mm=20),
            LinkSettings(**link_settings),
        )
        self.clock = clock or VirtualClock()
        self.camera = SteadyCamera(self.clock, fps)
        self.led = LoggedLed()
        self.link = link or Uart(self.clock, self.settings.link.baud)
        self.detector = SpotDetector()
        self.loop = FrameLoop(
            self.settings,
            camera=self.camera,
            illuminator=self.led,
            link=self.link,
            clock=self.clock,
            detector=self.detector,
            **(loop or {}),
        ).__enter__()
        self.decoder = Decoder()
        self.raw = bytearray()
        self.arrivals = []

    def run(self, seconds):
        """Return the messages written meanwhile."""
        end_us = self.clock.now_us() + seconds * 1e6
        first = len(self.arrivals)
        while self.clock.now_us() < end_us:
            self.loop.step()
        while self.link.sent:
            arrived_us, data = self.link.sent.popleft()
            self.raw += data
            self.arrivals += [(arrived_us, message) for message in self.decoder.feed(data)]
        return [message for _, message in self.arrivals[first:]]

    def samples(self, seconds):
        return only(Sample, self.run(seconds))

    def status(self):
        """The second of two, which measures a whole second from now on."""
        return only(Status, self.run(2.1))[-1]

    def ask(self, command, seconds=0.05):
        self.link.incoming += command if isinstance(command, bytes) else encode(command)
        (reply,) = only(Reply, self.run(seconds))
        return reply


def only(kind, messages):
    return [message for message in messages if isinstance(message, kind)]
