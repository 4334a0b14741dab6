"""Where the pupil and the glints of a model eye appear in the picture.

The cornea is a sphere, so a ray stays in one plane with its centre, and is known by how far it
passes from that centre. Arrays broadcast: the fit tries many eyes and gazes in one call.
"""

from collections.abc import Callable
from typing import Any, NamedTuple, Self

import numpy as np
from msgspec.structs import astuple

from calibration.records import EyeModel, Optics

Floats = np.ndarray[Any, np.dtype[np.float64]]

CORNEA_RADIUS_MM, CORNEA_OFFSET_MM, PUPIL_DEPTH_MM = 7.8, 5.5, 4.2
"""A schematic adult eye."""
PUPIL_ORBIT_MM = 10.3
"""The radius on which its pupil seems to move."""
MAGNIFICATION = 1.13
"""Of its pupil, by its cornea."""
REFRACTIVE_INDEX = 1.336
WARP_UNIT_DEG = 20.0
_RIM = np.exp(2j * np.pi * np.arange(8) / 8)


class Eyes(NamedTuple):
    """The fields of EyeModel as arrays, with any leading axes."""

    focal_length_px: Floats
    centre_mm: Floats
    head_axes: Floats
    cornea_radius_mm: Floats
    cornea_offset_mm: Floats
    pupil_mm: Floats
    ovality: Floats
    kappa_deg: Floats
    warp_deg: Floats
    leds_mm: Floats

    @classmethod
    def of(cls, model: EyeModel) -> Self:
        *others, leds = (np.array(field, dtype=float) for field in astuple(model))
        return cls._make([*others, leds.reshape(-1, 3)])


class View(NamedTuple):
    centre_px: Floats
    radius_px: Floats
    elongation: Floats
    """(major - minor) / (major + minor), as a vector at twice the major axis's angle."""
    glints_px: Floats
    facing: Floats
    """The cosine of the angle between the eye's axis and the way to the camera."""


def direction(gaze_deg: Floats) -> Floats:
    """Yaw and pitch as the wearer's right, up and forward."""
    yaw, pitch = np.moveaxis(np.radians(gaze_deg), -1, 0)
    return np.stack([np.cos(pitch) * np.sin(yaw), np.sin(pitch), np.cos(pitch) * np.cos(yaw)], -1)


def angle_between_deg(gaze_deg: Any, other_deg: Any) -> Floats:
    chord = _length(direction(np.asarray(gaze_deg)) - direction(np.asarray(other_deg)))[..., 0]
    return np.asarray(np.degrees(2 * _arcsin(chord / 2)))


def principal_point(optics: Optics) -> Floats:
    return np.array([(optics.width - 1) / 2, (optics.height - 1) / 2])


def look(eyes: Eyes, optics: Optics, gaze_deg: Floats, diameter_mm: Floats) -> View:
    axes = _listing(_warped(gaze_deg, eyes.warp_deg)) @ eyes.head_axes
    axes = _listing(eyes.kappa_deg) @ axes
    cornea = eyes.centre_mm + eyes.cornea_offset_mm[..., None] * axes[..., 2, :]
    oval = eyes.ovality[..., :1] + 1j * eyes.ovality[..., 1:]
    rim = diameter_mm[..., None] / 2 * (_RIM + oval * _RIM.conj())
    rim_mm = np.stack([rim.real, rim.imag, 0 * rim.real], -1) + eyes.pupil_mm[..., None, :]
    centre, radius = cornea[..., None, :], eyes.cornea_radius_mm[..., None, None]

    def pixels(rays: Floats) -> Floats:
        slopes = rays[..., :2] / rays[..., 2:]
        return slopes * eyes.focal_length_px[..., None, None] + principal_point(optics)

    return View(
        *_ellipse(pixels(_refracted(centre, radius, rim_mm @ axes))),
        pixels(_reflected(centre, radius, eyes.leds_mm - centre)),
        -(axes[..., 2, :] * cornea / _length(cornea)).sum(-1),
    )


def _length(vectors: Floats) -> Floats:
    return np.asarray(np.sqrt((vectors * vectors).sum(-1, keepdims=True)) + 1e-12)


def _arcsin(sine: Floats) -> Floats:
    return np.arcsin(np.clip(sine, -1, 1))


def _warped(gaze_deg: Floats, warp_deg: Floats) -> Floats:
    x, y = np.moveaxis(gaze_deg / WARP_UNIT_DEG, -1, 0)
    terms = np.stack([x, y, x * x, x * y, y * y], -1)
    return np.asarray(gaze_deg + (terms[..., None] * warp_deg).sum(-2))


def _listing(gaze_deg: Floats) -> Floats:
    """The axes, as rows, of an eye that has turned from straight ahead by the shortest way."""
    halfway = direction(gaze_deg) + np.array([0, 0, 1])
    halfway /= _length(halfway)
    mirror = np.eye(3) - 2 * halfway[..., :, None] * halfway[..., None, :]
    return np.asarray(mirror * np.array([[1], [1], [-1]]))


def _refracted(centre: Floats, radius: Floats, inside: Floats) -> Floats:
    """Rays from the camera to points under the cornea, which are given from its centre."""

    def path(slant: Floats) -> tuple[Floats, Floats]:
        miss = REFRACTIVE_INDEX * _length(inside) * np.sin(slant)
        return miss, slant + _arcsin(miss / radius) - _arcsin(miss / (REFRACTIVE_INDEX * radius))

    return _ray(centre, inside, path)


def _reflected(centre: Floats, radius: Floats, lights: Floats) -> Floats:
    """Rays from the camera to the reflections of lights, given from the cornea's centre."""

    def path(incidence: Floats) -> tuple[Floats, Floats]:
        miss = radius * np.sin(incidence)
        return miss, 2 * incidence - _arcsin(miss / _length(lights))

    return _ray(centre, lights, path)


def _ray(centre: Floats, ends: Floats, path: Callable[[Floats], tuple[Floats, Floats]]) -> Floats:
    """`path` takes an angle to how far its ray misses the centre, and how far round it ends."""
    distance = _length(centre)
    ahead = centre / distance
    along = (ends * ahead).sum(-1, keepdims=True)
    aside = ends - along * ahead
    wanted = np.arctan2(_length(aside), -along)
    angle = wanted / 2
    for _ in range(5):  # The sweep is nearly proportional to the angle.
        miss, sweep = path(angle)
        angle = angle * wanted / (sweep - _arcsin(miss / distance))
    return np.asarray(ahead + aside / _length(aside) * np.tan(_arcsin(path(angle)[0] / distance)))


def _ellipse(rim_px: Floats) -> tuple[Floats, Floats, Floats]:
    """The centroid, radius and elongation of the smooth outline through the points."""
    rim = rim_px[..., 0] + 1j * rim_px[..., 1]
    mean = rim.mean(-1)
    rim = rim - mean[..., None]
    tangents = np.fft.ifft(np.fft.fft(rim) * 1j * np.array([0, 1, 2, 3, 0, -3, -2, -1]))
    sectors = (rim.conj() * tangents).imag
    centre = mean + 2 / 3 * (rim * sectors).sum(-1) / sectors.sum(-1)
    forwards, backwards = (rim / _RIM).mean(-1), (rim * _RIM).mean(-1)
    elongation = forwards * backwards / np.maximum(abs(forwards), abs(backwards)) ** 2
    return (
        np.stack([centre.real, centre.imag], -1),
        np.sqrt(abs(sectors.mean(-1))),
        np.stack([elongation.real, elongation.imag], -1),
    )
