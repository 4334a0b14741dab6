"""The pupiledge serial protocol and its client."""

from pupilwire.calibration import Calibration, TargetError, TargetRole
from pupilwire.codec import Decoder, encode
from pupilwire.device import DEFAULT_BAUD, Counters, Device, Preview, connect
from pupilwire.errors import Disconnected, Refused, Timeout, WireError
from pupilwire.inspection import Diagnostics, Inspection
from pupilwire.messages import (
    PROTOCOL_VERSION,
    CalibrationState,
    Config,
    Fault,
    Info,
    LedState,
    Reason,
    Status,
)
from pupilwire.sample import Event, Method, Sample, State

__all__ = [
    "DEFAULT_BAUD",
    "PROTOCOL_VERSION",
    "Calibration",
    "CalibrationState",
    "Config",
    "Counters",
    "Decoder",
    "Device",
    "Diagnostics",
    "Disconnected",
    "Event",
    "Fault",
    "Info",
    "Inspection",
    "LedState",
    "Method",
    "Preview",
    "Reason",
    "Refused",
    "Sample",
    "State",
    "Status",
    "TargetError",
    "TargetRole",
    "Timeout",
    "WireError",
    "connect",
    "encode",
]
