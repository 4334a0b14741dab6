"""Random faults and commands against the whole device, in virtual time: `make soak`."""

import gc
import os
import random
import socket
import sys
import tempfile
import threading
from collections import Counter, deque
from contextlib import ExitStack, closing
from math import hypot
from pathlib import Path

from msgspec.structs import replace

from calibration.records import Optics
from edge import Tracker
from edge.calibrator.profiles import FixedProfile
from edge.settings import CameraSettings
from hw.clock import VirtualClock
from hw.local_socket import LocalListener
from pupilwire import Sample, encode
from pupilwire import messages as m
from pupilwire.codec import MESSAGES
from pupilwire.framing import frame
from pupilwire.inspection import Subscribe
from pupilwire.session import Session
from tests.gaze.wearing import stored_profile
from tools.evaluation.trials import error_deg
from tools.simulator import cues
from tools.simulator.device import DEFAULT_SETTINGS, VirtualDevice
from tools.simulator.host import Received
from tools.simulator.ports import MemoryPort
from tools.simulator.scenario import Scenario

WIDTH, HEIGHT = 128, 96
TICK_S = 0.02
MAX_AGE_US = 100_000
SLACK_US = 30_000
"""The client cannot see a sample's time on the line, nor in the tick that this host sleeps."""
COMMAND_TYPES = [code for code in MESSAGES if code >= m.FIRST_COMMAND_TYPE]


def random_cue(dice, longest_s):
    name = dice.choice(list(cues.KINDS))
    keys = {
        "look": {"yaw_deg": dice.uniform(-25, 25), "pitch_deg": dice.uniform(-20, 20)},
        "dilate": {"pupil_mm": dice.uniform(2, 7)},
        "slip": {"offset_mm": [dice.uniform(-2, 2) for _ in range(3)]},
        "light": {"factor": 4 ** dice.uniform(-1, 1)},
    }.get(name, {})
    if issubclass(cues.KINDS[name], cues.Spell):
        keys["for_s"] = 0.05 * (longest_s / 0.05) ** dice.random()
    return name, cues.parse_cue({"do": name, **keys})


def random_commands(dice):
    """One with any fields at all, then those that undo whatever would blind or silence it."""
    wild = bytes([dice.choice(COMMAND_TYPES)]) + dice.randbytes(dice.randrange(16))
    sane = dice.choice([m.SaveSettings(1), m.SyncTime(2), m.GetPreview(3, 1, 40, 0, 100)])
    undo = [
        m.StartStream(4),
        m.SetRate(5, 0),
        m.ClearRoi(6),
        m.SetExposure(7, 0, 1),
        m.SetLed(8, 0.5),
    ]
    return b"\0" + frame(wild) + b"".join(map(encode, [*undo, sane]))


def small_profile():
    """The default wearer's, for frames of this size."""
    profile = stored_profile()
    (eye,) = profile.eyes
    focal_length_px = eye.model.focal_length_px * WIDTH / eye.optics.width
    model = replace(eye.model, focal_length_px=focal_length_px)
    eye = replace(eye, optics=Optics(WIDTH, HEIGHT), model=model)
    return FixedProfile(replace(profile, eyes=(eye,)))


def resources():
    gc.collect()
    pages = int(Path("/proc/self/statm").read_text().split()[1])
    return {
        "resident MB": round(pages * os.sysconf("SC_PAGE_SIZE") / 1e6, 1),
        "objects": len(gc.get_objects()),
        "threads": threading.active_count(),
        "descriptors": len(list(Path("/proc/self/fd").iterdir())),
    }


class Soak(ExitStack):
    def __init__(self, seed, fault_interval_s, longest_fault_s):
        super().__init__()
        self.counts = Counter()
        self._dice = random.Random(seed)
        self._fault_share, self._longest_fault_s = TICK_S / fault_interval_s, longest_fault_s
        self._port, self._host, self._clock = MemoryPort(), Session(), VirtualClock()
        self._shots = deque(maxlen=4000)
        self._socket_path = Path(self.enter_context(tempfile.TemporaryDirectory())) / "s"
        self._viewer = self.enter_context(socket.socket(socket.AF_UNIX))
        self.device = VirtualDevice(
            Scenario(seed=seed),
            replace(DEFAULT_SETTINGS, camera=CameraSettings(width=WIDTH, height=HEIGHT)),
            port=self._port,
            clock=self._clock,
            detector=Tracker(),
            profiles=small_profile(),
            watchers=[self._remember],
            listener=self.enter_context(closing(LocalListener(self._socket_path))),
        )
        self.callback(self.device.close)
        self.callback(lambda: self._viewer.close())

    def run(self, seconds):
        for _ in range(round(seconds / TICK_S)):
            self._disturb()
            self.device.run_until(self.device.world.now_us() / 1e6 + TICK_S)
            self._listen()

    def _remember(self, shot):
        self._shots.append((shot.sample, shot.truth, shot.host_time_us))

    def _disturb(self):
        dice = self._dice
        if dice.random() < self._fault_share:
            name, cue = random_cue(dice, self._longest_fault_s)
            self.device.world.steer(cue)
            self.counts["cues"] += 1
            self.counts["reboots"] += name == "reboot"
        if dice.random() < self._fault_share:
            self._port.to_send += random_commands(dice)
        if dice.random() < self._fault_share:  # A viewer comes, never reads, and is killed.
            self._viewer.close()
            self._viewer = socket.socket(socket.AF_UNIX)
            self._viewer.connect(str(self._socket_path))
            self._viewer.sendall(encode(Subscribe(1, 0, 30, 2048)))

    def _shot_of(self, sample):
        key = sample.boot_epoch, sample.sequence
        return next(
            (
                shot
                for shot in reversed(self._shots)
                if (shot[0].boot_epoch, shot[0].sequence) == key
            ),
            None,
        )

    def _listen(self):
        now_us, counts = self._clock.now_us(), self.counts
        for sample in self._host.receive(bytes(self._port.received), now_us):
            if isinstance(sample, Sample):
                counts["samples"] += 1
                if sample.found:
                    self._check(sample)
        self._port.received.clear()
        if (latest := self._host.latest(now_us, MAX_AGE_US)) and latest.found:
            shot = self._shot_of(latest)
            counts["stale"] += shot is None or now_us - shot[2] > MAX_AGE_US + SLACK_US

    def _check(self, sample):
        counts = self.counts
        counts["with a pupil"] += 1
        if not (shot := self._shot_of(sample)):
            counts["of no frame"] += 1
            return
        measured, truth, _ = shot
        counts["of no frame"] += not measured.found or abs(measured.x_px - sample.x_px) > 1 / 32
        error_px = hypot(sample.x_px - truth.x_px, sample.y_px - truth.y_px)
        counts["over a radius off"] += not error_px <= truth.radius_px
        if (gaze_error_deg := error_deg(Received(sample, truth))) is not None:
            counts["with a gaze"] += 1
            counts["gaze over 5 degrees off"] += gaze_error_deg > 5


def main(minutes=60):
    with Soak(seed=0, fault_interval_s=3, longest_fault_s=8) as soak:
        for part in range(1, 7):
            soak.run(minutes * 10)
            print(f"{part * minutes / 6:g} min: {resources()} {dict(soak.counts)}", flush=True)
        return soak.counts["stale"] + soak.counts["of no frame"]


if __name__ == "__main__":
    sys.exit(bool(main(*map(float, sys.argv[1:]))))
