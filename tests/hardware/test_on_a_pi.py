"""For a real Pi with its service stopped: `make test-pi`. docs/hardware.md gives the set-up."""

import os
import statistics
import subprocess
from contextlib import closing, suppress
from itertools import pairwise

import pytest

from hw.board import read_vitals
from hw.clock import SystemClock
from hw.errors import LedError
from hw.pwm_led import PwmLed
from hw.serial_link import SerialLink
from tests.firmware.ptys import wait_until
from tests.hardware.test_camera_contract import next_frame
from tests.hardware.test_pwm_led import LED_OFF
from tools.doctor.examination import examine
from tools.sources import PI_CAMERAS, open_camera

pytestmark = pytest.mark.pi
SETTLING_FRAMES = 20


@pytest.fixture
def settings(own_settings):
    return own_settings.settings


@pytest.fixture
def camera(settings):
    with closing(open_camera(settings, SystemClock())) as camera:
        take(camera, SETTLING_FRAMES)
        yield camera


def take(camera, count):
    return [next_frame(camera) for _ in range(count)]


def settled_grey(camera):
    return take(camera, SETTLING_FRAMES)[-1].image.mean()


def test_doctor_finds_nothing_wrong(own_settings):
    assert [str(finding) for finding in examine(own_settings.path) if finding.fix] == []


def test_the_camera_keeps_the_rate_that_it_reports(camera):
    frames = take(camera, 500)
    seconds = (frames[-1].capture_time_us - frames[0].capture_time_us) / 1e6
    # An OV9281's 8-bit modes run about 4% slow.
    assert 499 / seconds == pytest.approx(camera.mode.fps, rel=0.06)
    assert sum(frame.dropped for frame in frames[1:]) <= 5


def test_the_timestamp_marks_the_end_of_the_exposure(camera, settings):
    """Exposures end a period apart whatever their length, so the driver's shift must undo that."""
    if settings.camera.source not in PI_CAMERAS:
        pytest.skip("a USB camera does not state its exposure")
    frames = []
    for exposure_us in (200, int(0.8e6 / camera.mode.fps)) * 3:
        camera.set_exposure(exposure_us, 1.0)
        frames += take(camera, SETTLING_FRAMES)
    ends_us = [frame.capture_time_us + frame.exposure_us / 2 for frame in frames]
    gaps_us = [
        b - a for (a, b), f in zip(pairwise(ends_us), frames[1:], strict=True) if not f.dropped
    ]
    assert len({frame.exposure_us for frame in frames}) > 1
    assert max(gaps_us) - min(gaps_us) < 0.2 * statistics.median(gaps_us)


def test_the_camera_can_be_opened_again(settings):
    modes = []
    for _ in range(3):
        with closing(open_camera(settings, SystemClock())) as camera:
            next_frame(camera)
            modes.append(camera.mode)
    assert modes == modes[:1] * 3


def test_the_led_lights_the_picture_and_the_stop_hook_darkens_it(camera, settings):
    if not settings.led.cap:
        pytest.skip("the settings describe no LED")
    with closing(PwmLed(settings.led.pin)) as led:
        dark = settled_grey(camera)
        wait_until(lambda: lights(led, settings.led.start_level))
        lit = settled_grey(camera)
        subprocess.run([LED_OFF], check=True)
        assert lit > dark + 10
        assert settled_grey(camera) < dark + (lit - dark) / 5


def lights(led, level):
    """udev takes a moment to grant access."""
    with suppress(LedError):
        led.set_level(level)
        return True
    return False


def test_the_port_carries_every_byte_to_a_jumper_from_tx_to_rx(settings):
    sent, received = os.urandom(2000), bytearray()
    with closing(SerialLink(settings.link.port, settings.link.baud, SystemClock())) as link:
        assert link.write(sent) == len(sent)
        wait_until(lambda: received.extend(link.read(4096)) or len(received) >= len(sent))
    assert received == sent


def test_the_board_reports_its_temperature():
    assert 0 < read_vitals().temperature_c < 100
