"""The real firmware loop, on simulated hardware."""

import itertools
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack
from math import ceil
from typing import TYPE_CHECKING, NamedTuple

from edge.calibrator.profiles import Profiles
from edge.calibrator.worker import InlineWorker
from edge.loop import FrameLoop
from edge.settings import LedSettings, Settings
from hw.camera import Frame
from hw.clock import Clock, VirtualClock
from hw.illuminator import ExternalLighting
from hw.link import Link, Listener
from pupilwire import Sample
from tools.progress import with_progress
from tools.simulator import cues
from tools.simulator.camera import SimulatedCamera
from tools.simulator.line import Line
from tools.simulator.scenario import Scenario
from tools.simulator.truth import Truth
from tools.simulator.world import NOMINAL_DUTY, World

if TYPE_CHECKING:
    from edge.methods import Detector

DEFAULT_SETTINGS = Settings(
    led=LedSettings(NOMINAL_DUTY, max_level=0.9, intensity_mw_sr=4.0, count=2, distance_mm=30.0)
)
REBOOT_POLL_US = 5000


class Shot(NamedTuple):
    frame: Frame
    sample: Sample
    truth: Truth
    scenario_time_us: int
    host_time_us: int


class VirtualDevice:
    """Under a VirtualClock it never waits, and gives the same bytes for the same scenario."""

    def __init__(
        self,
        scenario: Scenario,
        settings: Settings,
        *,
        port: Link,
        clock: Clock,
        detector: "Detector",
        watchers: Sequence[Callable[[Shot], None]] = (),
        listener: Listener | None = None,
        profiles: Profiles | None = None,
        first_boot_id: int = 1,
    ) -> None:
        self.world = World(scenario, (settings.camera.width, settings.camera.height), clock)
        self._line = Line(port, settings.link.baud, self.world, clock)
        self._stored = settings
        self._worker = InlineWorker() if isinstance(clock, VirtualClock) else None
        self._profiles = profiles
        self._detector = detector
        self._watchers = watchers
        self._listener = listener
        self._boot_ids = (n % (1 << 32) for n in itertools.count(first_boot_id))
        self._running = ExitStack()
        self._loop: FrameLoop | None = None

    def step(self) -> None:
        if self.world.during(cues.Reboot, self.world.now_us()):
            self.close()
            self._line.reboot()
            self._line.sleep_us(REBOOT_POLL_US)
        else:
            self._loop = self._loop or self._boot()
            self._loop.step()

    def run_until(self, scenario_s: float) -> None:
        while self.world.now_us() < scenario_s * 1e6:
            self.step()

    def play(self, seconds: float, description: str) -> Iterator[None]:
        """Run with a progress bar, yielding after each tenth of a second."""
        tenths = ceil(seconds * 10)
        for tenth in with_progress(range(1, tenths + 1), description, tenths):
            self.run_until(min(tenth / 10, seconds))
            yield

    def close(self) -> None:
        self._running.close()
        self._loop = None

    def _boot(self) -> FrameLoop:
        self._detector.reset()
        self._camera = SimulatedCamera(self.world, self._stored.camera, self._line)
        loop = FrameLoop(
            self._stored,
            camera=self._camera,
            illuminator=self.world if self._stored.led.cap else ExternalLighting(),
            link=self._line,
            clock=self._line,
            detector=self._detector,
            observers=[self._observe] if self._watchers else [],
            listener=self._listener,
            save=self._save,
            profiles=self._profiles,
            worker=self._worker,
            boot_id=next(self._boot_ids),
        )
        return self._running.enter_context(loop)

    def _save(self, settings: Settings) -> None:
        """Saved settings outlive a reboot, but never touch the user's file."""
        self._stored = settings

    def _observe(self, frame: Frame, sample: Sample) -> None:
        time_us = self._camera.scenario_time_us(frame)
        shot = Shot(frame, sample, self._camera.truth(), time_us, self.world.start_us + time_us)
        for watcher in self._watchers:
            watcher(shot)
