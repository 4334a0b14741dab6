"""The compiled entry points: one call a frame, and one more to list the highlights."""

import numba

from edge.gaze import spots
from edge.gaze.geometry import Ellipse
from edge.gaze.report import Report
from edge.gaze.stages import describe
from edge.gaze.workspace import WORK
from edge.vision.cache import compile_cached
from edge.vision.fixed import PX_BITS
from edge.vision.jit import FRAME, Array

REACH_RADII = 5
"""Across the cornea, from even a small pupil."""
ARGUMENTS = (FRAME, numba.from_dtype(WORK)[::1], *[numba.int64] * 8)


def find(
    frame: Array,
    works: Array,
    time_us: int,
    x: int,
    y: int,
    radius: int,
    major: int,
    minor: int,
    angle: int,
    confidence: int,
) -> Report:
    return describe(
        frame, Ellipse(x, y, radius, major, minor, angle), confidence, time_us, works[0]
    )


def find_spots(frame: Array, works: Array, x: int, y: int, radius: int) -> int:
    """Returns how many of `spots` it has filled."""
    size = radius >> PX_BITS
    spots.find_all(
        frame, x, y, REACH_RADII * size, max(size * 3 >> 2, 6), max(size >> 4, 1), works[0]
    )
    return int(works[0].spot_count)


update = compile_cached(find, ARGUMENTS)
list_spots = compile_cached(find_spots, ARGUMENTS[:5])
