"""Plain eyes with exact truth, drawn by code that neither the fitting nor the simulator uses."""

import cv2
import numpy as np


def draw_eye(
    x,
    y,
    radius,
    size=(320, 240),
    *,
    aspect=1.0,
    angle_deg=0.0,
    lid=None,
    glints=(),
    noise=1.5,
    seed=0,
):
    """`lid` is the upper lid's height above the centre and `glints` are places, in radii."""
    columns, rows = np.meshgrid(np.arange(size[0]) - x, np.arange(size[1]) - y)
    cos, sin = np.cos(np.radians(angle_deg)), np.sin(np.radians(angle_deg))
    along, across = columns * cos + rows * sin, rows * cos - columns * sin
    distance = np.hypot(along * aspect**0.5, across / aspect**0.5)

    def cover(inside):
        return np.clip(inside + 0.5, 0, 1)

    image = 170 - 70 * cover(2.4 * radius - distance) - 75 * cover(radius - distance)
    for right, down in glints:
        spot = cover(0.14 * radius - np.hypot(columns - right * radius, rows - down * radius))
        image += (255 - image) * spot
    arch = columns**2 / (16 * radius)
    below_lid = rows + (2 if lid is None else lid) * radius - arch
    image += (150 - image) * (1 - cover(np.minimum(below_lid, 2.2 * radius - rows - arch)))
    image = cv2.GaussianBlur(image, (0, 0), 0.7) + np.random.default_rng(seed).normal(
        0, noise, image.shape
    )
    return np.clip(image + 0.5, 0, 255).astype(np.uint8)


def shut_eye(x, y, radius, **options):
    return draw_eye(x, y, radius, lid=-2.4, **options)


def distance(pupil, x, y):
    assert pupil.found
    return np.hypot(pupil.x_px - x, pupil.y_px - y)
