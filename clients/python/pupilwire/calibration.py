"""The messages that calibrate the gaze. docs/protocol.md explains each field."""

from enum import IntEnum
from typing import Annotated

from pupilwire.layout import U8, U16, Flag, Wire
from pupilwire.messages import CalibrationState, Command, Reason, Reply
from pupilwire.sample import UNITS_PER_GAZE_DEG

MAX_NAME_BYTES = 16

_Angle = Annotated[float, Wire("h", UNITS_PER_GAZE_DEG)]
_Error = Annotated[float | None, Wire("H", UNITS_PER_GAZE_DEG, absent=0xFFFF)]
_Name = Annotated[str, Wire(f"{MAX_NAME_BYTES}s")]


class TargetRole(IntEnum):
    FITTED = 0
    DROPPED = 1
    VALIDATION = 2


class Calibration(Reply, frozen=True):
    """The answer to every calibration command but GetTargetError."""

    TYPE = 0x15

    state: Annotated[CalibrationState, Wire("B")]
    command_id: U16
    """Of the last command accepted, which `busy` and `failure` are about."""
    busy: Flag
    failure: Annotated[Reason | None, Wire("B", absent=0)]
    calibrated_eyes: U8
    glint_eyes: U8
    """A bit for each eye whose slip is cancelled by its glints."""
    unsaved: Flag
    targets: U8
    validations: U8
    error_deg: _Error
    """The mean over the fitted targets, each held out of the fit, for the worse eye."""
    validation_error_deg: _Error
    profile: _Name


class TargetError(Reply, frozen=True):
    TYPE = 0x16

    count: U8
    """How many this eye has."""
    yaw_deg: _Angle
    pitch_deg: _Angle
    error_deg: Annotated[float, Wire("H", UNITS_PER_GAZE_DEG)]
    role: Annotated[TargetRole, Wire("B")]


class GetCalibration(Command, frozen=True):
    TYPE = 0x90


class BeginCalibration(Command, frozen=True):
    TYPE = 0x91

    eyes: U8 = 0
    """A bit for each; 0 is all of them."""


class AddTarget(Command, frozen=True):
    TYPE = 0x92

    yaw_deg: _Angle
    pitch_deg: _Angle


class FitCalibration(Command, frozen=True):
    TYPE = 0x93


class ValidateTarget(Command, frozen=True):
    TYPE = 0x94

    yaw_deg: _Angle
    pitch_deg: _Angle


class SaveCalibration(Command, frozen=True):
    TYPE = 0x95

    name: _Name = ""


class CancelCalibration(Command, frozen=True):
    TYPE = 0x96


class Recentre(Command, frozen=True):
    TYPE = 0x97

    yaw_deg: _Angle = 0.0
    pitch_deg: _Angle = 0.0
    eyes: U8 = 0


class LoadProfile(Command, frozen=True):
    TYPE = 0x98

    name: _Name


class GetTargetError(Command, frozen=True):
    TYPE = 0x99

    index: U8
    eye: U8 = 0
