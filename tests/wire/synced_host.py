"""Clock sync against the real loop, with a drifting clock and a jittery link, in virtual time."""

import random
from collections import deque

from hw.clock import VirtualClock
from pupilwire import encode
from pupilwire.messages import SyncTime, Time
from pupilwire.session import Session
from tests.firmware.rig import Rig

WRAP_US = 2**32


class SyncedHost:
    """Asks the time as Device does. Its clock is the truth."""

    def __init__(self, drift_ppm, jitter_us, seed, **rig):
        self.session = Session()
        self._rng = random.Random(seed)
        self._rate = 1 + drift_ppm * 1e-6
        self._jitter_us = jitter_us
        self._rig_settings = rig
        self._now_us = self._ask_us = self._last_arrival_us = 9_000_000_000
        self._id = 0

    def boot(self, device_us, boot_id):
        self._origin = (self._now_us, device_us)
        self._rig = Rig(
            clock=VirtualClock(device_us), loop={"boot_id": boot_id}, **self._rig_settings
        )
        self._upward = deque()
        self._ask_us = self._now_us

    def true_us(self, device_us):
        return self._origin[0] + (device_us - self._origin[1]) / self._rate

    def run(self, seconds):
        """Return the error of each sample's time on the host, where there is one."""
        rig, errors = self._rig, []
        end_us = self._now_us + seconds * 1e6
        read = rig.link.read
        rig.link.read = lambda limit: self._deliver() or read(limit)
        while self._now_us < end_us:
            made = rig.loop.step()
            self._now_us = self.true_us(rig.clock.now_us())
            while rig.link.sent:
                self._receive(*rig.link.sent.popleft())
            sample = self.session.latest(self._now_us, 1e6)
            if made and sample and sample.boot_epoch == made.boot_epoch:
                mapped_us = self.session.host_time_us(sample)
                if mapped_us is not None:
                    errors.append(abs(mapped_us - self.true_us(sample.capture_time_us)))
        rig.link.read = read
        return errors

    def _delay_us(self):
        return 300 + self._rng.uniform(0, self._jitter_us)

    def _deliver(self):
        now_us = self.true_us(self._rig.clock.now_us())
        if self._ask_us is not None and self._ask_us <= now_us:
            self._id += 1
            data = encode(SyncTime(self._id))
            self.session.asked_time(self._id, round(self._ask_us))
            wire_us = len(data) * 1e7 / self._rig.link.baud
            self._upward.append((self._ask_us + wire_us + self._delay_us(), data))
            self._ask_us = None
        if self._upward and self._upward[0][0] <= now_us:
            self._rig.link.incoming += self._upward.popleft()[1]

    def _receive(self, device_us, data):
        arrival_us = max(self.true_us(device_us) + self._delay_us(), self._last_arrival_us)
        self._last_arrival_us = arrival_us
        if any(isinstance(each, Time) for each in self.session.receive(data, round(arrival_us))):
            mean_s = self.session.clock.mean_pause_s
            self._ask_us = arrival_us + self._rng.uniform(0, 2e6 * mean_s)


def worst_sync_error_us(drift_ppm, jitter_us, seed, seconds, **rig):
    host = SyncedHost(drift_ppm, jitter_us, seed, **rig)
    host.boot(WRAP_US - 10_000_000, boot_id=0x10)
    across_wrap = host.run(seconds)
    host.boot(123_456, boot_id=0x21)
    after_reboot = host.run(8)
    assert host.session.reboots == 1
    assert across_wrap
    assert after_reboot
    return max(across_wrap + after_reboot)
