"""One device under watch. pupilwire's calls wait, so each kind of wait has a thread."""

import threading
import time
from collections.abc import Callable
from contextlib import suppress
from math import inf
from typing import Self

import pupilwire
from edge.settings import Roi
from pupilwire import Device, WireError
from tools.viewer import survey
from tools.viewer.guide import PageGuide
from tools.viewer.history import History
from tools.viewer.pictures import Pictures
from tools.viewer.throttle import Throttle

_PAUSE_S = 0.2
_UNWATCHED_S = 3.0
"""With no page looking for this long, the device is asked for no more pictures."""


class Station:
    def __init__(self, device: Device, port: str, baud: int, simulator: str | None = None) -> None:
        self.device = device
        self.port = port
        self.simulator = simulator
        """The serial port of a simulator that may be steered."""
        self.eye = 0
        self.guide = PageGuide(device, simulator)
        self.history = History()
        self.pictures = Pictures(device)
        self.survey = survey.Survey(device, baud, self.history)
        self.throttle = Throttle(device)
        self._watched_s = -inf
        self._asking = threading.Lock()
        self._ended = threading.Event()
        self._threads = [
            threading.Thread(target=self._repeat, args=job, daemon=True)
            for job in (
                (self._listen, 0),
                (self._fetch_picture, 0),
                (self.refresh, survey.INTERVAL_S),
                (lambda: self.survey.judge_link(self.eye), survey.INTERVAL_S),
            )
        ]

    def __enter__(self) -> Self:
        for thread in self._threads:
            thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        """Undoes what was meant to last only while somebody watched, and closes the device."""
        self._ended.set()
        for undo in (self.throttle.release, self.guide.abandon):
            with suppress(WireError):
                undo()
        self.device.close()
        for thread in self._threads:
            thread.join()

    def note_watched(self) -> None:
        self._watched_s = time.monotonic()

    def refresh(self) -> None:
        # One at a time, so that an older answer never replaces a newer.
        with self._asking:
            self.survey.ask(self.eye)
            if self.survey.answers and self.eye >= self.survey.answers.info.eyes:
                self.eye = 0

    def _repeat(self, job: Callable[[], None], pause_s: float) -> None:
        while not self._ended.is_set():
            job()
            self._ended.wait(pause_s)

    def _listen(self) -> None:
        with suppress(pupilwire.Timeout):
            for sample in self.device.samples(_PAUSE_S):
                self.history.add(sample, time.monotonic())

    def _fetch_picture(self) -> None:
        answers = self.survey.answers
        if answers and time.monotonic() - self._watched_s < _UNWATCHED_S:
            config = answers.config
            roi = Roi(config.roi_x, config.roi_y, config.roi_width, config.roi_height)
            if self.pictures.fetch(config.eye, roi):
                return
        self._ended.wait(_PAUSE_S)
