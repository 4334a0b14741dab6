"""A device that says what a test tells it to, in real bytes on a real pty."""

import os
import threading
import time
from contextlib import suppress

from msgspec.structs import replace

from pupilwire import CalibrationState, Decoder, Fault, LedState, Sample, State, Status, encode
from pupilwire.messages import SyncTime, Time
from tests.firmware.ptys import Pty

FRAME_S = 0.01
FRAMES_PER_STATUS = 20
START_US = (1 << 32) - 2_000_000
"""Nothing like the host's clock, and about to wrap."""

UNCALIBRATED_EYE = Sample(
    0, 0, State.TRACKING, confidence=0.8, x_px=100.5, y_px=70.25, radius_px=12.0, openness=0.8
)
CLOSED_EYE = Sample(0, 0, State.EYE_CLOSED, openness=0.0)
LOST_EYE = Sample(0, 0, State.LOST)
DEAD_CAMERA = Sample(0, 0, State.FAULT)


def looking(yaw_deg, pitch_deg, **fields):
    return replace(UNCALIBRATED_EYE, yaw_deg=yaw_deg, pitch_deg=pitch_deg, **fields)


def late(sample, seconds):
    """Captured this long before it is sent."""
    return replace(sample, capture_time_us=-round(seconds * 1e6))


class ScriptedDevice:
    def __init__(self):
        self.eyes = ()
        """Sent each frame as eyes 0 and 1; None is silence. Replace it whole."""
        self.calibration = CalibrationState.CALIBRATED
        self.faults = Fault(0)
        self.answers = True
        self.replies = {}
        """By the class of the command."""
        self.boot_id = 1
        self.frames = 0
        self._reboot = False
        self._pty = Pty()
        self.port = self._pty.path
        self._started_s = time.monotonic()
        self._stop = threading.Event()
        self._thread = threading.Thread(target=self._run)

    def __enter__(self):
        self._thread.start()
        return self

    def __exit__(self, *_):
        self._stop.set()
        self._thread.join()
        self._pty.close()

    def reboot(self):
        self._reboot = True

    def _now_us(self):
        return START_US + round((time.monotonic() - self._started_s) * 1e6)

    def _write(self, message):
        with suppress(BlockingIOError):
            os.write(self._pty.master, encode(message))

    def _run(self):
        decoder, due_s = Decoder(), 0
        while not self._stop.is_set():
            if self._reboot:
                self._reboot, self._started_s = False, time.monotonic() + 1000
                self.boot_id += 1
            for command in decoder.feed(self._pty.read(max(due_s - time.monotonic(), 0))):
                if isinstance(command, SyncTime) and self.answers:
                    self._write(Time(command.id, self._now_us() % (1 << 32), 0))
                elif reply := self.replies.get(type(command)):
                    self._write(replace(reply, id=command.id))
            if time.monotonic() >= due_s:
                due_s = time.monotonic() + FRAME_S
                self._send_frame()

    def _send_frame(self):
        stamps = {"sequence": self.frames, "boot_epoch": self.boot_id}
        for eye, sample in enumerate(self.eyes):
            if sample:
                captured_us = self._now_us() + sample.capture_time_us
                age_us = -sample.capture_time_us
                self._write(
                    replace(sample, eye=eye, capture_time_us=captured_us, age_us=age_us, **stamps)
                )
        if self.frames % FRAMES_PER_STATUS == 0:
            self._write(self._status())
        self.frames += 1

    def _status(self):
        return Status(
            boot_id=self.boot_id,
            uptime_s=0,
            width=320,
            height=240,
            frame_rate_hz=1 / FRAME_S,
            sample_rate_hz=1 / FRAME_S,
            camera_drops=0,
            link_drops=0,
            rejected_messages=0,
            faults=self.faults,
            streaming=True,
            led_state=LedState.ON,
            led_level=0.1,
            calibration_state=self.calibration,
            temperature_c=None,
        )
