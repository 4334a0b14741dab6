"""What cheap cameras do to a scene: blur, tone curves, haze, noise, banding and compression."""

from dataclasses import replace

import cv2
import numpy as np

from edge.vision.jit import Array
from tools.fitting.scene import Dice, Scene

MIN_CONTRAST = 3
"""Grey levels between pupil and iris, below which a scene is too dim to learn from."""


def _blurred(image: Array, radius: float, dice: Dice) -> Array:
    sigma = radius * (dice.scale(0.08, 0.3) if dice.chance(0.2) else dice.scale(0.015, 0.1))
    if sigma > 0.35:
        image = cv2.GaussianBlur(image, (0, 0), min(sigma, 6))
    if dice.chance(0.1):
        smear, turn = np.zeros((15, 15), np.float32), dice.angle()
        reach = np.round(
            min(radius * dice.between(0.1, 0.5), 7) * np.array([np.cos(turn), np.sin(turn)])
        )
        cv2.line(smear, (7 - reach).astype(int).tolist(), (7 + reach).astype(int).tolist(), (1,))
        image = cv2.filter2D(image, -1, smear / smear.sum())
    if dice.chance(0.1):  # sharpening leaves halos
        image = image + (image - cv2.GaussianBlur(image, (0, 0), 1.5)) * dice.between(0.3, 1.2)
    return image


def _levels(image: Array, scene: Scene) -> tuple[float, float]:
    """Of the pupil and of what lies just outside it, in spite of lids and glints."""
    turns = np.linspace(0, 2 * np.pi, 16, endpoint=False)
    ring = (scene.shape @ np.stack([np.cos(turns), np.sin(turns)])).T
    last = np.array(image.shape[::-1]) - 1
    inner, outer = (
        image[tuple(np.clip(scene.centre + ring * k, 0, last).astype(int).T[::-1])]
        for k in (0.6, 1.35)
    )
    return float(np.sort(inner)[3]), float(np.sort(outer)[6])


def photograph(scene: Scene, dice: Dice) -> Scene:
    """From a float frame with white near 1 to a uint8 one."""
    image = _blurred(scene.frame, scene.radius, dice)
    exposure = min(
        dice.scale(0.7, 1.7), 0.8 / max(*_levels(image, scene), 0.1)
    )  # the iris never clips
    image = cv2.pow(np.maximum(image * exposure, 0), dice.scale(0.55, 1.3))
    haze = dice.between(0.1, 0.6) if dice.chance(0.25) else dice.between(-0.03, 0.08)
    gain = dice.scale(0.15, 0.6) if dice.chance(0.25) else dice.between(0.7, 1.15)
    pupil, iris = _levels(image, scene)
    contrast = abs(iris - pupil) * 255 * (1 - haze)
    gain = min(max(gain, MIN_CONTRAST / max(contrast, 1)), 1.2)
    image = (image * (1 - haze) + haze) * (255 * gain)
    sigma = min(dice.scale(0.3, 9), max(contrast * gain * 0.3, 0.3))
    noise = dice.rng.standard_normal(image.shape, np.float32)
    image += (cv2.blur(noise, (2, 2)) * 1.5 if dice.chance(0.4) else noise) * sigma
    if dice.chance(0.1):
        rows = np.arange(len(image), dtype=np.float32)[:, None]
        image *= 1 + np.sin(rows * dice.scale(0.05, 2) + dice.angle()) * dice.scale(0.02, 0.15)
    frame = np.clip(image + 0.5, 0, 255).astype(np.uint8)
    if dice.chance(0.3):
        quality = dice.count(40 if contrast * gain > 20 else 85, 95)
        _, encoded = cv2.imencode(".jpg", frame, [cv2.IMWRITE_JPEG_QUALITY, quality])
        frame = np.asarray(cv2.imdecode(encoded, cv2.IMREAD_GRAYSCALE))
    return replace(scene, frame=frame)
