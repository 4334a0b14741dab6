"""The last few seconds of samples, placed on this computer's clock."""

import threading
from collections import deque
from itertools import takewhile
from math import inf
from typing import NamedTuple

from pupilwire import Sample

KEPT_SAMPLES = 4096
_CREEP_S = 1e-5
"""For each sample, so that the offset follows a device whose clock runs slow."""


class Entry(NamedTuple):
    number: int
    time_s: float
    sample: Sample


class History:
    """One thread adds; any may read."""

    def __init__(self) -> None:
        self._entries: deque[Entry] = deque(maxlen=KEPT_SAMPLES)
        self._lock = threading.Lock()
        self._count = 0
        self._boot_epoch: int | None = None
        self._offset_s = inf

    def add(self, sample: Sample, arrived_s: float) -> None:
        if sample.boot_epoch != self._boot_epoch:
            self._boot_epoch, self._offset_s = sample.boot_epoch, inf
        # By the quickest delivery, so that a burst from a buffer keeps its true spacing.
        captured_s = sample.capture_time_us / 1e6
        self._offset_s = min(self._offset_s + _CREEP_S, arrived_s - captured_s)
        self._count += 1
        with self._lock:
            self._entries.append(Entry(self._count, captured_s + self._offset_s, sample))

    def after(self, number: int, eye: int) -> list[Entry]:
        if number > self._count:  # From a page that outlived an earlier viewer.
            number = 0
        with self._lock:
            newer = list(takewhile(lambda entry: entry.number > number, reversed(self._entries)))
        return [entry for entry in reversed(newer) if entry.sample.eye == eye]

    def since(self, time_s: float, eye: int) -> list[Sample]:
        return [entry.sample for entry in self.after(0, eye) if entry.time_s >= time_s]
