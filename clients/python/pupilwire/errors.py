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
    Reason.SAVE_FAILED: "its log says why the settings file could not be written",
    Reason.NO_IMAGE: "the camera is silent, or the snapshot was replaced",
    Reason.NO_BANDWIDTH: "lower the rate or stop the stream first",
    Reason.NO_SUCH_EYE: "the eyes are 0 and, on a device with two, 1",
}
