"""Brightness normalisation for the networks that look at images."""

from edge.vision.fixed import GREY, NET, WHITE, quotient
from edge.vision.jit import Array, inlined, kernel
from edge.vision.lanes import LANES, lesser, load, smallest, splat, store, total

MIN_SPAN = 3 * GREY
"""Stretching less than this would only enlarge the steps of the sensor's last bit."""
_GAIN_BITS = 12


@inlined
def darkest_and_mean(samples: Array, count: int) -> tuple[int, int]:
    darkest, summed = splat(WHITE), splat(0)
    for i in range(0, count, LANES):
        darkest = lesser(darkest, load(samples, i))
        summed += load(samples, i)
    return smallest(darkest), quotient(total(summed), count)


@kernel
def normalise(
    samples: Array, width: int, height: int, image: Array, first: int, pitch: int
) -> None:
    """Write the samples to `image`, free of exposure and gain, with rows `pitch` apart.

    The curve is steepest near the darkest sample, where pupil and iris differ, and flat at glints.
    """
    darkest, mean = darkest_and_mean(samples, width * height)
    gain = quotient(NET << _GAIN_BITS, max(mean - darkest, MIN_SPAN))
    for row in range(height):
        for column in range(0, width, LANES):
            level = (load(samples, row * width + column) - darkest) * gain >> _GAIN_BITS
            curved = (
                lesser(level, NET // 3) * 2 + lesser(level, NET) + (lesser(level, 3 * NET) >> 1)
            )
            store(image, first + row * pitch + column, curved - 2 * NET)
