from contextlib import closing

import cv2
import pytest

from hw.camera import CameraMode
from hw.errors import CameraError
from hw.usb_camera import UsbCamera
from tests.firmware.ptys import wait_until
from tests.hardware.fake_webcam import FPS, SIDE

WANTED = CameraMode(320, 240, 200)


@pytest.fixture
def open_camera(webcam, clock):
    return lambda: closing(UsbCamera(webcam.path, WANTED, 2000, clock))


def next_frame(camera):
    return wait_until(lambda: camera.capture(50_000))


def test_the_real_mode_is_reported(webcam, open_camera):
    with open_camera() as camera:
        assert camera.mode == CameraMode(SIDE, SIDE, FPS)
    assert webcam.values[cv2.CAP_PROP_FOURCC] == cv2.VideoWriter.fourcc(*"MJPG")
    assert webcam.released


def test_exposure_reaches_the_camera_in_its_own_units(webcam, open_camera):
    with open_camera() as camera:
        assert camera.set_exposure(700, 1.0)
        wait_until(lambda: webcam.values.get(cv2.CAP_PROP_EXPOSURE) == 7)


def test_a_camera_without_exposure_control_says_so(webcam, open_camera):
    webcam.has_exposure = False
    with open_camera() as camera:
        next_frame(camera)
        assert not camera.set_exposure(700, 1.0)
    assert cv2.CAP_PROP_EXPOSURE not in webcam.values


def test_a_damaged_frame_counts_as_dropped(webcam, open_camera):
    webcam.damaged_frames = range(1, 10**9, 2)
    with open_camera() as camera:
        _, second = next_frame(camera), next_frame(camera)
    assert second.image[0, 0] % 2 == 0 and second.dropped % 2 == 1


@pytest.mark.parametrize(("offset_us", "lag_us"), [(-3000, 4000), (10**12, 1000), (-9e6, 1000)])
def test_the_drivers_timestamp_is_used_only_if_on_our_clock(webcam, clock, offset_us, lag_us):
    webcam.clock_offset_us, start_us = offset_us, clock.now_us()
    with closing(UsbCamera(webcam.path, WANTED, 2000, clock)) as camera:
        assert (next_frame(camera).capture_time_us + lag_us - start_us) % round(1e6 / FPS) == 0


def test_unplugging_is_an_error(webcam, open_camera):
    with open_camera() as camera, pytest.raises(CameraError, match="unplugged"):
        webcam.unplugged = True
        while True:
            next_frame(camera)


@pytest.mark.parametrize(("name", "cause"), [("none", "No such file"), ("file", "gives no video")])
def test_what_is_no_camera_is_named(tmp_path, clock, name, cause):
    (tmp_path / "file").touch()
    with pytest.raises(CameraError, match=f"{name}: .*{cause}"):
        UsbCamera(tmp_path / name, WANTED, 2000, clock)
