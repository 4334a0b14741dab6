"""Exposure control in the simulator, whose camera takes six frames to obey."""

from itertools import pairwise
from typing import NamedTuple

import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from edge import Tracker
from edge.exposure import START_ERROR, TARGET
from edge.exposure_ladder import Exposure, Ladder
from edge.metering import brightness, window_around
from edge.settings import CameraSettings, LedSettings, Roi
from hw.clock import VirtualClock
from tools.simulator.device import DEFAULT_SETTINGS, VirtualDevice
from tools.simulator.ports import MemoryPort
from tools.simulator.scenario import Scenario
from tools.simulator.sensor import Sensor

WHOLE = Roi(0, 0, 128, 96)
CUE_S = 0.6


class Moment(NamedTuple):
    time_s: float
    setting: Exposure
    found: bool
    grey: int


def play(seconds, fps=100, led=DEFAULT_SETTINGS.led, gamma=2.0, seed=0, **cue):
    """Return each frame since the cue, and the times after it at which the setting changed."""

    def watch(shot):
        frame, truth = shot.frame, shot.truth
        setting = Exposure(frame.exposure_us, frame.gain, device.world.duty)
        grey = brightness(frame.image, window_around(truth.x_px, truth.y_px, 1, WHOLE))
        moments.append(
            Moment(shot.scenario_time_us / 1e6 - CUE_S, setting, shot.sample.found, grey)
        )

    moments = []
    camera = CameraSettings(width=WHOLE.width, height=WHOLE.height, fps=fps)
    cues = [{"at_s": CUE_S, "for_s": 50.0} | cue]
    device = VirtualDevice(
        Scenario(seed=seed, duration_s=60.0, sensor=Sensor(gamma=gamma), cue=cues),
        replace(DEFAULT_SETTINGS, camera=camera, led=led),
        port=MemoryPort(),
        clock=VirtualClock(),
        detector=Tracker(),
        watchers=[watch],
    )
    device.run_until(CUE_S + seconds)
    moments = [moment for moment in moments if moment.time_s >= 0]
    return moments, [b.time_s for a, b in pairwise(moments) if a.setting != b.setting]


@pytest.mark.parametrize("factor", [4.0, 0.25])
@pytest.mark.parametrize(
    "rig",
    [{"fps": 200}, {"fps": 60}, {"led": LedSettings()}, {"gamma": 1.0}, {"gamma": 2.4}],
    ids=["200 fps", "60 fps", "own lighting", "linear", "steep gamma"],
)
def test_it_settles_within_half_a_second_without_hunting(factor, rig):
    moments, changes_s = play(1.5, do="light", factor=factor, **rig)
    assert 0 < changes_s[-1] <= 0.5
    products = [moment.setting.product for moment in moments]
    steps = [later > earlier for earlier, later in pairwise(products) if later != earlier]
    assert sum(a != b for a, b in pairwise(steps)) <= 1
    greys = sorted(moment.grey for moment in moments if moment.time_s > 0.5 and moment.found)
    assert TARGET / START_ERROR <= greys[len(greys) // 2] <= TARGET * START_ERROR


def test_more_light_first_spares_the_eye_and_less_never_lengthens_the_exposure():
    bright, dim = (play(0.6, do="light", factor=factor)[0][-1].setting for factor in (4.0, 0.25))
    assert bright.led_share < 0.25 and bright.time_us <= 2000 and bright.gain == 1
    assert (dim.time_us, dim.led_share) == (2000, 0.5) and dim.gain > 2


@pytest.mark.parametrize("shut_s", [0.1, 1.0])
def test_a_blink_changes_nothing(shut_s):
    moments, changes_s = play(1.5, do="blink", for_s=shut_s)
    assert not all(moment.found for moment in moments)
    assert not changes_s


def test_an_empty_headset_gets_no_more_infrared_and_the_eye_is_found_again():
    moments, _ = play(9, fps=50, do="remove", for_s=7.0)
    assert max(moment.setting.led_share for moment in moments) == 0.5
    assert any(moment.setting.led_share == 0 for moment in moments)
    assert any(moment.found for moment in moments[-10:])
    assert TARGET / START_ERROR <= moments[-1].grey <= TARGET * START_ERROR


@given(st.floats(10, 5000), st.floats(1, 64), st.booleans(), st.floats(1, 1e6), st.floats(1, 4))
def test_the_ladder_only_climbs_and_stays_in_range(time_us, gain, has_led, product, rise):
    usual = Exposure(time_us, gain)
    ladder = Ladder(usual, 5000, has_led)
    low, high = ladder.at(product), ladder.at(product * rise)
    assert all(below <= above * 1.000001 for below, above in zip(low, high, strict=True))
    assert high.time_us <= 5000.01 and low.gain >= 1 and 0 < high.led_share <= 1.000001
    assert ladder.at(usual.product) == pytest.approx(usual)
