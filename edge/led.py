"""The only way to the illuminator: nothing passes the cap, and it is dark unless frames flow."""

from edge.settings import LedSettings
from hw.illuminator import Illuminator
from pupilwire import LedState, Reason, Refused


class Led:
    def __init__(self, illuminator: Illuminator, settings: LedSettings) -> None:
        self._illuminator = illuminator
        self._cap = settings.max_level
        self._level = settings.level
        self._allowed = False

    @property
    def cap(self) -> float:
        return self._cap

    @property
    def level(self) -> float:
        """What was asked for; `output` is what the LED gets."""
        return self._level

    @property
    def output(self) -> float:
        return min(self._level, self._cap) if self._allowed else 0.0

    @property
    def state(self) -> LedState:
        if not self._cap:
            return LedState.NOT_CONFIGURED
        if not self._level:
            return LedState.OFF
        return LedState.ON if self._allowed else LedState.OFF_FOR_FAULT

    def set_level(self, level: float) -> None:
        if level > self._cap:
            raise Refused(Reason.OVER_LED_CAP)
        self._level = level
        self._illuminator.set_level(self.output)

    def allow(self, allowed: bool) -> None:
        self._allowed = allowed
        self._illuminator.set_level(self.output)
