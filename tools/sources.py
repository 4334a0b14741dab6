"""Turns the user's name for a source of frames into a camera, or into footage."""

from pathlib import Path
from typing import TYPE_CHECKING

from edge.settings import MAX_SIDE_PX, MIN_SIDE_PX, Settings, TrackerSettings
from hw.camera import Camera, CameraMode
from hw.clock import Clock
from hw.errors import CameraError, InputError

if TYPE_CHECKING:
    from hw.footage import Footage

DEFAULT_FOOTAGE_FPS = 30.0


def check_frame_size(width: int, height: int, source: object) -> None:
    if min(width, height) < MIN_SIDE_PX or max(width, height) > MAX_SIDE_PX:
        raise InputError(
            f"{source} is {width}x{height}; each side must be {MIN_SIDE_PX} to {MAX_SIDE_PX} px"
        )


def is_live(source: str) -> bool:
    """Whether this names a real camera."""
    return source == "picamera2" or Path(source).is_char_device()


def open_camera(settings: Settings, clock: Clock) -> Camera:
    """Open `settings.camera.source`: picamera2, sim, or the path of footage."""
    wanted = settings.camera
    if wanted.source == "picamera2":
        from hw.pi_camera import PiCamera

        mode = CameraMode(wanted.width, wanted.height, wanted.fps)
        return PiCamera(mode, wanted.exposure_us, wanted.gain)
    if wanted.source == "sim":
        from tools import simulator

        return simulator.open_camera(settings)
    path = Path(wanted.source).expanduser()
    if path.is_char_device():
        raise CameraError(f"cannot open {path}: only picamera2 cameras are supported")
    from hw.file_camera import FileCamera

    camera = FileCamera(open_input(path, wanted.fps), clock)
    check_frame_size(camera.mode.width, camera.mode.height, path)
    return camera


def open_input(path: Path, default_fps: float = DEFAULT_FOOTAGE_FPS) -> "Footage":
    """Open a video, an image, a folder of images or a recording."""
    from hw.footage import open_footage
    from tools.recording import is_recording, open_recording

    return open_recording(path) if is_recording(path) else open_footage(path, default_fps)


def tracker_settings_for(path: Path, own: TrackerSettings) -> TrackerSettings:
    """A recording is tracked as it was when made, unless the user's settings say otherwise."""
    if own == TrackerSettings() and path.is_file():
        from tools.recording import is_recording, recorded_settings

        if is_recording(path):
            return recorded_settings(path).tracker
    return own
