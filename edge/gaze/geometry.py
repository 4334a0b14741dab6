"""What the stages share: the pupil as they see it, and a little arithmetic."""

from typing import NamedTuple

from edge.vision.fixed import clamp, quotient, wide
from edge.vision.jit import Array, Record, inlined

SHARE_BITS = 16
USUAL_RADIUS_MM = 2


class Ellipse(NamedTuple):
    """In the tracker's formats, and in the picture that it was given."""

    x: int
    y: int
    radius: int
    """Zero if there is no pupil."""
    major: int
    minor: int
    angle: int


@inlined
def grey_at(frame: Array, column: int, row: int) -> int:
    """Points beyond the border take its value."""
    return wide(frame[clamp(row, 0, frame.shape[0] - 1), clamp(column, 0, frame.shape[1] - 1)])


@inlined
def scale_of(work: Record) -> int:
    """Pixels in a millimetre. The pupil stands in for a ruler until there is a better one."""
    return int(work.px_per_mm or work.usual_radius // USUAL_RADIUS_MM)


@inlined
def length(x: int, y: int) -> int:
    """To within 7%."""
    return max(abs(x), abs(y)) + (min(abs(x), abs(y)) * 3 >> 3)


@inlined
def share(elapsed_us: int, time_constant_us: int) -> int:
    """How far a first-order low-pass filter moves in that time."""
    return quotient(elapsed_us << SHARE_BITS, elapsed_us + time_constant_us)


@inlined
def towards(value: int, target: int, part: int) -> int:
    return value + (((target - value) * part + (1 << SHARE_BITS - 1)) >> SHARE_BITS)
