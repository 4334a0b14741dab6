"""A picamera2 with a sensor behind it. Given the real package, every call is checked against it."""

from collections import deque
from contextlib import nullcontext
from types import SimpleNamespace
from unittest.mock import create_autospec

import numpy as np

PI_ONLY_MODULES = ["libcamera", "pykms", "prctl", "pidng", "pidng.core", "pidng.camdefs"]
MODES = {
    "ov9281": [(640, 400, 8, 310), (1280, 800, 8, 144), (640, 400, 10, 248), (1280, 800, 10, 115)],
    "imx296": [(1456, 1088, 10, 60)],
    "imx219": [(640, 480, 10, 207), (1640, 1232, 10, 42), (1640, 1232, 8, 84)],
    "imx708": [(1536, 864, 10, 120), (2304, 1296, 10, 56)],
    "ov5647": [(640, 480, 10, 59), (1296, 972, 10, 43)],
}
ROW_ALIGNMENT = 128
CONTROL_DELAY_FRAMES = 8
PUPIL_PX = (150, 110)


def sensor_modes(model):
    """The crops are made up, and differ for each size."""
    return [
        {"size": (w, h), "bit_depth": bits, "fps": fps, "crop_limits": (0, 0, 2 * w, 2 * h)}
        for w, h, bits, fps in MODES[model]
    ]


def plain_eye(width, height):
    y, x = np.ogrid[:height, :width]
    radius = np.hypot(x - PUPIL_PX[0], y - PUPIL_PX[1])
    return np.interp(radius, [21, 23, 53, 57], [20, 95, 95, 150]).astype(np.uint8)


def checked(real, fake):
    """`fake`, behind the signatures of the class `real`, if that is given."""
    if real is None:
        return fake
    double = create_autospec(real, instance=True)
    for name, member in vars(type(fake)).items():
        if not name.startswith("_"):
            original = getattr(double, name)
            if callable(member):
                original.side_effect = getattr(fake, name)
            else:
                setattr(double, name, getattr(fake, name))
    return double


class Bench:
    """What is plugged in, and what has happened to it."""

    def __init__(self, clock, model="ov9281", real=None):
        self.clock, self.model, self.real = clock, model, real
        self.count = 1
        self.silent = False
        self.start_error = None
        self.pictures = None
        """Shown in turn; without them, a plain eye."""
        self.opened = []
        self.buffers_out = 0
        self.before_frame = self.before_close = lambda: None

    def modules(self):
        """For sys.modules."""

        def camera_class(camera_num=0, tuning=None):
            if camera_num >= self.count:
                raise RuntimeError(f"No camera number {camera_num} found")
            self.opened.append(Camera(self, camera_num, tuning))
            return checked(self.real and self.real.Picamera2, self.opened[-1])

        def mapped_array(request, stream, write=True):
            return nullcontext(SimpleNamespace(array=request.planes))

        statics = {
            "load_tuning_file": lambda name: {"file": name},
            "global_camera_info": self._info,
        }
        if self.real:
            camera_class = create_autospec(self.real.Picamera2, side_effect=camera_class)
            mapped_array = create_autospec(self.real.MappedArray, side_effect=mapped_array)
            for name, function in statics.items():
                getattr(camera_class, name).side_effect = function
        else:
            vars(camera_class).update(statics)
        return {
            "picamera2": SimpleNamespace(Picamera2=camera_class, MappedArray=mapped_array),
            "libcamera": SimpleNamespace(ColorSpace=SimpleNamespace(Sycc=lambda: "full range")),
        }

    def _info(self):
        return [{"Model": self.model, "Id": f"/base/i2c@{n}", "Num": n} for n in range(self.count)]


class Request:
    def __init__(self, bench, metadata):
        self._bench, self._metadata, self._held = bench, metadata, True
        bench.buffers_out += 1

    def get_metadata(self):
        return self._metadata

    def release(self):
        assert self._held, "released twice"
        self._held = False
        self._bench.buffers_out -= 1


class Camera:
    def __init__(self, bench, index, tuning):
        self.index, self.tuning = index, tuning
        self.configuration = self.planes = None
        self.jobs = 0
        self.closed = False
        self._bench = bench
        self._frame = 0
        self._changes = deque()
        self._controls = {}

    @property
    def camera_properties(self):
        return {"Model": self._bench.model}

    @property
    def camera_controls(self):
        lens = {"AfMode": (0, 2, 0), "LensPosition": (0.0, 15.0, 1.0)}
        return {"Sharpness": (0.0, 16.0, 1.0)} | (lens if self._bench.model == "imx708" else {})

    @property
    def sensor_modes(self):
        return sensor_modes(self._bench.model)

    def create_video_configuration(self, **configuration):
        return configuration

    def configure(self, configuration):
        width, height = (side - side % 2 for side in configuration["main"]["size"])
        self.configuration = configuration | {"main": {"size": (width, height)}}
        self.planes = np.zeros((height * 3 // 2, width + -width % ROW_ALIGNMENT), np.uint8)
        self._luma = self.planes[:height, :width]
        self._luma[:] = plain_eye(width, height)
        self._period_us = configuration["controls"]["FrameDurationLimits"][0]

    def camera_configuration(self):
        return self.configuration

    def set_controls(self, controls):
        self._changes.append((self._frame and self._frame + CONTROL_DELAY_FRAMES, controls))

    def start(self):
        if self._bench.start_error:
            raise self._bench.start_error
        self._start_us = self._bench.clock.now_us()

    def capture_request(self, wait):
        assert wait is False, "it would block for good on a silent camera"
        self.jobs += 1
        return object()

    def wait(self, job, timeout):
        bench, clock = self._bench, self._bench.clock
        bench.before_frame()
        frame = max(self._frame + 1, (clock.now_us() - self._start_us) // self._period_us)
        readout_us = self._start_us + frame * self._period_us
        if bench.silent or readout_us - clock.now_us() > timeout * 1e6:
            clock.sleep_us(round(timeout * 1e6))
            raise TimeoutError
        clock.sleep_us(readout_us - clock.now_us())
        self._frame = frame
        self.jobs -= 1
        while self._changes and self._changes[0][0] <= frame:
            self._controls |= self._changes.popleft()[1]
        if bench.pictures:
            self._luma[:] = bench.pictures[frame % len(bench.pictures)]
        timing = {"SensorTimestamp": readout_us * 1000, "FrameDuration": self._period_us}
        real = bench.real and bench.real.CompletedRequest
        request = checked(real, Request(bench, self._controls | timing))
        request.planes = self.planes
        return request

    def cancel_all_and_flush(self):
        self.jobs = 0

    def close(self):
        assert not self.jobs, "a queued job would block the stop for good"
        self._bench.before_close()
        self.closed = True
