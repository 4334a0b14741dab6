"""The Unix socket on which tools reach the device while the robot holds the UART."""

import errno
import socket
from pathlib import Path

from hw.errors import LinkError

_OWNER_AND_GROUP = 0o660
_SEND_BUFFER_BYTES = 16384
"""Small, so that a client that stalls meets few old samples when it resumes."""


class SocketLink:
    baud = None

    def __init__(self, peer: socket.socket) -> None:
        self.connected = True
        self._peer = peer
        peer.setblocking(False)
        peer.setsockopt(socket.SOL_SOCKET, socket.SO_SNDBUF, _SEND_BUFFER_BYTES)

    def read(self, limit: int) -> bytes:
        try:
            data = self._peer.recv(limit)
        except BlockingIOError:
            return b""
        except OSError:
            data = b""
        if not data:
            self.connected = False
        return data

    def write(self, data: bytes) -> int:
        try:
            return self._peer.send(data)
        except BlockingIOError:
            pass
        except OSError:
            self.connected = False
        return 0

    def close(self) -> None:
        self.connected = False
        self._peer.close()


class LocalListener:
    def __init__(self, path: Path) -> None:
        self._path = path
        self._socket = socket.socket(socket.AF_UNIX)
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            if _is_abandoned(path):
                path.unlink()
            self._socket.bind(str(path))
            # Nobody can connect before `listen`, so no one slips in ahead of the mode.
            path.chmod(_OWNER_AND_GROUP)
            self._socket.listen()
        except OSError as error:
            self._socket.close()
            cause = "it is in use" if error.errno == errno.EADDRINUSE else error.strerror or error
            raise LinkError(f"cannot serve the socket {path}: {cause}") from error
        self._socket.setblocking(False)

    def accept(self) -> SocketLink | None:
        try:
            peer, _ = self._socket.accept()
        except OSError:
            return None
        return SocketLink(peer)

    def close(self) -> None:
        self._path.unlink(missing_ok=True)
        self._socket.close()


def _is_abandoned(path: Path) -> bool:
    """Whether this is the socket of a process that was killed."""
    if not path.is_socket():
        return False
    with socket.socket(socket.AF_UNIX) as probe:
        probe.setblocking(False)
        return probe.connect_ex(str(path)) == errno.ECONNREFUSED
