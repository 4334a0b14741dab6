"""What the frame loop needs from a byte stream. No call here may block or raise."""

from typing import Protocol

BITS_PER_BYTE = 10
"""8N1: a start bit, eight data bits and a stop bit."""


class Link(Protocol):
    @property
    def baud(self) -> int | None:
        """The loop paces its writes by this; None for a link with no line rate."""

    @property
    def connected(self) -> bool: ...

    def read(self, limit: int) -> bytes:
        """Return at most `limit` bytes that have already arrived."""

    def write(self, data: bytes) -> int:
        """Return how many of the bytes were taken, which may be none."""

    def close(self) -> None: ...


class Listener(Protocol):
    """A source of short-lived links, such as the local socket."""

    def accept(self) -> Link | None: ...


class NoLink:
    """For a loop whose samples only its observers want."""

    baud = None
    connected = True

    def read(self, limit: int) -> bytes:
        return b""

    def write(self, data: bytes) -> int:
        return len(data)

    def close(self) -> None:
        pass
