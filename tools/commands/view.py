from importlib.util import find_spec
from typing import Annotated

import typer

from hw.errors import PupiledgeError
from tools.options import BaudOption
from tools.simulator import DEFAULT_SCENARIO


def view(
    port: Annotated[
        str | None,
        typer.Argument(
            metavar="[PORT]",
            help="Its local socket, a serial port or a pyserial URL. Default: a simulator.",
        ),
    ] = None,
    baud: BaudOption = 115_200,
    http_port: Annotated[
        int, typer.Option(min=0, max=65535, metavar="N", help="On 127.0.0.1; 0 takes a free one.")
    ] = 8730,
    no_browser: Annotated[
        bool, typer.Option("--no-browser", help="Only print the page's address.")
    ] = False,
    scenario: Annotated[
        str | None, typer.Option(metavar="NAME|FILE", help="What the simulator plays.")
    ] = None,
) -> None:
    """Aim, focus and calibrate a device from a browser page.

    Whole frames need the local socket; a serial port gives a small, slow picture. Ctrl-C ends it.
    """
    if port is not None and scenario is not None:
        raise PupiledgeError("--scenario is for the simulator, which starts when no port is given")
    if not find_spec("aiohttp"):
        raise PupiledgeError(
            "the viewer needs aiohttp: in pupiledge's folder, pip install '.[view]'"
        )
    from tools.viewer.launch import run_viewer

    run_viewer(port, baud, http_port, not no_browser, scenario or DEFAULT_SCENARIO)
