"""python -m tests.speed.budgets [FRAMES]: start-up time and memory of `pupiledge run`.

Camera and PWM are doubles; the drivers, the tracker, the loop and the port are the real ones.
"""

import re
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import closing
from pathlib import Path

import numpy as np

from hw.clock import VirtualClock
from pupilwire import Decoder, Sample
from tests.firmware.ptys import Pty
from tests.hardware.fake_sysfs import PI5_HEADER, add_channel, add_chip
from tools.simulator.scenario import Scenario
from tools.simulator.world import World

SETTINGS = "led = { intensity_mw_sr = 5, count = 2, distance_mm = 20 }\nlink.socket = false\n"
STARTS = 7
WARM_FRAMES = 100_000


def memory_mb(process, field):
    status = Path(f"/proc/{process.pid}/status").read_text()
    return int(re.search(rf"{field}:\s+(\d+)", status)[1]) * 1024 / 1e6


def counts(root):
    """Start the firmware, and yield it with the number of samples that have come from it."""
    with closing(Pty()) as pty:
        options = ["run", "--config", root / "pupiledge.toml", "--port", pty.path]
        command = [sys.executable, "-m", "tests.hardware.doubled_pi", root, *options]
        with subprocess.Popen(["env", f"XDG_STATE_HOME={root}", *command]) as process:
            try:
                decoder, count = Decoder(), 0
                while process.poll() is None:
                    count += sum(isinstance(each, Sample) for each in decoder.feed(pty.read(1)))
                    yield process, count
            finally:
                process.terminate()


def first_sample_s(root):
    start_s = time.monotonic()
    with closing(counts(root)) as running:
        next(count for _, count in running if count)
        return time.monotonic() - start_s


def save_pictures(root):
    """Two seconds of a simulated eye, with a blink."""
    world = World(Scenario(cue=[{"do": "blink", "at_s": 1.0}]), (320, 240), VirtualClock())
    np.save(root / "pictures", [world.photograph(n * 40_000, 2000, 1.0)[0] for n in range(1, 51)])


def main(frames):
    with tempfile.TemporaryDirectory() as folder:
        root = Path(folder)
        add_channel(add_chip(root, 0, PI5_HEADER), 0)
        (root / "pupiledge.toml").write_text(SETTINGS)
        _, *times_s = (first_sample_s(root) for _ in range(1 + STARTS))  # The first may compile.
        print(
            f"first sample: median {statistics.median(times_s):.2f} s, worst {max(times_s):.2f} s"
        )
        save_pictures(root)
        due = WARM_FRAMES
        with closing(counts(root)) as running:
            for process, count in running:
                if count >= min(due, frames):
                    now, peak = memory_mb(process, "VmRSS"), memory_mb(process, "VmHWM")
                    print(f"{count:>9} samples: {now:.2f} MB resident, peak {peak:.2f}", flush=True)
                    due += frames // 10
                if count >= frames:
                    return
                time.sleep(0.002)
        sys.exit("the firmware stopped")


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 10_000_000)
