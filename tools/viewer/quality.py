"""Measures a picture's exposure and focus."""

from math import cos, radians, sin
from typing import NamedTuple

import cv2
import numpy as np

from edge.exposure import CLIPPED
from edge.metering import brightness, window_around
from edge.settings import Roi
from hw.camera import Image
from pupilwire import Sample

_RAYS = np.linspace(0, 2 * np.pi, 48, endpoint=False)[:, None]
_PROFILE_STEP_PX = 0.5
_REACH = 0.7
"""Each side of the pupil's edge, in its short radii: short of its far side and of the sclera."""
_MIN_WINDOW = 4
_MIN_RADIUS_PX = 4.0
_MIN_CONTRAST = 4.0


class Quality(NamedTuple):
    grey: int
    """Of skin and sclera, as the device's own exposure control meters it."""
    clipped_share: float
    edge_px: float | None
    """How wide the pupil's edge is, in the frame's pixels: 2.5 sigma, for a Gaussian blur."""


def measure(image: Image, step: int, roi: Roi, sample: Sample | None) -> Quality:
    """The image is every `step`th pixel of the frame, to which the ROI and sample refer."""
    height, width = image.shape
    left, top = roi.x // step, roi.y // step
    across, down = min(roi.width // step, width - left), min(roi.height // step, height - top)
    window = Roi(left, top, across, down)
    if min(across, down) < _MIN_WINDOW:
        window = Roi(0, 0, width, height)
    edge_px = None
    if sample and sample.x_px is not None and sample.y_px is not None and sample.radius_px:
        x, y = sample.x_px / step, sample.y_px / step
        window = window_around(x, y, sample.radius_px / step, window)
        axes = (sample.semi_major_px or 0) / step, (sample.semi_minor_px or 0) / step
        edge_px = _edge_width(image, (x, y), axes, radians(sample.angle_deg or 0))
    pixels = image[window.y : window.y + window.height, window.x : window.x + window.width]
    clipped = float((pixels >= CLIPPED).mean())
    return Quality(brightness(image, window), clipped, edge_px and edge_px * step)


def _edge_width(
    image: Image, centre: tuple[float, float], axes: tuple[float, float], angle: float
) -> float | None:
    """The step from pupil to iris over its steepest slope. Medians ignore glints and lashes."""
    major, minor = axes
    if minor < _MIN_RADIUS_PX:
        return None
    normals = minor * np.cos(_RAYS) + 1j * major * np.sin(_RAYS)
    offsets = np.arange(-_REACH * minor, _REACH * minor, _PROFILE_STEP_PX)
    points = major * np.cos(_RAYS) + 1j * minor * np.sin(_RAYS) + offsets * normals / abs(normals)
    points = (complex(*centre) + points * complex(cos(angle), sin(angle))).astype(np.complex64)
    rays = cv2.remap(
        image.astype(np.float32),
        points.real.copy(),
        points.imag.copy(),
        cv2.INTER_LINEAR,
        borderMode=cv2.BORDER_REPLICATE,
    )
    profile = np.median(np.asarray(rays, np.float32), axis=0)
    contrast = float(profile[-1] - profile[0])
    if contrast < _MIN_CONTRAST:
        return None
    return contrast / float(np.gradient(profile, _PROFILE_STEP_PX).max())
