"""Options that several commands share."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer


class TrackingMethod(StrEnum):
    DEFAULT = "default"
    FCM = "fcm"
    GMM = "gmm"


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
