"""The FCM paper's two image enhancements, on a square patch: CLAHE and the adaptive filter."""

import numpy as np

from edge.vision.fixed import (
    GREY_BITS,
    LOG2_E,
    NET_BITS,
    ONE,
    RATIO_BITS,
    WHITE,
    clamp,
    exp2,
    quotient,
    table,
)
from edge.vision.jit import Array, Record, inlined, kernel

TILES = 2
"""Along each side. A tile must hold more than the pupil, or its noise is stretched to grey."""
CLIP_LIMIT = 4
"""Times the count of a level in a flat histogram."""
REACH = 2
WINDOW = (2 * REACH + 1) ** 2
GREY_INFLUENCE = 3
"""The paper's lambda_g."""
SCRATCH = [("tone_curves", np.int32, (TILES, TILES, 256)), ("window", np.int64, WINDOW)]

_OFFSETS = np.arange(-REACH, REACH + 1)
_CLOSENESS = table(np.exp(-np.hypot(*np.meshgrid(_OFFSETS, _OFFSETS))), ONE)  # equation 6


@inlined
def _fit_tone_curve(patch: Array, side: int, top: int, left: int, curve: Array) -> None:
    size = side // TILES
    for level in range(256):
        curve[level] = 0
    for row in range(top, top + size):
        for column in range(left, left + size):
            curve[patch[row * side + column] >> GREY_BITS] += (
                256  # so that the excess spreads evenly
            )
    excess, limit = 0, CLIP_LIMIT * size * size
    for level in range(256):
        excess += max(curve[level] - limit, 0)
    below = 0
    for level in range(256):
        below += min(curve[level], limit) + (excess >> 8)
        curve[level] = quotient(below * WHITE, 256 * size * size)


@inlined
def _between_tiles(index: int, side: int) -> tuple[int, int]:
    """The tile whose middle comes before this sample, and the RATIO of the way to the next."""
    place = clamp(
        quotient((2 * index + 1) * TILES * (ONE >> 1), side) - (ONE >> 1), 0, (TILES - 1) * ONE
    )
    tile = min(place >> RATIO_BITS, TILES - 2)
    return tile, place - tile * ONE


@kernel
def equalise(patch: Array, side: int, work: Record) -> None:
    """Contrast-limited adaptive histogram equalisation, in place."""
    curves = work.tone_curves
    for y in range(TILES):
        for x in range(TILES):
            _fit_tone_curve(patch, side, y * side // TILES, x * side // TILES, curves[y, x])
    for row in range(side):
        y, down = _between_tiles(row, side)
        for column in range(side):
            x, across = _between_tiles(column, side)
            level = patch[row * side + column] >> GREY_BITS
            upper = curves[y, x, level] * (ONE - across) + curves[y, x + 1, level] * across
            lower = curves[y + 1, x, level] * (ONE - across) + curves[y + 1, x + 1, level] * across
            patch[row * side + column] = (upper * (ONE - down) + lower * down) >> (2 * RATIO_BITS)


@inlined
def _reference(window: Array) -> int:
    """Half way between the median and the mean, times WINDOW."""
    median = summed = 0
    for i in range(WINDOW):
        below = 0
        for j in range(WINDOW):
            below += window[j] < window[i]
        if below <= WINDOW // 2:
            median = max(median, window[i])
        summed += window[i]
    return (median * WINDOW + summed) >> 1


@inlined
def _reliable_mean(window: Array) -> int:
    """Equations 4 to 8."""
    reference, squares = _reference(window), 0
    for i in range(WINDOW):
        squares += (window[i] * WINDOW - reference) ** 2
    variance, reliable, reliable_squares = squares // WINDOW, 0, 0
    for i in range(WINDOW):
        square = (window[i] * WINDOW - reference) ** 2
        if square <= variance:
            reliable += 1
            reliable_squares += square
    # One is added because a flat window would divide zero by zero.
    steepness = quotient(LOG2_E * reliable << 32, GREY_INFLUENCE * reliable_squares + 1)
    weights = weighted = 0
    for i in range(WINDOW):
        square = (window[i] * WINDOW - reference) ** 2
        if square <= variance:
            weight = _CLOSENESS[i] * exp2(-(square * steepness >> 32 + RATIO_BITS - NET_BITS))
            weights += weight
            weighted += weight * window[i]
    return quotient(weighted + (weights >> 1), weights)


@kernel
def filter_reliably(patch: Array, side: int, work: Record) -> None:
    """Replace each sample by a weighted mean of the neighbours that are like their window."""
    source, window = work.samples, work.window
    for i in range(side * side):
        source[i] = patch[i]
    for row in range(side):
        for column in range(side):
            for i in range(WINDOW):
                y = clamp(row + i // (2 * REACH + 1) - REACH, 0, side - 1)
                x = clamp(column + i % (2 * REACH + 1) - REACH, 0, side - 1)
                window[i] = source[y * side + x]
            patch[row * side + column] = _reliable_mean(window)
