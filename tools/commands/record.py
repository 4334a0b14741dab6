from pathlib import Path
from typing import Annotated

import typer

from tools.options import ConfigOption
from tools.simulator.options import SecondsOption


def record(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="A new file, such as eye.mcap.")],
    camera: Annotated[
        str | None, typer.Option(metavar="SOURCE", help="As for `run`. Default: the settings'.")
    ] = None,
    port: Annotated[
        str | None, typer.Option("--port", metavar="PORT", help="Also send samples to this port.")
    ] = None,
    seconds: SecondsOption = None,
    roi_only: Annotated[
        bool, typer.Option("--roi-only", help="Keep only the pixels inside tracker.roi.")
    ] = False,
    config: ConfigOption = None,
) -> None:
    """Run the firmware, and save its frames losslessly with their times, settings and samples."""
    from msgspec.structs import replace

    from edge.settings_file import SettingsFile
    from tools.recording.session import record_to

    settings = SettingsFile(config).settings
    if camera:
        settings = replace(settings, camera=replace(settings.camera, source=camera))
    record_to(file, settings, port=port, seconds=seconds, roi_only=roi_only)
