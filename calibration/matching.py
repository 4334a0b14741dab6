"""Tells which highlights are glints, and whose."""

from collections.abc import Sequence

import numpy as np

from calibration.eye import CORNEA_OFFSET_MM, CORNEA_RADIUS_MM, PUPIL_ORBIT_MM, Floats
from calibration.records import MAX_LEDS, Fixation, Optics

FOLLOWING = 0.5
"""A glint moves this share as far as the pupil. Glare on glasses or skin does not move."""
TRAIL_TOLERANCE_MM = 0.55
PATTERN_TOLERANCE_MM = 0.8
PATTERN_SCALES = np.geomspace(0.75, 1.4, 7)
MAX_REACH_MM = 7.5
"""From the pupil; anything further is off the cornea."""
MIN_SHARE_SEEN = 0.5
NEAR_TARGET_DEG = 30
"""From the targets' middle. Further out a glint has often left the cornea, and is not missed."""


def nearest_spots(fixations: Sequence[Fixation], expected_px: Floats, within_px: float) -> Floats:
    """For each target and each expected place, the spot there, or NaN."""
    found = np.full_like(expected_px, np.nan)
    for fixation, places, row in zip(fixations, expected_px, found, strict=True):
        if fixation.spots_px:
            spots = np.array(fixation.spots_px)
            distances = np.linalg.norm(places[:, None] - spots, axis=-1)
            near = distances.min(axis=1) <= within_px
            row[near] = spots[distances.argmin(axis=1)[near]]
    return found


def count_seen(glints_px: Floats) -> Floats:
    return np.asarray((~np.isnan(glints_px[..., 0])).sum(axis=0))


def least_seen(fixations: Sequence[Fixation]) -> float:
    """On how many targets a spot must show, to be taken for a glint."""
    targets = np.array([(each.yaw_deg, each.pitch_deg) for each in fixations])
    near = np.linalg.norm(targets - targets.mean(axis=0), axis=1) < NEAR_TARGET_DEG
    return max(MIN_SHARE_SEEN * int(near.sum()), 3)


def find_trails(fixations: Sequence[Fixation], px_per_mm: float) -> Floats:
    """Targets by trails: the spots that follow the pupil as a glint would, the steadiest first."""
    pupils = np.array([each.centre_px for each in fixations])
    carried = FOLLOWING * (pupils - pupils.mean(axis=0))[:, None]
    homes = np.array(
        [spot - carried[n, 0] for n, each in enumerate(fixations) for spot in each.spots_px]
    ).reshape(-1, 2)
    homes = homes[np.linalg.norm(homes - pupils.mean(axis=0), axis=1) < MAX_REACH_MM * px_per_mm]
    tolerance_px = TRAIL_TOLERANCE_MM * px_per_mm
    for _ in range(2):
        trails = nearest_spots(fixations, homes + carried, tolerance_px)
        offsets = np.nan_to_num(trails - carried - homes)
        homes = homes + offsets.sum(axis=0) / np.maximum(count_seen(trails), 1)[:, None]
    seen = count_seen(trails)
    scatter = np.linalg.norm(offsets, axis=-1).sum(axis=0) / tolerance_px
    chosen: list[int] = []
    for index in np.argsort(scatter - seen):
        taken = (trails[:, chosen] == trails[:, [index]]).all(axis=-1).any(axis=1)
        trails[taken, index] = np.nan
        if seen[index] - taken.sum() >= least_seen(fixations):
            chosen.append(index)
    return trails[:, chosen[:MAX_LEDS]]


def name_trails(
    trails: Floats, fixations: Sequence[Fixation], optics: Optics, px_per_mm: float
) -> tuple[Floats, Floats]:
    """The trails that the stated LEDs explain, and those LEDs."""
    if not (optics.leds_mm and optics.focal_length_px and trails.size):
        return trails[:, :0], np.empty((0, 3))
    leds = np.array(optics.leds_mm)
    pupils = np.array([each.centre_px for each in fixations])
    homes = np.nanmean(trails - FOLLOWING * (pupils - pupils.mean(axis=0))[:, None], axis=0)

    # A convex mirror shows each LED half a radius from its centre.
    depth_mm = optics.focal_length_px / px_per_mm + PUPIL_ORBIT_MM - CORNEA_OFFSET_MM
    ways = leds - np.array([0, 0, depth_mm])
    halfway = ways / np.linalg.norm(ways, axis=1, keepdims=True) - np.array([0, 0, 1])
    points = CORNEA_RADIUS_MM * halfway / np.linalg.norm(halfway, axis=1, keepdims=True)
    pattern = optics.focal_length_px * points[:, :2] / (depth_mm + points[:, 2:])

    # Each trail is tried as each LED, at each of several sizes: the distance is only a guess.
    patterns = np.repeat(PATTERN_SCALES[:, None, None] * pattern, len(homes) * len(leds), axis=0)
    shifts = homes[:, None] - PATTERN_SCALES[:, None, None, None] * pattern
    shifts = shifts.reshape(-1, 1, 1, 2)
    gaps = np.linalg.norm(patterns[:, :, None] + shifts - homes, axis=-1) / px_per_mm
    costs = np.minimum(gaps.min(axis=2), PATTERN_TOLERANCE_MM).sum(axis=1)
    # Among equal matches, the one that has the camera most nearly in front of the eye.
    costs += 0.02 * np.linalg.norm(shifts[:, 0, 0] - pupils.mean(axis=0), axis=1) / px_per_mm
    best = gaps[costs.argmin()]
    matched = [
        led
        for led, trail in enumerate(best.argmin(axis=1))
        if best[led, trail] < PATTERN_TOLERANCE_MM and best[:, trail].argmin() == led
    ]
    return trails[:, best.argmin(axis=1)[matched]], leds[matched]
