"""What the tracker says about one frame."""

from enum import StrEnum
from math import nan

import msgspec


class Method(StrEnum):
    """The clustering that decided a segmentation."""

    NONE = "none"
    FCM = "fcm"
    GMM = "gmm"


class Pupil(msgspec.Struct, frozen=True, gc=False):
    """Pixel centres lie at integers, x right and y down, in the full frame."""

    found: bool
    x_px: float
    y_px: float
    radius_px: float
    """Of the circle with the ellipse's area."""
    semi_major_px: float
    semi_minor_px: float
    angle_deg: float
    """Of the major axis, from +x towards +y, in [0, 180)."""
    confidence: float
    """The probability that this pupil is right."""
    method: Method


NO_PUPIL = Pupil(False, nan, nan, nan, nan, nan, nan, 0.0, Method.NONE)


class Clusters(msgspec.Struct, frozen=True):
    """The grey levels around a likely pupil, and how they were divided. Empty if there was none."""

    darkest: float = 0.0
    span: float = 0.0
    counts: tuple[int, ...] = ()
    """Of equal bins from `darkest`, over `span`; the last also holds all that is brighter."""
    centres: tuple[float, float, float] = (0.0, 0.0, 0.0)
    threshold: float = 0.0
