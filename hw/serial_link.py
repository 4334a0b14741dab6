"""A serial port that never blocks, and comes back after being unplugged."""

import logging
import os
from contextlib import suppress

import serial

from hw.clock import Clock
from hw.errors import LinkError
from pupilwire.framing import DELIMITER
from pupilwire.ports import OPEN_ERRORS, explain_open_failure

REOPEN_INTERVAL_US = 500_000

log = logging.getLogger(__name__)


class SerialLink:
    """pyserial opens and configures the port, but its own `write` spins on a full buffer."""

    def __init__(self, port: str, baud: int, clock: Clock) -> None:
        self.baud = baud
        self._name = port
        self._clock = clock
        self._reopen_due_us = 0
        try:
            self._port: serial.Serial | None = self._open()
        except OPEN_ERRORS as error:
            raise LinkError(explain_open_failure(port, error)) from error

    @property
    def connected(self) -> bool:
        return self._port is not None

    def read(self, limit: int) -> bytes:
        if port := self._port or self._reopen():
            try:
                return os.read(port.fileno(), limit)
            except BlockingIOError:
                pass
            except OSError as error:
                self._lose(error)
        return b""

    def write(self, data: bytes) -> int:
        if port := self._port or self._reopen():
            try:
                return os.write(port.fileno(), data)
            except BlockingIOError:
                pass
            except OSError as error:
                self._lose(error)
        return 0

    def close(self) -> None:
        port, self._port = self._port, None
        if port:
            with suppress(OSError):
                port.close()

    def _open(self) -> serial.Serial:
        return serial.Serial(self._name, self.baud, timeout=0, exclusive=True)

    def _lose(self, error: OSError) -> None:
        log.error("lost port %s (%s); waiting for it to return", self._name, error.strerror)
        self.close()
        self._reopen_due_us = self._clock.now_us() + REOPEN_INTERVAL_US

    def _reopen(self) -> serial.Serial | None:
        now_us = self._clock.now_us()
        if now_us >= self._reopen_due_us:
            self._reopen_due_us = now_us + REOPEN_INTERVAL_US
            with suppress(*OPEN_ERRORS):
                self._port = self._open()
                log.info("port %s is back", self._name)
                # Ends the message that the loss cut short, so that it spoils no other.
                self.write(DELIMITER)
        return self._port
