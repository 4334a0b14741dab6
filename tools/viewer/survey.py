"""What changes slowly: the device's settings, its calibration and the state of the link."""

import time
from collections import deque
from contextlib import suppress
from operator import sub
from typing import NamedTuple

from msgspec.structs import replace

from pupilwire import Calibration, Config, Counters, Device, Info, TargetError, WireError
from tools.diagnosis import Diagnosis, Traffic, diagnose
from tools.viewer.history import History

INTERVAL_S = 1.0
_WINDOWS = 2
"""Two status intervals, so that a device with its stream stopped is never taken for silence."""
_NO_REPLY = "Samples arrive, but commands get no reply. Check the wire to the device's RX."


class Answers(NamedTuple):
    info: Info
    config: Config
    calibration: Calibration
    targets: list[TargetError]


class Survey:
    def __init__(self, device: Device, baud: int, history: History) -> None:
        self.answers: Answers | None = None
        """None while the device does not reply."""
        self.diagnosis: Diagnosis | None = None
        self.heard = False
        self._device = device
        self._baud = baud
        self._history = history
        self._unanswered = False
        self._totals = deque([(time.monotonic(), device.counters)], maxlen=_WINDOWS)

    def ask(self, eye: int) -> None:
        device, known, answers = self._device, self.answers, None
        with suppress(WireError):
            info, calibration = device.info(), device.calibration()
            config = device.config(eye if eye < info.eyes else 0)
            same = known and (known.config.eye, known.info.boot_id) == (config.eye, info.boot_id)
            if not calibration.calibrated_eyes >> config.eye & 1:
                targets = []
            elif known and same and _same_report(known.calibration, calibration):
                targets = known.targets
            else:
                targets = device.target_errors(config.eye)
            answers = Answers(info, config, calibration, targets)
        self.answers, self._unanswered = answers, answers is None

    def judge_link(self, eye: int) -> None:
        """Call it at each interval."""
        (then_s, earlier), totals = self._totals[0], self._device.counters
        self._totals.append((time.monotonic(), totals))
        if time.monotonic() - then_s < INTERVAL_S:
            return  # Too soon to call anything silence.
        counts = Counters(*map(sub, totals, earlier))
        samples = self._history.since(then_s, eye)
        self.heard = counts.messages > 0
        traffic = Traffic(
            counts,
            sum(sample.found for sample in samples),
            samples[-1] if samples else None,
            self._device.status if self.heard else None,
        )
        diagnosis = diagnose(traffic, self._device.connected, self._baud)
        mute = diagnosis.healthy and self._unanswered
        self.diagnosis = Diagnosis(False, _NO_REPLY) if mute else diagnosis


def _same_report(one: Calibration, other: Calibration) -> bool:
    return replace(one, id=0) == replace(other, id=0)
