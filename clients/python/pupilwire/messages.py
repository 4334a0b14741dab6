"""Every message but the sample. docs/protocol.md explains each field."""

from enum import IntEnum, IntFlag
from typing import Annotated

from pupilwire.layout import TAIL, U8, U16, U32, Flag, Message, Wire

PROTOCOL_VERSION = 1
FIRST_COMMAND_TYPE = 0x80
"""Lower types come from the device, which thus never answers its own echo."""
LED_UNITS = 10_000
MAX_PREVIEW_CHUNK = 224

_Rate = Annotated[float, Wire("H", 10)]
Gain = Annotated[float, Wire("H", 100)]
_LedLevel = Annotated[float, Wire("H", LED_UNITS)]


class Fault(IntFlag):
    CAMERA_STALLED = 1
    CAMERA_FAILED = 2
    PORT_LOST = 4
    LINK_TOO_SLOW = 8
    LED_FAILED = 16
    THROTTLED = 32
    UNDER_VOLTAGE = 64


class LedState(IntEnum):
    OFF = 0
    ON = 1
    NOT_CONFIGURED = 2
    OFF_FOR_FAULT = 3
    PROBING = 4


class CalibrationState(IntEnum):
    UNCALIBRATED = 0
    COLLECTING = 1
    FITTING = 2
    CALIBRATED = 3


class Reason(IntEnum):
    """Why a command was refused."""

    UNKNOWN_COMMAND = 1
    MALFORMED = 2
    OUT_OF_RANGE = 3
    ROI_TOO_SMALL = 4
    ROI_OUTSIDE_FRAME = 5
    OVER_LED_CAP = 6
    UNSUPPORTED = 7
    BUSY = 8
    SAVE_FAILED = 9
    NO_IMAGE = 10
    NO_BANDWIDTH = 11
    NO_SUCH_EYE = 12
    OUT_OF_ORDER = 13
    NO_PUPIL = 14
    NO_FIXATION = 15
    TOO_FEW_TARGETS = 16
    TARGETS_IN_LINE = 17
    POOR_FIT = 18
    NOT_CALIBRATED = 19
    NO_GAZE = 20
    SLIPPED_TOO_FAR = 21
    BAD_NAME = 22
    NO_SUCH_PROFILE = 23
    BAD_PROFILE = 24
    OTHER_GEOMETRY = 25
    WORK_FAILED = 26


class Status(Message, frozen=True):
    """Sent each second. The counters run from boot."""

    TYPE = 0x02

    boot_id: U32
    uptime_s: U32
    width: U16
    height: U16
    frame_rate_hz: _Rate
    sample_rate_hz: _Rate
    camera_drops: U32
    link_drops: U32
    rejected_messages: U32
    faults: Annotated[Fault, Wire("H")]
    streaming: Flag
    led_state: Annotated[LedState, Wire("B")]
    led_level: _LedLevel
    calibration_state: Annotated[CalibrationState, Wire("B")]
    temperature_c: Annotated[float | None, Wire("h", 10, absent=-0x8000)]


class Reply(Message, frozen=True):
    id: U16
    """That of the command answered."""


class Refusal(Reply, frozen=True):
    TYPE = 0x10

    command: U8
    reason: Annotated[Reason, Wire("B")]


class Info(Reply, frozen=True):
    TYPE = 0x11

    protocol_version: U8
    firmware_major: U8
    firmware_minor: U8
    firmware_patch: U8
    boot_id: U32
    eyes: U8
    width: U16
    height: U16
    frame_rate_hz: _Rate


class Config(Reply, frozen=True):
    """The settings in force: the answer to every command that reads, changes or saves them."""

    TYPE = 0x12

    streaming: Flag
    rate_hz: U16
    roi_x: U16
    roi_y: U16
    roi_width: U16
    roi_height: U16
    exposure_us: U32
    gain: Gain
    led_level: _LedLevel
    led_cap: _LedLevel
    auto_exposure: Flag
    eye: U8 = 0
    """Whose ROI, and whose camera's exposure, these are."""


class Time(Reply, frozen=True):
    TYPE = 0x13

    sent_us: U32
    held_us: U16
    """How long before `sent_us` the command was read."""


class PreviewChunk(Reply, frozen=True):
    TYPE = 0x14

    snapshot: U16
    width: U8
    height: U8
    step: U8
    offset: U16
    pixels: Annotated[bytes, Wire(TAIL)]


class Command(Message, frozen=True):
    id: U16


class GetInfo(Command, frozen=True):
    TYPE = 0x80


class GetConfig(Command, frozen=True):
    TYPE = 0x81

    eye: U8 = 0


class StartStream(Command, frozen=True):
    TYPE = 0x82


class StopStream(Command, frozen=True):
    TYPE = 0x83


class SetRate(Command, frozen=True):
    TYPE = 0x84

    rate_hz: U16


class SetRoi(Command, frozen=True):
    TYPE = 0x85

    x: U16
    y: U16
    width: U16
    height: U16
    eye: U8 = 0


class ClearRoi(Command, frozen=True):
    TYPE = 0x86

    eye: U8 = 0


class SetExposure(Command, frozen=True):
    TYPE = 0x87

    exposure_us: U32
    gain: Gain
    eye: U8 = 0


class SetLed(Command, frozen=True):
    TYPE = 0x88

    level: _LedLevel


class SaveSettings(Command, frozen=True):
    TYPE = 0x89


class SyncTime(Command, frozen=True):
    TYPE = 0x8A

    padding: Annotated[bytes, Wire("5s")] = bytes(5)
    """With its leading zero, the command is as long as its reply: their wire times cancel."""


class GetPreview(Command, frozen=True):
    TYPE = 0x8B

    snapshot: U16
    max_side: U8
    offset: U16
    max_length: U8
    eye: U8 = 0
