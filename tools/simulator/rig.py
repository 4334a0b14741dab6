"""Where the camera and the LEDs sit.

The head frame has its origin at the eye's centre of rotation, x to the wearer's right, y up and
z forward. The camera frame has x right and y down in the picture, and z into it.
"""

from math import cos, radians, sin, tan
from typing import Annotated

import numpy as np
from msgspec import Meta

from tools.simulator.kernels import Floats, Pinhole
from tools.simulator.schema import Degrees, Offset, Table

EYE_FRONT_MM = np.array([0.0, 0.0, 11.0])
"""About where the pupil appears when the eye looks ahead; the camera is placed around it."""


class Rig(Table, frozen=True, kw_only=True):
    azimuth_deg: Degrees = 8.0
    elevation_deg: Degrees = -18.0
    distance_mm: Annotated[float, Meta(ge=18, le=300)] = 32.0
    roll_deg: Annotated[float, Meta(ge=-360, le=360)] = 0.0
    mirrored: bool = False
    fov_deg: Annotated[float, Meta(ge=2, le=110)] = 56.0
    aim_mm: tuple[Offset, Offset] = (0.0, 0.0)
    leds_mm: Annotated[
        tuple[tuple[Offset, Offset, Offset], ...], Meta(min_length=1, max_length=32)
    ] = (
        (-11.0, 5.0, 2.0),
        (11.0, 5.0, 2.0),
    )
    glints: bool = True
    """False stands for diffuse light."""

    def focal_length_px(self, width: int) -> float:
        return width / 2 / tan(radians(self.fov_deg) / 2)


def direction(yaw_deg: float, pitch_deg: float) -> Floats:
    yaw, pitch = radians(yaw_deg), radians(pitch_deg)
    return np.array([cos(pitch) * sin(yaw), sin(pitch), cos(pitch) * cos(yaw)])


def normalised(vectors: Floats) -> Floats:
    return np.asarray(vectors / np.sqrt((vectors * vectors).sum(axis=-1, keepdims=True)))


class Viewpoint:
    """A rig at one moment, for one frame size, in the head frame."""

    def __init__(
        self,
        rig: Rig,
        size: tuple[int, int],
        slip_mm: tuple[float, float, float] = (0.0, 0.0, 0.0),
        removed: float = 0.0,
    ) -> None:
        width, height = self.size = size
        position = EYE_FRONT_MM + rig.distance_mm * direction(rig.azimuth_deg, rig.elevation_deg)
        forward = normalised(EYE_FRONT_MM + np.array([*rig.aim_mm, 0.0]) - position)
        right = normalised(np.cross([0.0, 1.0, 0.0], forward))
        down = np.cross(right, forward)
        turn_cos, turn_sin = cos(radians(rig.roll_deg)), sin(radians(rig.roll_deg))
        axes = np.column_stack(
            [
                (turn_cos * right + turn_sin * down) * (-1 if rig.mirrored else 1),
                turn_cos * down - turn_sin * right,
                forward,
            ]
        )
        self.focal_px = rig.focal_length_px(width)
        # Far enough to carry the face out of the picture, whatever the lens takes in.
        lift_mm = 120 + 2 * rig.distance_mm * max(size) / self.focal_px
        self.origin = position + slip_mm - removed * (lift_mm * down + 20 * forward)
        self.leds = self.origin + np.array(rig.leds_mm, dtype=float) @ axes.T
        intrinsics = np.array(
            [[self.focal_px, 0, (width - 1) / 2], [0, self.focal_px, (height - 1) / 2], [0, 0, 1]]
        )
        self.to_pixel = intrinsics @ axes.T
        self.pinhole = Pinhole(self.origin, np.ascontiguousarray(np.linalg.inv(self.to_pixel)))
        self.pixel_mm = rig.distance_mm / self.focal_px

    def project(self, points: Floats) -> Floats:
        pixels = (points - self.origin) @ self.to_pixel.T
        return np.asarray(pixels[..., :2] / pixels[..., 2:])
