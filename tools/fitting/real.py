"""Scenes from labelled sets, varied so that a few people and cameras stand for many."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from edge.pupil import Pupil
from edge.tracker import Tracker
from edge.vision.jit import Array
from hw.errors import InputError
from tools.evaluation.labels import LabelledSet
from tools.evaluation.scoring import answers
from tools.fitting import clutter
from tools.fitting.camera import photograph
from tools.fitting.canvas import Canvas
from tools.fitting.scene import Dice, Scene, ellipse_shape, rotation

SURE = 0.9
HARD_REPEATS = 5
"""Most frames of a video are easy; the few that are not have the most to teach."""


def _shape_of(pupil: Pupil) -> Array:
    return ellipse_shape(pupil.semi_major_px, pupil.semi_minor_px, np.radians(pupil.angle_deg))


def labelled_scenes(labelled: LabelledSet, tracker: Tracker) -> list[Scene]:
    """The tracker must have been fitted on painted eyes alone.

    Labels are good to about a pixel and many give no size. Where a sure pupil agrees with its
    label it takes the label's place, so those outlines are model-labelled.
    """
    _, frames, pupils = zip(*answers(labelled, tracker), strict=True)
    labels = np.array([entry.label.pupil or [np.nan] * 5 for entry in labelled.entries])
    found = np.array([(pupil.x_px, pupil.y_px) for pupil in pupils])
    sure = np.array([pupil.confidence >= SURE for pupil in pupils])
    agreed = np.flatnonzero(
        sure & (np.hypot(*(found - labels[:, :2]).T) <= 0.8 * labelled.tolerance_px)
    )
    if not agreed.size:
        raise InputError(f"no label of {labelled.name} is near a pupil; check its coordinates")
    bias = np.median(found[agreed] - labels[agreed, :2], axis=0)
    scenes = []
    for index, (frame, (x, y, a, b, angle)) in enumerate(zip(frames, labels, strict=True)):
        nearest = agreed[abs(agreed - index).argmin()]
        scene = Scene(
            frame, found[nearest], _shape_of(pupils[nearest]), 1.0, True, labelled.tolerance_px
        )
        if nearest == index:
            scenes.append(scene)
        elif not np.isnan(x):
            sized = not np.isnan(a)
            shape = ellipse_shape(a, b, np.radians(angle)) if sized else scene.shape
            scenes += [
                replace(scene, centre=np.array([x, y]) + bias, shape=shape, exact=sized)
            ] * HARD_REPEATS
        elif not sure[index]:  # some sets call a plain pupil under a low lid a blink
            scenes += [replace(scene, shown=0.0, exact=False)] * 2
    return scenes


def _moved(scene: Scene, dice: Dice) -> Scene:
    height, width = scene.frame.shape
    size = np.array([width, height]) * min(dice.scale(200, 320) / max(width, height), 1.3)
    zoom = size[0] / width * dice.scale(0.8, 1.3 if dice.chance(0.6) else 2.6)
    zoom = min(zoom, 0.25 * size.min() / scene.radius)
    squeeze = ellipse_shape(dice.scale(0.85, 1.1), dice.scale(0.9, 1.15), dice.angle())
    matrix = zoom * rotation(dice.spread(0.2) if dice.chance(0.75) else dice.angle()) @ squeeze
    place = size * np.clip(scene.centre / (width, height) + dice.offset(0.13), 0.04, 0.96)
    return scene.warped(matrix, place - matrix @ scene.centre, round(size[0]), round(size[1]))


def _cluttered(scene: Scene, dice: Dice) -> Scene:
    axes = rotation(dice.spread(0.4)) * scene.radius * dice.between(1.6, 3.5)
    canvas = Canvas(scene.frame.astype(np.float32) / 255, scene.centre, axes, dice)
    if dice.chance(0.3):
        across = dice.rng.uniform(-2, 2, dice.count(10, 70))
        roots = np.column_stack([across, 0.1 * across**2 - dice.between(0.4, 1.2)])
        clutter.lashes(
            canvas,
            roots,
            dice.spread(0.5),
            dice.between(0.6, 1.6),
            float(canvas.image.min()) * dice.scale(0.6, 2),
        )
    if dice.chance(0.3):
        clutter.glints(canvas, scene.centre, scene.shape)
    if dice.chance(0.12):
        clutter.glare(canvas, scene.centre)
    if dice.chance(0.1):
        clutter.spectacle_rim(canvas)
    if dice.chance(0.4):
        clutter.shading(canvas)
    return replace(scene, frame=canvas.image)


def varied(scenes: Sequence[Scene], count: int, dice: Dice) -> Iterator[Scene]:
    for _ in range(count):
        scene = scenes[dice.count(0, len(scenes) - 1)]
        if dice.chance(0.85):
            scene = _moved(scene, dice)
        yield photograph(_cluttered(scene, dice), dice) if dice.chance(0.55) else scene
