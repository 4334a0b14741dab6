"""The One Euro filter (Casiez, Roussel and Vogel, 2012): a low-pass whose cutoff rises with speed.

Yaw and pitch share one speed, so a slanting saccade is not bent.
"""

from math import tau

from edge.gaze.geometry import share, towards
from edge.gaze.workspace import OUTPUT, OUTPUT_BITS
from edge.vision.fixed import clamp, quotient, square_root
from edge.vision.jit import Record, inlined

VELOCITY_CUTOFF_HZ = 5
MAX_GAP_US = 250_000
"""After a longer one the filter starts again, so an old gaze never leaks into a new one."""
_US_AT_ONE_HZ = round(1e6 / tau)
_MAX_VELOCITY = 10_000 * OUTPUT


@inlined
def smooth(yaw: int, pitch: int, work: Record) -> tuple[int, int]:
    elapsed_us = work.time_us - work.smoothed_us
    work.smoothed_us = work.time_us
    if not 0 < elapsed_us <= MAX_GAP_US:
        work.smoothed[0], work.smoothed[1] = yaw, pitch
        work.velocity[0] = work.velocity[1] = 0
        return yaw, pitch
    part = share(elapsed_us, _US_AT_ONE_HZ // VELOCITY_CUTOFF_HZ)
    for axis, angle in enumerate((yaw, pitch)):
        velocity = (angle - work.smoothed[axis]) * 1_000_000 // elapsed_us
        velocity = clamp(velocity, -_MAX_VELOCITY, _MAX_VELOCITY)
        work.velocity[axis] = towards(work.velocity[axis], velocity, part)
    speed = square_root(work.velocity[0] * work.velocity[0] + work.velocity[1] * work.velocity[1])
    cutoff = work.cutoff + (work.beta * speed >> OUTPUT_BITS)
    part = share(elapsed_us, quotient(_US_AT_ONE_HZ * OUTPUT, cutoff))
    for axis, angle in enumerate((yaw, pitch)):
        work.smoothed[axis] = towards(work.smoothed[axis], angle, part)
    return work.smoothed[0], work.smoothed[1]
