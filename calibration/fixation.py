"""Many frames of one eye on one target, reduced to a fixation that no stray frame can move."""

from typing import NamedTuple

import numpy as np

from calibration.records import Fixation, Point

SAME_SPOT_RADII = 0.08


class Look(NamedTuple):
    target_deg: Point
    pupils: list[tuple[float, ...]]
    """For each frame: x, y, semi-major and semi-minor axes, and angle."""
    spots_px: list[list[Point]]
    """For some of the frames: the highlights, from that frame's pupil."""


def summarise(look: Look) -> Fixation:
    x, y, major, minor, angle = np.array(look.pupils).T
    centre, size = np.median([x, y], axis=1), float(np.median(major + minor)) / 2
    # As a vector, since the angle of a nearly round pupil is anything.
    stretches = (major - minor) / 2 * np.exp(2j * np.radians(angle))
    stretch = complex(np.median(stretches.real), np.median(stretches.imag))

    spots = np.array([spot for frame in look.spots_px for spot in frame]).reshape(-1, 2)
    steady = []
    while len(spots):
        same = np.linalg.norm(spots - spots[0], axis=1) < max(SAME_SPOT_RADII * size, 1)
        if 2 * same.sum() > len(look.spots_px):
            steady.append(tuple((centre + np.median(spots[same], axis=0)).tolist()))
        spots = spots[~same]
    return Fixation(
        *look.target_deg,
        tuple(centre.tolist()),
        size + abs(stretch),
        size - abs(stretch),
        float(np.angle(stretch, deg=True)) / 2 % 180,
        tuple(steady),
    )
