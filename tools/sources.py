"""Turns the user's name for a source of frames into a camera, or into footage."""

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from msgspec.structs import replace

from edge.methods import MAX_SIDE, MIN_SIDE
from edge.settings import CameraSettings, GazeSettings, Settings, TrackerSettings
from hw.camera import Camera, CameraMode
from hw.clock import Clock
from hw.errors import InputError
from hw.reopening import ReopeningCamera

if TYPE_CHECKING:
    from edge.calibrator.profiles import FixedProfile
    from hw.footage import Footage

DEFAULT_FOOTAGE_FPS = 30.0
PI_CAMERAS = {"picamera2": 0, "picamera2:0": 0, "picamera2:1": 1}
_USB_NAMES = ("/dev/video", "/dev/v4l/")


def check_frame_size(width: int, height: int, source: object) -> None:
    if min(width, height) < MIN_SIDE or max(width, height) > MAX_SIDE:
        raise InputError(
            f"{source} is {width}x{height}; each side must be {MIN_SIDE} to {MAX_SIDE} px"
        )


def is_live(source: str) -> bool:
    """Whether this names a real camera, even one that is unplugged."""
    return source in PI_CAMERAS or source.startswith(_USB_NAMES) or Path(source).is_char_device()


def open_driver(wanted: CameraSettings, clock: Clock, exposure_us: int, gain: float) -> Camera:
    mode = CameraMode(wanted.width, wanted.height, wanted.fps)
    if wanted.source in PI_CAMERAS:
        from hw.pi_camera import PiCamera

        return PiCamera(mode, exposure_us, gain, PI_CAMERAS[wanted.source], wanted.focus_mm)
    from hw.usb_camera import UsbCamera

    return UsbCamera(Path(wanted.source), mode, exposure_us, clock)


def open_camera(settings: Settings, clock: Clock) -> Camera:
    """Open `settings.camera.source`: a real camera, sim, or the path of footage."""
    wanted = settings.camera
    if wanted.source == "sim":
        from tools import simulator

        return simulator.open_camera(settings)
    camera: Camera
    if is_live(wanted.source):
        opener = partial(open_driver, wanted, clock)
        camera = ReopeningCamera(opener, wanted.exposure_us, wanted.gain, clock)
    else:
        from hw.file_camera import FileCamera

        camera = FileCamera(open_input(Path(wanted.source).expanduser(), wanted.fps), clock)
    try:
        check_frame_size(camera.mode.width, camera.mode.height, wanted.source)
    except InputError:
        camera.close()
        raise
    return camera


def open_input(
    path: Path, default_fps: float = DEFAULT_FOOTAGE_FPS, *, unpaced: bool = False
) -> "Footage":
    """Open a video, an image, a folder of images or a recording."""
    from hw.footage import open_footage
    from tools.recording import is_recording, open_recording

    if is_recording(path):
        return open_recording(path)
    return open_footage(path, default_fps, unpaced=unpaced)


def _is_recording(path: Path) -> bool:
    if not path.is_file():
        return False
    from tools.recording import is_recording

    return is_recording(path)


def settings_for(path: Path, own: Settings) -> Settings:
    """A recording is tracked as it was when made, unless the user's settings say otherwise."""
    if not _is_recording(path):
        return own
    from tools.recording import recorded_settings

    recorded = recorded_settings(path)
    return replace(
        own,
        tracker=recorded.tracker if own.tracker == TrackerSettings() else own.tracker,
        gaze=recorded.gaze if own.gaze == GazeSettings() else own.gaze,
    )


def stored_profile(path: Path) -> "FixedProfile | None":
    """A recording's own calibration, or its lack of one; None for anything but a recording."""
    if not _is_recording(path):
        return None
    from edge.calibrator.profiles import FixedProfile
    from tools.recording import recorded_profile

    return FixedProfile(recorded_profile(path))
