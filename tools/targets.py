"""Where calibration targets go, as (yaw, pitch) in degrees."""

from math import isqrt

Target = tuple[float, float]

COUNTS = (5, 9, 13, 16, 25)
_BETWEEN = {5: [(0.0, 0.0)], 13: [(x, y) for x in (-0.5, 0.5) for y in (-0.5, 0.5)]}
"""Added to the largest square grid that the count allows."""
VALIDATION = ((-0.6, 0.4), (0.4, 0.6), (0.6, -0.4), (-0.4, -0.6))
"""As shares of the range. No pattern has a target at any of them."""


def pattern(count: int, range_deg: float) -> list[Target]:
    """In reading order. `count` is one of COUNTS."""
    side = isqrt(count)
    steps = [2 * step / (side - 1) - 1 for step in range(side)]
    shares = [(x, y) for x in steps for y in steps]
    shares += _BETWEEN.get(count, [])
    shares.sort(key=lambda share: (-share[1], share[0]))
    return [(round(x * range_deg, 2), round(y * range_deg, 2)) for x, y in shares]


def validation(range_deg: float) -> list[Target]:
    return [(round(x * range_deg, 2), round(y * range_deg, 2)) for x, y in VALIDATION]
