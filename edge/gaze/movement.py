"""Tells fixations and saccades from the pupil's motion, with or without a calibration."""

from math import radians

from calibration.eye import PUPIL_ORBIT_MM
from edge.gaze.geometry import Ellipse, length, scale_of, share, towards
from edge.vision.fixed import ONE, RATIO_BITS
from edge.vision.jit import Record, inlined
from pupilwire import Event

FIXATION, SACCADE = int(Event.FIXATION), int(Event.SACCADE)
QUICK_US, SLOW_US = 12_000, 200_000
SACCADE_DEG_S = 50
FIXATION_DEG = 0.8
"""Between the quick and the slow average, which a pursuit of 4 degrees a second exceeds."""
MIN_FIXATION_US = 60_000
_MM_PER_DEG = round(radians(PUPIL_ORBIT_MM) * ONE)
_FIXATION_DEG = round(FIXATION_DEG * ONE)


@inlined
def begin_movement(pupil: Ellipse, work: Record) -> None:
    work.quick[0] = work.slow[0] = pupil.x
    work.quick[1] = work.slow[1] = pupil.y
    work.steady_us = 0


@inlined
def movement(pupil: Ellipse, elapsed_us: int, work: Record) -> int:
    degree = scale_of(work) * _MM_PER_DEG >> RATIO_BITS
    # At a steady speed, a first-order filter trails by its time constant.
    lead = length(pupil.x - work.quick[0], pupil.y - work.quick[1])
    if lead * 1_000_000 > SACCADE_DEG_S * degree * (QUICK_US + elapsed_us):
        begin_movement(pupil, work)
        return SACCADE
    for axis, place in enumerate((pupil.x, pupil.y)):
        work.quick[axis] = towards(work.quick[axis], place, share(elapsed_us, QUICK_US))
        work.slow[axis] = towards(work.slow[axis], place, share(elapsed_us, SLOW_US))
    wander = length(work.quick[0] - work.slow[0], work.quick[1] - work.slow[1])
    steady = wander * ONE < _FIXATION_DEG * degree
    work.steady_us = min(work.steady_us + elapsed_us, MIN_FIXATION_US) if steady else 0
    return FIXATION if work.steady_us == MIN_FIXATION_US else 0
