"""Times the tracker and the frame loop on this machine, on simulated frames."""

import platform
import time
from collections.abc import Callable, Sequence
from functools import partial
from itertools import cycle

import msgspec
import numpy as np

from edge.loop import FrameLoop
from edge.settings import Settings
from edge.tracker import Tracker
from edge.vision import entry, timing
from edge.vision.jit import target
from edge.vision.workspace import new_work, shipped_model
from hw.camera import CameraMode, Frame, Image
from hw.clock import VirtualClock
from hw.illuminator import ExternalLighting
from hw.link import NoLink
from tools.simulator.renderer import Renderer
from tools.simulator.rig import Rig
from tools.simulator.sensor import Exposure, Sensor
from tools.simulator.subject import EyeState, Subject

FRAMES = 24
"""Of one slow circle of the gaze, played over and over."""
FPS = 200
CALLS = 1000
STAGE_REPEATS = 200
STAGE_ROUNDS = 7


class Times(msgspec.Struct):
    median_us: float
    p99_us: float


class SizeReport(msgspec.Struct):
    width: int
    height: int
    tracked: Times
    search: Times
    shut_eye: Times
    loop: Times
    stages_us: dict[str, float]


class Report(msgspec.Struct):
    machine: str
    cpu: str
    sizes: list[SizeReport]


class _Replay:
    """A camera that always has the next frame ready."""

    def __init__(self, frames: Sequence[Image], clock: VirtualClock) -> None:
        self.mode = CameraMode(frames[0].shape[1], frames[0].shape[0], FPS)
        self._frames, self._clock = cycle(frames), clock

    def capture(self, timeout_us: int) -> Frame:
        self._clock.sleep_us(1_000_000 // FPS)
        return Frame(next(self._frames), self._clock.now_us())

    def set_exposure(self, exposure_us: int, gain: float) -> bool:
        return False

    def close(self) -> None:
        pass


def _elapsed_us(call: Callable[[], object]) -> float:
    start = time.perf_counter_ns()
    call()
    return (time.perf_counter_ns() - start) / 1000


def _times(
    calls: Sequence[Callable[[], object]], before: Callable[[], object] = lambda: None
) -> Times:
    spent = []
    for index in range(CALLS):
        before()
        spent.append(_elapsed_us(calls[index % len(calls)]))
    return Times(*np.percentile(spent, (50, 99)).round(2).tolist())


def _stage_times(frame: Image) -> dict[str, float]:
    model, work = shipped_model(), new_work()
    entry.update(frame, model, work)

    def fastest_us(stage: int) -> float:
        repeats = partial(timing.repeat_stage, frame, model, work, stage, STAGE_REPEATS)
        return min(_elapsed_us(repeats) for _ in range(STAGE_ROUNDS)) / STAGE_REPEATS

    return {name: round(fastest_us(stage), 2) for stage, name in enumerate(timing.STAGES)}


def _loop_times(frames: Sequence[Image]) -> Times:
    clock = VirtualClock()
    parts = {"camera": _Replay(frames, clock), "illuminator": ExternalLighting(), "link": NoLink()}
    with FrameLoop(Settings(), clock=clock, detector=Tracker(), **parts) as loop:  # type: ignore[arg-type]
        return _times([loop.step])


def measure_size(width: int, height: int) -> SizeReport:
    renderer, tracker = Renderer((width, height), Subject(), Rig(), Sensor()), Tracker()
    frames = [
        renderer.render(
            EyeState(yaw_deg=3 * np.cos(turn), pitch_deg=3 * np.sin(turn)), Exposure(), seed
        )
        for seed, turn in enumerate(np.linspace(0, 2 * np.pi, FRAMES, endpoint=False))
    ]
    shut = renderer.render(EyeState(openness=0.0), Exposure(), 0)
    updates = [partial(tracker.update, frame) for frame in frames]
    return SizeReport(
        width,
        height,
        tracked=_times(updates),
        search=_times(updates, tracker.reset),
        shut_eye=_times([partial(tracker.update, shut)]),
        loop=_loop_times(frames),
        stages_us=_stage_times(frames[0]),
    )


def report(sizes: list[SizeReport]) -> Report:
    return Report(platform.machine(), target()[1], sizes)
