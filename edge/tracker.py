"""The pupil tracker, as Python sees it."""

from collections.abc import Callable
from typing import Any

import numpy as np

from edge.methods import MAX_SIDE, MIN_SIDE
from edge.pupil import NO_PUPIL, Clusters, Method, Pupil
from edge.vision.fixed import DEGREE, GREY, ONE, PX
from edge.vision.jit import Array
from edge.vision.segment import BINS, CLUSTERS, FCM, GMM
from edge.vision.workspace import DEFAULT_STAGES, Stages, new_work, shipped_model

_METHODS = {FCM: Method.FCM, GMM: Method.GMM}
_UINT8 = np.dtype(np.uint8)
_PIXEL, _DEGREE, _UNIT = 1 / PX, 1 / DEGREE, 1 / ONE


def _check(frame: Any) -> None:
    if not isinstance(frame, np.ndarray):
        raise TypeError(f"a frame must be a numpy array, not {type(frame).__name__}")
    if frame.dtype != _UINT8:
        raise TypeError(f"a frame must be uint8, not {frame.dtype}: scale it to 0-255 first")
    if frame.ndim != 2:
        raise ValueError(f"a frame must be 2-D grey, not of shape {frame.shape}: pass one channel")
    if not MIN_SIDE <= min(frame.shape) <= max(frame.shape) <= MAX_SIDE:
        height, width = frame.shape
        raise ValueError(
            f"a frame's sides must be {MIN_SIDE} to {MAX_SIDE} px, not {width}x{height}"
        )


class Tracker:
    """Finds the pupil in consecutive frames of one eye. Use one tracker from one thread at a time.

    `stages` and `model`, which replaces the shipped weights, are for measuring and refitting.
    """

    def __init__(self, stages: Stages = DEFAULT_STAGES, *, model: Array | None = None) -> None:
        self._model = shipped_model() if model is None else model
        self._work = new_work(stages)
        self._kernel = self._compiled()
        self._checked_shape: tuple[int, ...] | None = None

    @staticmethod
    def _compiled() -> Callable[..., Any]:
        from edge.vision.entry import update

        return update

    def update(self, frame: Array) -> Pupil:
        """The pupil in a 2-D uint8 frame. Strided and read-only views are read where they lie."""
        if (
            type(frame) is not np.ndarray
            or frame.dtype is not _UINT8
            or frame.shape != self._checked_shape
        ):
            _check(frame)
            self._checked_shape = frame.shape
        method, x, y, radius, major, minor, angle, confidence = self._kernel(
            frame, self._model, self._work
        )
        if not method:
            return NO_PUPIL
        return Pupil(
            True,
            x * _PIXEL,
            y * _PIXEL,
            radius * _PIXEL,
            major * _PIXEL,
            minor * _PIXEL,
            angle * _DEGREE,
            confidence * _UNIT,
            _METHODS[method],
        )

    def clusters(self) -> Clusters:
        """Of the last place that was segmented in the last frame."""
        work = self._work[0]
        darkest, span = int(work["darkest"]) / GREY, int(work["span"]) / GREY
        if not span:
            return Clusters()
        dark, middle, bright = sorted(
            darkest + span * min(max(level, 0), ONE) / ONE
            for level in work["centres"][:CLUSTERS].tolist()
        )
        counts = tuple(work["counts"][:BINS].tolist())
        return Clusters(
            darkest, span, counts, (dark, middle, bright), int(work["threshold"]) / GREY
        )

    def reset(self) -> None:
        """Forget the last frames: the next one is searched as by a new tracker."""
        self._work["width"] = 0  # a new frame size clears all that the kernels remember


class PaperDetector(Tracker):
    """The "fcm" or the "gmm" paper's own pipeline, which takes each frame as a still."""

    def __init__(self, paper: str) -> None:
        super().__init__()
        self._work["paper"] = {"fcm": FCM, "gmm": GMM}[paper]

    @staticmethod
    def _compiled() -> Callable[..., Any]:
        from edge.vision.papers import update

        return update
