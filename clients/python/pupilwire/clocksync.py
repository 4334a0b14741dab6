"""Maps the device's clock onto the host's, from time exchanges.

A reply cannot arrive before it is sent, nor a command be read before it is written, so each
exchange bounds the clocks' offset from above and below. Delay only loosens those bounds: the
estimate is the line down the middle of the corridor that the tightest ones leave.
"""

from collections import deque
from typing import NamedTuple

EXCHANGES_TO_LOCK = 200
"""Only the few that meet little delay say much."""
_EAGER_PAUSE_S, _STEADY_PAUSE_S = 0.01, 0.05
_EAGER_BINS = 20
"""Ask often until the exchanges span enough time to show the drift."""
_BIN_US = 500_000
_WINDOW_BINS = 120
"""A minute: long enough to measure drift, short enough to follow a warming crystal."""
_MAX_DRIFT = 1000e-6
_TYPICAL_DRIFT = 100e-6
_TYPICAL_DRIFT_COST_US = 50
"""How much wider a typical drift must make the corridor to be believed over no drift."""
_SEARCH_STEPS = 24
_STEP_US = 50_000
"""Bounds that cross by this much mean that a clock has stepped, as on waking from sleep."""


class _Bound(NamedTuple):
    offset_us: int
    device_us: int


class ClockMap:
    def __init__(self) -> None:
        self._lower: deque[_Bound] = deque(maxlen=_WINDOW_BINS)
        self._upper: deque[_Bound] = deque(maxlen=_WINDOW_BINS)
        self._exchanges = 0
        self._line: tuple[float, float] | None = None

    @property
    def locked(self) -> bool:
        return self._exchanges >= EXCHANGES_TO_LOCK

    @property
    def mean_pause_s(self) -> float:
        """How long to wait between exchanges."""
        settled = self.locked and len(self._upper) >= _EAGER_BINS
        return _STEADY_PAUSE_S if settled else _EAGER_PAUSE_S

    def reset(self) -> None:
        self._lower.clear()
        self._upper.clear()
        self._exchanges = 0
        self._line = None

    def add(self, asked_us: int, read_us: int, sent_us: int, answered_us: int) -> None:
        """The first and last times are the host's; the middle two the device's, unwrapped."""
        lower = _Bound(asked_us - read_us, read_us)
        upper = _Bound(answered_us - sent_us, sent_us)
        if self._exchanges and self._contradicts(lower, upper):
            self.reset()
        self._exchanges += 1
        if not self._upper or sent_us // _BIN_US != self._upper[-1].device_us // _BIN_US:
            self._lower.append(lower)
            self._upper.append(upper)
        elif lower > self._lower[-1] or upper < self._upper[-1]:
            self._lower[-1] = max(lower, self._lower[-1])
            self._upper[-1] = min(upper, self._upper[-1])
        else:
            return
        self._line = None

    def host_time_us(self, device_us: int) -> float | None:
        if not self.locked:
            return None
        if self._line is None:
            self._line = self._fit()
        offset_us, drift = self._line
        return device_us + offset_us + drift * (device_us - self._upper[-1].device_us)

    def _contradicts(self, lower: _Bound, upper: _Bound) -> bool:
        silence_us = upper.device_us - self._upper[-1].device_us
        return (
            not 0 <= silence_us <= _BIN_US * _WINDOW_BINS
            or lower.offset_us - self._upper[-1].offset_us > _STEP_US
            or self._lower[-1].offset_us - upper.offset_us > _STEP_US
        )

    def _corridor(self, drift: float) -> tuple[float, float]:
        """The offsets that are possible at the newest exchange, given this drift."""
        now_us = self._upper[-1].device_us
        return (
            max(offset + drift * (now_us - time) for offset, time in self._lower),
            min(offset + drift * (now_us - time) for offset, time in self._upper),
        )

    def _merit(self, drift: float) -> float:
        floor, ceiling = self._corridor(drift)
        return ceiling - floor - _TYPICAL_DRIFT_COST_US * (drift / _TYPICAL_DRIFT) ** 2

    def _fit(self) -> tuple[float, float]:
        # The merit is concave in the drift, so a ternary search finds its peak.
        low, high = -_MAX_DRIFT, _MAX_DRIFT
        for _ in range(_SEARCH_STEPS):
            third = (high - low) / 3
            if self._merit(low + third) < self._merit(high - third):
                low += third
            else:
                high -= third
        drift = (low + high) / 2
        return sum(self._corridor(drift)) / 2, drift
