"""Opens the port or starts a simulator, and serves the page until it is stopped."""

import os
import socket
import threading
import webbrowser
from contextlib import ExitStack, suppress

from aiohttp import web

import pupilwire
from hw.errors import PupiledgeError
from tools.viewer.server import make_app
from tools.viewer.simulation import running_simulator
from tools.viewer.station import Station

LOOPBACK = "127.0.0.1"
_SHUTDOWN_S = 1.0


def run_viewer(port: str | None, baud: int, http_port: int, browser: bool, scenario: str) -> None:
    """Prints the page's address once it can be opened."""
    with ExitStack() as stack, suppress(KeyboardInterrupt):
        listener = stack.enter_context(_listen(http_port))
        simulator = None
        if port is None:
            simulator, port = stack.enter_context(running_simulator(scenario))
        device = stack.enter_context(pupilwire.connect(port, baud))
        station = stack.enter_context(Station(device, port, baud, simulator))
        address = f"http://{LOOPBACK}:{listener.getsockname()[1]}/"
        print(address, flush=True)
        if browser:
            threading.Thread(target=webbrowser.open, args=[address], daemon=True).start()
        web.run_app(
            make_app(station),
            sock=listener,
            print=None,
            access_log=None,
            shutdown_timeout=_SHUTDOWN_S,
        )


def _listen(http_port: int) -> socket.socket:
    try:
        return socket.create_server((LOOPBACK, http_port))
    except OSError as error:
        cause = os.strerror(error.errno or 0).lower()
        raise PupiledgeError(
            f"cannot serve on port {http_port}: {cause}; choose another with --http-port"
        ) from error
