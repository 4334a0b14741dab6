"""Runs the calibration procedure with the page as its guide."""

import threading
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from queue import Empty, Full, Queue
from typing import NamedTuple

from msgspec import Struct

from hw.errors import PupiledgeError
from pupilwire import Device, WireError
from tools.calibrating import procedure
from tools.calibrating.guides import SteeredEye, on_wall_mm, seen_at_deg
from tools.simulator.steering import steer
from tools.targets import Target, pattern, validation

USED_SHARE = 0.9
MIN_REACH_DEG, MAX_REACH_DEG = 5.0, 20.0
PAGE_WAIT_S = 15.0
"""A page that has not shown its target by then has gone, and the calibration is cancelled."""
DEVICE_WAIT_S = 100.0


class Screen(NamedTuple):
    width_mm: float
    height_mm: float
    distance_mm: float

    def stretch(self, shares: Sequence[Target]) -> list[Target]:
        """A pattern of range 1, made as large as fits."""
        half_width, half_height = (USED_SHARE * side / 2 for side in self[:2])
        yaw = min(seen_at_deg(half_width, 0, self.distance_mm)[0], MAX_REACH_DEG)
        corner_mm = on_wall_mm((yaw, 0), self.distance_mm)[0]
        pitch = min(seen_at_deg(corner_mm, half_height, self.distance_mm)[1], MAX_REACH_DEG)
        if min(yaw, pitch) < MIN_REACH_DEG:
            raise PupiledgeError("the screen looks too small from there: sit closer")
        return [(round(x * yaw, 2), round(y * pitch, 2)) for x, y in shares]


class Step(Struct):
    """A target to show, from the middle of the screen."""

    right_mm: float
    up_mm: float
    number: int
    total: int
    note: str


class PageGuide:
    """The procedure has a thread of its own, which takes turns with the page's requests."""

    def __init__(self, device: Device, simulator: str | None) -> None:
        self._device = device
        self._eye = SteeredEye(partial(steer, simulator), self.tell) if simulator else None
        self._unsaved = False
        self._targets: Sequence[Target] = ()
        self._distance_mm = 0.0
        self._note = ""
        self._thread: threading.Thread | None = None
        self._starting = threading.RLock()
        self._under_way = self._stopping = False
        self._steps: Queue[Step | Exception | None] = Queue(1)
        self._shown = threading.Semaphore(0)

    def calibrate(self, count: int, screen: Screen) -> Step | None:
        targets, checks = screen.stretch(pattern(count, 1)), screen.stretch(validation(1))

        def run() -> None:
            self._unsaved = True
            procedure.calibrate(self._device, self, targets, checks)

        return self._start(run, targets + checks, screen.distance_mm)

    def recentre(self) -> Step | None:
        return self._start(partial(procedure.recentre, self._device, self), [(0, 0)], 0)

    def advance(self) -> Step | None:
        """The page has shown the last step. Returns the next, or None after the last."""
        if not self._under_way:
            raise PupiledgeError("no calibration is under way")
        self._shown.release()
        return self._next_step(self._steps)

    def save(self, name: str) -> None:
        self._device.save_calibration(name)
        self._unsaved = False

    def abandon(self) -> None:
        """Stops, and puts back the calibration from before if this guide has replaced it."""
        with self._starting:
            under_way, self._stopping = self._under_way, True
            self._shown.release()
            try:
                if self._unsaved or under_way:
                    self._device.cancel_calibration()
                    self._unsaved = False
            finally:
                if self._thread:
                    self._thread.join(DEVICE_WAIT_S)

    def show(self, target: Target) -> Target:
        if not self._stopping:
            if self._eye:
                self._eye.show(target)
            right, up = on_wall_mm(target, self._distance_mm)
            number, note, self._note = self._targets.index(target) + 1, self._note, ""
            self._tell_page(Step(right, up, number, len(self._targets), note))
        if self._stopping or not self._shown.acquire(timeout=PAGE_WAIT_S) or self._stopping:
            raise PupiledgeError("the calibration was cancelled")
        return target

    def tell(self, text: str) -> None:
        self._note = text

    def _start(
        self, run: Callable[[], None], targets: Sequence[Target], distance_mm: float
    ) -> Step | None:
        def conduct() -> None:
            outcome = None
            try:
                run()
            except (WireError, PupiledgeError) as error:
                self._unsaved = False  # The procedure has cancelled it.
                outcome = error
            self._under_way = False
            self._tell_page(outcome)

        with self._starting:
            self.abandon()
            self._targets, self._distance_mm, self._note = targets, distance_mm, ""
            self._under_way, self._stopping, self._shown = True, False, threading.Semaphore(0)
            steps = self._steps = Queue(1)
            self._thread = threading.Thread(target=conduct, daemon=True)
            self._thread.start()
        return self._next_step(steps)

    def _tell_page(self, step: Step | Exception | None) -> None:
        with suppress(Full):  # Nobody took the last.
            self._steps.put_nowait(step)

    @staticmethod
    def _next_step(steps: "Queue[Step | Exception | None]") -> Step | None:
        try:
            step = steps.get(timeout=DEVICE_WAIT_S)
        except Empty:
            raise PupiledgeError("the device did not finish its step") from None
        if isinstance(step, Exception):
            raise step
        return step
