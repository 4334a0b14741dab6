"""Flat paintings of eyes, far more varied than real ones, so that no camera comes as a surprise.

They share nothing with the simulator, which therefore stays a fair test of the fitted weights.
"""

from dataclasses import dataclass

import numpy as np

from edge.vision.jit import Array
from tools.fitting import clutter
from tools.fitting.canvas import Canvas, ramp
from tools.fitting.scene import Dice, Scene, area_scale, ellipse_shape, rotation

ASPECTS = (1.0, 4 / 3, 4 / 3, 4 / 3, 1.6, 16 / 9, 3 / 4)
PUPIL_WIDTHS = (0.026, 0.55)
"""As shares of the frame's longer side."""


@dataclass(frozen=True)
class Lid:
    """A lid's margin, from corner to corner."""

    height: float
    half_width: float
    lean: float
    sag: float

    def at(self, u: Array) -> Array:
        across = u * (1 / self.half_width)
        return np.asarray(
            (1 - across * across)
            * (self.height * (1 + self.lean * np.clip(across, -1, 1)) + self.sag)
        )

    def points(self, u: Array) -> Array:
        return np.column_stack([u, self.at(u)])


def _lids(dice: Dice, pupil: Array, pupil_radius: float, close_up: bool) -> tuple[Lid, Lid]:
    half_width, sag = dice.between(1.8, 3.0), dice.spread(0.25 if dice.chance(0.7) else 0.6)
    top, bottom = pupil[1] - dice.between(0.5, 1.4), pupil[1] + dice.between(0.55, 1.5)
    pose = dice.between(0, 1)
    if close_up and pose > 0.88:  # the lower lid across the pupil
        bottom = pupil[1] + pupil_radius * dice.between(0.1, 1)
    elif pose < 0.29:  # the upper lid on or near the pupil
        top = pupil[1] + pupil_radius * dice.between(-1.6, 0.7)
    elif pose < 0.37:
        bottom = pupil[1] + pupil_radius * dice.between(-0.3, 1.3)
    elif pose < 0.44:  # squinting
        top, bottom = (pupil[1] + side * pupil_radius * dice.between(0.3, 1.5) for side in (-1, 1))
    elif pose < 0.56:  # shut, or a slit below the pupil
        top = pupil[1] + pupil_radius + dice.between(0, 0.4)
        bottom = top + max(0.0, dice.between(-0.25, 0.35))
    arch = max(1 - (pupil[0] / half_width) ** 2, 0.45)
    return (
        Lid(top / arch - sag, half_width, dice.spread(0.2), sag),
        Lid(max(bottom, top) / arch - sag, half_width, dice.spread(0.2), sag),
    )


def _eyeball(
    canvas: Canvas, centre: Array, shape: Array, ratio: float, iris_level: float, pupil_level: float
) -> None:
    dice, unit = canvas.dice, canvas.unit_px
    canvas.image[:] = iris_level + (1 - iris_level) * dice.scale(0.06, 0.9)
    canvas.image *= 1 - np.minimum(canvas.u**2 * dice.between(0, 0.08), 0.6)
    roundness = dice.between(0, 0.3)  # the cornea bends the pupil's image, but not the iris's rim
    tilt = shape / ratio * (1 - roundness) + np.eye(2) * unit * roundness
    u, v = canvas.coordinates(centre + dice.offset(dice.scale(0.03, 0.12) * unit), tilt)
    out = np.sqrt(u * u + v * v)
    x, y = canvas.coordinates(centre, shape)
    radial, turn = np.sqrt(x * x + y * y), np.arctan2(y, x)
    fibres = np.sin(turn * dice.count(9, 30) + canvas.texture(unit * 0.4) * 2)
    pattern = fibres * dice.scale(0.005, 0.07) + canvas.texture(
        unit * dice.scale(0.05, 0.3)
    ) * dice.scale(0.01, 0.1)
    pattern += ramp(dice.between(1.2, 2) - radial, 0.5) * dice.between(-0.2, 0.25)  # collarette
    pattern -= ramp(out - 0.85, 0.35) * dice.between(-0.05, 0.3)  # limbal ring
    step = iris_level - pupil_level
    canvas.paint(
        ramp(1 - out, dice.scale(0.05, 0.6)), iris_level + pattern * min(iris_level, 2 * step)
    )
    wobble = np.sin(turn * dice.count(3, 6) + dice.angle()) * dice.scale(0.001, 0.015)
    uneven = (x * dice.spread(1) + y * dice.spread(1)) * (step * dice.scale(0.005, 0.12))
    softness = max(1 / area_scale(shape), dice.scale(0.01, 0.15))
    canvas.paint(ramp(1 + wobble - radial, softness), pupil_level + uneven)


def _skin(canvas: Canvas, upper: Lid, lower: Lid, level: float, hair_level: float) -> Array:
    """Paints the lids and face, and returns how much of each pixel the eye's opening covers."""
    dice, unit = canvas.dice, canvas.unit_px
    below_upper, above_lower = canvas.v - upper.at(canvas.u), lower.at(canvas.u) - canvas.v
    inside = np.minimum(np.minimum(below_upper, above_lower), upper.half_width - abs(canvas.u))
    canvas.image *= 1 - ramp(-below_upper, dice.scale(0.2, 1.5)) * dice.between(0, 0.9)
    skin = 1 + canvas.texture(unit * dice.scale(0.03, 0.2), dice.scale(1, 4)) * dice.scale(
        0.005, 0.07
    )
    skin += canvas.texture(unit * dice.scale(0.4, 1.5), 2) * dice.scale(0.01, 0.12)
    for side in (below_upper, below_upper, above_lower):  # creases
        fold = (side + dice.between(0.25, 1.5)) * (1 / dice.scale(0.05, 0.3))
        skin *= 1 - dice.scale(0.03, 0.5) / (1 + fold * fold)
    if dice.chance(0.3):  # lashes too fine or too blurred to tell apart fray the margin
        inside += canvas.texture(unit * dice.scale(0.05, 0.2)) * dice.scale(0.01, 0.06)
    opening = ramp(inside, max(1 / unit, dice.scale(0.02, 0.45)))
    canvas.paint(1 - opening, skin * level)
    span = np.linspace(-1, 1, 24) * upper.half_width
    for lid, outward, likelihood in ((upper, -1, 0.75), (lower, 1, 0.35)):
        if dice.chance(likelihood):  # the lash line, or eyeliner
            width = dice.scale(0.04, 0.55)
            line = lid.points(span) + np.array([0, outward * (width / 2 + dice.between(0, 0.12))])
            cover = canvas.strokes(line[None], width, dice.scale(0.02, 0.12) * unit)
            ragged = np.clip(
                dice.between(0.3, 1) + canvas.texture(unit * 0.15) * dice.between(0, 0.3), 0, 1
            )
            canvas.paint(cover * ragged, hair_level)
    if dice.chance(0.7):  # the brow
        band = ramp(
            dice.between(0.3, 0.8) - abs(canvas.v + dice.between(2.4, 4) - 0.05 * canvas.u**2), 0.6
        )
        hairs = np.clip(dice.between(0.3, 0.9) + canvas.texture(unit * 0.06, 6) * 0.3, 0, 1)
        canvas.paint(band * hairs, hair_level)
    return opening


def _lash_rows(canvas: Canvas, upper: Lid, lower: Lid, hair_level: float, shut: bool) -> None:
    dice = canvas.dice
    drooping = dice.chance(0.8 if shut else 0.4)
    for lid, heading, count, length in (
        (upper, 0 if drooping else np.pi, dice.scale(15, 190), dice.between(0.3, 1.7)),
        (
            upper,
            np.pi if dice.chance(0.7) else dice.angle(),
            dice.scale(4, 60),
            dice.between(0.2, 1.2),
        ),
        (lower, 0 if dice.chance(0.85) else np.pi, dice.scale(5, 50), dice.between(0.2, 0.8)),
    ):
        if dice.chance(0.85):
            roots = lid.points(dice.rng.uniform(-0.95, 0.95, round(count)) * lid.half_width)
            roots[:, 1] += dice.rng.uniform(0, 0.18, len(roots)) * (-1 if lid is upper else 1)
            level = (
                hair_level if dice.chance(0.8) else dice.between(0.3, 0.9)
            )  # lit lashes are pale
            clutter.lashes(canvas, roots, heading + dice.spread(0.4), length, level)


def _share_in_view(opening: Array, centre: Array, shape: Array) -> float:
    index = np.arange(64)
    turns = index * np.pi * (3 - 5**0.5)  # a sunflower covers a disc evenly
    disc = np.sqrt((index + 0.5) / len(index)) * np.stack([np.cos(turns), np.sin(turns)])
    x, y = np.round(shape @ disc + centre[:, None]).astype(int)
    framed = (x >= 0) & (y >= 0) & (x < opening.shape[1]) & (y < opening.shape[0])
    return float(opening[y[framed], x[framed]].sum() / len(index))


def paint_eye(dice: Dice, close_up: bool = False) -> Scene:
    """A scene whose frame is in linear light, with white near 1.

    A close-up has a large, plain pupil, which is easily taken for a dark iris.
    """
    ratio = dice.scale(0.16, 0.72)  # of the pupil to the iris
    share = ratio * (dice.scale(0.22, 0.65) if dice.chance(0.7) else dice.scale(0.1, 1))
    if close_up:
        ratio = dice.between(0.3, 0.8)
        share = min(dice.scale(0.15, 0.55), ratio * 1.1)
    share = min(max(share, PUPIL_WIDTHS[0]), PUPIL_WIDTHS[1])
    aspect = ASPECTS[dice.count(0, len(ASPECTS) - 1)]
    long = dice.scale(130, 240) if share > 0.06 else dice.scale(200, 320)
    size = np.round(long * np.array([min(aspect, 1), min(1 / aspect, 1)]))
    unit = share * long / 2 / ratio
    axes = unit * rotation(dice.spread(0.25) if dice.chance(0.7) else dice.angle())

    gaze = dice.offset(1) * (0.65, 0.25)
    gaze[0] = np.clip(gaze[0], -1.5, 1.5)
    oblique = dice.chance(0.22)  # from a camera well off the eye's axis, the pupil nears a corner
    if oblique:
        gaze[0] = dice.between(-1.8, 1.8)
    centre = size * (
        dice.rng.uniform(0.2, 0.8, 2) if dice.chance(0.75) else dice.rng.uniform(0, 1, 2)
    )
    slant = axes @ (gaze * 0.45 + dice.offset(0.3)) / unit
    flattening = dice.between(0.27, 0.65) if oblique else np.cos(min(float(np.hypot(*slant)), 1.2))
    shape = ellipse_shape(unit * ratio * flattening, unit * ratio, np.arctan2(slant[1], slant[0]))
    canvas = Canvas(
        np.empty((int(size[1]), int(size[0])), np.float32), centre - axes @ gaze, axes, dice
    )

    iris_level = dice.between(0.12, 0.6) if dice.chance(0.8) else dice.scale(0.06, 0.2)
    pupil_level = iris_level * (
        dice.between(0.05, 0.55) if dice.chance(0.7) else dice.between(0.5, 0.88)
    )
    if close_up and dice.chance(0.8):
        pupil_level = iris_level * dice.between(0.02, 0.45)
    hair_level = dice.scale(0.03, 0.4) if dice.chance(0.7) else pupil_level * dice.scale(0.5, 1.5)
    _eyeball(canvas, centre, shape, ratio, iris_level, pupil_level)
    if dice.chance(0.8):
        clutter.glints(canvas, centre, shape)
    if dice.chance(0.12):
        clutter.window(canvas, centre, area_scale(shape))
    upper, lower = _lids(dice, gaze, area_scale(shape) / unit, close_up)
    opening = _skin(canvas, upper, lower, max(dice.between(0.3, 1), iris_level * 0.9), hair_level)
    shown = _share_in_view(opening, centre, shape)
    if dice.chance(0.35):
        clutter.sparkle(canvas, lower.points(np.array([dice.spread(1)]))[0])
    _lash_rows(canvas, upper, lower, hair_level, shut=shown == 0)
    if dice.chance(0.2):
        clutter.glare(canvas, centre)
    if dice.chance(0.12):
        clutter.spectacle_rim(canvas)
    clutter.shading(canvas)
    if dice.chance(0.3):
        clutter.surroundings(canvas, centre)
    return Scene(canvas.image, centre, shape, shown)


def paint_no_eye(dice: Dice) -> Scene:
    """What a camera sees with its LED dead or its headset off: noise, or a blurred room."""
    size = (dice.count(100, 240), dice.count(130, 260))
    centre, unit = dice.rng.uniform(0, 1, 2) * size[::-1], dice.scale(10, 60)
    canvas = Canvas(
        np.full(size, dice.scale(0.01, 0.8), np.float32), centre, np.eye(2) * unit, dice
    )
    if dice.chance(0.6):
        for _ in range(dice.count(1, 3)):
            canvas.image *= np.exp(
                canvas.texture(dice.scale(3, 80), dice.scale(1, 4)) * dice.scale(0.05, 0.6)
            )
        clutter.shading(canvas)
    noise = dice.rng.normal(0, dice.scale(0.2, 40), size)
    frame = np.clip(canvas.image * 255 + noise, 0, 255).astype(np.uint8)
    return Scene(frame, centre, np.eye(2) * unit * 0.4, 0.0)
