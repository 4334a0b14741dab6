"""Where the headset sits now, from one fixation on a known target."""

import numpy as np

from calibration.eye import Floats
from calibration.mapping import FIRST_GLINT, MAX_SLIP, Mapping, Placement
from calibration.matching import nearest_spots
from calibration.records import Fixation
from pupilwire import Reason, Refused

DEPTHS = np.linspace(-1, 1, 41)
GATE_MM = 0.4
"""How far from its expected place a glint is still itself."""


def recentre(mapping: Mapping, fixation: Fixation, depth: float) -> Placement:
    """The target gives the slip across the picture; glints, if two show, also give its depth."""
    gate_px = GATE_MM * mapping.px_per_mm
    candidates = []
    for each in (depth, *DEPTHS) if mapping.glints > 1 else (depth,):
        if (slip := _slip_for(mapping, fixation, each)) is not None:
            offsets = mapping.evaluate(np.array(fixation.centre_px), fixation.radius_px, slip)
            expected = fixation.centre_px + offsets[FIRST_GLINT:].reshape(1, -1, 2)
            errors = (nearest_spots([fixation], expected, gate_px) - expected)[0]
            candidates.append((slip, errors, errors[~np.isnan(errors[:, 0])]))
    if not candidates:
        raise Refused(Reason.SLIPPED_TOO_FAR)
    # Depth shows in the pattern's size: the errors are then alike. A tie keeps the depth given.
    slip, errors, seen = min(
        candidates,
        key=lambda each: (-len(each[2]), each[2].var(0).sum()) if len(each[2]) > 1 else (0, 0),
    )
    usual = seen.mean(axis=0) if len(seen) else 0.0
    return Placement(slip, np.where(np.isnan(errors), usual, errors))


def _slip_for(mapping: Mapping, fixation: Fixation, depth: float) -> Floats | None:
    """The slip, at this depth, under which that pupil looks at its target."""
    centre, target = np.array(fixation.centre_px), np.array([fixation.yaw_deg, fixation.pitch_deg])
    half_range = np.ptp(mapping.limits_deg, axis=0) / 2
    to_slip = np.linalg.inv(mapping.to_place) / half_range[:, None] / mapping.slip_px
    lateral = (centre - mapping.origin_px) / mapping.slip_px
    slip = np.append(lateral - (target - mapping.limits_deg.mean(axis=0)) @ to_slip, depth)
    for _ in range(20):
        if abs(slip).max() > 2 * MAX_SLIP:
            break
        error_deg = mapping.evaluate(centre, fixation.radius_px, slip)[:2] - target
        if abs(error_deg).max() < 0.005:
            return slip if abs(slip).max() <= MAX_SLIP else None
        slip[:2] += 0.8 * error_deg @ to_slip
    return None
