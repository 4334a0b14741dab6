from pathlib import Path
from typing import Annotated

import typer

from tools.options import BaudOption, PortArgument


def monitor(
    port: PortArgument,
    baud: BaudOption = 115_200,
    csv: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Also save every sample; - is standard output."),
    ] = None,
    seconds: Annotated[
        float | None,
        typer.Option(min=0, metavar="N", help="Stop after this long; fail if no message came."),
    ] = None,
) -> None:
    """Show a device's samples, rates and health, and say what is wrong with the link.

    It only listens. Ctrl-C ends it.
    """
    from tools.watching import watch

    if not watch(port, baud, csv, seconds):
        raise typer.Exit(1)
