"""From fixations to a calibration, or to the reason why there is none."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from calibration import matching
from calibration.eye import Floats
from calibration.problem import Problem
from calibration.records import (
    MIN_TARGETS,
    EyeCalibration,
    EyeModel,
    Fixation,
    Optics,
    TargetError,
)
from pupilwire import Reason, Refused

MIN_SPREAD_DEG = 2.0
"""The targets' standard deviation in their narrowest direction."""
MIN_PUPIL_SPREAD = 0.05
"""The same for the pupil, in its radii: about half a degree."""
MAX_MEAN_ERROR_DEG = 1.5
MAX_ERROR_DEG = 3.0
OUTLIER_DEG = 1.5
TARGETS_PER_OUTLIER = 7
GLINT_GATE_MM = 0.15
MISFIT_PER_LED = 6.0
"""In squared standard deviations: twice what freeing its three coordinates gains by chance."""


class _Attempt(NamedTuple):
    model: EyeModel
    knows_scale: bool
    errors_deg: Floats


def fit(eye: int, fixations: Sequence[Fixation], optics: Optics) -> EyeCalibration:
    """Raises Refused. A few targets that the wearer plainly missed are left out."""
    used = list(fixations)
    errors: dict[Fixation, float] = {}
    while True:
        attempt = _attempt(used, optics)
        errors.update(zip(used, attempt.errors_deg.tolist(), strict=True))
        may_drop = len(fixations) - len(used) < len(fixations) // TARGETS_PER_OUTLIER
        if not may_drop or attempt.errors_deg.max() < OUTLIER_DEG:
            break
        del used[int(attempt.errors_deg.argmax())]
    if attempt.errors_deg.mean() > MAX_MEAN_ERROR_DEG or attempt.errors_deg.max() > MAX_ERROR_DEG:
        raise Refused(Reason.POOR_FIT)
    targets = (
        TargetError(each.yaw_deg, each.pitch_deg, round(errors[each], 3), each in used)
        for each in fixations
    )
    return EyeCalibration(eye, optics, attempt.model, attempt.knows_scale, tuple(targets))


def _spread(points: Floats) -> float:
    return float(np.linalg.svd(points - points.mean(axis=0))[1][-1] / np.sqrt(len(points)))


def _attempt(fixations: Sequence[Fixation], optics: Optics) -> _Attempt:
    if len(fixations) < MIN_TARGETS:
        raise Refused(Reason.TOO_FEW_TARGETS)
    if _spread(np.array([(each.yaw_deg, each.pitch_deg) for each in fixations])) < MIN_SPREAD_DEG:
        raise Refused(Reason.TARGETS_IN_LINE)
    pupils_px = np.array([each.centre_px for each in fixations])
    if _spread(pupils_px) < MIN_PUPIL_SPREAD * fixations[0].semi_major_px:
        raise Refused(Reason.POOR_FIT)

    no_glints = np.empty((len(fixations), 0, 2))
    px_per_mm = Problem(fixations, optics, no_glints, np.empty((0, 3))).px_per_mm
    trails = matching.find_trails(fixations, px_per_mm)
    glints_px, leds_mm = matching.name_trails(trails, fixations, optics, px_per_mm)
    problem = Problem(fixations, optics, glints_px, leds_mm)
    solution = problem.solve()
    if leds_mm.size:
        unstated = Problem(fixations, optics, glints_px, leds_mm * np.nan).solve()
    if not leds_mm.size or solution.cost > unstated.cost + MISFIT_PER_LED * len(leds_mm):
        # No LEDs are stated, or not these; where they are can be learnt, except to scale.
        leds_mm = np.full((trails.shape[1], 3), np.nan)
        problem = Problem(fixations, optics, trails, leds_mm)
        solution = problem.solve()
    if leds_mm.size:
        # The model now says closely where each glint must be, which sorts the true from the false.
        expected_px = problem.view(solution).glints_px
        glints_px = matching.nearest_spots(fixations, expected_px, GLINT_GATE_MM * px_per_mm)
        real = matching.count_seen(glints_px) >= matching.least_seen(fixations)
        leds_mm = leds_mm[real]
        problem = Problem(fixations, optics, glints_px[:, real], leds_mm)
        solution = problem.solve()
    knows_scale = bool(np.isfinite(leds_mm).any())
    return _Attempt(problem.model(solution), knows_scale, problem.held_out_errors_deg(solution))
