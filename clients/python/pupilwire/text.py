"""Samples and status as NMEA-style lines, for a terminal or a short sketch."""

from functools import reduce
from operator import xor

from pupilwire.messages import Status
from pupilwire.sample import SEQUENCE_MODULUS, TIME_MODULUS_US, Sample, State

SAMPLE_PREFIX = "$PEYE"
STATUS_PREFIX = "$PEST"
_STATE_LETTERS = {State.TRACKING: "T", State.EYE_CLOSED: "C", State.LOST: "L", State.FAULT: "F"}


def _line(*fields: object) -> bytes:
    sentence = ",".join(map(str, fields)).encode()
    return b"%b*%02X\r\n" % (sentence, reduce(xor, sentence[1:]))


def _decimal(value: float | None, places: int) -> str:
    return "" if value is None else f"{value:.{places}f}"


def sample_line(sample: Sample) -> bytes:
    """Holds fewer fields than the binary sample, so that 200 a second fit 115200 baud."""
    return _line(
        SAMPLE_PREFIX,
        sample.sequence % SEQUENCE_MODULUS,
        sample.eye,
        sample.capture_time_us % TIME_MODULUS_US // 1000,
        _STATE_LETTERS[sample.state],
        _decimal(sample.x_px, 2),
        _decimal(sample.y_px, 2),
        _decimal(sample.radius_px, 1),
        round(sample.confidence * 100),
        _decimal(sample.yaw_deg, 2),
        _decimal(sample.pitch_deg, 2),
        int(sample.events),
    )


def status_line(status: Status) -> bytes:
    return _line(
        STATUS_PREFIX,
        f"{status.boot_id:08X}",
        status.uptime_s,
        status.width,
        status.height,
        _decimal(status.frame_rate_hz, 1),
        _decimal(status.sample_rate_hz, 1),
        status.camera_drops,
        status.link_drops,
        status.rejected_messages,
        int(status.faults),
        int(status.streaming),
        int(status.led_state),
        round(status.led_level * 100),
        int(status.calibration_state),
        _decimal(status.temperature_c, 1),
    )
