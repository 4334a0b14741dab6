import os
from pathlib import Path
from typing import Annotated

import typer


def doctor(
    config: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE",
            help="Settings to check. Default: the installed service's, or else those of `run`.",
        ),
    ] = None,
) -> None:
    """Check a Pi's camera, UART, PWM and set-up, and print the fix for each failure.

    It changes nothing, and exits 1 if any check fails.
    """
    from tools.doctor.examination import examine

    os.environ.setdefault("LIBCAMERA_LOG_LEVELS", "ERROR")
    failures = 0
    for finding in examine(config):
        print(finding, flush=True)
        failures += finding.fix is not None
    if failures:
        raise typer.Exit(1)
