"""Reads a recording from its start, one frame at a time, as far as it is whole."""

import io
import logging
import struct
from collections.abc import Generator
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

import msgspec
import numpy as np
import zstandard
from mcap.exceptions import EndOfFile, McapError
from mcap.records import Channel, Message, Metadata
from mcap.stream_reader import StreamReader
from mcap.writer import MCAP0_MAGIC
from msgspec.structs import astuple, replace

from calibration.profile import Profile, decode
from edge.methods import MAX_SIDE
from edge.settings import Settings
from hw.camera import Frame, Interlude
from hw.errors import InputError
from hw.footage import Footage
from pupilwire import Sample
from pupilwire.sample import SEQUENCE_MODULUS
from tools.recording import layout

_DAMAGE = (
    McapError,
    ValueError,
    OverflowError,
    struct.error,
    zstandard.ZstdError,
    msgspec.MsgspecError,
)

log = logging.getLogger(__name__)


class Recorded(NamedTuple):
    frame: Frame
    """Of the full size; outside what was kept, it repeats the nearest pixel."""
    sample: Sample
    settings: Settings
    recorder_drops: int
    fps: float
    profile: Profile | None
    """The calibration in force when the recording began."""


class _WholeReads(io.BufferedReader):
    """mcap would pass on the first part of a record that was cut short."""

    def read(self, size: int | None = -1, /) -> bytes:
        if size is None or not 0 <= size <= layout.MAX_RECORD_BYTES:
            raise ValueError("a record has an impossible length")
        data = super().read(size)
        if len(data) < size:
            raise EndOfFile
        return data


def is_recording(path: Path) -> bool:
    try:
        if not path.is_file():  # Peeking would eat the start of a pipe.
            return False
        with path.open("rb") as file:
            return file.read(len(MCAP0_MAGIC)) == MCAP0_MAGIC
    except OSError:
        return False


def read_recording(path: Path) -> Generator[Recorded, None, None]:
    """A file that was cut short ends with a warning; damage inside it raises InputError."""
    count = 0
    with _WholeReads(io.FileIO(path)) as file:
        try:
            for recorded in _records(file, path):
                yield recorded
                count += 1
        except EndOfFile:
            if count:
                log.warning("%s was cut short; its first %d frames are whole", path, count)
        except _DAMAGE as error:
            raise InputError(f"{path} is damaged after {count} frames: {error}") from error
    if not count:
        raise InputError(f"{path} holds no pupiledge frames")


def _records(file: _WholeReads, path: Path) -> Generator[Recorded, None, None]:
    topics: dict[int, str] = {}
    fps = settings = stored = profile = None
    for record in StreamReader(file, record_size_limit=layout.MAX_RECORD_BYTES).records:
        match record:
            case Metadata(name=layout.METADATA_NAME, metadata=about):
                if (version := int(about.get("version", ""))) > layout.VERSION:
                    raise InputError(f"{path} is of format {version}; upgrade pupiledge to read it")
                fps = float(about.get("fps", ""))
                profile = decode(about["profile"]) if "profile" in about else None
            case Channel():
                topics[record.id] = record.topic
            case Message() if fps:
                topic = topics.get(record.channel_id)
                if topic == layout.SETTINGS:
                    settings = _known_settings(record.data)
                elif topic == layout.FRAMES:
                    stored = msgspec.msgpack.decode(record.data, type=layout.StoredFrame)
                elif topic == layout.SAMPLES and stored and settings:
                    sample = msgspec.json.decode(record.data, type=Sample)
                    frame = _restored(stored, settings)
                    yield Recorded(frame, sample, settings, stored.recorder_drops, fps, profile)
                    stored = None


def _known_settings(data: bytes) -> Settings:
    """Another release may have had keys that this one lacks."""
    stored = msgspec.json.decode(data, type=dict[str, dict[str, object]])
    known = {
        table: {key: value for key, value in stored.get(table, {}).items() if key in keys}
        for table, keys in msgspec.to_builtins(Settings()).items()
    }
    return msgspec.convert(known, Settings)


def _restored(stored: layout.StoredFrame, settings: Settings) -> Frame:
    (full_width, full_height), (x, y, width, height) = stored.frame_size, stored.box
    if not all(0 < side <= MAX_SIDE for side in (*stored.frame_size, width, height)):
        raise ValueError("a frame has an impossible size")
    if any(roi and not roi.fits(full_width, full_height) for roi in settings.tracker.rois):
        raise ValueError("an ROI reaches outside its frame")
    with zstandard.ZstdDecompressor().stream_reader(stored.pixels) as pixels:
        data = pixels.read(width * height + 1)
    image = np.frombuffer(data, np.uint8).reshape(height, width)
    if (width, height) != stored.frame_size:
        margins = (y, full_height - y - height), (x, full_width - x - width)
        image = np.pad(image, margins, mode="edge")
    dropped = stored.camera_drops + stored.recorder_drops
    return Frame(image, stored.capture_time_us, stored.exposure_us, stored.gain, dropped)


def _first(path: Path) -> Recorded:
    with closing(read_recording(path)) as recording:
        return next(recording)


def recorded_settings(path: Path) -> Settings:
    """Those in force at the first frame."""
    return _first(path).settings


def recorded_profile(path: Path) -> Profile | None:
    """Without its camera's crop, which a file does not have."""
    if not (profile := _first(path).profile):
        return None
    eyes = (replace(each, optics=replace(each.optics, crop=())) for each in profile.eyes)
    return replace(profile, eyes=tuple(eyes))


def _interlude(before: Recorded, after: Recorded) -> Interlude | None:
    # Fault samples take sequence numbers, but have no frame to be stored with.
    skipped = (after.sample.sequence - before.sample.sequence - 1) % SEQUENCE_MODULUS
    failed = skipped > after.recorder_drops
    old_rois = before.settings.tracker.rois
    new_rois = {
        eye: astuple(roi) if roi else None
        for eye, roi in enumerate(after.settings.tracker.rois)
        if roi != old_rois[eye]
    }
    return Interlude(failed, new_rois) if failed or new_rois else None


def open_recording(path: Path) -> Footage:
    """Times start at 0, as those of all footage do."""
    first = _first(path)

    def frames() -> Generator[tuple[Path, Frame], None, None]:
        with closing(read_recording(path)) as recording:
            before = None
            for recorded in recording:
                time_us = recorded.frame.capture_time_us - first.frame.capture_time_us
                interlude = _interlude(before, recorded) if before else None
                yield path, replace(recorded.frame, capture_time_us=time_us, interlude=interlude)
                before = recorded

    return Footage(frames(), None, first.fps, [path])
