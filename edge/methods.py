"""The ways of finding a pupil that a command can be asked for."""

from collections.abc import Callable
from typing import Protocol

from edge.pupil import Clusters, Pupil
from hw.camera import Image

METHODS = ("default", "fcm", "gmm")
MIN_SIDE, MAX_SIDE = 32, 2048
"""Of a frame, in pixels."""


class Detector(Protocol):
    def update(self, frame: Image) -> Pupil: ...

    def reset(self) -> None: ...

    def clusters(self) -> Clusters: ...


def make_detector(method: str, notify: Callable[[str], None] = lambda _notice: None) -> Detector:
    """The tracker, or a paper's own pipeline. `notify` is told if kernels must first compile."""
    if method not in METHODS:
        raise ValueError(f"unknown method {method!r}: use {', '.join(METHODS)}")
    from edge.tracker import PaperDetector, Tracker
    from edge.vision.cache import ENTRY, GAZE_ENTRY, ensure_compiled

    ensure_compiled(notify, ENTRY if method == "default" else "edge.vision.papers", GAZE_ENTRY)
    return Tracker() if method == "default" else PaperDetector(method)
