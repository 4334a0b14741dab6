"""python -m tests.speed.unpaced CLIP...: the whole loop beside PuReST's detection alone.

PuReST is for measuring only: `pip install --no-deps cheshm==2.5.0`.
"""

import sys
from pathlib import Path
from statistics import geometric_mean
from time import perf_counter_ns

import cv2
import numpy as np
from cheshm.pupil_detectors.PuReST import PuReST

from hw.clock import SystemClock
from tests.speed.timed_loop import Transplant, read_clip, timed_loop

ROUNDS = 3
PUREST_SETTINGS = ({}, {"min_pupil_diameter_mm": 1.0, "max_pupil_diameter_mm": 12.0})
PUREST_UNSURE = 0.7
"""Its author's library detects afresh from here down."""


class SkippingClock(SystemClock):
    """The system's, except that it skips what it would sleep."""

    skipped_us = 0

    def now_us(self):
        return super().now_us() + self.skipped_us

    def sleep_us(self, duration_us):
        self.skipped_us += max(duration_us, 0)


def purest_us(images, settings):
    tracker, spent = PuReST(**settings), []
    for image in images:
        start = perf_counter_ns()
        found = tracker.detect(image)
        if found and found.get("confidence", 1) <= PUREST_UNSURE:
            tracker.reset()
        spent.append((perf_counter_ns() - start) / 1000)
    return spent


def loop_us(images, profile):
    with timed_loop(images, profile, SkippingClock()) as (_, play):
        return play(len(images))[:, 2]


def main(clips):
    cv2.setNumThreads(1)
    print(f"{'microseconds':32}{'loop: median':>14}{'mean':>8}{'PuReST: median':>16}{'mean':>8}")
    ratios = []
    for clip in clips:
        images = read_clip(clip)
        profile = Transplant(images)
        rounds = [
            [loop_us(images, profile), *(purest_us(images, each) for each in PUREST_SETTINGS)]
            for _ in range(ROUNDS)
        ]
        # A frame's best round leaves out whatever else the machine was doing.
        ours, *peers = ((np.median(us), us.mean()) for us in np.min(rounds, axis=0))
        peer = np.min(peers, axis=0)
        ratios.append(peer / ours)
        name = f"{clip.parent.name}/{clip.stem}"
        print(f"{name:32}{ours[0]:14.1f}{ours[1]:8.1f}{peer[0]:16.1f}{peer[1]:8.1f}")
    median, mean = map(geometric_mean, np.transpose(ratios))
    print(f"geometric means: {median:.1f} times as fast at the median, {mean:.1f} at the mean")


if __name__ == "__main__":
    main(map(Path, sys.argv[1:]))
