"""A simulator for the viewer to watch, in a process of its own."""

import signal
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from edge.files import state_path
from pupilwire import DEFAULT_BAUD, Disconnected
from pupilwire.ports import open_port

_SOCKET_WAIT_S = 30.0
_STOP_WAIT_S = 10.0


@contextmanager
def running_simulator(scenario: str) -> Iterator[tuple[str, str]]:
    """Yield its serial port, which stays free for other programs, and its local socket."""
    command = [sys.executable, "-P", "-m", "tools", "sim", f"--scenario={scenario}"]
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, text=True, preexec_fn=_ignore_terminal
    ) as child:
        try:
            assert child.stdout
            if not (port := child.stdout.readline().strip()):
                raise SystemExit(child.wait() or 1)  # It has said why.
            local_socket = str(state_path(port, ".sock"))
            _await_socket(local_socket)
            yield port, local_socket
        finally:
            child.terminate()
            with suppress(subprocess.TimeoutExpired):
                child.wait(_STOP_WAIT_S)
            child.kill()


def _ignore_terminal() -> None:
    """Ctrl-C reaches both processes, and the simulator must outlast the viewer's last commands."""
    for number in (signal.SIGINT, signal.SIGHUP):
        signal.signal(number, signal.SIG_IGN)


def _await_socket(path: str) -> None:
    """It opens a moment after the port is named."""
    deadline_s = time.monotonic() + _SOCKET_WAIT_S
    while time.monotonic() < deadline_s:
        with suppress(Disconnected):
            open_port(path, DEFAULT_BAUD).close()
            return
        time.sleep(0.05)
