"""Opens the host's end of a serial port, a pyserial URL or the device's local socket."""

import errno
import os
import socket
import sys
from pathlib import Path
from typing import Protocol
from urllib.parse import urlsplit

import serial

from pupilwire.errors import Disconnected

OPEN_ERRORS: tuple[type[Exception], ...] = (OSError, ValueError)
if sys.platform != "win32":
    import termios

    # pyserial lets this through when an adapter is pulled out while it is being set up.
    OPEN_ERRORS += (termios.error,)

_WAIT_S = 0.1
"""The longest that a read waits, and so that closing takes."""
_CONNECT_WAIT_S = 2.0
_WRITE_WAIT_S = 0.5
_READ_BYTES = 65536


class Port(Protocol):
    """Both calls raise OSError once the port has gone."""

    def read(self) -> bytes:
        """Return as soon as there are bytes, or with none after a short wait."""

    def write(self, data: bytes) -> None: ...

    def close(self) -> None: ...


def explain_open_failure(name: str, error: Exception) -> str:
    """Say in one line why a serial port or socket did not open, and what to do."""
    code = getattr(error, "errno", None)
    if code == errno.EACCES:
        cause = "permission denied; join the group that owns it (dialout, for a serial port)"
    elif code in (errno.EAGAIN, errno.EBUSY):
        cause = "another program is using it"
    elif code and code > 0:
        cause = os.strerror(code).lower()
    elif "Could not configure port" in str(error):
        cause = "it is not a serial port"
    else:
        cause = str(error)
    return f"cannot open port {name}: {cause}"


class _SerialPort:
    def __init__(self, name: str, baud: int) -> None:
        self._serial = serial.serial_for_url(
            name, baud, timeout=_WAIT_S, write_timeout=_WRITE_WAIT_S, exclusive=True
        )

    def read(self) -> bytes:
        return self._serial.read(self._serial.in_waiting or 1)

    def write(self, data: bytes) -> None:
        self._serial.write(data)

    def close(self) -> None:
        self._serial.close()


class _SocketPort:
    """Also serves socket://, where pyserial reads byte by byte and lets Nagle delay commands."""

    def __init__(self, connected: socket.socket) -> None:
        self._socket = connected
        self._socket.settimeout(_WAIT_S)

    def read(self) -> bytes:
        try:
            data = self._socket.recv(_READ_BYTES)
        except TimeoutError:
            return b""
        if not data:
            raise ConnectionResetError("closed by the device")
        return data

    def write(self, data: bytes) -> None:
        self._socket.sendall(data)

    def close(self) -> None:
        self._socket.close()


def _connect_local(path: str) -> socket.socket:
    local = socket.socket(socket.AF_UNIX)
    local.settimeout(_CONNECT_WAIT_S)
    try:
        local.connect(path)
    except OSError:
        local.close()
        raise
    return local


def _connect_tcp(url: str) -> socket.socket:
    parts = urlsplit(url)
    if parts.hostname is None or parts.port is None:
        raise ValueError("expected socket://HOST:PORT")
    remote = socket.create_connection((parts.hostname, parts.port), _CONNECT_WAIT_S)
    remote.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
    return remote


def open_port(name: str, baud: int) -> Port:
    try:
        if name.startswith("socket://"):
            return _SocketPort(_connect_tcp(name))
        if Path(name).is_socket():
            return _SocketPort(_connect_local(name))
        return _SerialPort(name, baud)
    except OPEN_ERRORS as error:
        raise Disconnected(explain_open_failure(name, error)) from error
