"""One frame's way from a pupil to everything else in its sample."""

from calibration.eye import MAGNIFICATION
from edge.gaze import lids
from edge.gaze.geometry import Ellipse
from edge.gaze.movement import SACCADE, begin_movement, movement
from edge.gaze.polynomial import MM_PER_RADIUS, PITCH, YAW, evaluate
from edge.gaze.report import CLOSED, HAS_GAZE, HAS_PUPIL, Report
from edge.gaze.slip import follow_slip
from edge.gaze.smoothing import smooth
from edge.gaze.workspace import OUTPUT
from edge.vision.fixed import ONE, clamp, quotient
from edge.vision.jit import Array, Record, inlined
from pupilwire import Event

BLINK = int(Event.BLINK)
POSSIBLE_DIAMETERS = (1 * OUTPUT, 10 * OUTPUT)
MIN_OPENNESS, MIN_CONFIDENCE = ONE // 2, ONE * 3 // 4
"""For a gaze. Under either, the pupil's centre is too much of a guess."""
CLEAR, SURE = ONE * 9 // 10, ONE * 19 // 20
"""The same two, for fine corrections of the slip."""
MAX_STEP_US = 1_000_000
FORGET_SLIP_US = 200_000
"""With no eye for this long the headset may have been off, and the glints must be found again."""
_DIAMETERS_PER_RADIUS = round(2 / MAGNIFICATION * OUTPUT)


@inlined
def _without_pupil(frame: Array, work: Record) -> Report:
    work.seen = 0
    if lids.is_closed(frame, work):
        blinking = work.time_us - work.open_us <= lids.LONGEST_BLINK_US
        return CLOSED | BLINK * blinking, 0, 0, 0, 0
    if work.time_us - work.familiar_us > FORGET_SLIP_US:
        work.slip_known = not work.glints
    return 0, 0, 0, 0, 0


@inlined
def _by_major_axis(pupil: Ellipse, px_per_mm: int) -> int:
    """The diameter, from the one axis that is not foreshortened."""
    return quotient(pupil.major * _DIAMETERS_PER_RADIUS, px_per_mm)


@inlined
def _is_diameter(length_mm: int) -> bool:
    return POSSIBLE_DIAMETERS[0] <= length_mm <= POSSIBLE_DIAMETERS[1]


@inlined
def _is_possible(pupil: Ellipse, work: Record) -> bool:
    return not work.px_per_mm or _is_diameter(_by_major_axis(pupil, work.px_per_mm))


@inlined
def _within_limits(work: Record) -> bool:
    yaw, pitch, limits = work.outputs[YAW], work.outputs[PITCH], work.limits
    return bool(limits[0, 0] <= yaw <= limits[1, 0] and limits[0, 1] <= pitch <= limits[1, 1])


@inlined
def describe(frame: Array, pupil: Ellipse, confidence: int, time_us: int, work: Record) -> Report:
    elapsed_us = clamp(time_us - work.time_us, 1, MAX_STEP_US)
    work.time_us = time_us
    if not (pupil.radius and _is_possible(pupil, work)):
        return _without_pupil(frame, work)
    flags, followed = HAS_PUPIL, work.lids == lids.OPEN
    abrupt = lids.is_abrupt(pupil, elapsed_us, work)
    openness = lids.openness_of(frame, pupil, elapsed_us, work)
    if followed and openness >= MIN_OPENNESS:
        flags |= movement(pupil, elapsed_us, work)
    else:
        begin_movement(pupil, work)
    yaw = pitch = diameter = 0
    if work.stated_px_per_mm:
        diameter = _by_major_axis(pupil, work.stated_px_per_mm)
    facing = 2 * pupil.minor >= pupil.major  # Further aside, it hardly moves as the eye turns.
    trusted = openness >= MIN_OPENNESS and confidence >= MIN_CONFIDENCE and not abrupt
    if work.calibrated and facing and trusted:
        if work.glints:
            clear = openness >= CLEAR and confidence >= SURE and not flags & SACCADE
            mapped = follow_slip(frame, pupil, clear, elapsed_us, work)
        else:
            mapped = evaluate(pupil, work)
        if mapped and work.slip_known and _within_limits(work):
            flags |= HAS_GAZE
            yaw, pitch = work.outputs[YAW], work.outputs[PITCH]
            if work.cutoff:
                yaw, pitch = smooth(yaw, pitch, work)
            if work.knows_scale:
                diameter = quotient(pupil.radius * work.outputs[MM_PER_RADIUS], work.unit_radius)
    else:
        work.seen = 0
    return flags, yaw, pitch, diameter * _is_diameter(diameter), openness * OUTPUT // ONE
