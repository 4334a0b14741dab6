"""The message sent for every frame. It is packed by hand, being the one that must be fast."""

from enum import IntFlag, StrEnum
from typing import Self

from pupilwire.framing import FRAMING_BYTES
from pupilwire.layout import Field, Layout, Message, Wire

UNITS_PER_PX = 32
UNITS_PER_GAZE_DEG = 100
UNITS_PER_MM = 1000
UNITS_PER_ANGLE_DEG = 256 / 180
FULL_SCALE = 255
"""Confidence or openness of 1."""
MAX_AGE_US = 0xFFFF
TIME_MODULUS_US = 1 << 32
SEQUENCE_MODULUS = 1 << 16
EPOCH_MODULUS = 1 << 4


class State(StrEnum):
    """In the order of their codes."""

    TRACKING = "tracking"
    EYE_CLOSED = "eye_closed"
    LOST = "lost"
    FAULT = "fault"


class Method(StrEnum):
    """The clustering that decided the segmentation, in the order of their codes."""

    NONE = "none"
    FCM = "fcm"
    GMM = "gmm"
    OTHER = "other"


class Event(IntFlag):
    BLINK = 1
    FIXATION = 2
    SACCADE = 4


class Valid(IntFlag):
    PUPIL = 1
    GAZE = 2
    DIAMETER = 4
    OPENNESS = 8


_LAYOUT = Layout(
    Field(name, Wire(code))
    for name, code in (
        ("sequence", "H"),
        ("capture_time_us", "I"),
        ("age_us", "H"),
        ("summary", "B"),
        ("valid", "B"),
        ("events", "B"),
        ("epochs", "B"),
        ("confidence", "B"),
        ("x", "i"),
        ("y", "i"),
        ("radius", "H"),
        ("semi_major", "H"),
        ("semi_minor", "H"),
        ("angle", "B"),
        ("yaw", "h"),
        ("pitch", "h"),
        ("diameter", "H"),
        ("openness", "B"),
    )
)
SAMPLE_WIRE_BYTES = _LAYOUT.fixed.size - 1 + FRAMING_BYTES

# Tables and plain integers, since enum arithmetic would cost more than all the rest.
_METHOD_SHIFT, _EYE_SHIFT, _TWO_BITS = 2, 4, 0b11
_STATES, _METHODS = tuple(State), tuple(Method)
_STATE_CODES = {state: code for code, state in enumerate(State)}
_METHOD_CODES = {method: code for code, method in enumerate(Method)}
_EVENTS = tuple(Event(bits) for bits in range(256))
_PUPIL, _GAZE, _DIAMETER, _OPENNESS = map(int, Valid)


def _length(px: float | None) -> int:
    units = round((px or 0) * UNITS_PER_PX)
    return units if units <= 0xFFFF else 0xFFFF


class Sample(Message, frozen=True):
    """One eye in one frame. Whatever the device does not know is None.

    Pixel centres lie at integers, x right and y down, in the full frame.
    """

    TYPE = 0x01

    sequence: int
    capture_time_us: int
    """The middle of the exposure, on the device's clock."""
    state: State
    age_us: int = 0
    """From capture until written, up to MAX_AGE_US."""
    eye: int = 0
    method: Method = Method.NONE
    confidence: float = 0.0
    x_px: float | None = None
    y_px: float | None = None
    radius_px: float | None = None
    semi_major_px: float | None = None
    semi_minor_px: float | None = None
    angle_deg: float | None = None
    yaw_deg: float | None = None
    """The wearer's gaze, positive to their right."""
    pitch_deg: float | None = None
    """Positive up."""
    diameter_mm: float | None = None
    openness: float | None = None
    events: Event = _EVENTS[0]
    boot_epoch: int = 0
    calibration_epoch: int = 0

    @property
    def found(self) -> bool:
        return self.x_px is not None

    @classmethod
    def layout(cls) -> Layout:
        return _LAYOUT

    def pack(self) -> bytes:
        return _LAYOUT.fixed.pack(
            self.TYPE,
            self.sequence % SEQUENCE_MODULUS,
            self.capture_time_us % TIME_MODULUS_US,
            min(max(self.age_us, 0), MAX_AGE_US),
            _STATE_CODES[self.state]
            | _METHOD_CODES[self.method] << _METHOD_SHIFT
            | self.eye << _EYE_SHIFT,
            _PUPIL * (self.x_px is not None)
            | _GAZE * (self.yaw_deg is not None)
            | _DIAMETER * (self.diameter_mm is not None)
            | _OPENNESS * (self.openness is not None),
            self.events,
            self.boot_epoch + self.calibration_epoch * EPOCH_MODULUS,
            round(self.confidence * FULL_SCALE),
            round((self.x_px or 0) * UNITS_PER_PX),
            round((self.y_px or 0) * UNITS_PER_PX),
            _length(self.radius_px),
            _length(self.semi_major_px),
            _length(self.semi_minor_px),
            round((self.angle_deg or 0) * UNITS_PER_ANGLE_DEG) & 0xFF,
            round((self.yaw_deg or 0) * UNITS_PER_GAZE_DEG),
            round((self.pitch_deg or 0) * UNITS_PER_GAZE_DEG),
            round((self.diameter_mm or 0) * UNITS_PER_MM),
            round((self.openness or 0) * FULL_SCALE),
        )

    @classmethod
    def unpack(cls, packet: bytes) -> Self:
        (
            _, sequence, capture_time_us, age_us, summary, valid, events, epochs, confidence,
            x, y, radius, semi_major, semi_minor, angle, yaw, pitch, diameter, openness,
        ) = _LAYOUT.fixed.unpack_from(packet)  # fmt: skip
        pupil = valid & _PUPIL
        gaze = valid & _GAZE
        return cls(
            sequence,
            capture_time_us,
            _STATES[summary & _TWO_BITS],
            age_us,
            summary >> _EYE_SHIFT & _TWO_BITS,
            _METHODS[summary >> _METHOD_SHIFT & _TWO_BITS],
            confidence / FULL_SCALE,
            x / UNITS_PER_PX if pupil else None,
            y / UNITS_PER_PX if pupil else None,
            radius / UNITS_PER_PX if pupil else None,
            semi_major / UNITS_PER_PX if pupil else None,
            semi_minor / UNITS_PER_PX if pupil else None,
            angle / UNITS_PER_ANGLE_DEG if pupil else None,
            yaw / UNITS_PER_GAZE_DEG if gaze else None,
            pitch / UNITS_PER_GAZE_DEG if gaze else None,
            diameter / UNITS_PER_MM if valid & _DIAMETER else None,
            openness / FULL_SCALE if valid & _OPENNESS else None,
            _EVENTS[events],
            epochs % EPOCH_MODULUS,
            epochs // EPOCH_MODULUS,
        )
