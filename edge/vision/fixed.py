"""Q formats, and the integer stand-ins for sqrt, exp, log and atan.

A value in format Qn is stored as round(value * 2**n). Scalars are 64-bit and lanes 32-bit.
"""

from typing import Any

import numpy as np
from numba.cpython.unsafe import numbers

from edge.vision.jit import Array, inlined

PX_BITS = 8
"""Positions and lengths in the frame."""
GREY_BITS = 4
"""Interpolated grey levels; a dim pupil differs from its iris by only a few whole ones."""
GRID_BITS = 10
"""Sampling grids, in radii."""
RATIO_BITS = 12
"""Ratios, probabilities, and lengths in radii."""
NET_BITS = 8
"""A network's inputs and outputs, and logarithms."""
ANGLE_BITS = 8
"""Degrees."""

PX = 1 << PX_BITS
GREY = 1 << GREY_BITS
GRID = 1 << GRID_BITS
ONE = 1 << RATIO_BITS
NET = 1 << NET_BITS
DEGREE = 1 << ANGLE_BITS
WHITE = 255 * GREY

leading_zeros: Any = numbers.leading_zeros
trailing_zeros: Any = numbers.trailing_zeros

LOG2_E = round(np.log2(np.e) * ONE)
_STEPS = np.arange(NET + 1) / NET


def table(values: Any, unit: int, dtype: type = np.int16) -> Array:
    """Real values in the Q format whose 1.0 is `unit`, flattened."""
    return np.round(np.ravel(values) * unit).astype(dtype)


_POWERS = table(2**_STEPS, ONE)
_LOGARITHMS = table(np.log2(1 + _STEPS), NET)
_ARCTANGENTS = table(np.degrees(np.arctan(_STEPS)), DEGREE)


@inlined
def wide(value: Any) -> int:
    """As a 64-bit integer; in a kernel, int() keeps the width it is given."""
    return int(np.int64(value))


@inlined
def clamp(value: int, low: int, high: int) -> int:
    return min(max(value, low), high)


@inlined
def bit_length(value: int) -> int:
    return 64 - wide(leading_zeros(wide(value)))


@inlined
def quotient(dividend: int, divisor: int) -> int:
    """Of two values that are not negative, without the sign tests of //. Zero divides as one."""
    return wide(np.uint64(dividend) // np.uint64(max(divisor, 1)))


@inlined
def square_root(value: int) -> int:
    """Rounded down; zero for a negative value."""
    if value <= 0:
        return 0
    half_length = bit_length(value) >> 1
    root = ((1 << half_length) + (value >> half_length)) >> 1  # within 7%; each step squares that
    for _ in range(3):
        root = (root + quotient(value, root)) >> 1
    return root - 1 if root * root > value else root


@inlined
def exp2(exponent: int) -> int:
    """2**x, from NET to RATIO format. Saturates at x = 20."""
    exponent = clamp(exponent, -20 * NET, 20 * NET)
    return (wide(_POWERS[exponent & (NET - 1)]) << 20) >> (20 - (exponent >> NET_BITS))


@inlined
def log2(value: int) -> int:
    """Of an integer below 2**54, in NET format. Anything under one counts as one."""
    value = max(value, 1)
    whole = bit_length(value) - 1
    return (whole << NET_BITS) + wide(_LOGARITHMS[((value << NET_BITS) >> whole) - NET])


@inlined
def logistic(logit: int) -> int:
    """1 / (1 + e**-x), from NET to RATIO format."""
    return quotient(ONE * ONE, ONE + exp2(-logit * LOG2_E >> RATIO_BITS))


@inlined
def direction(x: int, y: int) -> int:
    """The angle of (x, y) from +x towards +y, in [0, 360) degrees."""
    long, short = max(abs(x), abs(y)), min(abs(x), abs(y))
    angle = wide(_ARCTANGENTS[quotient(short * NET + (long >> 1), long)])
    if abs(y) > abs(x):
        angle = 90 * DEGREE - angle
    if x < 0:
        angle = 180 * DEGREE - angle
    return 360 * DEGREE - angle if y < 0 and angle else angle
