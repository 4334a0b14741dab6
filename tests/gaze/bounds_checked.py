"""Run by test_kernels.py with NUMBA_BOUNDSCHECK=1, under which a stray index raises IndexError."""

from pathlib import Path

import numpy as np

from calibration.mapping import tabulate
from calibration.profile import decode
from edge.gaze.estimator import GazeEstimator
from edge.pupil import NO_PUPIL, Method, Pupil
from edge.settings import GazeSettings

mapping = tabulate(decode(Path(__file__).with_name("profile-1.json").read_text()).eyes[0])
random = np.random.default_rng(0)
estimator, time_us = GazeEstimator(GazeSettings(filter=True)), 0
for _ in range(300):
    height, width = random.choice([32, 33, 100, 240, 700], 2)
    sparkles = random.random((height, width)) < random.choice([0, 0.002, 0.05, 1])
    image = np.where(sparkles, 255, random.integers(0, 80, (height, width))).astype(np.uint8)
    origin_px = random.uniform(-10, 10, 2) + random.choice([0, 0.5, 1], 2) * (width, height)
    moved = mapping._replace(origin_px=origin_px, px_per_mm=random.choice([1, 9, 40, 500]))
    estimator.calibrate(moved if random.random() < 0.8 else None)
    for _ in range(10):
        time_us += random.choice([-5000, 0, 5000, 100_000, 10**10])
        radius = random.choice([1.5, 8, 20, 90, 1024])
        centre = origin_px + random.normal(0, random.choice([5, 50, 2000]), 2)
        pupil = Pupil(
            True, *centre, radius, radius, radius / 2, random.uniform(0, 180), 1, Method.FCM
        )
        estimator.update(image[::-1], time_us, pupil if random.random() < 0.8 else NO_PUPIL)
        estimator.spots_px(image)
