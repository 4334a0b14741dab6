import os
import re
import subprocess
import sys
from pathlib import Path

import numba
import numpy as np
import pytest

from calibration.mapping import Placement, tabulate
from edge.gaze import entry
from edge.gaze.estimator import GazeEstimator
from edge.gaze.report import HAS_GAZE
from edge.gaze.workspace import OUTPUT
from edge.pupil import Method, Pupil
from edge.settings import GazeSettings
from edge.vision.jit import OPTIONS
from tests.gaze.wearing import stored_profile


def test_the_integers_agree_with_the_floating_point_polynomials():
    mapping, random = tabulate(stored_profile().eyes[0]), np.random.default_rng(0)
    estimator, compared = GazeEstimator(GazeSettings()), 0
    for time_us in range(0, 10_000_000, 100_000):
        slip, radius = random.uniform(-0.6, 0.6, 3), random.integers(12, 30)
        centre = np.round(mapping.origin_px + random.uniform(-45, 45, 2))
        image = np.full((240, 320), 100, np.uint8)
        image[np.hypot(*(np.indices(image.shape).T - centre[::-1]).T) < radius] = 10
        estimator.reset()
        estimator.calibrate(mapping, Placement(slip, np.zeros((2, 2))))
        pupil = Pupil(True, *centre, radius, radius, radius, 0, 1, Method.FCM)
        flags, yaw, pitch, *_ = estimator.update(image, time_us, pupil)
        if flags & HAS_GAZE:
            compared += 1
            expected = mapping.evaluate(centre, radius, slip)[:2]
            assert (yaw / OUTPUT, pitch / OUTPUT) == pytest.approx(
                expected, abs=0.01
            )  # The wire's step.
    assert 50 < compared < 100  # The rest are beyond the calibrated range.


def test_the_kernel_uses_no_floating_point_and_allocates_nothing():
    code = numba.njit(entry.ARGUMENTS, **OPTIONS)(entry.find).inspect_llvm(entry.ARGUMENTS)
    assert "PyEval_SaveThread" in code
    assert not re.findall(r"\b(?:half|float|double)\b|call .*@(?:NRT_MemInfo_alloc|malloc)", code)


def test_no_stray_index_whatever_the_pupil():
    checked = subprocess.run(
        [sys.executable, "-m", "tests.gaze.bounds_checked"],
        env=os.environ | {"NUMBA_BOUNDSCHECK": "1"},
        cwd=Path(__file__).parents[2],
        capture_output=True,
        text=True,
    )
    assert checked.returncode == 0, checked.stderr


def test_the_filter_goes_by_elapsed_time_when_frames_are_skipped():
    def share_of_step(period_us):
        estimator = GazeEstimator(GazeSettings(filter=True, filter_cutoff_hz=2, filter_beta=0))
        estimator.calibrate(mapping, mapping.as_calibrated())
        image, (x, y) = np.full((240, 320), 100, np.uint8), np.round(mapping.origin_px)
        image[np.hypot(*(np.indices(image.shape).T - (y, x)).T) < 20] = 10

        def yaw_at(time_us, shift):
            pupil = Pupil(True, x + shift, y, 20, 20, 20, 0, 1, Method.FCM)
            return estimator.update(image, time_us, pupil)[1]

        before = yaw_at(0, 0)
        *_, during = (yaw_at(time_us, 2) for time_us in range(period_us, 80_001, period_us))
        return (during - before) / (yaw_at(1_000_000, 2) - before)

    mapping = tabulate(stored_profile().eyes[0])
    # 80 ms is one time constant at 2 Hz. Counting frames would give 0.22 for the longer period.
    for period_us in (5_000, 20_000):
        assert share_of_step(period_us) == pytest.approx(1 - 1 / np.e, abs=0.05)
