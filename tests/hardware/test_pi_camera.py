"""The picamera2 driver. `make test-picamera2` also checks each call against the real package."""

import sys
from contextlib import closing

import numpy as np
import pytest

from edge import Tracker
from hw.camera import CameraMode
from hw.errors import CameraError
from hw.pi_camera import PiCamera, choose_sensor_mode
from tests.hardware.fake_picamera2 import MODES, PUPIL_PX, sensor_modes

WAIT_US = 20_000


def open_camera(fps=200, **options):
    return PiCamera(CameraMode(321, 240, fps), 4000, 1.5, **options)


@pytest.mark.parametrize(
    ("wanted", "index"),
    [((320, 240, 200), 2), ((320, 240, 300), 0), ((800, 600, 200), 1), ((2000, 2000, 30), 3)],
)
def test_the_sensor_mode_fits_what_was_asked(wanted, index):
    modes = sensor_modes("ov9281")
    assert choose_sensor_mode(modes, CameraMode(*wanted)) is modes[index]


def test_a_usb_camera_is_sent_to_its_own_driver():
    with pytest.raises(CameraError, match="/dev/videoN"):
        choose_sensor_mode([{"format": "MJPEG"}], CameraMode(320, 240, 200))


@pytest.mark.parametrize("error", ["ImportError('no libcamera')", "ValueError('numpy.dtype size')"])
def test_a_failed_import_keeps_its_cause(monkeypatch, tmp_path, error):
    (tmp_path / "libcamera.py").write_text(f"raise {error}")
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.delitem(sys.modules, "libcamera", raising=False)
    with pytest.raises(CameraError, match=error.split("'")[1] + ".*--camera sim"):
        open_camera()


def test_the_real_mode_is_reported_and_nothing_is_enhanced(bench):
    camera = open_camera(fps=500)
    assert camera.mode == CameraMode(320, 240, 310, crop=(0, 0, 1280, 800))
    configuration = bench.opened[-1].configuration
    assert configuration["sensor"] == {"output_size": (640, 400), "bit_depth": 8}
    assert configuration["colour_space"] == "full range"
    assert configuration["controls"] == {
        "FrameDurationLimits": (3226, 3226),
        "NoiseReductionMode": 0,
        "Sharpness": 0,
    }
    assert camera.capture(WAIT_US).exposure_us == 3225


@pytest.mark.parametrize("model", MODES)
def test_only_colour_sensors_get_the_noir_tuning(bench, model):
    bench.model = model
    open_camera()
    *probes, camera = bench.opened
    mono = model in ("ov9281", "imx296")
    assert camera.tuning == (None if mono else {"file": f"{model}_noir.json"})
    assert all(probe.closed for probe in probes)


@pytest.mark.parametrize(("focus_mm", "dioptres"), [(None, 15), (100, 10), (20, 15)])
def test_a_motorised_lens_is_held_still(bench, focus_mm, dioptres):
    bench.model = "imx708"
    open_camera(focus_mm=focus_mm)
    controls = bench.opened[-1].configuration["controls"]
    assert (controls["AfMode"], controls["LensPosition"]) == (0, dioptres)


def test_the_second_camera_opens_only_if_it_is_there(bench):
    with pytest.raises(CameraError, match="No camera number 1"):
        open_camera(index=1)
    bench.count = 2
    open_camera(index=1)
    assert bench.opened[-1].index == 1


def test_black_padding_is_never_a_pupil_and_shifts_nothing(bench):
    image = open_camera().capture(WAIT_US).image
    planes = bench.opened[-1].planes
    assert planes.shape[1] > 320 and np.shares_memory(image, planes)
    pupil = Tracker().update(image)
    assert (pupil.x_px, pupil.y_px) == pytest.approx(PUPIL_PX, abs=0.5)
    image[:] = 150
    assert not Tracker().update(image).found


def test_the_time_is_mid_exposure_however_exposure_and_processing_vary(bench, clock):
    start_us, camera, exposures = clock.now_us(), open_camera(), set()
    for number in range(1, 15):
        frame = camera.capture(WAIT_US)
        assert frame.capture_time_us == start_us + number * 5000 - frame.exposure_us // 2
        exposures.add(frame.exposure_us)
        camera.set_exposure(300 * number, 1.0)
        clock.sleep_us(number * 500 % 7000 // 2)
    assert len(exposures) > 5


def test_skipped_frames_are_counted_and_their_time_passes(bench, clock):
    camera = open_camera()
    first = camera.capture(WAIT_US)
    clock.sleep_us(15_100)
    second = camera.capture(WAIT_US)
    assert (first.dropped, second.dropped) == (0, 2)
    assert second.capture_time_us - first.capture_time_us == 15_000


def test_a_buffer_is_held_until_the_next_capture(bench):
    with closing(open_camera()) as camera:
        for _ in range(3):
            camera.capture(WAIT_US)
            assert bench.buffers_out == 1
    assert bench.buffers_out == 0


def test_a_silent_camera_gets_one_job_which_closing_cancels(bench):
    bench.silent = True
    with closing(open_camera()) as camera:
        assert [camera.capture(WAIT_US) for _ in range(3)] == [None] * 3
        assert bench.opened[-1].jobs == 1
    assert bench.opened[-1].closed


def test_a_camera_that_will_not_start_is_released(bench):
    bench.start_error = RuntimeError("Device or resource busy")
    with pytest.raises(CameraError, match="busy"):
        open_camera()
    assert bench.opened[-1].closed
