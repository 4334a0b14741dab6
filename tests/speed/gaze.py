"""What gaze costs beside the tracker, and its filter's lag: `python -m tests.speed.gaze`."""

from time import perf_counter_ns

import numpy as np

from calibration.mapping import tabulate
from edge import Tracker
from edge.gaze.estimator import GazeEstimator
from edge.gaze.report import HAS_GAZE
from edge.gaze.workspace import OUTPUT
from edge.settings import GazeSettings
from tests.gaze.wearing import stored_profile
from tools.simulator.behaviour import Behaviour, Habits
from tools.simulator.renderer import Renderer

FRAMES, PERIOD_US, ROUNDS = 2000, 5000, 5


def play(images, settings):
    """Each frame's nanoseconds in the tracker and in the gaze stages, and its yaw."""
    tracker, estimator = Tracker(), GazeEstimator(settings)
    estimator.calibrate(tabulate(stored_profile().eyes[0]))
    rows = []
    for index, image in enumerate(images):
        start = perf_counter_ns()
        pupil = tracker.update(image)
        tracked = perf_counter_ns()
        flags, yaw, *_ = estimator.update(image, index * PERIOD_US, pupil)
        end = perf_counter_ns()
        rows.append((tracked - start, end - tracked, yaw / OUTPUT if flags & HAS_GAZE else np.nan))
    return np.array(rows)


def main():
    renderer, behaviour, images = Renderer(), Behaviour(Habits(), 0), []
    for index in range(FRAMES):
        behaviour.advance(index * PERIOD_US / 1e6)
        images.append(renderer.render(behaviour.state_at(index * PERIOD_US / 1e6), None, index))
    # A frame's best round leaves out whatever else the machine was doing.
    filtered = np.min([play(images, GazeSettings(filter=True)) for _ in range(ROUNDS)], axis=0)
    for name, us in zip(("tracker", "gaze"), filtered.T / 1000, strict=False):
        print(f"{name}: median {np.median(us):.1f}, mean {us.mean():.1f}, worst {us.max():.1f} us")
    raw, smooth = play(images, GazeSettings())[:, 2], filtered[:, 2]
    steps = np.diff(raw)
    fast = np.flatnonzero(abs(steps) > 0.5) + 1
    lag_ms = np.nanmedian((raw - smooth)[fast] / steps[fast - 1]) * PERIOD_US / 1000
    jitter = [np.nanmedian(abs(np.diff(each))) for each in (raw, smooth)]
    print(f"{np.isfinite(raw).mean():.0%} of frames have a gaze")
    print(f"filter: median step {jitter[0]:.4f} -> {jitter[1]:.4f} degrees")
    print(f"filter: {lag_ms:.1f} ms behind in saccades")


if __name__ == "__main__":
    main()
