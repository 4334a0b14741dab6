"""What the loop may count on from every camera: simulated, doubled and, on a Pi, real."""

from contextlib import closing
from itertools import pairwise
from types import SimpleNamespace

import numpy as np
import pytest

from edge.settings import CameraSettings, Settings
from hw.camera import CameraMode
from hw.clock import SystemClock
from hw.pi_camera import PiCamera
from hw.usb_camera import UsbCamera
from tests.firmware.pictures import save_video
from tests.firmware.ptys import wait_until
from tools.simulator import cues
from tools.simulator.camera import SimulatedCamera
from tools.simulator.scenario import Scenario
from tools.simulator.world import World
from tools.sources import open_camera

WANTED = CameraSettings(width=96, height=64, fps=100)
MODE = CameraMode(WANTED.width, WANTED.height, WANTED.fps)
AUTOSPECCED = pytest.param("autospecced", marks=pytest.mark.picamera2)
CAN_FALL_SILENT = ["simulated", "picamera2", AUTOSPECCED, "reopening", "usb"]
ALL = [*CAN_FALL_SILENT, "file", pytest.param("real", marks=pytest.mark.pi)]


@pytest.fixture(params=ALL)
def rig(request, clock, tmp_path, plug_in):
    kind, source = request.param, SimpleNamespace()
    if kind == "real":
        clock = SystemClock()
        camera = open_camera(request.getfixturevalue("own_settings").settings, clock)
    elif kind == "file":
        clip = save_video(tmp_path / "clip.avi", [np.zeros((64, 96), np.uint8)] * 60, fps=100)
        camera = open_camera(Settings(CameraSettings(source=str(clip))), clock)
    elif kind == "simulated":
        world = World(Scenario(), (MODE.width, MODE.height), clock)
        camera = SimulatedCamera(world, WANTED, clock)
    elif kind == "usb":
        source = request.getfixturevalue("webcam")
        camera = UsbCamera(source.path, MODE, 2000, clock)
    elif kind == "reopening":
        source = plug_in()
        camera = open_camera(Settings(WANTED), clock)
    else:
        source = plug_in(kind == "autospecced")
        camera = PiCamera(MODE, 2000, 1.0)

    def silence():
        source.silent = True
        if kind == "simulated":
            world.steer(cues.CameraStall(for_s=60.0))

    with closing(camera):
        yield SimpleNamespace(camera=camera, clock=clock, silence=silence)
        source.silent = False


def next_frame(camera):
    return wait_until(lambda: camera.capture(50_000))


def test_frames_are_grey_and_of_the_modes_size(rig):
    image = next_frame(rig.camera).image
    assert (image.dtype, image.shape) == (np.uint8, (rig.camera.mode.height, rig.camera.mode.width))


def test_times_are_on_the_loops_clock_and_in_the_past(rig):
    start_us = rig.clock.now_us()
    for _ in range(5):
        time_us = next_frame(rig.camera).capture_time_us
        assert start_us - 1_000_000 < time_us <= rig.clock.now_us()


def test_every_frame_period_is_delivered_once_or_counted_as_dropped(rig):
    frames = [next_frame(rig.camera) for _ in range(20)]
    for earlier, later in pairwise(frames):
        periods = (later.capture_time_us - earlier.capture_time_us) * rig.camera.mode.fps / 1e6
        assert round(periods) == 1 + later.dropped


def test_a_frame_states_the_exposure_that_it_had_or_none(rig):
    before = next_frame(rig.camera).exposure_us
    accepted = rig.camera.set_exposure(700, 2.0)
    stated = [next_frame(rig.camera).exposure_us for _ in range(30)]
    # Sensors round to whole lines.
    assert stated[-1] == pytest.approx(700 if accepted and before else before, rel=0.1)


def test_closing_twice_is_harmless(rig):
    next_frame(rig.camera)
    assert rig.camera.close() is rig.camera.close() is None


@pytest.mark.parametrize("rig", CAN_FALL_SILENT, indirect=True)
def test_silence_ends_a_capture_empty_handed(rig):
    next_frame(rig.camera)
    rig.silence()
    wait_until(lambda: [rig.camera.capture(5000) for _ in range(5)] == [None] * 5)
