"""What a recording holds. Fields may be added, with defaults; any other change is a new version."""

import msgspec

from edge.methods import MAX_SIDE

VERSION = 1
METADATA_NAME = "pupiledge"
FRAMES, SAMPLES, SETTINGS = "/frames", "/samples", "/settings"
ENCODINGS = {FRAMES: "msgpack", SAMPLES: "json", SETTINGS: "json"}
MAX_RECORD_BYTES = 2 * MAX_SIDE**2


class StoredFrame(msgspec.Struct, frozen=True):
    capture_time_us: int
    exposure_us: int
    gain: float
    camera_drops: int
    recorder_drops: int
    """Both count the frames lost since the one stored before."""
    frame_size: tuple[int, int]
    box: tuple[int, int, int, int]
    """The x, y, width and height of the part that was kept."""
    pixels: bytes
    """Rows of bytes, as one Zstandard frame with a checksum."""
