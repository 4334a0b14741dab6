"""The real loop, reopening and driver, over a sensor that fails."""

import threading
from itertools import pairwise

import pytest

from edge.loop import FrameLoop
from edge.settings import CameraSettings, LedSettings, Settings
from hw import reopening
from hw.errors import CameraError, CameraLost
from pupilwire import Decoder, Fault, Sample, State, Status, encode, messages
from tests.firmware.ptys import PATIENCE_S
from tests.firmware.rig import LoggedLed, Rig, SpotDetector, Uart, only
from tools.sources import open_camera

SETTINGS = Settings(
    CameraSettings(fps=100, auto_exposure=False),
    led=LedSettings(level=0.1, intensity_mw_sr=8, count=2, distance_mm=20),
)


def recovery_threads():
    return [thread for thread in threading.enumerate() if thread.name == "camera-recovery"]


class Device(Rig):
    """Virtual time waits for each recovery thread, unless that is meant to hang."""

    def __init__(self, clock):
        self.clock, self.hanging = clock, False
        self.camera, self.led = open_camera(SETTINGS, clock), LoggedLed()
        self.link = Uart(clock, 115200)
        self.decoder, self.raw, self.arrivals = Decoder(), bytearray(), []
        parts = {"camera": self.camera, "illuminator": self.led, "link": self.link, "clock": clock}
        self.loop = FrameLoop(SETTINGS, detector=SpotDetector(), **parts)
        self._step, self.loop.step = self.loop.__enter__().step, self._step_and_settle

    def _step_and_settle(self):
        self._step()
        for thread in [] if self.hanging else recovery_threads():
            thread.join(PATIENCE_S)


@pytest.fixture
def sensor(plug_in):
    return plug_in()


@pytest.fixture
def device(sensor, clock):
    device = Device(clock)
    device.run(0.1)
    assert device.led.level == 0.1
    return device


def test_a_stall_is_a_fault_and_a_dark_led_within_250_ms(sensor, device):
    sensor.silent = True
    assert device.samples(0.24)[0].state is State.FAULT
    assert device.led.level == 0
    assert device.ask(messages.GetInfo(1)).width == 320


def test_it_reopens_with_its_exposure_and_counts_what_it_missed(sensor, device):
    device.ask(messages.SetExposure(1, 900, 2.0))
    sensor.silent = True
    device.run(4)
    sensor.silent = False
    status = device.status()
    assert len(sensor.opened) > 1 and all(camera.closed for camera in sensor.opened[:-1])
    assert (status.faults, status.link_drops, device.led.level) == (0, 0, 0.1)
    assert status.camera_drops == pytest.approx(400, abs=5)
    assert device.camera.capture(20_000).exposure_us == 900


def test_attempts_back_off_and_no_threads_pile_up(sensor, device, clock):
    times_s = []
    sensor.before_close = lambda: times_s.append(clock.now_us() / 1e6)
    sensor.silent, sensor.start_error = True, RuntimeError("no sensor")
    for _ in range(30):
        assert only(Status, device.run(1.01))[-1].faults == Fault.CAMERA_FAILED
        assert len(recovery_threads()) <= 1
    pauses_s = [later - earlier for earlier, later in pairwise(times_s[1:])]
    assert pauses_s[0] < 1 and pauses_s[-1] == pytest.approx(4, abs=0.5)
    assert device.led.level == 0


def test_a_driver_that_hangs_holds_up_nothing_and_then_ends_the_process(sensor, device):
    release = threading.Event()
    sensor.silent, sensor.before_close, device.hanging = True, release.wait, True
    try:
        device.run(5)
        device.link.incoming += encode(messages.GetInfo(7))
        received = device.run(1)
        assert only(messages.Info, received) and only(Sample, received)
        assert (len(recovery_threads()), device.led.level) == (1, 0)
        with pytest.raises(CameraLost, match="hung"):
            device.run(20)
    finally:
        release.set()
        for thread in recovery_threads():
            thread.join(PATIENCE_S)


def test_a_camera_that_never_returns_ends_the_process(sensor, device, monkeypatch):
    monkeypatch.setattr(reopening, "MAX_ATTEMPTS", 3)
    sensor.silent, sensor.count = True, 0
    with pytest.raises(CameraLost, match=r"3 attempts.*No camera"):
        device.run(20)


def test_another_camera_in_its_place_is_refused(sensor, device):
    sensor.silent, sensor.model = True, "imx296"
    device.run(3)
    with pytest.raises(CameraError, match="came back as 320x240 at 60"):
        device.camera.capture(1000)
