"""What the client raises."""

from pupilwire.messages import Reason


class WireError(Exception):
    """The base of the client's errors."""


class Disconnected(WireError, ConnectionError):
    """The port cannot be opened, or has gone."""


class Timeout(WireError, TimeoutError):
    """The device said nothing in time."""


class Refused(WireError):
    """The device understood the command and declined it."""

    def __init__(self, reason: Reason) -> None:
        super().__init__(reason)
        self.reason = reason

    def __str__(self) -> str:
        name = getattr(self.reason, "name", f"reason {self.reason}")
        return f"the device refused: {name} ({_ADVICE.get(self.reason, 'unknown to this client')})"


_ADVICE = {
    Reason.UNKNOWN_COMMAND: "its firmware lacks this command",
    Reason.MALFORMED: "the command was too short",
    Reason.OUT_OF_RANGE: "a value is outside its limits",
    Reason.ROI_TOO_SMALL: "each side must be at least 32 px",
    Reason.ROI_OUTSIDE_FRAME: "the ROI must lie within the frame",
    Reason.OVER_LED_CAP: "the cap follows from the [led] table of its settings file",
    Reason.UNSUPPORTED: "it has no such control",
    Reason.BUSY: "try again",
    Reason.SAVE_FAILED: "its log says why the file could not be written",
    Reason.NO_IMAGE: "the camera is silent, or the snapshot was replaced",
    Reason.NO_BANDWIDTH: "lower the rate or stop the stream first",
    Reason.NO_SUCH_EYE: "the eyes are 0 and, on a device with two, 1",
    Reason.OUT_OF_ORDER: "a calibration goes begin, targets, fit, save",
    Reason.NO_PUPIL: "the eye was closed, or out of the camera's sight",
    Reason.NO_FIXATION: "the eye did not come to rest on a new place",
    Reason.TOO_FEW_TARGETS: "a fit needs at least 5",
    Reason.TARGETS_IN_LINE: "spread them both across and up",
    Reason.POOR_FIT: "the gaze misses its targets: keep the head still, and check their angles",
    Reason.NOT_CALIBRATED: "calibrate, or load a profile, first",
    Reason.NO_GAZE: "the target is outside the calibrated range, or the glints are hidden",
    Reason.SLIPPED_TOO_FAR: "put the headset back, or calibrate again",
    Reason.BAD_NAME: "use 1 to 16 letters, digits, - and _, starting with a letter or digit",
    Reason.NO_SUCH_PROFILE: "none has been saved under that name",
    Reason.BAD_PROFILE: "its log says what is wrong with the file",
    Reason.OTHER_GEOMETRY: "the profile was made for another frame size, crop or rig",
    Reason.WORK_FAILED: "its log says why its calibration process failed",
}
