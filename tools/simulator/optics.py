"""Where points of the eye appear, worked forwards from the eye to the camera."""

import numpy as np

from tools.simulator.kernels import CORNEA_INDEX, Floats, Globe
from tools.simulator.rig import Viewpoint, normalised


def mirror_points(view: Viewpoint, centre: Floats, radius: float) -> Floats:
    """The point of a sphere that reflects each LED into the camera."""
    points = centre[None]
    for _ in range(5):
        points = centre + radius * normalised(
            normalised(view.origin - points) + normalised(view.leds - points)
        )
    return points


def corneal_reflections(view: Viewpoint, globe: Globe, rotation: Floats) -> tuple[Floats, Floats]:
    """Each LED's place in the picture, and how far inside the limbus it is reflected, in mm."""
    axis = rotation[:, 2]
    points = mirror_points(view, axis * globe.cornea_z, globe.cornea_radius)
    off_axis = np.sqrt(np.maximum((points * points).sum(axis=1) - (points @ axis) ** 2, 0))
    return view.project(points), globe.limbus_radius - off_axis


def through_cornea(view: Viewpoint, globe: Globe, rotation: Floats, iris_points: Floats) -> Floats:
    """Pixels of points (x, y) on the iris plane, by Fermat's principle.

    The path lies in the plane of the point, the camera and the cornea's centre, so one angle
    fixes where it leaves the cornea. Newton's method finds the angle of least optical length.
    """
    centre = rotation[:, 2] * globe.cornea_z
    inner = iris_points @ rotation[:, :2].T + rotation[:, 2] * globe.iris_z - centre
    camera_distance = float(np.linalg.norm(view.origin - centre))
    towards = (view.origin - centre) / camera_distance
    along = inner @ towards
    sideways = inner - along[:, None] * towards
    aside = np.linalg.norm(sideways, axis=1) + 1e-12
    radius = globe.cornea_radius
    angle = np.arcsin(np.minimum(aside / radius, 1.0)) * 0.9
    for _ in range(6):
        cosine, sine = np.cos(angle), np.sin(angle)
        slope = curve = np.zeros_like(angle)
        for index, x, y in ((CORNEA_INDEX, along, aside), (1.0, camera_distance, 0.0)):
            length = np.hypot(radius * cosine - x, radius * sine - y)
            change = radius * (x * sine - y * cosine) / length
            slope = slope + index * change
            curve = curve + index * (radius * (x * cosine + y * sine) - change**2) / length
        angle = angle - np.clip(slope / np.maximum(curve, 1.0), -0.3, 0.3)
    exits = np.cos(angle)[:, None] * towards + (np.sin(angle) / aside)[:, None] * sideways
    return view.project(centre + radius * exits)
