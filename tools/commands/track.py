from pathlib import Path
from typing import Annotated

import typer

from tools.options import TrackingMethod


def track(
    source: Annotated[
        Path,
        typer.Argument(metavar="INPUT", help="A video, image, folder of images or recording."),
    ],
    csv: Annotated[
        Path, typer.Option(metavar="FILE", help="One row for each frame; - is standard output.")
    ] = Path("-"),
    stills: Annotated[
        bool, typer.Option("--stills", help="The frames are unrelated: search each afresh.")
    ] = False,
    method: Annotated[
        TrackingMethod | None,
        typer.Option(case_sensitive=False, help="The tracker, or one paper's own pipeline."),
    ] = None,
    overlay: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Also draw the fit, into a video or (for one) an image."),
    ] = None,
    config: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Settings whose [tracker] and [gaze] apply.")
    ] = None,
) -> None:
    """Find the pupil in every frame of a file, as fast as it goes."""
    from msgspec.structs import replace

    from edge.settings import Settings
    from edge.settings_file import SettingsFile
    from tools.batch import track_file
    from tools.sources import settings_for

    # The device's own settings, such as its ROI, apply to a file only when asked for.
    settings = SettingsFile(config).settings if config else Settings()
    settings = settings_for(source, settings)
    tracker = replace(settings.tracker, method=method or settings.tracker.method)
    track_file(
        source,
        csv,
        overlay,
        settings=replace(settings, tracker=tracker),
        stills=stills,
        other_inputs=[config] if config else [],
    )
