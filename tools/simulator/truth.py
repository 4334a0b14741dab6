"""What is really in a frame, from the geometry alone."""

from math import atan2, degrees, sqrt

import cv2
import msgspec
import numpy as np

from tools.simulator import optics
from tools.simulator.face import Face
from tools.simulator.subject import Anatomy, EyeState

MOSTLY_VISIBLE = 0.6
"""With less of the pupil showing, "no pupil" is a right answer too."""

_AROUND = np.exp(2j * np.pi * np.arange(96) / 96)
_HARMONICS = _AROUND[:, None] ** np.arange(2, 7)
_EQUAL_AREA_RINGS = np.sqrt((np.arange(6) + 0.5) / 6)[:, None, None]
_POLYGON_SHRINKAGE = sqrt(np.sinc(2 / len(_AROUND)))


class Truth(msgspec.Struct, frozen=True):
    """The ellipse has the moments of the whole pupil's image, hidden parts included."""

    visible: float
    """The share of the pupil that is in the frame and clear of the lids."""
    x_px: float
    y_px: float
    radius_px: float
    semi_major_px: float
    semi_minor_px: float
    angle_deg: float
    glints_px: tuple[tuple[float, float] | None, ...]
    """One for each LED; None if it misses the cornea or is hidden."""
    state: EyeState


def find_truth(anatomy: Anatomy, face: Face, state: EyeState) -> Truth:
    globe, rotation, lids = anatomy.globe(state), anatomy.rotation(state), anatomy.lids(state)
    edge = _AROUND * globe.pupil_radius * (1 + (_HARMONICS @ anatomy.ripples).real)
    iris_points = np.column_stack([edge.real + globe.pupil_x, edge.imag + globe.pupil_y])
    outline = optics.through_cornea(face.view, globe, rotation, iris_points)

    middle = outline.mean(axis=0)
    moments = cv2.moments((outline - middle).astype(np.float32))
    area = max(moments["m00"], 1e-9)
    xx, xy, yy = (moments[name] / area for name in ("mu20", "mu11", "mu02"))
    spread = sqrt((xx - yy) ** 2 + 4 * xy * xy)
    major, minor = (
        sqrt(max(2 * (xx + yy + sign * spread), 0)) / _POLYGON_SHRINKAGE for sign in (1, -1)
    )

    inside = (middle + _EQUAL_AREA_RINGS * (outline - middle)).reshape(-1, 2)
    glints, on_cornea = optics.corneal_reflections(face.view, globe, rotation)
    seen = (on_cornea > 0) & (face.clearance_mm(lids, glints) > 0)
    return Truth(
        visible=float(np.mean(face.clearance_mm(lids, inside) > 0)),
        x_px=float(middle[0] + moments["m10"] / area),
        y_px=float(middle[1] + moments["m01"] / area),
        radius_px=sqrt(major * minor),
        semi_major_px=major,
        semi_minor_px=minor,
        angle_deg=degrees(atan2(2 * xy, xx - yy) / 2) % 180,
        glints_px=tuple(
            (x, y) if shows else None for (x, y), shows in zip(glints.tolist(), seen, strict=True)
        ),
        state=state,
    )
