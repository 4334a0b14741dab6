from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from tools.options import ConfigOption

if TYPE_CHECKING:
    from edge.settings import Settings


def run(
    config: ConfigOption = None,
    camera: Annotated[
        str | None,
        typer.Option(
            metavar="SOURCE",
            help="picamera2 (the default), /dev/videoN, sim, or a video, folder or recording.",
        ),
    ] = None,
    port: Annotated[
        str | None,
        typer.Option("--port", metavar="PORT", help="The serial port. Default: /dev/ttyAMA0."),
    ] = None,
    baud: Annotated[int | None, typer.Option(help="Its baud rate. Default: 115200.")] = None,
) -> None:
    """Run the firmware: camera frames in, samples out of a serial port.

    Options override the settings file. A file plays once, at its own rate.
    """
    from edge.settings_file import SettingsFile
    from tools.firmware import run_firmware
    from tools.sources import settings_for

    stored = SettingsFile(config)
    settings = _overridden(stored.settings, camera, port, baud)
    if not settings.camera.second_source:
        settings = settings_for(Path(settings.camera.source).expanduser(), settings)
    # Saving writes what differs from these, so neither options nor a recording's ROI get in.
    stored.settings = settings
    run_firmware(stored.settings, stored.save)


def _overridden(
    settings: "Settings", camera: str | None, port: str | None, baud: int | None
) -> "Settings":
    import msgspec

    from edge import schema

    tables = msgspec.to_builtins(settings)
    options = (("camera", "source", camera), ("link", "port", port), ("link", "baud", baud))
    for table, key, value in options:
        if value is not None:
            tables[table][key] = value
    return schema.convert(tables, type(settings))
