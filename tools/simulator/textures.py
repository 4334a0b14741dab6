"""Seeded near-infrared albedo of iris and skin."""

import cv2
import numpy as np

from tools.simulator.kernels import IRIS_TEXTURE_HOLE, Image

IRIS_TEXELS = 256
SKIN_TEXELS = 640
SKIN_TEXELS_PER_MM = 9.0


def _noise(random: np.random.Generator, cells: tuple[int, int], size: int) -> Image:
    """Smooth noise of about unit spread, with `cells` (rows, columns) independent values."""
    coarse = random.standard_normal(cells, dtype=np.float32)
    return np.asarray(cv2.resize(coarse, (size, size), interpolation=cv2.INTER_CUBIC), np.float32)


def _bump(offset: np.ndarray, width: float) -> Image:
    return np.asarray(np.exp(-np.minimum((offset / width) ** 2, 30)), np.float32)


def iris(random: np.random.Generator, albedo: float) -> Image:
    """Radial fibres, crypts, a wavy collarette and a dark outer ring, seen from the front."""
    size = IRIS_TEXELS
    radius = np.linspace(0, 1, size, dtype=np.float32)
    outwards = (radius - IRIS_TEXTURE_HOLE) / (1 - IRIS_TEXTURE_HOLE)
    collarette = outwards - random.uniform(0.25, 0.4) - 0.04 * _noise(random, (24, 1), size)
    crypts = np.maximum(_noise(random, (44, 18), size) - 1, 0) * _bump(collarette - 0.12, 0.3)
    pattern = (
        0.09 * _noise(random, (150, 9), size) * (1.2 - 0.7 * outwards)
        + 0.06 * _noise(random, (50, 26), size)
        + 0.05 * _noise(random, (9, 5), size)
        + 0.2 * _bump(collarette, 0.09)
        - 0.35 * crypts
    )
    shading = 1 - random.uniform(0.1, 0.4) * _bump(outwards - 1, 0.3)
    shading *= 1 - random.uniform(0.0, 0.3) * _bump(outwards, 0.15)
    polar = albedo * shading * np.exp(random.uniform(0.4, 1.4) * pattern)
    x, y = np.meshgrid(*[np.linspace(-1, 1, size, dtype=np.float32)] * 2)
    distance, angle = cv2.cartToPolar(x, y)
    front = cv2.remap(
        polar.astype(np.float32),
        distance * (size - 1),
        angle * np.float32((size - 1) / (2 * np.pi)),
        cv2.INTER_LINEAR,
        borderMode=cv2.BORDER_REPLICATE,
    )
    return np.asarray(front, np.float32)


def skin(random: np.random.Generator, upper_lid_mm: float, nose_side: float) -> tuple[Image, Image]:
    """Albedo, with lid folds and a brow, and the pores' gloss. Rows run up the face."""
    size = SKIN_TEXELS
    x = ((np.arange(size) - size / 2) / SKIN_TEXELS_PER_MM).astype(np.float32)
    y = x[:, None]
    near_eye = _bump(x, 15.0)
    crease = y - (upper_lid_mm + random.uniform(2.5, 4.5)) + x * x / 34
    pouch = y + random.uniform(9, 11.5) - x * x / 45
    fine = _noise(random, (330, 250), size)
    albedo = (
        1
        + 0.035 * _noise(random, (14, 14), size)
        + 0.015 * _noise(random, (150, 40), size)
        + 0.015 * fine
        - random.uniform(0.1, 0.45) * near_eye * _bump(crease, 0.5)
        - random.uniform(0.05, 0.2) * near_eye * _bump(crease - 1, 2.2)
        - random.uniform(0.03, 0.16) * near_eye * _bump(pouch, 0.8)
    )
    albedo *= random.uniform(0.5, 0.72) * (1 - random.uniform(0.5, 0.9) * _brow(random, nose_side))
    return albedo.astype(np.float32), np.maximum(0.5 + 0.6 * fine, 0) ** 2


def _brow(random: np.random.Generator, nose_side: float) -> Image:
    count = 700
    across = random.uniform(-17, 24, count)
    height = random.uniform(16, 21) - (across - 6) ** 2 / 90 + random.normal(0, 1.5, count)
    roots = np.column_stack([-nose_side * across, height])
    growth = np.column_stack(
        [-nose_side * random.uniform(2, 5, count), 1 - across / 12 + random.normal(0, 0.7, count)]
    )
    hairs = np.stack([roots, roots + growth], axis=1) * SKIN_TEXELS_PER_MM + SKIN_TEXELS / 2
    canvas = np.zeros((SKIN_TEXELS, SKIN_TEXELS), np.uint8)
    cv2.polylines(canvas, list(hairs.astype(np.int32)), False, (255,), 1, cv2.LINE_AA)
    return np.asarray(cv2.blur(canvas, (2, 2)), np.float32) / np.float32(255)
