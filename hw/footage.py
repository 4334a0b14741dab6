"""Frames stored in a video, an image or a folder of images."""

import logging
import math
from collections.abc import Generator
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np
from natsort import natsorted, ns

from hw.camera import Frame, Image
from hw.errors import InputError
from hw.read_ahead import read_ahead

IMAGE_SUFFIXES = frozenset(
    {".bmp", ".jpeg", ".jpg", ".pgm", ".png", ".pnm", ".ppm", ".tif", ".tiff", ".webp"}
)
MAX_IMAGE_BYTES = 64 << 20
"""Twice the largest frame as uncompressed 16-bit colour."""
_MIN_FPS, _MAX_FPS = 0.1, 1000
_SENSOR_DEPTHS = (8, 10, 12, 14, 16)
_SMALL_VIDEO_PIXELS = 256 * 256
"""Up to here FFmpeg's own threads cost more than they save, and one beside the reader is best."""
_TEXT_AS_VIDEO = cv2.VideoWriter.fourcc(*"ansi")
"""FFmpeg would gladly render a text file as an animation."""

_Pictures = Generator[tuple[cv2.typing.MatLike, float], None, None]
"""In colour, each with its time in milliseconds."""

log = logging.getLogger(__name__)


class Footage(NamedTuple):
    frames: Generator[tuple[Path, Frame], None, None]
    """Each with the file that held it. Raises InputError."""
    frame_count: int | None
    fps: float
    files: list[Path]


def open_footage(path: Path, default_fps: float, *, unpaced: bool = False) -> Footage:
    """Times start at 0. `default_fps` is for images, and videos that state no usable rate.

    Footage that is `unpaced` may decode on a thread, which would disturb a live loop.
    """
    try:
        if path.is_dir():
            return _open_images(_images_in(path), default_fps)
        path.open("rb").close()
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from error
    if path.suffix.lower() in IMAGE_SUFFIXES:
        return _open_images([path], default_fps)
    return _open_video(path, default_fps, unpaced)


def read_image(path: Path) -> Image:
    """Return 8-bit grey, from any colour layout and from 8 or 16 bits."""
    try:
        if path.stat().st_size > MAX_IMAGE_BYTES:
            raise InputError(f"cannot read {path}: it is over {MAX_IMAGE_BYTES >> 20} MB")
        # Through memory, since OpenCV cannot open every file name on every system.
        image = cv2.imdecode(np.fromfile(path, np.uint8), cv2.IMREAD_ANYDEPTH)
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from error
    except cv2.error:
        image = None
    if image is None:
        raise InputError(f"cannot read {path}: it is damaged, far too large, or not an image")
    if image.dtype == np.uint16:
        # Machine-vision cameras save 10 or 12 bits unscaled, which a shift by 8 would blacken.
        used_bits = int(image.max()).bit_length()
        depth = next(depth for depth in _SENSOR_DEPTHS if depth >= used_bits)
        image = np.right_shift(image, depth - 8)
    elif image.dtype != np.uint8:
        raise InputError(f"cannot read {path}: its pixels are {image.dtype}, not 8 or 16 bits")
    return image.astype(np.uint8, copy=False)


def _images_in(folder: Path) -> list[Path]:
    # Hidden files include the "._" companions that macOS leaves beside each image.
    images = [
        path
        for path in sorted(folder.iterdir())
        if path.suffix.lower() in IMAGE_SUFFIXES and not path.name.startswith(".")
    ]
    if not images:
        raise InputError(f"no images in {folder} (looked for {', '.join(sorted(IMAGE_SUFFIXES))})")
    return natsorted(images, key=lambda path: path.stem, alg=ns.IGNORECASE)


def _open_images(paths: list[Path], fps: float) -> Footage:
    frames = (
        (path, Frame(read_image(path), round(index * 1e6 / fps)))
        for index, path in enumerate(paths)
    )
    return Footage(frames, len(paths), fps, paths)


def _open_video(path: Path, default_fps: float, unpaced: bool) -> Footage:
    # Absolute, so that FFmpeg cannot take a name such as "rtsp:1.mp4" for an address.
    name = str(path.absolute())
    if name != name.encode(errors="replace").decode():
        raise InputError(f"cannot read {path}: a video's path must be valid UTF-8")
    video = cv2.VideoCapture(name, cv2.CAP_FFMPEG)
    if not video.isOpened() or video.get(cv2.CAP_PROP_FOURCC) == _TEXT_AS_VIDEO:
        raise InputError(f"cannot read {path}: it is damaged, or not a video or image")
    fps = video.get(cv2.CAP_PROP_FPS)
    if not _MIN_FPS <= fps <= _MAX_FPS:
        fps = default_fps
    stated = video.get(cv2.CAP_PROP_FRAME_COUNT)
    count = int(stated) if 0 < stated < math.inf else None
    pixels = video.get(cv2.CAP_PROP_FRAME_WIDTH) * video.get(cv2.CAP_PROP_FRAME_HEIGHT)
    pictures = _decode(video)
    if unpaced and pixels <= _SMALL_VIDEO_PIXELS:
        video.open(name, cv2.CAP_FFMPEG, [cv2.CAP_PROP_N_THREADS, 1])
        pictures = read_ahead(pictures)
    return Footage(_as_frames(pictures, path, fps, count), count, fps, [path])


def _decode(video: cv2.VideoCapture) -> _Pictures:
    try:
        while (colour := video.read()[1]) is not None:
            yield colour, video.get(cv2.CAP_PROP_POS_MSEC)
    finally:
        video.release()


def _as_frames(
    pictures: _Pictures, path: Path, fps: float, stated_count: int | None
) -> Generator[tuple[Path, Frame], None, None]:
    period_us = round(1e6 / fps)
    count, time_us = 0, -period_us
    with closing(pictures):
        for colour, stamp_ms in pictures:
            # Raw streams carry no times, and then report the same one for every frame.
            stamp_us = round(stamp_ms * 1000)
            time_us = stamp_us if stamp_us > time_us else time_us + period_us
            grey = cv2.cvtColor(colour, cv2.COLOR_BGR2GRAY)
            yield path, Frame(grey.astype(np.uint8, copy=False), time_us)
            count += 1
    if not count:
        raise InputError(f"cannot read {path}: none of its frames can be decoded")
    # Only a warning: some containers estimate their count from the duration.
    if stated_count and count < stated_count - 1:
        log.warning(
            "%s ended after %d of its %d frames; it may be cut short", path, count, stated_count
        )
