"""The cap, and when the LED is lit."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from edge.led import Led
from edge.settings import MAX_IRRADIANCE_W_M2, LedSettings
from hw.clock import VirtualClock
from hw.errors import LedError
from pupilwire import Fault, LedState, Refused
from tests.firmware.rig import SPOT, LoggedLed, Rig

SHARES = st.floats(0, 1)
ACTIONS = st.one_of(
    st.tuples(st.just("set_level"), SHARES),
    st.tuples(st.just("dim"), SHARES, st.integers(0, 1)),
    st.tuples(st.just("allow"), st.booleans()),
    st.tuples(st.just("watch"), st.booleans(), st.integers(0, 10**8)),
)


@given(st.floats(0.1, 10_000), st.integers(1, 64), st.floats(5, 200), st.lists(ACTIONS))
def test_nothing_passes_the_cap(intensity_mw_sr, count, distance_mm, actions):
    settings = LedSettings(intensity_mw_sr=intensity_mw_sr, count=count, distance_mm=distance_mm)
    pin = LoggedLed()
    led = Led(pin, settings, VirtualClock(), 200)
    led.allow(True)
    for name, *arguments in actions:
        try:
            getattr(led, name)(*arguments)
        except Refused:
            assert arguments[0] > settings.cap
    full_w_m2 = count * intensity_mw_sr * 1e-3 / (distance_mm * 1e-3) ** 2
    assert pin.highest * full_w_m2 <= MAX_IRRADIANCE_W_M2 * 1.000001


@pytest.mark.parametrize("missing", ["intensity_mw_sr", "count", "distance_mm"])
def test_it_is_dark_until_the_rig_is_fully_stated(missing):
    stated = {"level": 0.5, "intensity_mw_sr": 5, "count": 2, "distance_mm": 20, missing: None}
    pin = LoggedLed()
    led = Led(pin, LedSettings(**stated), VirtualClock(), 200)
    led.allow(True)
    with pytest.raises(Refused):
        led.set_level(0.01)
    assert (pin.highest, led.state) == (0, LedState.NOT_CONFIGURED)


def test_with_no_eye_it_drops_to_brief_probes_and_one_pupil_ends_them():
    rig = Rig()
    rig.camera.image[SPOT[::-1]] = 9
    rig.run(4.9)
    assert rig.led.level == 0.1
    assert rig.status().led_state is LedState.PROBING
    lit = []
    for _ in range(960):
        rig.loop.step()
        lit.append(rig.led.level > 0)
    assert sum(lit) / len(lit) == pytest.approx(1 / 8, abs=0.01)
    rig.camera.image[SPOT[::-1]] = 0
    rig.run(0.02)
    assert (rig.led.level, rig.status().led_state) == (0.1, LedState.ON)


def test_a_pin_that_fails_is_a_fault_logged_once_and_is_tried_again(caplog):
    def fail(level):
        raise LedError("no access")

    rig = Rig()
    rig.run(0.1)
    rig.led.set_level = fail
    rig.camera.silent = True
    rig.run(0.5)
    rig.camera.silent = False
    status = rig.status()
    assert (status.faults, status.led_state) == (Fault.LED_FAILED, LedState.OFF_FOR_FAULT)
    assert caplog.messages.count("no access") == 1
    del rig.led.set_level
    assert rig.status().faults == 0
