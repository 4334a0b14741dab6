"""How much of the pupil the lids leave open, and whether a missing pupil is behind them."""

import numpy as np

from edge.gaze.geometry import Ellipse, grey_at, share, towards
from edge.gaze.scene import get_used_to_scene, is_familiar, look_at_scene
from edge.vision.fixed import ANGLE_BITS, GREY, ONE, PX, PX_BITS, RATIO_BITS, quotient, table, wide
from edge.vision.jit import Array, Record, inlined, kernel

ABSENT, OPEN, UNSEEN, CLOSED = range(4)
"""No eye is known; its pupil is tracked; it is missing and nothing covers it yet; a lid does."""
LONGEST_BLINK_US = 500_000
SCENE_INTERVAL_US = 20_000
SCENE_US, SIZE_US, GREY_US = 60_000, 300_000, 100_000
MOVED_US = 150_000
"""For this long after the whole picture has changed, a lost pupil is no blink."""
MAX_PATIENCE_US = 2_500_000
"""A long closure outlasts darkness between the LED's probes."""
COVERED = ONE // 2
WIDE_OPEN = ONE * 7 // 8
"""Of the points in the pupil. Glints and lashes take some even then."""

_INSIDE, _AROUND = 32, 12
_GOLDEN_ANGLE = np.pi * (3 - np.sqrt(5))
_DISC = 0.85 * np.sqrt((np.arange(_INSIDE) + 0.5) / _INSIDE)
_POINTS = np.concatenate(
    [
        _DISC * np.exp(1j * _GOLDEN_ANGLE * np.arange(_INSIDE)),
        1.35 * np.exp(2j * np.pi * np.arange(_AROUND) / _AROUND),
    ]
)
_ALONG, _ACROSS = table(_POINTS.real, ONE), table(_POINTS.imag, ONE)
_COSINES = table(np.cos(np.radians(np.arange(181))), ONE)
_SINES = table(np.sin(np.radians(np.arange(181))), ONE)


@kernel
def _greys(frame: Array, pupil: Ellipse, first: int, last: int, level: int) -> tuple[int, int, int]:
    """Of some of the points: how many are under the level, their sum, and the sum of all."""
    cosine, sine = (
        wide(_COSINES[pupil.angle >> ANGLE_BITS]),
        wide(_SINES[pupil.angle >> ANGLE_BITS]),
    )
    xu, yu, xv, yv = (
        pupil.major * cosine,
        pupil.major * sine,
        -pupil.minor * sine,
        pupil.minor * cosine,
    )
    dark = dark_total = total = 0
    for point in range(first, last):
        u, v = wide(_ALONG[point]), wide(_ACROSS[point])
        x = pupil.x + PX // 2 + (u * xu + v * xv >> 2 * RATIO_BITS)
        y = pupil.y + PX // 2 + (u * yu + v * yv >> 2 * RATIO_BITS)
        grey = grey_at(frame, x >> PX_BITS, y >> PX_BITS) * GREY
        dark += grey < level
        dark_total += grey * (grey < level)
        total += grey
    return dark, dark_total, total


@inlined
def _uncovered(frame: Array, pupil: Ellipse, work: Record) -> int:
    level = work.pupil_grey + work.iris_grey >> 1
    return _greys(frame, pupil, 0, _INSIDE, level)[0] * ONE // _INSIDE


@inlined
def _learn_greys(frame: Array, pupil: Ellipse, part: int, work: Record) -> None:
    iris = _greys(frame, pupil, _INSIDE, _INSIDE + _AROUND, 0)[2] // _AROUND
    dark, dark_total, _ = _greys(frame, pupil, 0, _INSIDE, iris)
    work.iris_grey = towards(work.iris_grey, iris, part)
    work.pupil_grey = towards(work.pupil_grey, quotient(dark_total, dark), part)


@kernel
def openness_of(frame: Array, pupil: Ellipse, work: Record) -> int:
    """The share of a tracked pupil that shows."""
    since_us = work.time_us - work.scene_us
    fresh = work.lids == ABSENT
    if fresh or not 0 <= since_us < SCENE_INTERVAL_US:
        work.scene_us, since_us = work.time_us, max(since_us, 1)
        look_at_scene(frame, work)
        known = not fresh and is_familiar(work)
        if not (known or fresh):
            work.moved_us = work.time_us
        get_used_to_scene(since_us, SCENE_US * known, work)
        _learn_greys(frame, pupil, share(since_us, GREY_US * known), work)
        work.usual_radius = towards(
            work.usual_radius, pupil.radius, share(since_us, SIZE_US * known)
        )
    work.lids, work.open_us, work.familiar_us = OPEN, work.time_us, work.time_us
    for index, value in enumerate(pupil):
        work.last[index] = value
    return min(_uncovered(frame, pupil, work) * ONE // WIDE_OPEN, ONE)


@inlined
def _left_the_picture(frame: Array, last: Ellipse) -> bool:
    right, bottom = (frame.shape[1] - 1) * PX, (frame.shape[0] - 1) * PX
    return bool(min(last.x, last.y, right - last.x, bottom - last.y) < last.radius)


@kernel
def is_closed(frame: Array, work: Record) -> bool:
    """For a frame with no pupil."""
    if work.lids == ABSENT:
        return False
    x, y, radius, major, minor, angle = work.last
    last, missing_us = Ellipse(x, y, radius, major, minor, angle), work.time_us - work.open_us
    look_at_scene(frame, work)
    if work.lids == OPEN:
        work.lids = UNSEEN
        if _left_the_picture(frame, last) or 0 <= work.open_us - work.moved_us < MOVED_US:
            work.lids = ABSENT
            return False
    if is_familiar(work):
        if work.lids == CLOSED and missing_us > LONGEST_BLINK_US:  # The exposure may drift.
            get_used_to_scene(max(work.time_us - work.familiar_us, 1), SCENE_US, work)
        work.familiar_us = work.time_us
        if _uncovered(frame, last, work) < COVERED:
            work.lids = CLOSED
    elif work.time_us - work.familiar_us > min(missing_us - LONGEST_BLINK_US >> 1, MAX_PATIENCE_US):
        work.lids = ABSENT
    if work.lids == UNSEEN and missing_us > LONGEST_BLINK_US:
        work.lids = ABSENT
    return bool(work.lids == CLOSED)
