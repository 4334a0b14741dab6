"""The host's end of the simulated line."""

import os
import socket
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from hw.errors import LinkError
from hw.local_socket import SocketLink


class MemoryPort:
    """For a controller in the same process: take from `received`, and add to `to_send`."""

    baud = None
    connected = True

    def __init__(self) -> None:
        self.received = bytearray()
        self.to_send = bytearray()

    def read(self, limit: int) -> bytes:
        data = bytes(self.to_send[:limit])
        del self.to_send[:limit]
        return data

    def write(self, data: bytes) -> int:
        self.received += data
        return len(data)

    def close(self) -> None:
        self.to_send.clear()


class PtyPort:
    baud = None
    connected = True

    def __init__(self) -> None:
        import tty

        # The terminal's end stays open here too, so that clients can come and go.
        self._ours, self._terminal = os.openpty()
        tty.setraw(self._terminal)
        os.set_blocking(self._ours, False)
        self.name = os.ttyname(self._terminal)

    def read(self, limit: int) -> bytes:
        with suppress(BlockingIOError):
            return os.read(self._ours, limit)
        return b""

    def write(self, data: bytes) -> int:
        with suppress(BlockingIOError):
            return os.write(self._ours, data)
        return 0

    def close(self) -> None:
        os.close(self._ours)
        os.close(self._terminal)


class LoopbackPort:
    """Serves one client at a time, as a serial port does."""

    baud = None
    connected = True

    def __init__(self) -> None:
        self._server = socket.create_server(("127.0.0.1", 0))
        self._server.setblocking(False)
        self._client: SocketLink | None = None
        self.name = f"socket://127.0.0.1:{self._server.getsockname()[1]}"

    def read(self, limit: int) -> bytes:
        if self._client and not self._client.connected:
            self._client.close()
            self._client = None
        if not self._client:
            with suppress(BlockingIOError, ConnectionAbortedError):
                peer, _ = self._server.accept()
                peer.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
                self._client = SocketLink(peer)
        return self._client.read(limit) if self._client else b""

    def write(self, data: bytes) -> int:
        return self._client.write(data) if self._client else 0

    def close(self) -> None:
        if self._client:
            self._client.close()
        self._server.close()


def open_host_port(loopback: bool) -> PtyPort | LoopbackPort:
    if not loopback and hasattr(os, "openpty"):
        with suppress(OSError):
            return PtyPort()
    return LoopbackPort()


@contextmanager
def linked(link: Path, port: str) -> Iterator[None]:
    """Replaces nothing but the link that a killed simulator left."""
    if not port.startswith("/"):
        raise LinkError(f"--link needs a pty, and this device is on {port}")
    if link.is_symlink():
        old = link.readlink()
        if old == Path(port) or (old.parent == Path(port).parent and not old.exists()):
            link.unlink()
    try:
        link.symlink_to(port)
    except OSError as error:
        raise LinkError(f"cannot make the link {link}: {error.strerror}") from error
    try:
        yield
    finally:
        link.unlink(missing_ok=True)
