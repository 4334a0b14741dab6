"""The bridges as users run them, each with a real receiver."""

import json
import socket
import subprocess
import threading
import time
from contextlib import contextmanager
from pathlib import Path

from pythonosc.osc_message import OscMessage

from tests.commands.shell import COMMAND
from tests.firmware.ptys import PATIENCE_S, wait_until

ROS = Path(__file__).parents[2] / "build/ros2"
IN_WORKSPACE = ["sh", "-c", '. "$0/install/local_setup.sh" && exec "$@"', ROS]
ROS_NODE = [*IN_WORKSPACE, ROS / "install/pupiledge_ros/lib/pupiledge_ros/bridge"]


class Process:
    """Collects what it prints, a line at a time."""

    def __init__(self, *command, **options):
        self.lines = []
        self.child = subprocess.Popen(
            command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, **options
        )
        self._reader = threading.Thread(target=self._read)
        self._reader.start()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.stop()

    def _read(self):
        with self.child.stdout as lines:
            for line in lines:
                self.lines.append(line.rstrip("\n"))

    def says(self, text, patience_s=PATIENCE_S):
        deadline_s = time.monotonic() + patience_s
        while True:
            running = self._reader.is_alive()
            if line := next((line for line in self.lines if text in line), None):
                return line
            assert running and time.monotonic() < deadline_s, self.lines
            time.sleep(0.01)

    def stop(self):
        self.child.terminate()
        self._reader.join(PATIENCE_S)
        return self.child.wait(PATIENCE_S)


class OscReceiver:
    def __init__(self, udp):
        self.datagrams = []
        self._udp = udp

    def until(self, wanted):
        """Return (address, values) for each message up to the first that is wanted."""
        messages = []

        def arrived():
            while not (messages and wanted(*messages[-1])):
                try:
                    self.datagrams.append(self._udp.recv(1024))
                except BlockingIOError:
                    return False
                message = OscMessage(self.datagrams[-1])
                name = message.address.removeprefix("/tracking/eye/")
                messages.append((name, [round(value, 3) for value in message.params]))
            return True

        wait_until(arrived)
        return messages

    def until_exactly(self, *message):
        return self.until(lambda *each: each == message)

    def take(self, count):
        total = len(self.datagrams) + count
        return self.until(lambda *_: len(self.datagrams) >= total)


@contextmanager
def osc_bridge(port, *options, **process_options):
    with socket.socket(type=socket.SOCK_DGRAM) as udp:
        udp.bind(("127.0.0.1", 0))
        udp.setblocking(False)
        where = f"--osc-port={udp.getsockname()[1]}"
        with Process(*COMMAND, "bridge", "osc", port, where, *options, **process_options) as bridge:
            yield bridge, OscReceiver(udp)


def ros_arguments(**parameters):
    pairs = (("-p", f"{name}:={value}") for name, value in parameters.items())
    return ["--ros-args", *(word for pair in pairs for word in pair)]


class RosListener(Process):
    def __init__(self):
        assert [name for _, name in socket.if_nameindex()] == ["lo"], "run `make test-ros2`"
        super().__init__(ROS / "venv/bin/python", Path(__file__).with_name("ros_listener.py"))
        self._next = 0

    def until(self, topic, wanted=lambda message: True):
        """Return the messages of every topic, up to the first wanted one of this."""
        messages = []

        def arrived():
            assert self.child.poll() is None, self.lines
            while self._next < len(self.lines):
                line = self.lines[self._next]
                self._next += 1
                if line.startswith("{"):
                    messages.append(json.loads(line))
                    if messages[-1]["topic"] == topic and wanted(messages[-1]):
                        return True
            return False

        wait_until(arrived)
        return messages

    def next(self, topic, wanted=lambda message: True):
        return self.until(topic, wanted)[-1]

    def diagnosis(self, text):
        return self.next("/diagnostics", lambda each: text in each["status"][0]["message"])
