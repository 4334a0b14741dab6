"""Run by test_compiled.py with NUMBA_BOUNDSCHECK=1, under which a stray index raises IndexError."""

import math

import cv2
import numpy as np
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from edge import Tracker
from edge.methods import make_detector
from edge.vision.jit import kernel
from edge.vision.lanes import load, total
from edge.vision.workspace import MODEL, Stages, allocate
from tests.vision.drawing import draw_eye

sides = st.one_of(
    st.sampled_from([32, 33, 2047, 2048]), st.integers(32, 2048), st.integers(32, 300)
)


def frames(width, height, rng):
    """Eyes at and past the border, noise, stripes and flat frames, some of them strided."""
    for _ in range(3):
        eye = draw_eye(
            *rng.uniform(-10, 110, 2), rng.uniform(1, 50), (100, 100), aspect=rng.uniform(0.2, 1)
        )
        frame = cv2.resize(eye, (width, height), interpolation=cv2.INTER_NEAREST)
        yield from (frame, frame, frame[::-1, ::-1])
    yield rng.integers(0, 256, (height, width), np.uint8)
    yield np.broadcast_to((np.arange(width) % 2 * 255).astype(np.uint8), (height, width))
    yield np.broadcast_to(np.uint8(rng.choice([0, 255])), (height, width))


def wild_tracker(rng):
    """Random weights send every stage the outlines that real ones never would."""
    model = allocate(MODEL)
    model.view(np.int16)[:] = rng.normal(0, rng.choice([60, 200, 2000]), MODEL.itemsize // 2)
    return Tracker(Stages(*(rng.random(len(Stages._fields)) < 0.6).tolist()), model=model)


def test_checking_is_on():
    with pytest.raises(IndexError):
        kernel(lambda values: total(load(values, 1)))(np.zeros(16, np.int16))


@settings(max_examples=120)
@given(sides, sides, st.integers(0, 2**32))
@example(32, 2048, 0)
@example(2048, 32, 0)
@example(32, 32, 0)
@example(2048, 2048, 0)
def test_no_stray_index(width, height, seed):
    rng = np.random.default_rng(seed)
    trackers = [Tracker(), wild_tracker(rng), wild_tracker(rng)]
    paper = make_detector(rng.choice(["fcm", "gmm"]))
    for index, frame in enumerate(frames(width, height, rng)):
        for tracker in trackers:
            pupil = tracker.update(frame)
            if pupil.found:
                assert -0.5 <= pupil.x_px <= width and -0.5 <= pupil.y_px <= height
                assert 0 < pupil.semi_minor_px <= pupil.semi_major_px
                assert 0 <= pupil.angle_deg < 180 and 0 < pupil.confidence <= 1
        if index % 3 == 0:
            pupil = paper.update(frame)
            assert pupil.found == math.isfinite(pupil.radius_px)
