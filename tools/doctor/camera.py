"""Whether each camera is there. None is opened, since the service may be using it."""

from pathlib import Path

from edge.settings import CameraSettings
from tools.doctor.finding import Finding
from tools.doctor.paths import under
from tools.sources import PI_CAMERAS, is_live


def check_camera(source: str, settings: CameraSettings, root: Path) -> Finding:
    if source in PI_CAMERAS:
        return _check_pi_camera(PI_CAMERAS[source], settings)
    if not is_live(source):
        return Finding("camera", f"{source} needs no camera")
    if under(root, source).exists():
        return Finding("camera", f"{source} is plugged in")
    others = ", ".join(f"/{path.relative_to(root)}" for path in root.glob("dev/v4l/by-id/*index0"))
    fix = f"name one of {others} as the source" if others else "plug the camera in"
    return Finding("camera", f"{source} does not exist", fix)


def _check_pi_camera(index: int, settings: CameraSettings) -> Finding:
    try:
        import picamera2
    except (ImportError, ValueError) as error:  # ValueError: built for another numpy
        return Finding("camera", f"cannot load picamera2: {error}", _import_fix(error))
    try:
        cameras = picamera2.Picamera2.global_camera_info()
    except RuntimeError as error:
        return Finding("camera", f"libcamera does not start: {error}", "run this with sudo")
    if index >= len(cameras):
        return Finding(
            "camera",
            f"libcamera finds {len(cameras)}, so there is no camera {index}",
            "with the power off, reseat the ribbon cable; check camera.sensor (an OV9281, or any "
            "camera on a Compute Module, must be named) and camera.connector, then reboot",
        )
    model = cameras[index]["Model"]
    if "/usb" in cameras[index]["Id"]:
        return Finding("camera", f"{model} is a USB camera", "name it as /dev/videoN instead")
    if settings.sensor != "auto" and not model.startswith(settings.sensor):
        fix = "correct camera.sensor, then reboot"
        return Finding("camera", f"it is an {model}, not an {settings.sensor}", fix)
    return Finding("camera", f"{model}, as camera {index}")


def _import_fix(error: Exception) -> str:
    if "numpy" in str(error):
        return "pip's numpy hides the system's, for which picamera2 was built: pip uninstall numpy"
    return (
        "sudo apt install --no-install-recommends python3-picamera2, and use an environment made "
        "with --system-site-packages"
    )
