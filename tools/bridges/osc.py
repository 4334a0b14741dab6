"""Sends each eye's newest sample over OSC, and says when there is nothing to send."""

import logging
import math
import socket
import time
from contextlib import suppress

from pythonosc.udp_client import SimpleUDPClient

import pupilwire
from hw.errors import PupiledgeError
from pupilwire import CalibrationState, Device, Sample
from tools.bridges.vrchat import eye_messages
from tools.watching import Watcher

log = logging.getLogger(__name__)

LEFT_EYE, RIGHT_EYE = 1, 0
_REPORT_INTERVAL_S = 1.0


class Sender:
    def __init__(self, host: str, udp_port: int) -> None:
        try:
            # Once, or each message would wait for a name server.
            address = socket.gethostbyname(host)
        except (OSError, UnicodeError) as error:
            raise PupiledgeError(f"--host {host!r} has no IPv4 address: {error}") from error
        self.destination = f"{address}:{udp_port}"
        self.failure: OSError | None = None
        self._client = SimpleUDPClient(address, udp_port)
        self._sent: tuple[Sample | None, Sample | None] = None, None

    def send_news(self, device: Device) -> None:
        eyes = device.latest(eye=LEFT_EYE), device.latest(eye=RIGHT_EYE)
        if all(sample is None or sample in self._sent for sample in eyes):
            return
        self._sent = eyes
        for message in eye_messages(*eyes):
            try:
                self._client.send_message(*message)
                self.failure = None
            except OSError as error:  # Wi-Fi comes and goes.
                self.failure = error


def run_osc_bridge(
    port: str, baud: int, sender: Sender, rate_hz: int, seconds: float | None
) -> None:
    with pupilwire.connect(port, baud) as device, suppress(KeyboardInterrupt):
        log.info("sending %s to %s", port, sender.destination)
        watcher = Watcher(device, baud, None)
        due_s = reported_s = time.monotonic()
        end_s = due_s + (math.inf if seconds is None else seconds)
        said = ""
        while due_s < end_s:
            due_s = max(due_s, time.monotonic() - 1 / rate_hz) + 1 / rate_hz
            watcher.listen(due_s)
            sender.send_news(device)
            if due_s - reported_s >= _REPORT_INTERVAL_S:
                reported_s = due_s
                if (news := _condition(device, watcher, sender)) != said:
                    log.info("%s", said := news)


def _condition(device: Device, watcher: Watcher, sender: Sender) -> str:
    diagnosis, status = watcher.report().diagnosis, device.status
    if sender.failure:
        return f"Cannot send to {sender.destination}: {sender.failure.strerror}. Still trying."
    if diagnosis.healthy and status and status.calibration_state == CalibrationState.UNCALIBRATED:
        return "No gaze to send: the device is not calibrated. See `pupiledge calibrate`."
    return diagnosis.text
