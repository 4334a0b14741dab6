import gc
import weakref
from itertools import pairwise

import pytest
from msgspec.structs import replace

from edge.pupil import NO_PUPIL
from edge.settings import CameraSettings
from hw.clock import VirtualClock
from pupilwire import Decoder, Sample, State, Status, encode, messages
from tools.simulator.device import DEFAULT_SETTINGS, VirtualDevice
from tools.simulator.ports import MemoryPort
from tools.simulator.scenario import Scenario
from tools.simulator.world import World

SMALL = replace(
    DEFAULT_SETTINGS, camera=CameraSettings(width=64, height=48, fps=100, auto_exposure=False)
)


class Blind:
    def update(self, frame):
        return NO_PUPIL

    def reset(self):
        pass


class Bench:
    def __init__(self, settings=SMALL, duration_s=10.0, **cue):
        self.port, self.shots, self.decoder = MemoryPort(), [], Decoder()
        timeline = [{"at_s": 0.2, "for_s": 0.4, **cue}] if cue else []
        self.device = VirtualDevice(
            Scenario(duration_s=duration_s, cue=timeline),
            settings,
            port=self.port,
            clock=VirtualClock(),
            detector=Blind(),
            watchers=[self.shots.append],
        )

    def run(self, until_s, kind=Sample):
        self.device.run_until(until_s)
        received = self.decoder.feed(bytes(self.port.received))
        self.port.received.clear()
        return [message for message in received if isinstance(message, kind)]

    def brightness(self, until_s):
        self.run(until_s)
        return self.shots[-1].frame.image.mean()


def test_every_frame_gives_a_sample_stamped_at_mid_exposure():
    samples = Bench().run(0.505)
    assert [sample.sequence for sample in samples] == list(range(50))
    assert [sample.capture_time_us for sample in samples] == list(range(9000, 500_000, 10_000))


def test_the_same_scenario_gives_the_same_frames_and_bytes():
    first, second = (Bench(do="corrupt_bytes") for _ in range(2))
    for bench in (first, second):
        bench.device.run_until(0.7)
    assert first.port.received == second.port.received
    assert (first.shots[-1].frame.image == second.shots[-1].frame.image).all()


def test_the_line_carries_no_more_than_its_baud_rate():
    bench = Bench(replace(SMALL, link=replace(SMALL.link, baud=9600)))
    bench.device.run_until(1)
    assert 880 < len(bench.port.received) <= 960


def test_brightness_follows_commands_sent_over_the_wire():
    bench = Bench()
    before = bench.brightness(0.05)
    bench.port.to_send += encode(messages.SetLed(1, 0.125))
    assert bench.brightness(0.1) / before == pytest.approx(0.5, abs=0.04)  # gamma is 2
    bench.port.to_send += encode(messages.SetExposure(2, 8000, 1.0))
    assert bench.brightness(0.2) / before == pytest.approx(1, abs=0.04)


@pytest.mark.parametrize("fault", ["camera_stall", "camera_loss"])
def test_a_silent_camera_is_a_fault_with_a_dark_led_and_then_recovers(fault):
    bench = Bench(do=fault)
    assert bench.run(0.55)[-1].state == State.FAULT
    assert bench.device.world.duty == 0
    assert bench.run(0.8)[-1].state == State.LOST
    assert bench.device.world.duty == 0.5


def test_dropped_frames_are_counted_in_the_status():
    bench = Bench(do="drop_frames")
    status = bench.run(1.05, Status)[-1]
    assert 10 < status.camera_drops == 105 - len(bench.shots) < 30


@pytest.mark.parametrize(
    ("cue", "low", "high"),
    [
        ({"do": "dead_led"}, 0, 0.2),
        ({"do": "glare"}, 1.8, 4),
        ({"do": "light", "factor": 4}, 1.8, 2.1),
    ],
)
def test_light_changes_on_cue_and_comes_back(cue, low, high):
    bench = Bench(**cue)
    before = bench.brightness(0.1)
    assert low < bench.brightness(0.4) / before < high
    assert bench.brightness(0.7) == pytest.approx(before, rel=0.1)


@pytest.mark.parametrize("fault", ["corrupt_bytes", "lose_bytes", "stalled_reader"])
def test_a_bad_line_loses_samples_only_while_it_is_bad(fault):
    bench = Bench(do=fault)
    assert len(bench.run(0.205)) >= 19
    assert len(bench.run(0.655)) < 42
    assert len(bench.run(0.855)) == 20
    assert bool(bench.decoder.rejected) == (fault != "stalled_reader")


def test_a_reboot_restarts_sequence_and_clock_under_a_new_epoch():
    pairs = pairwise(Bench(do="reboot").run(0.8))
    ((last, first),) = ((a, b) for a, b in pairs if a.boot_epoch != b.boot_epoch)
    assert first.sequence == 0
    assert first.capture_time_us < 20_000 < last.capture_time_us


def test_cues_repeat_on_each_lap():
    bench = Bench(duration_s=0.5, do="blink", for_s=0.03)
    bench.run(1.5)
    shut = [shot.truth.visible == 0 for shot in bench.shots]
    assert sum(now and not before for before, now in pairwise(shut)) == 3


def test_the_pupil_is_out_of_view_while_the_headset_is_off():
    bench = Bench(do="remove", for_s=0.1)
    bench.run(1.2)
    assert [bench.shots[n].truth.visible for n in (10, 64, -1)] == [1, 0, 1]


def test_a_world_that_is_done_with_frees_its_renderer():
    renderer = weakref.ref(World(Scenario(), (64, 48), VirtualClock()).renderer)
    gc.collect()
    assert renderer() is None
