"""What every entry point takes and returns."""

import numba

from edge.vision.fixed import logistic
from edge.vision.jit import FRAME, inlined
from edge.vision.outline import Outline, axes_of, radius_of
from edge.vision.workspace import MODEL, WORK

ARGUMENTS = (FRAME, numba.from_dtype(MODEL)[::1], numba.from_dtype(WORK)[::1])


@inlined
def report(outline: Outline, logit: int, method: int) -> tuple[int, ...]:
    """The method, five lengths in PX format, the angle, and the confidence as a RATIO."""
    major, minor, angle = axes_of(outline)
    return method, outline.x, outline.y, radius_of(outline), major, minor, angle, logistic(logit)
