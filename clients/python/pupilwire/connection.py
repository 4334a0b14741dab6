"""Keeps a port read, reopens it, and matches replies to commands."""

import random
import threading
import time
from collections import deque
from contextlib import suppress
from typing import TypeVar

from msgspec.structs import replace

from pupilwire.codec import encode
from pupilwire.errors import Disconnected, Refused, Timeout
from pupilwire.inspection import Assembler, Diagnostics, FrameChunk, Inspection
from pupilwire.messages import Command, Refusal, Reply, SyncTime
from pupilwire.ports import Port, open_port
from pupilwire.sample import Sample
from pupilwire.session import Session

QUEUED_SAMPLES = 4096
_ATTEMPTS = 4
"""Every command is safe to repeat, so one damaged on the wire is simply sent again."""
_REOPEN_INTERVAL_S = 0.2
_ID_MODULUS = 1 << 16

R = TypeVar("R", bound=Reply)


def now_us() -> int:
    return time.monotonic_ns() // 1000


class Connection:
    """A thread reads the port, so that arrival times hold however seldom the caller looks.

    Hold `changed` while using `session`; it is notified whenever anything arrives.
    """

    def __init__(self, name: str, baud: int, reconnect: bool) -> None:
        self.name = name
        self.session = Session()
        self.changed = threading.Condition()
        self.ended = threading.Event()
        self.overflowed = 0
        self._baud = baud
        self._reconnect = reconnect
        self._port: Port | None = open_port(name, baud)
        self._writing = threading.Lock()
        self._closed = False
        self._samples: deque[Sample] = deque(maxlen=QUEUED_SAMPLES)
        self._assembler = Assembler()
        self._inspection: Inspection | None = None
        self._replies: dict[int, Reply | None] = {}
        # A random start keeps a late reply to an earlier program from passing for ours.
        self._last_id = random.SystemRandom().randrange(_ID_MODULUS)
        self._reader = threading.Thread(target=self._read, name="pupilwire", daemon=True)
        self._reader.start()

    @property
    def connected(self) -> bool:
        return self._port is not None

    def close(self) -> None:
        self._closed = True
        self.ended.set()
        self._reader.join()

    def next_sample(self, timeout_s: float | None) -> Sample | None:
        """Return None once closed."""
        with self.changed:
            self.changed.wait_for(lambda: self._samples or self.ended.is_set(), timeout_s)
            if self._samples:
                return self._samples.popleft()
        if self._closed:
            return None
        raise self.failure("no sample", timeout_s)

    def next_inspection(self, timeout_s: float) -> Inspection | None:
        """The newest that has not been taken, or None if none comes in time."""
        with self.changed:
            self.changed.wait_for(lambda: self._inspection or self.ended.is_set(), timeout_s)
            newest, self._inspection = self._inspection, None
        return newest

    def request(self, command: Command, expected: type[R], timeout_s: float) -> R:
        """The command's id is replaced by a fresh one."""
        # Each attempt at a time exchange needs its own id, or the times would be mismatched.
        attempts = 1 if isinstance(command, SyncTime) else _ATTEMPTS
        with self.changed:
            self._last_id = command_id = (self._last_id + 1) % _ID_MODULUS
            data = encode(replace(command, id=command_id))
            self._replies[command_id] = None
        try:
            for _ in range(attempts):
                if isinstance(command, SyncTime):
                    self.session.asked_time(command_id, now_us())
                self._write(data)
                reply = self._await_reply(command_id, timeout_s / attempts)
                if isinstance(reply, Refusal):
                    raise Refused(reply.reason)
                if isinstance(reply, expected):
                    return reply
            raise self.failure("no reply", timeout_s)
        finally:
            with self.changed:
                del self._replies[command_id]

    def failure(self, what: str, timeout_s: float | None) -> Disconnected | Timeout:
        """The error for a wait that came to nothing."""
        if self.ended.is_set():
            return Disconnected(f"{self.name} is {'closed' if self._closed else 'disconnected'}")
        note = "" if self.connected else "; the port has gone"
        return Timeout(f"{what} from {self.name} within {timeout_s:g} s{note}")

    def _await_reply(self, command_id: int, timeout_s: float) -> Reply | None:
        with self.changed:
            self.changed.wait_for(
                lambda: self._replies[command_id] or self.ended.is_set(), timeout_s
            )
            reply, self._replies[command_id] = self._replies[command_id], None
        return reply

    def _write(self, data: bytes) -> None:
        # A failed write is a lost command: it is repeated, and the reader notices a lost port.
        with self._writing, suppress(OSError):
            if self._port:
                self._port.write(data)

    def _read(self) -> None:
        try:
            while not self.ended.is_set():
                if self._port:
                    self._receive(self._port)
                elif not self._reconnect:
                    break
                elif not self.ended.wait(_REOPEN_INTERVAL_S):
                    with suppress(Disconnected):
                        self._port = open_port(self.name, self._baud)
        finally:
            self._drop_port()
            self.ended.set()
            with self.changed:
                self.changed.notify_all()

    def _receive(self, port: Port) -> None:
        try:
            data = port.read()
        except OSError:
            self._drop_port()
            return
        arrived_us = now_us()
        with self.changed:
            messages = self.session.receive(data, arrived_us)
            for message in messages:
                if isinstance(message, Sample):
                    self.overflowed += len(self._samples) == QUEUED_SAMPLES
                    self._samples.append(message)
                elif isinstance(message, Reply) and message.id in self._replies:
                    self._replies[message.id] = message
                elif isinstance(message, Diagnostics | FrameChunk):
                    self._inspection = self._assembler.add(message) or self._inspection
            if messages:
                self.changed.notify_all()

    def _drop_port(self) -> None:
        with self._writing:
            port, self._port = self._port, None
        if port:
            with suppress(OSError):
                port.close()
