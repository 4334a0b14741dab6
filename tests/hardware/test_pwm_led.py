import subprocess
from pathlib import Path

import pytest

from hw.clock import VirtualClock
from hw.errors import LedError
from hw.pwm_led import PERIOD_NS, PwmLed, find_channel
from tests.hardware import fake_sysfs as sysfs
from tests.hardware.fake_sysfs import PwmKernel, add_channel, add_chip, brightness
from tools.simulator.scenario import Scenario
from tools.simulator.world import World

LED_OFF = Path(__file__).parents[2] / "deploy/system/led-off"


@pytest.fixture
def chip(tmp_path):
    return add_chip(tmp_path, 0, sysfs.PI4_HEADER)


@pytest.fixture
def kernel(monkeypatch):
    return PwmKernel(monkeypatch)


@pytest.mark.parametrize("kind", ["pwm", "simulated"])
def test_an_illuminator_gives_the_level_asked_for_and_never_more(tmp_path, chip, kernel, kind):
    led = PwmLed(12, tmp_path) if kind == "pwm" else World(Scenario(), (32, 32), VirtualClock())
    for level in (0.25, 1.0, 0.123456, 0.00004, 0.0):
        led.set_level(level)
        given = brightness(chip / "pwm0") if kind == "pwm" else led.duty
        assert level - 1e-4 < given <= level


@pytest.mark.parametrize(("header", "fan"), [(2, 0), (0, 1)], ids=["kernel 6.6", "kernel 6.12"])
def test_a_pi_5s_fan_is_never_taken_for_the_header(tmp_path, header, fan):
    add_chip(tmp_path, fan, sysfs.PI5_FAN)
    with pytest.raises(LedError, match="GPIO18"):
        find_channel(18, tmp_path)
    chip = add_chip(tmp_path, header, sysfs.PI5_HEADER)
    assert [find_channel(pin, tmp_path) for pin in (12, 18)] == [(chip, 0), (chip, 2)]


@pytest.mark.parametrize("device", [sysfs.PI4_HEADER, sysfs.ZERO2_HEADER])
def test_earlier_models_have_two_channels(tmp_path, device):
    add_chip(tmp_path, 0, device)
    assert [find_channel(pin, tmp_path)[1] for pin in (12, 13, 18, 19)] == [0, 1, 0, 1]


@pytest.mark.parametrize(
    "left",
    [{"period": 10**6, "duty_cycle": 10**5, "enable": 1}, {"period": 500, "polarity": "inversed"}],
)
def test_a_channel_left_by_someone_else_starts_dark(tmp_path, chip, kernel, left):
    add_channel(chip, 0, **left)
    PwmLed(12, tmp_path).set_level(0.01)
    assert max(kernel.levels) == kernel.levels[-1] == 0.01


def test_it_works_once_udev_has_granted_access(tmp_path, chip, kernel):
    led, kernel.denied = PwmLed(12, tmp_path), {"period", "duty_cycle", "enable"}
    with pytest.raises(LedError, match="pwm0/period: Permission denied"):
        led.set_level(0.5)
    kernel.denied = set()
    led.set_level(0.5)
    assert brightness(chip / "pwm0") == 0.5


def test_closing_leaves_the_pin_driven_low(tmp_path, chip, kernel):
    led = PwmLed(12, tmp_path)
    led.set_level(0.5)
    led.close()
    assert (brightness(chip / "pwm0"), (chip / "pwm0/enable").read_text()) == (0, "1")


def test_a_duty_that_cannot_be_changed_disables_the_pin(tmp_path, chip, kernel):
    led = PwmLed(12, tmp_path)
    led.set_level(0.5)
    kernel.denied = {"duty_cycle"}
    with pytest.raises(LedError):
        led.set_level(0.1)
    assert brightness(chip / "pwm0") == 0


def test_the_stop_hook_darkens_the_led_and_leaves_a_servo_running(tmp_path, chip):
    led = add_channel(chip, 0, period=PERIOD_NS, duty_cycle=5000, enable=1)
    servo = add_channel(chip, 1, period=20_000_000, duty_cycle=1_500_000, enable=1)
    subprocess.run([LED_OFF, tmp_path / "sys"], check=True)
    assert (brightness(led), brightness(servo)) == (0, 0.075)


def test_the_stop_hook_needs_no_pwm(tmp_path):
    assert subprocess.run([LED_OFF, tmp_path]).returncode == 0
