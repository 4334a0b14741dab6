"""The settings and their limits. docs/settings.md describes each key."""

from typing import TYPE_CHECKING, Annotated, Literal

from msgspec import Meta, Struct, field

from calibration.records import MAX_LEDS, MAX_PX_PER_MM
from edge.methods import MAX_SIDE, METHODS, MIN_SIDE
from pupilwire.messages import LED_UNITS

MAX_FPS = 1000
MIN_EXPOSURE_US = 10
MAX_EXPOSURE_US = 100_000
MAX_GAIN = 64
MAX_IRRADIANCE_W_M2 = 10.0
"""A tenth of the limit quoted from IEC 62471 for long exposure of the cornea to infrared."""
PROFILE_NAME = r"^[A-Za-z0-9][A-Za-z0-9_-]{0,15}\Z"
_NAME_RULE = "a name of 1 to 16 letters, digits, - and _"

_Side = Annotated[int, Meta(ge=MIN_SIDE, le=MAX_SIDE)]
_Corner = Annotated[int, Meta(ge=0, le=MAX_SIDE - MIN_SIDE)]
_Name = Annotated[str, Meta(pattern=r"^[^\x00]+$")]
_Duty = Annotated[float, Meta(ge=0, le=1)]
_Offset = Annotated[float, Meta(ge=-200, le=200)]
_Leds = Annotated[
    tuple[tuple[_Offset, _Offset, _Offset], ...],
    Meta(max_length=MAX_LEDS, description=f"up to {MAX_LEDS} of [x, y, z], in millimetres"),
]
BothEyes = Literal["side_by_side", "stacked"]


if TYPE_CHECKING:
    _Method = str
else:
    _Method = Literal[METHODS]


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
    auto_exposure: bool = True
    focus_mm: Annotated[float, Meta(ge=10, le=10_000)] | None = None
    sensor: Literal["auto", "ov9281", "imx296", "imx219", "imx708", "ov5647"] = "auto"
    connector: Literal["cam1", "cam0", "both"] = "cam1"
    """These two go into the Pi's boot settings."""
    second_source: _Name | None = None
    """The camera of eye 1, which is asked for the same mode."""


class TrackerSettings(_Table, frozen=True):
    method: _Method = "default"
    roi: Roi | None = None
    both_eyes: BothEyes | None = None
    """How one frame holds two eyes. Without an ROI, each is sought in its half."""
    second_roi: Roi | None = None

    @property
    def rois(self) -> tuple[Roi | None, Roi | None]:
        return self.roi, self.second_roi


class LedSettings(_Table, frozen=True):
    level: _Duty | None = None
    max_level: _Duty = 1.0
    intensity_mw_sr: Annotated[float, Meta(ge=0.1, le=10_000)] | None = None
    """Of one LED at full duty: its datasheet's maximum, at the current that it gets."""
    count: Annotated[int, Meta(ge=1, le=64)] | None = None
    distance_mm: Annotated[float, Meta(ge=5, le=200)] | None = None
    """The nearest that an LED can come to the eye."""
    pin: Literal[12, 13, 18, 19] = 12

    def __post_init__(self) -> None:
        if not self.missing_keys and (self.level or 0) > self.cap:
            raise ValueError(f"level {self.level} is over the cap, which is {self.cap:g}")

    @property
    def missing_keys(self) -> list[str]:
        """The LED is dark until there are none."""
        return [
            key for key in ("intensity_mw_sr", "count", "distance_mm") if not getattr(self, key)
        ]

    @property
    def cap(self) -> float:
        """The highest duty. Only the settings file can change it."""
        if not (self.intensity_mw_sr and self.count and self.distance_mm):
            return 0.0
        # As if every LED were at the nearest distance, and aimed at the same spot.
        full_w_m2 = self.count * self.intensity_mw_sr * 1000 / self.distance_mm**2
        cap = min(MAX_IRRADIANCE_W_M2 / full_w_m2, self.max_level)
        # Down to a level that the wire can state, so that asking for the cap is never refused.
        return int(round(cap * LED_UNITS, 6)) / LED_UNITS

    @property
    def start_level(self) -> float:
        return self.cap / 2 if self.level is None else min(self.level, self.cap)


class GazeSettings(_Table, frozen=True):
    profile: Annotated[str, Meta(pattern=PROFILE_NAME, description=_NAME_RULE)] | None = None
    """The one to start with; by default, the last saved or loaded."""
    folder: _Name | None = None
    focal_length_px: Annotated[float, Meta(ge=10, le=100_000)] | None = None
    leds_mm: _Leds = ()
    """From the lens: right and down in the picture, and towards the eye."""
    second_leds_mm: _Leds = ()
    """Those of eye 1, if they differ."""
    px_per_mm: Annotated[float, Meta(ge=1, le=MAX_PX_PER_MM)] | None = None
    """At the pupil. It gives a diameter without a calibration."""
    filter: bool = False
    filter_cutoff_hz: Annotated[float, Meta(ge=0.1, le=100)] = 1.0
    filter_beta: Annotated[float, Meta(ge=0, le=100)] = 0.5
    """Hertz of cutoff added for each degree a second."""

    def __post_init__(self) -> None:
        if (self.leds_mm or self.second_leds_mm) and not self.focal_length_px:
            raise ValueError("the LEDs' positions need focal_length_px too")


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
    gaze: GazeSettings = field(default_factory=GazeSettings)

    def __post_init__(self) -> None:
        if self.camera.second_source and self.tracker.both_eyes:
            raise ValueError("give camera.second_source or tracker.both_eyes, not both")
        if self.tracker.second_roi and self.eyes == 1:
            raise ValueError("tracker.second_roi needs camera.second_source or tracker.both_eyes")

    @property
    def eyes(self) -> int:
        return 2 if self.camera.second_source or self.tracker.both_eyes else 1
