"""Real pseudo-terminals."""

import os
import select
import threading
import time
import tty
from contextlib import suppress

PATIENCE_S = 60
"""Only a failing test waits this long."""


class Pty:
    def __init__(self):
        self.master, self._slave = os.openpty()
        tty.setraw(self._slave)
        os.set_blocking(self.master, False)
        self.path = os.ttyname(self._slave)

    def read(self, timeout_s=0.0):
        ready, _, _ = select.select([self.master], [], [], timeout_s)
        return os.read(self.master, 65536) if ready else b""

    def close(self):
        os.close(self.master)
        os.close(self._slave)


class NullModem:
    """Two ports joined by a cable."""

    def __enter__(self):
        self._ends = Pty(), Pty()
        self.device_port, self.host_port = (end.path for end in self._ends)
        self._open = True
        self._thread = threading.Thread(target=self._relay)
        self._thread.start()
        return self

    def __exit__(self, *_):
        self._open = False
        self._thread.join()
        for end in self._ends:
            end.close()

    def _relay(self):
        a, b = (end.master for end in self._ends)
        while self._open:
            for source in select.select([a, b], [], [], 0.02)[0]:
                with suppress(BlockingIOError):
                    os.write(b if source == a else a, os.read(source, 4096))


def wait_until(condition):
    deadline = time.monotonic() + PATIENCE_S
    while not (result := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.005)
    return result
