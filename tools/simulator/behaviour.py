"""What the wearer does. The result depends on the seed and the time, not on the frame rate."""

from collections.abc import Callable
from math import dist, inf, sin, tau
from typing import Annotated, Literal, NamedTuple

import numpy as np
from msgspec import Meta

from tools.simulator import cues
from tools.simulator.schema import PupilSize, Table
from tools.simulator.subject import EyeState

Gaze = tuple[float, float]

SACCADE_BASE_S, SACCADE_S_PER_DEG = 0.021, 0.0022
"""The main sequence: a saccade's duration grows in step with its size."""
CLOSING_S, OPENING_S = 0.07, 0.16
DILATION_S, SLIP_S, REMOVAL_S = 0.8, 0.15, 0.4
MICROSACCADE_DEG = 0.15
DRIFT = ((0.05, 0.23), (0.02, 0.9), (0.008, 3.7), (0.002, 71.0))
"""Degrees and hertz; the last is tremor."""
HIPPUS = ((0.025, 0.17), (0.012, 0.53))
"""The resting pupil's wavering, as shares of its size and hertz."""


class Habits(Table, frozen=True, kw_only=True):
    gaze: Literal["fixate", "saccades", "pursuit"] = "saccades"
    range_deg: Annotated[float, Meta(ge=0, le=45)] = 15.0
    blinks_per_minute: Annotated[float, Meta(ge=0, le=120)] = 15.0
    pupil_mm: PupilSize = 4.0


def eased(time_s: float, start_s: float, duration_s: float) -> float:
    """From 0 to 1 with the least jerk."""
    share = min(max((time_s - start_s) / duration_s, 0.0), 1.0)
    return min(share**3 * (10 - 15 * share + 6 * share * share), 1.0)


class _Change(NamedTuple):
    start_s: float
    duration_s: float
    before: tuple[float, ...]
    after: Callable[[float], tuple[float, ...]]

    @classmethod
    def steady(cls, *value: float) -> "_Change":
        return cls(-inf, 1.0, value, lambda _: value)

    def at(self, time_s: float) -> tuple[float, ...]:
        share = eased(time_s, self.start_s, self.duration_s)
        pairs = zip(self.before, self.after(time_s), strict=True)
        return tuple(old + (new - old) * share for old, new in pairs)

    def then(self, time_s: float, duration_s: float, value: tuple[float, ...]) -> "_Change":
        return _Change(time_s, duration_s, self.at(time_s), lambda _: value)


class _Pulse(NamedTuple):
    start_s: float = -inf
    rise_s: float = 1.0
    hold_s: float = 0.0
    fall_s: float = 1.0
    height: float = 0.0

    def at(self, time_s: float) -> float:
        fall = eased(time_s, self.start_s + self.rise_s + self.hold_s, self.fall_s)
        return self.height * (eased(time_s, self.start_s, self.rise_s) - fall)


class Behaviour:
    def __init__(self, habits: Habits, seed: int) -> None:
        self._habits = habits
        self._gaze_random = np.random.default_rng([seed, 3])
        self._blink_random = np.random.default_rng([seed, 4])
        self._phases = np.random.default_rng([seed, 5]).uniform(0, tau, (3, len(DRIFT))).tolist()
        self._gaze = _Change.steady(0.0, 0.0)
        self._pupil = _Change.steady(habits.pupil_mm)
        self._slip = _Change.steady(0.0, 0.0, 0.0)
        self._blinks: list[_Pulse] = []
        self._removal = _Pulse()
        self._next_move_s = 0.3
        self._next_blink_s = self._blink_gap_s()

    def advance(self, time_s: float) -> None:
        """Begin whatever the wearer does unasked up to this time."""
        while self._next_move_s <= time_s:
            self._move_on(self._next_move_s)
        while self._next_blink_s <= time_s:
            self._blink(self._next_blink_s, self._blink_random.uniform(0.02, 0.08), 1.0)
            self._next_blink_s += self._blink_gap_s()

    def obey(self, cue: cues.Cue, time_s: float) -> None:
        self.advance(time_s)
        match cue:
            case cues.Look(yaw_deg=yaw, pitch_deg=pitch):
                self._next_move_s = self._saccade(time_s, lambda _: (yaw, pitch)) + cue.for_s
            case cues.Blink():
                self._blink(time_s, cue.for_s, cue.depth)
            case cues.Dilate():
                self._pupil = self._pupil.then(time_s, DILATION_S, (cue.pupil_mm,))
            case cues.Slip():
                self._slip = self._slip.then(time_s, SLIP_S, cue.offset_mm)
            case cues.Remove():
                self._removal = _Pulse(time_s, REMOVAL_S, cue.for_s, REMOVAL_S, 1.0)

    def state_at(self, time_s: float) -> EyeState:
        """For times at or shortly before the last `advance`."""
        yaw, pitch = self._gaze.at(time_s)
        x, y, z = self._slip.at(time_s)
        return EyeState(
            yaw_deg=yaw + self._waver(0, DRIFT, time_s),
            pitch_deg=pitch + self._waver(1, DRIFT, time_s),
            pupil_mm=self._pupil.at(time_s)[0] * (1 + self._waver(2, HIPPUS, time_s)),
            openness=1 - max((blink.at(time_s) for blink in self._blinks), default=0.0),
            slip_mm=(x, y, z),
            removed=self._removal.at(time_s),
        )

    def _waver(self, axis: int, waves: tuple[tuple[float, float], ...], time_s: float) -> float:
        phased = zip(waves, self._phases[axis], strict=False)
        return sum(size * sin(tau * hertz * time_s + phase) for (size, hertz), phase in phased)

    def _move_on(self, time_s: float) -> None:
        random, reach = self._gaze_random, self._habits.range_deg
        if self._habits.gaze == "pursuit":
            self._saccade(time_s, lambda at: (reach * sin(1.3 * at), 0.7 * reach * sin(0.9 * at)))
            self._next_move_s = inf
            return
        if self._habits.gaze == "fixate":
            yaw, pitch = random.normal(0, MICROSACCADE_DEG, 2).tolist()
            dwell_s = random.uniform(0.5, 1.5)
        else:
            yaw, pitch = random.uniform(-reach, reach, 2).tolist()
            dwell_s = 0.15 + random.gamma(2, 0.12)
        self._next_move_s = self._saccade(time_s, lambda _: (yaw, pitch)) + dwell_s

    def _saccade(self, time_s: float, target: Callable[[float], Gaze]) -> float:
        """Return when it lands."""
        start = self._gaze.at(time_s)
        duration_s = SACCADE_BASE_S + SACCADE_S_PER_DEG * dist(start, target(time_s))
        self._gaze = _Change(time_s, duration_s, start, target)
        return time_s + duration_s

    def _blink(self, time_s: float, hold_s: float, depth: float) -> None:
        self._blinks = [blink for blink in self._blinks if blink.at(time_s) > 0]
        self._blinks.append(_Pulse(time_s, CLOSING_S, hold_s, OPENING_S, depth))

    def _blink_gap_s(self) -> float:
        rate = self._habits.blinks_per_minute
        return 60 / rate * self._blink_random.uniform(0.6, 1.4) if rate else inf
