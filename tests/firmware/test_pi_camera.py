"""The driver against a double whose calls are checked against the real picamera2 package."""

import sys
from types import SimpleNamespace
from unittest.mock import MagicMock, create_autospec

import numpy as np
import pytest

from hw.camera import CameraMode
from hw.errors import CameraError
from hw.pi_camera import PiCamera, choose_sensor_mode

OV9281 = [
    {"size": size, "bit_depth": depth, "fps": fps}
    for size, depth, fps in [
        ((640, 400), 8, 310),
        ((1280, 800), 8, 144),
        ((640, 400), 10, 248),
        ((1280, 800), 10, 115),
    ]
]
PI_ONLY_MODULES = ["libcamera", "pykms", "prctl", "pidng", "pidng.core", "pidng.camdefs"]
STRIDE = 384


@pytest.mark.parametrize(
    ("wanted", "index"),
    [((320, 240, 200), 2), ((320, 240, 300), 0), ((800, 600, 200), 1), ((2000, 2000, 30), 3)],
)
def test_the_sensor_mode_fits_what_was_asked(wanted, index):
    assert choose_sensor_mode(OV9281, CameraMode(*wanted)) is OV9281[index]


def test_without_picamera2_the_error_keeps_its_cause(monkeypatch):
    monkeypatch.setitem(sys.modules, "libcamera", None)
    with pytest.raises(CameraError, match=r"libcamera.*--camera sim"):
        PiCamera(CameraMode(320, 240, 200), 2000, 1.0)


@pytest.fixture
def pi(monkeypatch):
    for name in PI_ONLY_MODULES:
        monkeypatch.setitem(sys.modules, name, MagicMock())
    import picamera2

    request = create_autospec(picamera2.CompletedRequest, instance=True)
    request.get_metadata.return_value = {
        "SensorTimestamp": 10_000_000,
        "ExposureTime": 1900,
        "AnalogueGain": 1.5,
        "FrameDuration": 5000,
    }
    planes = np.zeros((360, STRIDE), np.uint8)
    planes[:240, :320] = 200
    mapping = create_autospec(picamera2.MappedArray)
    mapping.return_value.__enter__.return_value.array = planes
    mapping.return_value.__exit__.return_value = None
    constructor = create_autospec(picamera2.Picamera2)
    double = constructor.return_value
    double.sensor_modes = OV9281
    double.camera_configuration.return_value = {"main": {"size": (320, 240)}}
    double.wait.return_value = request
    monkeypatch.setattr(picamera2, "Picamera2", constructor)
    monkeypatch.setattr(picamera2, "MappedArray", mapping)
    return SimpleNamespace(double=double, request=request, planes=planes)


def open_camera(fps=200):
    return PiCamera(CameraMode(321, 240, fps), 4000, 1.5)


@pytest.mark.picamera2
class TestAgainstPicamera2:
    def test_the_real_mode_is_reported(self, pi):
        assert open_camera(fps=500).mode == CameraMode(320, 240, 310)
        options = pi.double.create_video_configuration.call_args.kwargs
        assert options["controls"] == {"FrameDurationLimits": (3226, 3226), "NoiseReductionMode": 0}
        pi.double.set_controls.assert_called_once_with({"ExposureTime": 3225, "AnalogueGain": 1.5})

    def test_a_frame_is_the_unpadded_luma_at_mid_exposure(self, pi):
        frame = open_camera().capture(5000)
        assert (frame.image.shape, frame.image.min()) == ((240, 320), 200)
        assert np.shares_memory(frame.image, pi.planes)
        assert (frame.capture_time_us, frame.exposure_us, frame.gain) == (9050, 1900, 1.5)

    def test_each_buffer_is_held_until_the_next_capture_and_released_once(self, pi):
        camera = open_camera()
        camera.capture(5000)
        assert pi.request.release.call_count == 0
        camera.capture(5000)
        camera.close()
        assert pi.request.release.call_count == 2

    def test_gaps_count_as_drops(self, pi):
        camera = open_camera()
        assert camera.capture(5000).dropped == 0
        pi.request.get_metadata.return_value["SensorTimestamp"] += 15_100_000
        assert camera.capture(5000).dropped == 2

    def test_a_silent_camera_gets_one_job_which_closing_cancels(self, pi):
        camera = open_camera()
        pi.double.wait.side_effect = TimeoutError
        assert [camera.capture(5000) for _ in range(3)] == [None] * 3
        pi.double.capture_request.assert_called_once_with(wait=False)
        camera.close()
        assert [call[0] for call in pi.double.method_calls[-2:]] == [
            "cancel_all_and_flush",
            "close",
        ]

    def test_a_camera_that_will_not_start_is_released(self, pi):
        pi.double.start.side_effect = RuntimeError("Device or resource busy")
        with pytest.raises(CameraError, match="busy"):
            open_camera()
        pi.double.close.assert_called_once()
