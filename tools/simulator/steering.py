"""The simulator's own channel: a Unix socket that takes one cue a connection, as a JSON line."""

import socket
from contextlib import suppress
from pathlib import Path
from typing import Any

import msgspec

from edge.files import state_path
from hw.errors import LinkError, PupiledgeError
from hw.local_socket import LocalListener, SocketLink
from tools.simulator.cues import Cue, parse_cue

MAX_LINE_BYTES = 1024
MAX_CLIENTS = 8
_DONE = "ok"


def steering_path(port: str) -> Path:
    """`port` is a simulator's pty, a link to it, its URL, or its local socket."""
    if Path(port).is_socket():
        return Path(port).with_suffix(".steer")
    return state_path(port if "://" in port else str(Path(port).resolve()), ".steer")


def is_simulator(port: str) -> bool:
    if not hasattr(socket, "AF_UNIX"):
        return False
    with socket.socket(socket.AF_UNIX) as channel, suppress(OSError):
        channel.settimeout(5)
        channel.connect(str(steering_path(port)))
        return True
    return False


def steer(port: str, **cue: Any) -> None:
    """For example `steer("/tmp/eye", do="look", yaw_deg=10)`. Returns once it is obeyed."""
    try:
        with socket.socket(socket.AF_UNIX) as channel:
            channel.settimeout(5)
            channel.connect(str(steering_path(port)))
            channel.sendall(msgspec.json.encode(cue) + b"\n")
            with channel.makefile(encoding="utf-8") as answers:
                answer = answers.readline().strip()
    except OSError as error:
        raise LinkError(f"no simulator answers for {port}: {error}") from error
    if answer != _DONE:
        raise PupiledgeError(answer or f"the simulator on {port} has stopped")


class SteeringServer:
    def __init__(self, port: str) -> None:
        self._listener = LocalListener(steering_path(port))
        self._lines: dict[SocketLink, bytes] = {}

    def poll(self) -> list[Cue]:
        if client := self._listener.accept():
            if len(self._lines) == MAX_CLIENTS:
                self._dismiss(next(iter(self._lines)), "too many clients")
            self._lines[client] = b""
        cues = []
        for client in list(self._lines):
            line = self._lines[client] = self._lines[client] + client.read(MAX_LINE_BYTES)
            if b"\n" in line or len(line) >= MAX_LINE_BYTES or not client.connected:
                try:
                    cues.append(parse_cue(msgspec.json.decode(line, type=dict[str, Any])))
                    self._dismiss(client, _DONE)
                except (msgspec.DecodeError, UnicodeError, RecursionError, PupiledgeError) as error:
                    self._dismiss(client, str(error))
        return cues

    def close(self) -> None:
        for client in self._lines:
            client.close()
        self._listener.close()

    def _dismiss(self, client: SocketLink, answer: str) -> None:
        client.write(f"{answer}\n".encode())
        client.close()
        del self._lines[client]
