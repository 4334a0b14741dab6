"""What gets between a camera and a pupil: lashes, glints, glare, spectacles and shadows."""

import numpy as np

from edge.vision.jit import Array
from tools.fitting.canvas import Canvas, ramp
from tools.fitting.scene import area_scale, ellipse_shape, rotation


def lashes(canvas: Canvas, roots: Array, heading: float, length: float, level: float) -> None:
    """Curved hairs from these points. A heading of 0 points to the lower lid."""
    dice, count = canvas.dice, len(roots)
    rng = dice.rng
    fan = -np.sign(np.cos(heading)) * dice.between(0, 0.45) * roots[:, 0]
    angles = heading - fan + rng.normal(0, dice.between(0.05, 0.35), count)
    if dice.chance(0.4):  # mascara sticks the tips together
        pitch = dice.between(0.15, 0.5)
        angles -= np.sign(np.cos(heading)) * ((roots[:, 0] % pitch) - pitch / 2) / length
    along = np.linspace(0, 1, 6)
    turning = angles[:, None] + (dice.spread(0.6) + rng.normal(0, 0.3, (count, 1))) * along
    steps = np.stack([np.sin(turning), np.cos(turning)], axis=-1)
    steps *= length * rng.uniform(0.4, 1.2, (count, 1, 1)) / len(along)
    lines = roots[:, None] + np.cumsum(steps, axis=1) - steps[:, :1]
    width, blur_px = dice.scale(0.012, 0.06), dice.scale(0.005, 0.05) * canvas.unit_px
    cover = np.maximum(
        canvas.strokes(lines, width * 0.6, blur_px), canvas.strokes(lines[:, :4], width, blur_px)
    )
    canvas.paint(cover * dice.between(0.6, 1), level)


def glints(canvas: Canvas, centre: Array, pupil_shape: Array) -> None:
    """LED reflections in and around the pupil: a few, a cluster or a ring."""
    dice, radius = canvas.dice, area_scale(pupil_shape)
    size = min(dice.scale(0.025, 0.14) * canvas.unit_px, 0.5 * radius)
    if dice.chance(0.35):
        count, ring = dice.count(4, 12), radius * dice.scale(0.25, 2.5)
        turns = np.linspace(0, 2 * np.pi, count, endpoint=False) + dice.angle()
        places = ring * np.column_stack([np.cos(turns), np.sin(turns)]) + dice.offset(0.35 * radius)
        size = min(size, ring * 2.2 / count)
    else:
        places = dice.rng.normal(0, radius * dice.scale(0.2, 1.2), (dice.count(1, 4), 2))
        places += dice.offset(0.7 * radius)
    level, softness = dice.scale(0.6, 5), dice.scale(0.3, 1.5)
    for place in places:
        shape = ellipse_shape(
            size * dice.scale(0.8, 1.5), size * dice.scale(0.7, 1.1), dice.angle()
        )
        if dice.chance(0.3):
            canvas.spot(centre + place, shape * 2, level, 2, dice.between(0.02, 0.1))
        canvas.spot(centre + place, shape, level, softness)


def sparkle(canvas: Canvas, centre: Array) -> None:
    """Small reflections off wet lids and oily skin."""
    dice = canvas.dice
    places = centre + dice.rng.normal(0, dice.scale(0.1, 0.8), (dice.count(3, 30), 1, 2)) * (1, 0.4)
    lines = places + dice.rng.normal(0, 0.025, (len(places), 2, 2))
    canvas.paint(canvas.strokes(lines, dice.scale(0.02, 0.06)), dice.scale(0.6, 2))


def glare(canvas: Canvas, centre: Array) -> None:
    """Reflections off spectacles, or of a window: opaque blots, or a veil with an edge."""
    dice, unit = canvas.dice, canvas.unit_px
    for _ in range(dice.count(1, 3)):
        size = dice.scale(0.12, 0.9) * unit
        shape = ellipse_shape(size, size * dice.scale(0.25, 1), dice.angle())
        blot = size < 0.5 * unit and dice.chance(0.5)
        place = centre + dice.offset(unit * (1.3 if blot else 0.7))
        canvas.spot(
            place, shape, 1.5, dice.scale(0.1, 1.2), 1.0 if blot else dice.scale(0.03, 0.25)
        )


def window(canvas: Canvas, centre: Array, radius: float) -> None:
    """Daylight mirrored in the cornea: broken panes that cover a part of the pupil."""
    dice, size = canvas.dice, canvas.unit_px * canvas.dice.scale(0.2, 0.7)
    axes = rotation(dice.angle()) @ np.diag([size, size * dice.scale(0.35, 1)])
    x, y = canvas.coordinates(centre + dice.offset(0.9 * radius), axes)
    pane = ramp(1 - np.maximum(abs(x), abs(y)), dice.scale(0.1, 0.6))
    detail = np.clip(
        dice.between(0.3, 1)
        + canvas.texture(size * dice.scale(0.15, 0.6), 3) * dice.between(0, 0.7),
        0,
        1,
    )
    canvas.image += pane * detail * dice.scale(0.08, 0.7)


def spectacle_rim(canvas: Canvas) -> None:
    dice = canvas.dice
    turns = np.linspace(0, 2 * np.pi, 40)
    rim = np.column_stack(
        [np.cos(turns) * dice.between(3.5, 6), np.sin(turns) * dice.between(2.2, 3.5)]
    )
    cover = canvas.strokes(rim[None] + dice.offset(0.4), dice.scale(0.1, 0.7), dice.scale(0.5, 4))
    canvas.paint(cover, dice.scale(0.02, 0.9))


def surroundings(canvas: Canvas, keep_clear: Array) -> None:
    """Dark things that are no pupil: moles, a nostril, the housing, a padded border."""
    dice, size = canvas.dice, np.array([canvas.width, canvas.height])
    for _ in range(dice.count(1, 3)):
        place, radius = (
            dice.rng.uniform(-0.05, 1.05, 2) * size,
            dice.scale(0.08, 1) * canvas.unit_px,
        )
        if np.hypot(*(place - keep_clear)) > 1.6 * canvas.unit_px + 2 * radius:
            shape = ellipse_shape(
                radius * dice.scale(1, 2), radius * dice.scale(0.4, 1), dice.angle()
            )
            canvas.spot(
                place, shape, dice.scale(0.02, 0.3), dice.scale(0.8, 2), dice.between(0.5, 1)
            )
    square = dice.chance(0.5)
    outward = rotation(dice.count(0, 3) * np.pi / 2 if square else dice.angle())
    distance, _ = canvas.coordinates(keep_clear, outward)
    beyond = distance - dice.between(1.3, 4) * canvas.unit_px
    canvas.paint(ramp(beyond, 1 if square else dice.scale(2, 40)), dice.between(0, 0.05))


def shading(canvas: Canvas) -> None:
    """Uneven light, and the lens's vignette."""
    dice = canvas.dice
    light = canvas.texture(canvas.unit_px * dice.scale(2, 6)) * dice.scale(0.03, 0.3)
    middle = dice.rng.uniform(0.2, 0.8, 2) * (canvas.width, canvas.height)
    x, y = canvas.coordinates(middle, np.eye(2) * max(canvas.width, canvas.height))
    canvas.image *= np.exp(light - (x * x + y * y) * dice.scale(0.1, 3.5))
