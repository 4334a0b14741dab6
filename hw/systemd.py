"""Tells systemd that the frame loop is turning. See sd_notify(3)."""

import os
import socket
from contextlib import suppress


class Watchdog:
    """Outside a service of Type=notify it does nothing."""

    def __init__(self) -> None:
        name = os.environ.get("NOTIFY_SOCKET", "")
        self._address = "\0" + name[1:] if name.startswith("@") else name
        self._socket = socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM)
        self._socket.setblocking(False)

    def feed(self) -> None:
        """The first call also marks the service as started."""
        if self._address:
            # A busy systemd must not hold up a frame; the next call will do.
            with suppress(OSError):
                self._socket.sendto(b"READY=1\nWATCHDOG=1", self._address)

    def close(self) -> None:
        self._socket.close()
