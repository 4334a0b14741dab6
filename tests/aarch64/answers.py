"""Prints the tracker's answers for a saved clip, with every digit."""

import sys

import numpy as np

from edge import Tracker

tracker = Tracker()
pupils = [tracker.update(frame) for frame in np.load(sys.argv[1]).values()]
assert {pupil.method for pupil in pupils} == {"fcm", "gmm", "none"}
print(*pupils, sep="\n")
