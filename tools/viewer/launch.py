"""Opens the port or starts a simulator, and serves the page until it is stopped."""

import asyncio
import os
import socket
import threading
import time
import webbrowser
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager, suppress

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
        stack.enter_context(_serving(make_app(station), listener))
        address = f"http://{LOOPBACK}:{listener.getsockname()[1]}/"
        print(address, flush=True)
        if browser:
            threading.Thread(target=webbrowser.open, args=[address], daemon=True).start()
        while True:
            time.sleep(60)


@contextmanager
def _serving(app: web.Application, listener: socket.socket) -> Iterator[None]:
    """On a thread, so that the exception which a signal raises never lands inside a request."""
    runner = web.AppRunner(app, access_log=None, shutdown_timeout=_SHUTDOWN_S)
    with closing(asyncio.new_event_loop()) as loop:
        loop.run_until_complete(runner.setup())
        loop.run_until_complete(web.SockSite(runner, listener).start())
        thread = threading.Thread(target=loop.run_forever, daemon=True)
        thread.start()
        try:
            yield
        finally:
            loop.call_soon_threadsafe(loop.stop)
            thread.join()
            loop.run_until_complete(runner.cleanup())


def _listen(http_port: int) -> socket.socket:
    try:
        return socket.create_server((LOOPBACK, http_port))
    except OSError as error:
        cause = os.strerror(error.errno or 0).lower()
        raise PupiledgeError(
            f"cannot serve on port {http_port}: {cause}; choose another with --http-port"
        ) from error
