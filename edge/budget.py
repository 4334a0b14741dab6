"""Whether a baud rate can carry a stream of samples."""

from hw.link import BITS_PER_BYTE
from pupilwire import Sample, State
from pupilwire.sample import SAMPLE_WIRE_BYTES
from pupilwire.text import sample_line

_STATUS_BYTES_PER_S = 80
"""Enough for the status in either format."""
_USUAL_BAUDS = (9600, 19200, 38400, 57600, 115200, 230400, 460800, 921600, 1500000, 3000000)
_LONG_SAMPLE = Sample(
    65535, 4_000_000_000, State.TRACKING, confidence=1.0, x_px=100.0, y_px=100.0, radius_px=10.0
)


def sample_bytes(text: bool) -> int:
    return len(sample_line(_LONG_SAMPLE)) if text else SAMPLE_WIRE_BYTES


def max_rate_hz(baud: int, text: bool) -> float:
    return (baud / BITS_PER_BYTE - _STATUS_BYTES_PER_S) / sample_bytes(text)


def shortfall(baud: int, rate_hz: float, text: bool, eyes: int = 1) -> str | None:
    """Say that the link is too slow and what would do, or return None if it is not."""
    carried_hz = max_rate_hz(baud, text)
    if rate_hz <= carried_hz:
        return None
    enough = [usual for usual in _USUAL_BAUDS if max_rate_hz(usual, text) >= rate_hz]
    fixes = [f"link.baud = {usual}" for usual in enough[:1]]
    if carried_hz >= eyes:
        fixes.append(f"link.rate_hz = {int(carried_hz / eyes)}")
    return (
        f"{baud} baud carries {int(carried_hz)} samples a second, not {rate_hz:g}: "
        f"the newest will be sent and the rest dropped. Set {' or '.join(fixes)}."
    )
