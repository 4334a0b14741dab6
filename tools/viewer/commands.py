"""What the page may ask for. Each is checked here for its form, and by the device for its sense."""

from functools import reduce
from operator import or_
from typing import Annotated, Any, Literal

import msgspec
from msgspec import Meta

from hw.errors import PupiledgeError
from tools.simulator.steering import steer
from tools.targets import COUNTS
from tools.viewer.guide import Screen, Step
from tools.viewer.station import Station

_Pixels = Annotated[int, Meta(ge=0, le=0xFFFF)]
_Length = Annotated[float, Meta(ge=10, le=100_000)]


class Command(msgspec.Struct, tag=True, tag_field="do", forbid_unknown_fields=True):
    def run(self, station: Station) -> object:
        raise NotImplementedError


class SelectEye(Command):
    eye: Literal[0, 1]

    def run(self, station: Station) -> None:
        station.eye = station.device.config(self.eye).eye


class SetRoi(Command):
    x: _Pixels
    y: _Pixels
    width: _Pixels
    height: _Pixels

    def run(self, station: Station) -> None:
        station.device.set_roi(self.x, self.y, self.width, self.height, station.eye)


class ClearRoi(Command):
    def run(self, station: Station) -> None:
        station.device.clear_roi(station.eye)


class SetExposure(Command):
    exposure_us: Annotated[int, Meta(ge=0, le=10**9)]
    gain: Annotated[float, Meta(ge=0, le=600)]

    def run(self, station: Station) -> None:
        station.device.set_exposure(self.exposure_us, self.gain, station.eye)


class SetLed(Command):
    level: Annotated[float, Meta(ge=0, le=1)]

    def run(self, station: Station) -> None:
        station.device.set_led(self.level)


class SaveSettings(Command):
    def run(self, station: Station) -> None:
        station.throttle.save_settings()


class FavourPicture(Command):
    wanted: bool

    def run(self, station: Station) -> None:
        if self.wanted:
            station.throttle.apply()
        else:
            station.throttle.release()


class Calibrate(Command):
    targets: int
    width_mm: _Length
    height_mm: _Length
    distance_mm: _Length

    def run(self, station: Station) -> Step | None:
        if self.targets not in COUNTS:
            raise PupiledgeError(f"targets must be one of {', '.join(map(str, COUNTS))}")
        screen = Screen(self.width_mm, self.height_mm, self.distance_mm)
        return station.guide.calibrate(self.targets, screen)


class Recentre(Command):
    def run(self, station: Station) -> Step | None:
        return station.guide.recentre()


class TargetShown(Command):
    def run(self, station: Station) -> Step | None:
        return station.guide.advance()


class SaveCalibration(Command):
    name: str

    def run(self, station: Station) -> None:
        station.guide.save(self.name)


class CancelCalibration(Command):
    def run(self, station: Station) -> None:
        station.guide.abandon()


class Steer(Command):
    cue: dict[str, Any]

    def run(self, station: Station) -> None:
        if station.simulator is None:
            raise PupiledgeError("only a simulator that this viewer started can be steered")
        steer(station.simulator, **self.cue)


DECODER: msgspec.json.Decoder[Command] = msgspec.json.Decoder(reduce(or_, Command.__subclasses__()))
