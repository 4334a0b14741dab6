"""Things that happen on cue, from a scenario file or the steering socket."""

from typing import Annotated, Any

from msgspec import Meta

from edge import schema
from tools.simulator.schema import Degrees, PupilSize, Seconds, Share, Table

_Slip = Annotated[float, Meta(ge=-8, le=8)]


class Cue(Table, frozen=True, kw_only=True):
    at_s: Annotated[float, Meta(ge=0, le=1e6)] = 0.0


class Spell(Cue, frozen=True, kw_only=True):
    for_s: Seconds = 1.0


class Look(Spell, frozen=True, kw_only=True):
    yaw_deg: Degrees = 0.0
    pitch_deg: Degrees = 0.0


class Blink(Spell, frozen=True, kw_only=True):
    for_s: Seconds = 0.04
    depth: Share = 1.0


class Dilate(Cue, frozen=True, kw_only=True):
    pupil_mm: PupilSize


class Slip(Cue, frozen=True, kw_only=True):
    offset_mm: tuple[_Slip, _Slip, _Slip]


class Light(Spell, frozen=True, kw_only=True):
    factor: Annotated[float, Meta(ge=0, le=100)]


class Glare(Spell, frozen=True, kw_only=True):
    strength: Annotated[float, Meta(ge=0, le=100)] = 2.0


class Remove(Spell, frozen=True): ...


class CameraStall(Spell, frozen=True): ...


class CameraLoss(Spell, frozen=True): ...


class DeadLed(Spell, frozen=True): ...


class StalledReader(Spell, frozen=True): ...


class Reboot(Spell, frozen=True): ...


class DropFrames(Spell, frozen=True, kw_only=True):
    share: Share = 0.5


class CorruptBytes(Spell, frozen=True, kw_only=True):
    share: Share = 0.01


class LoseBytes(Spell, frozen=True, kw_only=True):
    share: Share = 0.01


KINDS: dict[str, type[Cue]] = {
    "look": Look,
    "blink": Blink,
    "dilate": Dilate,
    "slip": Slip,
    "remove": Remove,
    "light": Light,
    "glare": Glare,
    "dead_led": DeadLed,
    "camera_stall": CameraStall,
    "camera_loss": CameraLoss,
    "drop_frames": DropFrames,
    "corrupt_bytes": CorruptBytes,
    "lose_bytes": LoseBytes,
    "stalled_reader": StalledReader,
    "reboot": Reboot,
}


def parse_cue(table: dict[str, Any], prefix: str = "") -> Cue:
    name = table.get("do")
    if not isinstance(name, str) or name not in KINDS:
        given = "" if name is None else f", not {name!r}"
        raise schema.SettingsError(f"{prefix}do must be one of {', '.join(KINDS)}{given}")
    return schema.convert({key: table[key] for key in table if key != "do"}, KINDS[name], prefix)
