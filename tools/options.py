"""Options that several commands share."""

import re
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from hw.errors import PupiledgeError


class TrackingMethod(StrEnum):
    DEFAULT = "default"
    FCM = "fcm"
    GMM = "gmm"


class Geometry(StrEnum):
    """What a simulated rig has to cancel slip with."""

    STATED = "stated"
    UNSTATED = "unstated"
    NO_GLINTS = "no-glints"


def parse_size(text: str, option: str) -> tuple[int, int]:
    if not (sides := re.fullmatch(r"\s*([1-9]\d{0,8})\s*[xX]\s*([1-9]\d{0,8})\s*", text)):
        raise PupiledgeError(f"{option} must be a width and height such as 640x400, not {text!r}")
    return int(sides[1]), int(sides[2])


ConfigOption = Annotated[
    Path | None,
    typer.Option(
        "--config",
        metavar="FILE",
        help="Settings, as TOML. Default: ~/.config/pupiledge/pupiledge.toml, if it exists.",
    ),
]
PortArgument = Annotated[
    str,
    typer.Argument(
        metavar="PORT", help="A serial port, a pyserial URL, or the device's local socket."
    ),
]
BaudOption = Annotated[
    int, typer.Option("--baud", min=1200, max=3_000_000, help="The device's baud rate.")
]
