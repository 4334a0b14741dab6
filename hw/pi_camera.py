"""A Raspberry Pi camera, through picamera2."""

from contextlib import ExitStack
from types import ModuleType
from typing import Any

from hw.camera import CameraMode, Frame, frames_missed
from hw.errors import CameraError

_NOISE_REDUCTION_OFF = 0
"""A Pi 5 would otherwise blend successive frames."""
_MANUAL_FOCUS = 0
_COLOUR_SENSORS = ("imx219", "imx708", "ov5647")
"""Their NoIR modules give the same name as those with an infrared filter."""


def choose_sensor_mode(modes: list[dict[str, Any]], wanted: CameraMode) -> dict[str, Any]:
    """Prefer enough pixels, then the rate asked for, then the least data."""

    def unfitness(mode: dict[str, Any]) -> tuple[float, ...]:
        width, height = mode["size"]
        missing_px = max(wanted.width - width, wanted.height - height, 0)
        return missing_px, max(wanted.fps - mode["fps"], 0), width * height, -mode["bit_depth"]

    # A USB camera's modes name a format and nothing else.
    raw_modes = [mode for mode in modes if "size" in mode]
    if not raw_modes:
        raise CameraError("picamera2 found a USB camera; name it as /dev/videoN instead")
    return min(raw_modes, key=unfitness)


def _open_tuned(picamera2: ModuleType, index: int) -> Any:
    camera = picamera2.Picamera2(index)
    model = camera.camera_properties["Model"]
    if model not in _COLOUR_SENSORS:
        return camera
    # libcamera reads a tuning only as it starts, which it does again once the camera is closed.
    camera.close()
    tuning = picamera2.Picamera2.load_tuning_file(f"{model}_noir.json")
    return picamera2.Picamera2(index, tuning=tuning)


class PiCamera:
    def __init__(
        self,
        wanted: CameraMode,
        exposure_us: int,
        gain: float,
        index: int = 0,
        focus_mm: float | None = None,
    ) -> None:
        try:
            import libcamera
            import picamera2
        except (ImportError, ValueError) as error:  # ValueError: built for another numpy
            raise CameraError(
                f"cannot load picamera2 ({error}). On a Pi, install python3-picamera2 and use a "
                "--system-site-packages environment; elsewhere, try --camera sim"
            ) from error
        self._map_array = picamera2.MappedArray
        self._job: Any = None
        self._held = ExitStack()
        self._last_readout_us: int | None = None
        try:
            with ExitStack() as on_failure:
                self._camera = _open_tuned(picamera2, index)
                on_failure.callback(self._camera.close)
                # Sycc is full range; the default for video would squeeze luma into 16..235.
                self.mode = self._configure(wanted, libcamera.ColorSpace.Sycc(), focus_mm)
                self.set_exposure(min(exposure_us, int(1e6 / self.mode.fps)), gain)
                self._camera.start()
                on_failure.pop_all()
        except (RuntimeError, OSError) as error:
            raise CameraError(f"cannot open the camera: {error.__cause__ or error}") from error

    def capture(self, timeout_us: int) -> Frame | None:
        try:
            self._held.close()
            # A job that timed out stays queued and takes the next frame, so keep waiting on it.
            self._job = self._job or self._camera.capture_request(wait=False)
            request = self._camera.wait(self._job, timeout_us / 1e6)
            self._job = None
            self._held.callback(request.release)
            planes = self._held.enter_context(self._map_array(request, "main", write=False)).array
        except TimeoutError:
            return None
        except (RuntimeError, OSError) as error:
            self._job = None
            raise CameraError(f"the camera failed: {error}") from error
        metadata = request.get_metadata()
        # The timestamp is the start of readout, where the first row's exposure ends.
        readout_us = metadata["SensorTimestamp"] // 1000
        exposure_us = metadata["ExposureTime"]
        dropped = frames_missed(self._last_readout_us, readout_us, metadata["FrameDuration"])
        self._last_readout_us = readout_us
        luma = planes[: self.mode.height, : self.mode.width]  # without the rows' padding
        time_us = readout_us - exposure_us // 2
        return Frame(luma, time_us, exposure_us, metadata["AnalogueGain"], dropped)

    def set_exposure(self, exposure_us: int, gain: float) -> bool:
        self._camera.set_controls({"ExposureTime": exposure_us, "AnalogueGain": gain})
        return True

    def close(self) -> None:
        try:
            self._held.close()
            # On a silent camera, a queued job would block the stop for good.
            self._camera.cancel_all_and_flush()
            self._camera.close()
        except (RuntimeError, OSError) as error:
            raise CameraError(f"cannot close the camera: {error}") from error

    def _configure(
        self, wanted: CameraMode, colour_space: object, focus_mm: float | None
    ) -> CameraMode:
        sensor = choose_sensor_mode(self._camera.sensor_modes, wanted)
        fps = min(wanted.fps, sensor["fps"])
        duration_us = round(1e6 / fps)
        self._camera.configure(
            self._camera.create_video_configuration(
                main={"format": "YUV420", "size": (wanted.width, wanted.height)},
                sensor={"output_size": sensor["size"], "bit_depth": sensor["bit_depth"]},
                colour_space=colour_space,
                controls={
                    "FrameDurationLimits": (duration_us, duration_us),
                    "NoiseReductionMode": _NOISE_REDUCTION_OFF,
                    **self._steady_controls(focus_mm),
                },
            )
        )
        width, height = self._camera.camera_configuration()["main"]["size"]
        return CameraMode(width, height, fps, tuple(sensor["crop_limits"]))

    def _steady_controls(self, focus_mm: float | None) -> dict[str, object]:
        """Whatever else this camera would adjust or enhance by itself."""
        offered = self._camera.camera_controls
        # All three colours see near infrared alike, so white balance could only add a pattern.
        controls: dict[str, object] = {"ColourGains": (1.0, 1.0), "Sharpness": 0.0}
        if "LensPosition" in offered:
            _, nearest_dioptres, _ = offered["LensPosition"]
            dioptres = min(1000 / focus_mm, nearest_dioptres) if focus_mm else nearest_dioptres
            controls |= {"AfMode": _MANUAL_FOCUS, "LensPosition": dioptres}
        return {name: value for name, value in controls.items() if name in offered}
