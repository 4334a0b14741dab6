"""A Raspberry Pi camera, through picamera2."""

from contextlib import ExitStack
from typing import Any

from hw.camera import CameraMode, Frame
from hw.errors import CameraError

_NOISE_REDUCTION_OFF = 0
"""A Pi 5 would otherwise blend successive frames."""


def choose_sensor_mode(modes: list[dict[str, Any]], wanted: CameraMode) -> dict[str, Any]:
    """Prefer enough pixels, then the rate asked for, then the least data."""

    def unfitness(mode: dict[str, Any]) -> tuple[float, ...]:
        width, height = mode["size"]
        missing_px = max(wanted.width - width, wanted.height - height, 0)
        return missing_px, max(wanted.fps - mode["fps"], 0), width * height, -mode["bit_depth"]

    # A USB camera's modes name a format and nothing else.
    raw_modes = [mode for mode in modes if "size" in mode]
    if not raw_modes:
        raise CameraError("the first camera that picamera2 lists is not a Raspberry Pi camera")
    return min(raw_modes, key=unfitness)


class PiCamera:
    def __init__(self, wanted: CameraMode, exposure_us: int, gain: float) -> None:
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
                self._camera = picamera2.Picamera2()
                on_failure.callback(self._camera.close)
                # Sycc is full range; the default for video would squeeze luma into 16..235.
                self.mode = self._configure(wanted, libcamera.ColorSpace.Sycc())
                self.set_exposure(min(exposure_us, int(1e6 / self.mode.fps)), gain)
                self._camera.start()
                on_failure.pop_all()
        except (RuntimeError, OSError) as error:
            raise CameraError(f"cannot open the camera: {error.__cause__ or error}") from error

    def capture(self, timeout_us: int) -> Frame | None:
        self._held.close()
        try:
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
        return Frame(
            planes[: self.mode.height, : self.mode.width],  # luma, without the rows' padding
            readout_us - exposure_us // 2,
            exposure_us,
            metadata["AnalogueGain"],
            self._count_dropped(readout_us, metadata["FrameDuration"]),
        )

    def set_exposure(self, exposure_us: int, gain: float) -> bool:
        self._camera.set_controls({"ExposureTime": exposure_us, "AnalogueGain": gain})
        return True

    def close(self) -> None:
        self._held.close()
        # On a silent camera, a queued job would block the stop for good.
        self._camera.cancel_all_and_flush()
        self._camera.close()

    def _configure(self, wanted: CameraMode, colour_space: object) -> CameraMode:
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
                },
            )
        )
        width, height = self._camera.camera_configuration()["main"]["size"]
        return CameraMode(width, height, fps)

    def _count_dropped(self, readout_us: int, duration_us: int) -> int:
        """From the gap in time, since the metadata has no frame number."""
        last_us, self._last_readout_us = self._last_readout_us, readout_us
        return 0 if last_us is None else max(round((readout_us - last_us) / duration_us) - 1, 0)
