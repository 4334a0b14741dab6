"""Scores what arrives over the simulated wire against the simulator's truth."""

from collections import deque
from contextlib import closing
from typing import TYPE_CHECKING

from msgspec.structs import replace

from edge.settings import Settings
from hw.clock import VirtualClock
from pupilwire import Decoder, Sample, State
from tools.evaluation.labels import Ellipse, Label
from tools.evaluation.scoring import Score, Scorer
from tools.simulator.device import Shot, VirtualDevice
from tools.simulator.ports import MemoryPort
from tools.simulator.scenario import Scenario
from tools.simulator.truth import MOSTLY_VISIBLE, Truth

if TYPE_CHECKING:
    from edge.methods import Detector

TOLERANCE_PX = 2.0


def label_of(truth: Truth) -> Label:
    if not truth.visible:
        return Label(None)
    pupil = Ellipse(
        truth.x_px, truth.y_px, truth.semi_major_px, truth.semi_minor_px, truth.angle_deg
    )
    return Label(pupil, optional=truth.visible < MOSTLY_VISIBLE)


def score_scenario(
    name: str, scenario: Scenario, settings: Settings, detector: "Detector"
) -> Score:
    """One lap, in virtual time. Frames whose samples never arrive are not scored."""
    port, decoder, scorer = MemoryPort(), Decoder(), Scorer(TOLERANCE_PX)
    waiting: deque[tuple[tuple[int, int], Label]] = deque()

    def remember(shot: Shot) -> None:
        waiting.append(((shot.sample.boot_epoch, shot.sample.sequence), label_of(shot.truth)))

    settings = replace(settings, link=replace(settings.link, format="binary", stream=True))
    device = VirtualDevice(
        scenario, settings, port=port, clock=VirtualClock(), detector=detector, watchers=[remember]
    )
    with closing(device):
        for _ in device.play(scenario.duration_s, name):
            for sample in decoder.feed(bytes(port.received)):
                if isinstance(sample, Sample) and sample.state != State.FAULT:
                    while waiting:
                        key, label = waiting.popleft()
                        if key == (sample.boot_epoch, sample.sequence):
                            scorer.add(label, sample, device.world.renderer.size[::-1])
                            break
                        scorer.break_sequence()
            port.received.clear()
    return scorer.score(name)
