"""Draws the fit on frames, into a video or an image."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

import cv2
import numpy as np

from edge.files import replacing
from hw.camera import Image
from hw.errors import PupiledgeError
from hw.footage import IMAGE_SUFFIXES
from pupilwire import Sample

_CODECS = {".avi": "MJPG", ".mkv": "MJPG", ".mov": "mp4v", ".mp4": "mp4v"}
_GREEN, _RED = (80, 255, 80), (60, 60, 255)
_FRACTION_BITS = 4
"""OpenCV draws at sub-pixel positions when given fixed-point coordinates."""

Sink = Callable[[Image], object]


def draw_fit(image: Image, *samples: Sample) -> Image:
    """Return a BGR copy with each ellipse and its centre, and a red border if one is missing."""
    canvas = cv2.cvtColor(image, cv2.COLOR_GRAY2BGR).astype(np.uint8, copy=False)
    height, width = image.shape
    thickness = 1 + max(width, height) // 800
    for sample in samples:
        if sample.found:
            _draw_pupil(canvas, sample, thickness)
        else:
            cv2.rectangle(canvas, (0, 0), (width - 1, height - 1), _RED, 2 * thickness)
    return canvas


def _draw_pupil(canvas: Image, sample: Sample, thickness: int) -> None:
    x, y, major, minor = (
        round((px or 0) * (1 << _FRACTION_BITS))
        for px in (sample.x_px, sample.y_px, sample.semi_major_px, sample.semi_minor_px)
    )
    angle = sample.angle_deg or 0
    style = (cv2.LINE_AA, _FRACTION_BITS)
    cv2.ellipse(canvas, (x, y), (major, minor), angle, 0, 360, _GREEN, thickness, *style)
    cv2.circle(canvas, (x, y), thickness << _FRACTION_BITS, _GREEN, cv2.FILLED, *style)


@contextmanager
def overlay_sink(path: Path, fps: float, frame_count: int | None) -> Iterator[Sink]:
    """Yield a function that takes each drawn frame."""
    suffix = path.suffix.lower()
    is_still = suffix in IMAGE_SUFFIXES and frame_count == 1
    if not (is_still or suffix in _CODECS):
        raise PupiledgeError(
            f"--overlay {path} must end in {', '.join(_CODECS)}, or in .png or .jpg for one image"
        )
    with replacing(path) as draft, ExitStack() as stack:
        if is_still:
            yield lambda canvas: _write_still(draft, canvas, path)
        else:
            yield _VideoSink(draft, _CODECS[suffix], fps, stack, path)


def _write_still(draft: Path, canvas: Image, path: Path) -> None:
    try:
        encoded, data = cv2.imencode(path.suffix, canvas)
    except cv2.error:
        encoded = False
    if not encoded:
        raise PupiledgeError(f"cannot write a colour image as {path}; use .png")
    draft.write_bytes(data.tobytes())


class _VideoSink:
    """The first frame sets the size; others are scaled to it."""

    def __init__(self, draft: Path, codec: str, fps: float, stack: ExitStack, path: Path) -> None:
        self._writer = cv2.VideoWriter()
        self._arguments = (str(draft), cv2.CAP_FFMPEG, cv2.VideoWriter.fourcc(*codec), fps)
        self._path = path
        self._size: tuple[int, int] | None = None
        stack.callback(self._writer.release)

    def __call__(self, canvas: Image) -> None:
        size = (canvas.shape[1], canvas.shape[0])
        if self._size is None:
            self._size = size
            if not self._writer.open(*self._arguments, size):
                raise PupiledgeError(f"cannot encode the video {self._path}")
        self._writer.write(canvas if size == self._size else cv2.resize(canvas, self._size))
