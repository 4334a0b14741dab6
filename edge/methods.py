"""The ways of finding a pupil that a command can be asked for."""

from typing import Protocol

from edge.pupil import Pupil
from edge.vision.jit import Array

METHODS = ("default", "fcm", "gmm")


class Detector(Protocol):
    def update(self, frame: Array) -> Pupil: ...

    def reset(self) -> None: ...


def make_detector(method: str) -> Detector:
    """The tracker, or one of the two papers' pipelines."""
    if method not in METHODS:
        raise ValueError(f"unknown method {method!r}: use {', '.join(METHODS)}")
    from edge.tracker import PaperDetector, Tracker

    return Tracker() if method == "default" else PaperDetector(method)
