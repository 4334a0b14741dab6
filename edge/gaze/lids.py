"""How much of the pupil the lids leave open, and whether a missing pupil is behind them."""

import numpy as np

from edge.gaze.geometry import Ellipse, grey_at, length, scale_of, share, towards
from edge.gaze.scene import get_used_to_scene, glare_grey, is_familiar, look_at_scene
from edge.vision.fixed import (
    ANGLE_BITS,
    GREY,
    ONE,
    PX,
    PX_BITS,
    RATIO_BITS,
    WHITE,
    clamp,
    quotient,
    table,
    wide,
)
from edge.vision.jit import Array, Record, inlined, kernel

ABSENT, OPEN, UNSEEN, CLOSED = range(4)
"""No eye is known; its pupil is tracked; it is missing and nothing covers it yet; a lid does."""
LONGEST_BLINK_US = 500_000
SCENE_INTERVAL_US = 20_000
SCENE_US, SIZE_US, GREY_US = 60_000, 300_000, 100_000
TRUSTED_US = 60_000
"""Only a pupil that was clear for this long can be said to have been covered."""
MIN_CONTRAST = 12 * GREY
"""Of a clear pupil. With less, noise alone can seem to cover it."""
FASTEST_MM_S = 120
"""Of a pupil in a saccade: about 700 degrees a second."""
SIZE_NOISE, FASTEST_RESIZING = ONE // 16, 2 * ONE
"""Shares of the radius: between any two frames, and for each second, foreshortening included."""
MAX_PATIENCE_US = 2_500_000
"""A long closure outlasts darkness between the LED's probes."""
COVERED, CLEAR = ONE // 2, ONE * 3 // 4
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
def _greys(
    frame: Array, pupil: Ellipse, first: int, last: int, level: int, work: Record
) -> tuple[int, int, int]:
    """Of some of the points: how many are under the level, their sum, and how many are glare."""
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
    dark = dark_total = glare = 0
    for point in range(first, last):
        u, v = wide(_ALONG[point]), wide(_ACROSS[point])
        x = pupil.x + PX // 2 + (u * xu + v * xv >> 2 * RATIO_BITS)
        y = pupil.y + PX // 2 + (u * yu + v * yv >> 2 * RATIO_BITS)
        grey = grey_at(frame, x >> PX_BITS, y >> PX_BITS) * GREY
        dark += grey < level
        dark_total += grey * (grey < level)
        glare += grey >= work.glare_grey
    return dark, dark_total, glare


@inlined
def _uncovered(frame: Array, pupil: Ellipse, work: Record) -> int:
    level = work.pupil_grey + work.iris_grey >> 1
    dark, _, glare = _greys(frame, pupil, 0, _INSIDE, level, work)
    # Glare hides the pupil but is no lid, and it has a halo as large as itself.
    telling = _INSIDE - 2 * glare
    return min(dark * ONE // telling, ONE) if telling >= _INSIDE // 5 else ONE


@inlined
def _learn_greys(frame: Array, pupil: Ellipse, part: int, work: Record) -> None:
    work.glare_grey = glare_grey(work)
    around, total, _ = _greys(frame, pupil, _INSIDE, _INSIDE + _AROUND, work.glare_grey, work)
    iris = quotient(total, around) if around else WHITE
    dark, dark_total, _ = _greys(frame, pupil, 0, _INSIDE, iris, work)
    work.iris_grey = towards(work.iris_grey, iris, part)
    work.pupil_grey = towards(work.pupil_grey, quotient(dark_total, dark), part)


@inlined
def _learn(frame: Array, pupil: Ellipse, since_us: int, work: Record) -> None:
    """What the open eye looks like; from nothing, if the whole picture has changed."""
    look_at_scene(frame, work)
    known = work.lids != ABSENT and is_familiar(work)
    get_used_to_scene(since_us, SCENE_US * known, work)
    _learn_greys(frame, pupil, share(since_us, GREY_US * known), work)
    work.usual_radius = towards(work.usual_radius, pupil.radius, share(since_us, SIZE_US * known))
    work.clear_us *= known


@inlined
def _is_too_fast(pupil: Ellipse, elapsed_us: int, work: Record) -> bool:
    moved = length(pupil.x - work.last[0], pupil.y - work.last[1])
    return bool(moved * 1_000_000 > FASTEST_MM_S * scale_of(work) * elapsed_us)


@inlined
def is_abrupt(pupil: Ellipse, elapsed_us: int, work: Record) -> bool:
    """Whether no eye could have changed so: a lid is baring the pupil, or the headset is moving."""
    allowed = SIZE_NOISE + FASTEST_RESIZING * elapsed_us // 1_000_000
    resized = abs(pupil.radius - work.last[2]) * ONE > allowed * pupil.radius
    return bool(work.lids != ABSENT and (resized or _is_too_fast(pupil, elapsed_us, work)))


@inlined
def _is_leaving(frame: Array, pupil: Ellipse, elapsed_us: int, work: Record) -> bool:
    """Whether it is about to cross the border, or is moving faster than an eye can turn."""
    dx, dy = pupil.x - work.last[0], pupil.y - work.last[1]
    x, y = pupil.x + 3 * dx, pupil.y + 3 * dy
    right, bottom = (frame.shape[1] - 1) * PX, (frame.shape[0] - 1) * PX
    at_border = min(x, y, right - x, bottom - y) < pupil.radius >> 1
    return bool(at_border or _is_too_fast(pupil, elapsed_us, work))


@kernel
def openness_of(frame: Array, pupil: Ellipse, elapsed_us: int, work: Record) -> int:
    """The share of a tracked pupil that shows."""
    since_us = work.time_us - work.scene_us
    if work.lids == ABSENT or not 0 <= since_us < SCENE_INTERVAL_US:
        work.scene_us = work.time_us
        _learn(frame, pupil, clamp(since_us, 1, MAX_PATIENCE_US), work)
    uncovered = _uncovered(frame, pupil, work)
    followed = work.lids == OPEN
    if uncovered >= CLEAR and work.iris_grey - work.pupil_grey >= MIN_CONTRAST:
        work.clear_us = min(work.clear_us + elapsed_us * followed, TRUSTED_US)
    elif work.clear_us < TRUSTED_US:
        work.clear_us = 0
    # A fit of another size is of lashes, or of a pupil that the border cuts: it says nothing new.
    alike = abs(pupil.radius - work.usual_radius) * 4 < work.usual_radius
    if followed and alike and uncovered >= COVERED:
        work.leaving = _is_leaving(frame, pupil, elapsed_us, work)
    work.lids, work.open_us, work.familiar_us = OPEN, work.time_us, work.time_us
    for index, value in enumerate(pupil):
        work.last[index] = value
    return min(uncovered * ONE // WIDE_OPEN, ONE)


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
        if work.leaving or work.clear_us < TRUSTED_US:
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
