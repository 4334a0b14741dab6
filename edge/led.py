"""The only way to the illuminator: nothing passes the cap, and it is dark unless frames flow."""

import logging

from edge.settings import LedSettings
from hw.clock import Clock
from hw.errors import LedError
from hw.illuminator import Illuminator
from pupilwire import LedState, Reason, Refused

ABSENT_US = 5_000_000
"""With no pupil for this long, which no blink lasts, the LED drops to probes."""
PROBE_US = 60_000
PROBE_FRAMES = 4
"""A probe lasts the longer of these two."""
PROBE_SPACING = 8
"""Probes start this many of their own lengths apart."""

log = logging.getLogger(__name__)


class Led:
    """Eyes that share it get the most light that any of them asks for."""

    def __init__(
        self, illuminator: Illuminator, settings: LedSettings, clock: Clock, fps: float
    ) -> None:
        self.cap = settings.cap
        self.level = settings.start_level
        """What was asked for; `output` is what the LED gets."""
        self.failed = False
        self.resting = False
        """Dark between two probes."""
        self.changed_us = clock.now_us()
        self._illuminator = illuminator
        self._clock = clock
        self._probe_us = max(PROBE_US, round(PROBE_FRAMES * 1e6 / fps))
        self._shares: dict[int, float] = {}
        self._allowed = False
        self._probing = False
        self._seen_us = self.changed_us

    @property
    def output(self) -> float:
        """The duty while lit; during probing, that of a probe."""
        if not self._allowed:
            return 0.0
        return min(self.level * max(self._shares.values(), default=1.0), self.cap)

    @property
    def state(self) -> LedState:
        if not self.cap:
            return LedState.NOT_CONFIGURED
        if not self.level:
            return LedState.OFF
        if self.failed or not self._allowed:
            return LedState.OFF_FOR_FAULT
        return LedState.PROBING if self._probing else LedState.ON

    def set_level(self, level: float) -> None:
        if level > self.cap:
            raise Refused(Reason.OVER_LED_CAP)
        self.level = level
        self._apply()

    def dim(self, share: float, eye: int = 0) -> None:
        """Give this share of the level, from 0 to 1."""
        if share != self._shares.get(eye):
            self._shares[eye] = share
            self._apply()

    def allow(self, allowed: bool) -> None:
        self._allowed = allowed
        self._probing = self.resting = False
        self._seen_us = self._clock.now_us()
        self._apply()

    def watch(self, found: bool, time_us: int) -> None:
        """Call for each frame, with whether it showed a pupil."""
        if found:
            self._seen_us = time_us
            if not self._probing:
                return
        absent_us = time_us - self._seen_us - ABSENT_US
        self._probing = absent_us >= 0 and self.level > 0
        resting = self._probing and absent_us // self._probe_us % PROBE_SPACING > 0
        if resting != self.resting:
            self.resting = resting
            self._apply()

    def retry(self) -> None:
        if self.failed:
            self._apply()

    def _apply(self) -> None:
        try:
            self._illuminator.set_level(0.0 if self.resting else self.output)
        except LedError as error:
            if not self.failed:
                log.error("%s", error)
            self.failed = True
        else:
            self.failed = False
            self.changed_us = self._clock.now_us()
