"""What goes into a fit, and what comes out."""

from math import sqrt
from typing import Annotated

from msgspec import Meta, Struct

MIN_TARGETS = 5
MAX_TARGETS = 32
MAX_TARGET_DEG = 45
MAX_LEDS = 8
MAX_PX_PER_MM = 500

Point = tuple[float, float]
Vector = tuple[float, float, float]
Degrees = Annotated[float, Meta(ge=-MAX_TARGET_DEG, le=MAX_TARGET_DEG)]


class Optics(Struct, frozen=True):
    """The camera's mode, and what the settings say of the rig. A profile holds for no other."""

    width: int
    height: int
    focal_length_px: float | None = None
    leds_mm: tuple[Vector, ...] = ()
    """From the lens: right and down in the picture, and towards the eye."""
    crop: tuple[int, ...] = ()
    """The part of the sensor that is pictured, where the camera says."""

    def __str__(self) -> str:
        stated = {"crop": self.crop, "focal length": self.focal_length_px, "LEDs": self.leds_mm}
        parts = (f", {name} {value}" for name, value in stated.items() if value)
        return f"{self.width}x{self.height}{''.join(parts)}"


class Fixation(Struct, frozen=True):
    """One eye held on one target: medians over its steady frames."""

    yaw_deg: float
    pitch_deg: float
    centre_px: Point
    semi_major_px: float
    semi_minor_px: float
    angle_deg: float
    spots_px: tuple[Point, ...] = ()
    """Every small highlight near the pupil, glint or not."""

    @property
    def radius_px(self) -> float:
        return sqrt(self.semi_major_px * self.semi_minor_px)


class EyeModel(Struct, frozen=True):
    """An eye before a pinhole camera, whose frame has x right, y down and z into the picture."""

    focal_length_px: Annotated[float, Meta(gt=0)]
    centre_mm: Vector
    """Of the eye's rotation."""
    head_axes: tuple[Vector, Vector, Vector]
    """The wearer's right, up and forward."""
    cornea_radius_mm: Annotated[float, Meta(gt=0)]
    cornea_offset_mm: float
    """From the centre of rotation to that of the cornea's curvature."""
    pupil_mm: Vector
    """The pupil's centre from the cornea's: right, up and along the eye's axis."""
    ovality: Point
    kappa_deg: Point
    """The eye's axis from its line of sight."""
    warp_deg: tuple[Point, Point, Point, Point, Point]
    """What the geometry leaves unexplained, as a quadratic of the gaze."""
    leds_mm: Annotated[tuple[Vector, ...], Meta(max_length=MAX_LEDS)]
    """Those whose glints were seen."""


class TargetError(Struct, frozen=True):
    yaw_deg: Degrees
    pitch_deg: Degrees
    error_deg: Annotated[float, Meta(ge=0, le=180)]
    """Under a model fitted to the other targets alone."""
    used: bool


class EyeCalibration(Struct, frozen=True):
    eye: Annotated[int, Meta(ge=0, le=1)]
    optics: Optics
    model: EyeModel
    knows_scale: bool
    """Whether the glints bore out the stated geometry, which then gives true millimetres."""
    targets: Annotated[
        tuple[TargetError, ...], Meta(min_length=MIN_TARGETS, max_length=MAX_TARGETS)
    ]
