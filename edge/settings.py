"""The settings and their limits. docs/settings.md describes each key."""

from typing import Annotated, Literal

from msgspec import Meta, Struct, field

MIN_SIDE_PX = 32
MAX_SIDE_PX = 2048
MAX_FPS = 1000
MIN_EXPOSURE_US = 10
MAX_EXPOSURE_US = 100_000
MAX_GAIN = 64

_Side = Annotated[int, Meta(ge=MIN_SIDE_PX, le=MAX_SIDE_PX)]
_Corner = Annotated[int, Meta(ge=0, le=MAX_SIDE_PX - MIN_SIDE_PX)]
_Name = Annotated[str, Meta(pattern=r"^[^\x00]+$")]
_Duty = Annotated[float, Meta(ge=0, le=1)]


class _Table(Struct, frozen=True, forbid_unknown_fields=True):
    pass


class Roi(_Table, frozen=True):
    """The part of the frame in which the pupil is sought."""

    x: _Corner
    y: _Corner
    width: _Side
    height: _Side

    def fits(self, frame_width: int, frame_height: int) -> bool:
        return self.x + self.width <= frame_width and self.y + self.height <= frame_height


class CameraSettings(_Table, frozen=True):
    source: _Name = "picamera2"
    width: _Side = 320
    height: _Side = 240
    fps: Annotated[float, Meta(ge=1, le=MAX_FPS)] = 200.0
    exposure_us: Annotated[int, Meta(ge=MIN_EXPOSURE_US, le=MAX_EXPOSURE_US)] = 2000
    gain: Annotated[float, Meta(ge=1, le=MAX_GAIN)] = 1.0


class TrackerSettings(_Table, frozen=True):
    method: Literal["default", "fcm", "gmm"] = "default"
    roi: Roi | None = None


class LedSettings(_Table, frozen=True):
    level: _Duty = 0.0
    max_level: _Duty = 0.0
    """The cap. Only the settings file can change it, and the LED is dark until it does."""

    def __post_init__(self) -> None:
        if self.level > self.max_level:
            raise ValueError(f"level {self.level} is over the cap, max_level = {self.max_level}")


class LinkSettings(_Table, frozen=True):
    port: _Name = "/dev/ttyAMA0"
    baud: Annotated[int, Meta(ge=1200, le=3_000_000)] = 115_200
    format: Literal["binary", "text"] = "binary"
    stream: bool = True
    rate_hz: Annotated[int, Meta(ge=0, le=MAX_FPS)] = 0
    """The most samples a second on the port; 0 sends one for every frame."""
    socket: _Name | bool = True
    """The local socket: a path, True for the usual place, or False for none."""


class Settings(_Table, frozen=True):
    camera: CameraSettings = field(default_factory=CameraSettings)
    tracker: TrackerSettings = field(default_factory=TrackerSettings)
    led: LedSettings = field(default_factory=LedSettings)
    link: LinkSettings = field(default_factory=LinkSettings)
