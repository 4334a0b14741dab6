"""A UART: bytes take their true time to cross it, and can be damaged on the way."""

from collections import deque

import numpy as np

from hw.clock import Clock
from hw.link import BITS_PER_BYTE, Link
from tools.simulator import cues
from tools.simulator.world import World

BUFFER_BYTES = 4096


class Line:
    """The firmware's Link, and its Clock as well: bytes are delivered while the firmware waits."""

    connected = True

    def __init__(self, far_end: Link, baud: int, world: World, clock: Clock) -> None:
        self.baud = baud
        self._far_end = far_end
        self._world = world
        self._clock = clock
        self._random = np.random.default_rng([world.scenario.seed, 7])
        self._byte_us = 1e6 * BITS_PER_BYTE / baud
        self._sending: deque[tuple[float, bytes]] = deque()
        self._receiving: deque[tuple[float, bytes]] = deque()
        self._boot_us = world.now_us()

    def reboot(self) -> None:
        """Lose what is in transit, and start the device's clock again."""
        self._sending.clear()
        self._receiving.clear()
        self._far_end.read(BUFFER_BYTES)
        self._boot_us = self._world.now_us()

    def now_us(self) -> int:
        return self._world.now_us() - self._boot_us

    def sleep_us(self, duration_us: int) -> None:
        until_us = self.now_us() + max(duration_us, 0)
        while self._sending and self._sending[0][0] <= until_us:
            arrival_us, data = self._sending.popleft()
            self._clock.sleep_us(round(arrival_us) - self.now_us())
            # Like a real UART, it does not wait for a host that is not reading.
            self._far_end.write(data)
        self._clock.sleep_us(until_us - self.now_us())

    def write(self, data: bytes) -> int:
        if self._world.during(cues.StalledReader, self._world.now_us()):
            return 0
        data = data[: self._room(self._sending)]
        self._launch(self._sending, data)
        return len(data)

    def read(self, limit: int) -> bytes:
        if room := self._room(self._receiving):
            self._launch(self._receiving, self._far_end.read(room))
        arrived = b""
        while self._receiving and self._receiving[0][0] <= self.now_us() and len(arrived) < limit:
            arrival_us, data = self._receiving.popleft()
            if rest := data[limit - len(arrived) :]:
                self._receiving.appendleft((arrival_us, rest))
            arrived += data[: limit - len(arrived)]
        return arrived

    def close(self) -> None:
        self._far_end.close()

    def _room(self, queue: deque[tuple[float, bytes]]) -> int:
        return BUFFER_BYTES - sum(len(data) for _, data in queue)

    def _launch(self, queue: deque[tuple[float, bytes]], data: bytes) -> None:
        if data:
            start_us = max(self.now_us(), queue[-1][0] if queue else 0)
            queue.append((start_us + len(data) * self._byte_us, self._damaged(data)))

    def _damaged(self, data: bytes) -> bytes:
        now_us, random = self._world.now_us(), self._random
        if corrupt := self._world.during(cues.CorruptBytes, now_us):
            flips = (random.random(len(data)) < corrupt.share) << random.integers(8, size=len(data))
            data = (np.frombuffer(data, np.uint8) ^ flips).astype(np.uint8).tobytes()
        if lose := self._world.during(cues.LoseBytes, now_us):
            data = np.frombuffer(data, np.uint8)[random.random(len(data)) >= lose.share].tobytes()
        return data
