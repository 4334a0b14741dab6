"""Evaluates the calibration's polynomials, as `calibration.mapping` does in floating point."""

import numpy as np

from calibration.mapping import FIRST_GLINT, MAX_PLACE, STEPS
from edge.gaze.geometry import Ellipse
from edge.gaze.workspace import GAIN_BITS, SLIP_BITS, UNIT, UNIT_BITS
from edge.vision.fixed import PX_BITS, quotient, wide
from edge.vision.jit import Record, inlined, kernel

_EARLIER, _VARIABLE = np.array(STEPS, np.uint8).T.copy()
_TERMS = len(STEPS) + 1
_MAX_PLACE = round(MAX_PLACE * UNIT)
YAW, PITCH, MM_PER_RADIUS = range(FIRST_GLINT)


@inlined
def _set_variables(pupil: Ellipse, work: Record) -> None:
    x = pupil.x + (work.left << PX_BITS) - work.origin[0]
    y = pupil.y + (work.top << PX_BITS) - work.origin[1]
    x -= work.slip[0] * work.slip_px >> SLIP_BITS
    y -= work.slip[1] * work.slip_px >> SLIP_BITS
    for axis in range(2):
        place = x * work.to_place[0, axis] + y * work.to_place[1, axis]
        work.variables[axis] = place >> (PX_BITS + GAIN_BITS - UNIT_BITS)
    work.variables[2] = min(quotient(pupil.radius * UNIT, work.unit_radius) - UNIT, 2 * UNIT)
    for axis in range(3):
        work.variables[3 + axis] = work.slip[axis] >> (SLIP_BITS - UNIT_BITS)


@kernel
def evaluate(pupil: Ellipse, work: Record) -> bool:
    """Fill `outputs`. False, with nothing filled, where the polynomials were not fitted."""
    _set_variables(pupil, work)
    if max(abs(work.variables[0]), abs(work.variables[1])) > _MAX_PLACE:
        return False
    terms = work.terms
    terms[0] = UNIT
    for step in range(_TERMS - 1):
        terms[step + 1] = terms[_EARLIER[step]] * work.variables[_VARIABLE[step]] >> UNIT_BITS
    for output in range(FIRST_GLINT + 2 * work.glints):
        total = 0
        for term in range(_TERMS):
            total += wide(work.coefficients[output, term]) * wide(terms[term])
        work.outputs[output] = total >> UNIT_BITS
    return True
